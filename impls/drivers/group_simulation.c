/* Runs all parties of a group key exchange, one after another, and carries their messages. */
#include "group.h"

#include <stdlib.h>

void kb_begin_simulation(kb_simulation *s, const kb_group_driver *driver) {
    const kb_group *group = &driver->group;
    const kb_exchange *exchange = group->exchange;
    size_t n = group->size;
    *s = (kb_simulation){
        .group = *group,
        .members = kb_allocate(n * sizeof *s->members),
        .seats = kb_allocate(n * sizeof *s->seats),
        .commitments = {kb_allocate(n * sizeof(uint8_t *))},
        .reveals = {kb_allocate(n * sizeof(uint8_t *))},
        .message1 = kb_allocate(exchange->message1_bytes),
        .message2 = kb_allocate(exchange->message2_bytes),
        .state = kb_allocate(exchange->state_bytes),
        .table = driver->prepared ? kb_allocate(kb_prepared_bytes(group)) : NULL,
    };
    s->group.members = s->members;
    for (uint32_t i = 0; i < n; i++)
        s->seats[i].commitment = kb_allocate(group->commitment->bytes);
}

void kb_seat_party(kb_simulation *s, uint32_t index, const uint8_t *keys) {
    s->members[index].pk = keys;
    kb_name_party(&s->members[index], index);
    kb_member_init(&s->seats[index].member, &s->group, index,
                   keys + s->group.exchange->kem->pk_bytes);
}

void kb_end_simulation(kb_simulation *s) {
    for (uint32_t i = 0; i < s->group.size; i++)
        free(s->seats[i].commitment);
    void *blocks[] = {s->members,
                      s->seats,
                      s->commitments.messages,
                      s->reveals.messages,
                      s->message1,
                      s->message2,
                      s->state,
                      s->table};
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++)
        free(blocks[i]);
}

int kb_pair_up(const kb_simulation *s, kb_member *left, kb_member *right) {
    return kb_member_start(left, s->message1, s->state) ||
           kb_member_answer(right, s->message2, s->message1) || kb_member_accept(left, s->message2);
}

static int pair_up(kb_simulation *s, uint32_t i) {
    return kb_pair_up(s, &s->seats[i].member, &s->seats[(i + 1) % s->group.size].member);
}

static int commit(kb_simulation *s, uint32_t i) {
    kb_seat *own = &s->seats[i];
    own->paired = own->member;
    return kb_member_commit(&own->member, own->commitment) ||
           kb_board_post(&s->commitments, &s->group, i, own->commitment);
}

static int reveal(kb_simulation *s, uint32_t i) {
    kb_seat *own = &s->seats[i];
    own->committed = own->member;
    return kb_member_reveal(&own->member, own->reveal, &s->commitments) ||
           kb_board_post(&s->reveals, &s->group, i, own->reveal);
}

kb_error kb_run_to_reveals(kb_simulation *s, kb_meter *untimed) {
    int (*const steps[])(kb_simulation *, uint32_t) = {pair_up, commit, reveal};
    for (size_t step = 0; step < sizeof steps / sizeof *steps; step++) {
        for (uint32_t i = 0; i < s->group.size; i++) {
            if (steps[step](s, i) != 0)
                return KB_GAVE_UP;
            untimed->end(untimed, 0);
        }
    }
    return NULL;
}

bool kb_same_key(const kb_seat *one, const kb_seat *other) {
    return memcmp(one->key, other->key, KB_KEY_BYTES) == 0 &&
           memcmp(one->session_id, other->session_id, KB_KEY_BYTES) == 0;
}
