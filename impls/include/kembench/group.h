/* One party of the group key exchange, as a state machine that does no I/O.
 *
 * Every step returns 0 on success. A step that comes too early or a second time returns
 * KB_OUT_OF_TURN and changes nothing. After KB_ABORTED the party has no key and refuses every step.
 */
#ifndef KEMBENCH_GROUP_H
#define KEMBENCH_GROUP_H

#include <kembench/exchange.h>

enum { KB_OUT_OF_TURN = 1, KB_ABORTED = 2 };

/* A party's round-4 broadcast: X, then the opening. */
#define KB_REVEAL_BYTES (KB_KEY_BYTES + KB_OPENING_BYTES)

/* What everyone knows beforehand. No `sk` of `members` is read. */
typedef struct {
    const kb_exchange *exchange;
    const kb_commitment *commitment;
    uint32_t size;
    const kb_party *members;
} kb_group;

/* The broadcasts of one round that have reached a party, by sender. It holds pointers, not copies,
 * so parties that got the same messages can share a board. Start with all `messages` NULL. */
typedef struct {
    const uint8_t **messages;
} kb_board;

/* Only a sender's first message counts. */
KB_MUST_USE int kb_board_post(kb_board *board, const kb_group *group, uint32_t sender,
                              const uint8_t *message);

typedef struct {
    const kb_group *group;
    uint32_t index;
    kb_party me;
    unsigned done;
    /* How many of the other parties it has checked, in the order of their indices. */
    uint32_t checked;
    const uint8_t *message1;
    uint8_t *exchange_state;
    const kb_board *commitments;
    const uint8_t *prepared_keys;
    uint8_t left_key[KB_KEY_BYTES], right_key[KB_KEY_BYTES], reveal[KB_REVEAL_BYTES];
} kb_member;

void kb_member_init(kb_member *member, const kb_group *group, uint32_t index, const uint8_t *sk);

/* The index of the party that comes at this place among the others. */
static inline uint32_t kb_other_party(const kb_member *member, uint32_t place) {
    return place + (place >= member->index ? 1 : 0);
}

/* The size of one party's table of the others' prepared keys; 0 if the KEM has no such form. */
size_t kb_prepared_bytes(const kb_group *group);

/* Optional, at any time before it concludes. The table is this party's own, is aligned to 32 bytes,
 * and serves every later session of the same group: point `prepared_keys` at it. */
KB_MUST_USE int kb_member_prepare(kb_member *member, uint8_t *table);

/* Round 1, to the right. `message1` and `state` must stay as they are until the answer is in. */
KB_MUST_USE int kb_member_start(kb_member *member, uint8_t *message1, uint8_t *state);

/* Round 2, to the left. */
KB_MUST_USE int kb_member_answer(kb_member *member, uint8_t *message2, const uint8_t *message1);

/* Takes the right neighbour's answer. */
KB_MUST_USE int kb_member_accept(kb_member *member, const uint8_t *message2);

/* Round 3, once it has both neighbours' keys. */
KB_MUST_USE int kb_member_commit(kb_member *member, uint8_t *commitment);

/* Round 4, only when the board holds every other party's commitment. It keeps the board. */
KB_MUST_USE int kb_member_reveal(kb_member *member, uint8_t reveal[KB_REVEAL_BYTES],
                                 const kb_board *commitments);

/* Optional, to do round 4 in parts: checks the openings of the next `count` other parties, or of
 * all that are left. */
KB_MUST_USE int kb_member_check(kb_member *member, const kb_board *reveals, uint32_t count);

/* Checks every other party's opening that it has not checked yet, and derives the key. */
KB_MUST_USE int kb_member_conclude(kb_member *member, uint8_t key[KB_KEY_BYTES],
                                   uint8_t session_id[KB_KEY_BYTES], const kb_board *reveals);

#endif
