/* Times and calls a commitment scheme. */
#include "keys.h"
#include "turns.h"

#include <stdlib.h>

#define POOL_INPUTS 8
#define INDEX 1

typedef struct {
    kb_party party;
    uint8_t x[KB_KEY_BYTES], opening[KB_OPENING_BYTES], *commitment;
} sample;

typedef struct {
    kb_driver driver;
    const kb_commitment *scheme;
    const kb_kem *set_up_kem;
    const kb_host *host;
} commit_driver;

typedef struct {
    kb_case base;
    const kb_commitment *scheme;
    sample pool[POOL_INPUTS];
    kb_turns turns;
} commit_case;

static int commit_to(const kb_commitment *scheme, sample *s) {
    KB_CLASSIFY(s->x, sizeof s->x);
    return scheme->commit(scheme, s->commitment, s->opening, INDEX, s->x, s->party.pk);
}

static bool opens(const kb_commitment *scheme, const sample *s) {
    /* Opening a commitment is publishing these two. */
    KB_DECLASSIFY(s->x, sizeof s->x);
    KB_DECLASSIFY(s->opening, sizeof s->opening);
    return scheme->opens(scheme, s->commitment, s->opening, INDEX, s->x, s->party.pk);
}

static kb_error new_sample(sample *s, const kb_commitment *scheme, const kb_kem *kem) {
    s->commitment = kb_allocate(scheme->bytes);
    kb_error error = kb_new_party(&s->party, INDEX, kem);
    kb_random(s->x, sizeof s->x);
    return error || commit_to(scheme, s) == 0 ? error : "committing failed";
}

static kb_error prepare(kb_case *base, uint32_t choice) {
    commit_case *self = (commit_case *)base;
    const sample *input = &self->pool[kb_choose_turn(&self->turns, choice)];
    kb_touch(input->party.pk, self->scheme->kem->pk_bytes);
    kb_touch(input->commitment, self->scheme->bytes);
    return NULL;
}

static int run_commit(kb_case *base) {
    commit_case *self = (commit_case *)base;
    return commit_to(self->scheme, &self->pool[kb_take_turn(&self->turns)]);
}

static int run_check(kb_case *base) {
    commit_case *self = (commit_case *)base;
    return !opens(self->scheme, &self->pool[kb_take_turn(&self->turns)]);
}

static kb_error open_case(kb_driver *base, kb_case **opened, const char *operation) {
    const commit_driver *driver = (commit_driver *)base;
    bool checking = strcmp(operation, "check") == 0;
    if (!checking && strcmp(operation, "commit") != 0)
        return "no such operation";
    commit_case *self = kb_allocate(sizeof *self);
    self->base = (kb_case){.prepare = prepare, .run = checking ? run_check : run_commit};
    self->scheme = driver->scheme;
    self->turns = kb_turns_among(POOL_INPUTS);
    *opened = &self->base;
    kb_error error = NULL;
    for (size_t i = 0; i < POOL_INPUTS && !error; i++)
        error = new_sample(&self->pool[i], driver->scheme, driver->set_up_kem);
    return error;
}

static kb_error call(kb_driver *base, const char *operation, const kb_fields *request) {
    const commit_driver *self = (commit_driver *)base;
    const kb_commitment *scheme = self->scheme;
    (void)request;
    if (strcmp(operation, "run") != 0)
        return "no such operation";
    sample s;
    kb_error error = new_sample(&s, scheme, scheme->kem);
    if (!error) {
        self->host->send_bytes("ek", s.party.pk, scheme->kem->pk_bytes);
        self->host->send_bytes("x", s.x, sizeof s.x);
        self->host->send_bytes("commitment", s.commitment, scheme->bytes);
        self->host->send_bytes("opening", s.opening, sizeof s.opening);
        bool accepts_right = opens(scheme, &s);
        s.commitment[scheme->bytes - 1] ^= 1;
        if (!accepts_right || opens(scheme, &s))
            error = "the check does not tell the commitment from a changed one";
    }
    free((void *)s.party.pk);
    free(s.commitment);
    return error;
}

static kb_error stack_driver(kb_stack *stack) {
    commit_driver *self = kb_allocate(sizeof *self);
    *self =
        (commit_driver){{open_case, call}, stack->commitment, kb_set_up_kem(stack), stack->host};
    kb_send_kem_sizes(stack);
    stack->host->send_number("fact.commit.sent", stack->commitment->bytes);
    stack->driver = &self->driver;
    return NULL;
}

KB_PIECE(stack_driver);
