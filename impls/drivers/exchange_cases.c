/* The steps of an exchange, each timed by itself on the messages of a finished session. */
#include "exchange.h"
#include "turns.h"

#define POOL_SESSIONS 4

typedef struct {
    kb_case base;
    const kb_exchange *exchange;
    kb_session pool[POOL_SESSIONS], own;
    kb_turns turns;
} step_case;

static kb_error prepare(kb_case *base, uint32_t choice) {
    step_case *self = (step_case *)base;
    const kb_exchange *exchange = self->exchange;
    const kb_session *s = &self->pool[kb_choose_turn(&self->turns, choice)];
    size_t key_bytes = exchange->kem->pk_bytes + exchange->kem->sk_bytes;
    kb_touch(s->a.pk, s->a.pk ? key_bytes : 0);
    kb_touch(s->b.pk, s->b.pk ? key_bytes : 0);
    kb_touch(s->message1, exchange->message1_bytes);
    kb_touch(s->message2, exchange->message2_bytes);
    kb_touch(s->state, exchange->state_bytes);
    return NULL;
}

static int run_init(kb_case *base) {
    step_case *self = (step_case *)base;
    const kb_session *s = &self->pool[kb_take_turn(&self->turns)];
    return self->exchange->init(self->exchange, self->own.message1, self->own.state, &s->a, &s->b);
}

static int run_respond(kb_case *base) {
    step_case *self = (step_case *)base;
    const kb_session *s = &self->pool[kb_take_turn(&self->turns)];
    return self->exchange->respond(self->exchange, self->own.message2, self->own.key_b, s->message1,
                                   &s->b, &s->a);
}

static int run_finish(kb_case *base) {
    step_case *self = (step_case *)base;
    const kb_session *s = &self->pool[kb_take_turn(&self->turns)];
    return self->exchange->finish(self->exchange, self->own.key_a, s->state, s->message1,
                                  s->message2, &s->a, &s->b);
}

static bool check_finish(kb_case *base) {
    step_case *self = (step_case *)base;
    return memcmp(self->own.key_a, self->pool[self->turns.last].key_b, KB_KEY_BYTES) == 0;
}

kb_error kb_open_step_case(const kb_exchange_driver *driver, kb_case **opened,
                           const char *operation) {
    const kb_exchange *set_up = &driver->set_up;
    step_case *self = kb_allocate(sizeof *self);
    *self = (step_case){.base = {.prepare = prepare}, .exchange = driver->exchange};
    self->turns = kb_turns_among(POOL_SESSIONS);
    if (strcmp(operation, "init") == 0) {
        self->base.run = run_init;
    } else if (strcmp(operation, "respond") == 0) {
        self->base.run = run_respond;
    } else if (strcmp(operation, "finish") == 0) {
        self->base.run = run_finish;
        self->base.check = check_finish;
    } else {
        return "no such operation";
    }
    *opened = &self->base;
    kb_error error = kb_new_session(&self->own, set_up);
    for (kb_session *s = self->pool; s < self->pool + POOL_SESSIONS && !error; s++)
        if (!(error = kb_new_session(s, set_up)) &&
            (set_up->init(set_up, s->message1, s->state, &s->a, &s->b) ||
             set_up->respond(set_up, s->message2, s->key_b, s->message1, &s->b, &s->a)))
            error = "a step of the exchange failed";
    return error;
}
