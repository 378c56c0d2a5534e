/* The driver of a group key exchange: group.c calls it, and group_cases.c times it. Both run the
 * parties with group_simulation.c. group_keys.c gives a timed group its long-term keys. */
#ifndef KEMBENCH_DRIVERS_GROUP_H
#define KEMBENCH_DRIVERS_GROUP_H

#include "keys.h"

#include <kembench/group.h>

#define KB_GAVE_UP "wrong answer: an honest party gave up"
#define KB_KEYS_DIFFER "wrong answer: the parties did not all end with the same key"

/* What the simulation holds for one party. */
typedef struct {
    /* The party now, and as it was before rounds 3 and 4, so that these can be timed again. */
    kb_member member, paired, committed;
    uint8_t *commitment, reveal[KB_REVEAL_BYTES];
    uint8_t key[KB_KEY_BYTES], session_id[KB_KEY_BYTES];
} kb_seat;

/* All parties, who run one after another, and the messages between them. */
typedef struct {
    kb_group group;
    kb_party *members;
    kb_seat *seats;
    kb_board commitments, reveals;
    /* One pair's messages at a time: with Classic McEliece each has a megabyte. */
    uint8_t *message1, *message2, *state;
    /* One party's prepared keys at a time, or NULL. Each party makes them all by itself. */
    uint8_t *table;
    const kb_seat *table_owner;
} kb_simulation;

typedef struct kb_key_copies kb_key_copies;

typedef struct {
    kb_driver driver;
    kb_group group;
    uint32_t timed_parties;
    /* Into how many samples the work of the timed parties may be cut. */
    uint32_t max_slices;
    bool prepared;
    /* The harness takes the phases that make keys from a smaller group, so they are left out. */
    bool borrows;
    /* NULL unless keys are slow to make. */
    kb_key_copies *copies;
    /* The group that the cases time, once one is open. */
    kb_simulation standing;
    const kb_host *host;
} kb_group_driver;

/* Every party then needs `kb_seat_party`, with a pk || sk that stays the caller's. */
void kb_begin_simulation(kb_simulation *s, const kb_group_driver *driver);
void kb_seat_party(kb_simulation *s, uint32_t index, const uint8_t *keys);
void kb_end_simulation(kb_simulation *s);

/* Rounds 1 and 2 between two neighbours. */
int kb_pair_up(const kb_simulation *s, kb_member *left, kb_member *right);

/* Takes every party up to its broadcast of round 4. */
kb_error kb_run_to_reveals(kb_simulation *s, kb_meter *untimed);

bool kb_same_key(const kb_seat *one, const kb_seat *other);

/* NULL if the stack has no stored key. Groups of all sizes in a process share the copies. */
kb_key_copies *kb_copies_of_stored_key(const kb_stack *stack);

/* Seats every party of the standing group. */
kb_error kb_hand_out_keys(kb_group_driver *driver);

/* Answers `slices`: so many samples in a row do all the work of the timed parties once. */
kb_error kb_open_group_case(kb_driver *driver, kb_case **opened, const char *operation);

#endif
