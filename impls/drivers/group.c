/* Settings: parties; sampled = how many of them are timed, or 0 for all;
 * prepared = whether each expands the others' keys first, which the case `prepare` times;
 * slices and borrows, which group.h explains. */
#include "group.h"

#include <stdlib.h>

static kb_error exchange_and_conclude(kb_simulation *s, kb_meter *untimed) {
    kb_error error = kb_run_to_reveals(s, untimed);
    for (uint32_t i = 0; i < s->group.size && !error; i++) {
        kb_seat *own = &s->seats[i];
        if ((s->table && kb_member_prepare(&own->member, s->table)) ||
            kb_member_conclude(&own->member, own->key, own->session_id, &s->reveals) ||
            !kb_same_key(own, &s->seats[0]))
            error = KB_KEYS_DIFFER;
        untimed->end(untimed, 0);
    }
    return error;
}

static int make_keys(kb_simulation *s, kb_meter *untimed) {
    const kb_kem *kem = s->group.exchange->kem;
    int status = 0;
    for (uint32_t i = 0; i < s->group.size && status == 0; i++) {
        uint8_t *keys = kb_allocate(kem->pk_bytes + kem->sk_bytes);
        kb_seat_party(s, i, keys);
        status = kem->keygen(kem, keys, keys + kem->pk_bytes);
        untimed->end(untimed, 0);
    }
    return status;
}

static kb_error call(kb_driver *driver, const char *operation, const kb_fields *request) {
    const kb_group_driver *self = (kb_group_driver *)driver;
    const kb_host *host = self->host;
    (void)request;
    if (strcmp(operation, "run") != 0)
        return "no such operation";
    kb_simulation s;
    kb_begin_simulation(&s, self);
    kb_error error =
        make_keys(&s, host->untimed) ? KB_GAVE_UP : exchange_and_conclude(&s, host->untimed);
    for (uint32_t i = 0; i < s.group.size && !error; i++) {
        const kb_seat *own = &s.seats[i];
        host->send_bytes("ids", s.members[i].id, KB_ID_BYTES);
        host->send_bytes("public_keys", s.members[i].pk, s.group.exchange->kem->pk_bytes);
        host->send_bytes("left_keys", own->paired.left_key, KB_KEY_BYTES);
        host->send_bytes("x", own->reveal, KB_KEY_BYTES);
        host->send_bytes("commitments", own->commitment, s.group.commitment->bytes);
        host->send_bytes("openings", own->reveal + KB_KEY_BYTES, KB_OPENING_BYTES);
        host->send_bytes("session_keys", own->key, KB_KEY_BYTES);
        host->send_bytes("session_ids", own->session_id, KB_KEY_BYTES);
    }
    for (uint32_t i = 0; i < s.group.size; i++)
        free((void *)s.members[i].pk);
    kb_end_simulation(&s);
    return error;
}

/* A broadcast counts once. */
static void send_facts(const kb_host *host, const kb_group *group) {
    uint64_t n = group->size, round3 = n * group->commitment->bytes, round4 = n * KB_REVEAL_BYTES;
    uint64_t round12 = n * (group->exchange->message1_bytes + group->exchange->message2_bytes);
    host->send_number("fact.prepare.memory", kb_prepared_bytes(group));
    host->send_number("fact.round12.sent", round12);
    host->send_number("fact.round3.sent", round3);
    host->send_number("fact.round4.sent", round4);
    host->send_number("fact.total.sent", round12 + round3 + round4);
}

static kb_error stack_driver(kb_stack *stack) {
    uint32_t parties = (uint32_t)kb_field_number(stack->settings, "parties", 0);
    uint32_t sampled = (uint32_t)kb_field_number(stack->settings, "sampled", 0);
    if (parties < 2)
        return "a group has at least two parties";
    kb_group_driver *self = kb_allocate(sizeof *self);
    *self = (kb_group_driver){
        .driver = {kb_open_group_case, call},
        .group = {stack->exchange, stack->commitment, parties, NULL},
        .timed_parties = sampled != 0 && sampled < parties ? sampled : parties,
        .max_slices = (uint32_t)kb_field_number(stack->settings, "slices", 1),
        .prepared = stack->commitment->prepared && kb_field_number(stack->settings, "prepared", 0),
        .borrows = kb_field_number(stack->settings, "borrows", 0),
        .copies = kb_copies_of_stored_key(stack),
        .host = stack->host,
    };
    if (self->max_slices == 0)
        return "a group has at least one slice";
    kb_send_kem_sizes(stack);
    send_facts(stack->host, &self->group);
    stack->driver = &self->driver;
    return NULL;
}

KB_PIECE(stack_driver);
