/* The long-term keys of a timed group. Copies lie in their own memory, as different keys would. */
#include "group.h"

/* A group of which only a sample is timed has this many different keys. */
#define DIFFERENT_KEYS 64
/* Beyond this, parties share copies of a stored key. It is more than a core's caches hold. */
#define COPIES_BYTES (128u << 20)

struct kb_key_copies {
    kb_key_copies *next;
    const uint8_t *stored;
    size_t bytes, limit;
    /* Each is made when a party first needs it. */
    const uint8_t **made;
    char name[];
};

kb_key_copies *kb_copies_of_stored_key(const kb_stack *stack) {
    static kb_key_copies *all;
    const char *name = kb_field(stack->settings, "key");
    for (kb_key_copies *one = all; one && name; one = one->next)
        if (strcmp(one->name, name) == 0)
            return one;
    const uint8_t *stored = kb_stored_key(stack);
    if (!stored || !name)
        return NULL;
    size_t bytes = stack->kem->pk_bytes + stack->kem->sk_bytes, limit = COPIES_BYTES / bytes + 1;
    kb_key_copies *copies = kb_allocate(sizeof *copies + strlen(name) + 1);
    *copies = (kb_key_copies){all, stored, bytes, limit, kb_allocate(limit * sizeof(uint8_t *))};
    strcpy(copies->name, name);
    return all = copies;
}

static const uint8_t *copy_of(const uint8_t *keys, size_t bytes) {
    return memcpy(kb_allocate(bytes), keys, bytes);
}

static const uint8_t *stored_copy(kb_key_copies *copies, uint32_t party) {
    const uint8_t **copy = &copies->made[party % copies->limit];
    if (!*copy)
        *copy = copy_of(copies->stored, copies->bytes);
    return *copy;
}

kb_error kb_hand_out_keys(kb_group_driver *driver) {
    kb_simulation *s = &driver->standing;
    const kb_kem *kem = s->group.exchange->kem;
    uint32_t n = s->group.size, different = driver->timed_parties == n ? n : DIFFERENT_KEYS;
    for (uint32_t i = 0; i < n; i++) {
        kb_party party = {0};
        if (driver->copies)
            party.pk = stored_copy(driver->copies, i);
        else if (i >= different)
            party.pk = copy_of(s->members[i % different].pk, kem->pk_bytes + kem->sk_bytes);
        else if (kb_new_party(&party, i, kem))
            return "key generation failed";
        kb_seat_party(s, i, party.pk);
        driver->host->untimed->end(driver->host->untimed, 0);
    }
    return NULL;
}
