/* Settings: protocol; for a round trip, channel, and optionally pk_a, sk_a, pk_b and sk_b. */
#include "exchange.h"

#include <stdlib.h>

/* Keeps the first draw of a step, which in FSXY is r. */
typedef struct {
    kb_source source, *behind;
    bool drawn;
    uint8_t first[KB_SYM_BYTES];
} tap;

static void fill_and_keep(kb_source *source, uint8_t *output, size_t length) {
    tap *self = (tap *)source;
    self->behind->fill(self->behind, output, length);
    if (!self->drawn && length == sizeof self->first)
        memcpy(self->first, output, length);
    self->drawn = true;
}

static void attach(tap *self) {
    *self = (tap){.source = {fill_and_keep}};
    self->behind = kb_random_use(&self->source);
}

static kb_error run_and_send(const kb_exchange_driver *self, kb_session *s) {
    const kb_exchange *exchange = self->exchange;
    tap r_a, r_b;
    attach(&r_a);
    int status = exchange->init(exchange, s->message1, s->state, &s->a, &s->b);
    attach(&r_b);
    status =
        status || exchange->respond(exchange, s->message2, s->key_b, s->message1, &s->b, &s->a);
    kb_random_use(r_a.behind);
    if (status ||
        exchange->finish(exchange, s->key_a, s->state, s->message1, s->message2, &s->a, &s->b))
        return "a step of the exchange failed";
    size_t pk_bytes = exchange->kem->pk_bytes, sk_bytes = exchange->kem->sk_bytes;
    const struct {
        const char *name;
        const uint8_t *bytes;
        size_t length;
    } fields[] = {
        {"id_a", self->shows_ids ? s->a.id : NULL, KB_ID_BYTES},
        {"id_b", self->shows_ids ? s->b.id : NULL, KB_ID_BYTES},
        {"ek_a", s->a.pk, pk_bytes},
        {"dk_a", s->a.sk, sk_bytes},
        {"ek_b", s->b.pk, pk_bytes},
        {"dk_b", s->b.sk, sk_bytes},
        {"dk_t", s->state, exchange->fresh_sk_bytes},
        {"r_a", self->shows_r ? r_a.first : NULL, KB_SYM_BYTES},
        {"r_b", self->shows_r ? r_b.first : NULL, KB_SYM_BYTES},
        {"message1", s->message1, exchange->message1_bytes},
        {"message2", s->message2, exchange->message2_bytes},
        {"key_a", s->key_a, KB_KEY_BYTES},
        {"key_b", s->key_b, KB_KEY_BYTES},
    };
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++)
        if (fields[i].bytes)
            self->host->send_bytes(fields[i].name, fields[i].bytes, fields[i].length);
    return NULL;
}

static kb_error call(kb_driver *driver, const char *operation, const kb_fields *request) {
    const kb_exchange_driver *self = (kb_exchange_driver *)driver;
    (void)request;
    if (strcmp(operation, "run") != 0)
        return "no such operation";
    kb_session session;
    kb_error error = kb_new_session(&session, self->exchange);
    error = error ? error : run_and_send(self, &session);
    free((void *)session.a.pk);
    free((void *)session.b.pk);
    free(session.message1);
    free(session.message2);
    free(session.state);
    return error;
}

static kb_error open_case(kb_driver *driver, kb_case **opened, const char *operation) {
    const kb_exchange_driver *self = (kb_exchange_driver *)driver;
    return strcmp(operation, "handshake") == 0 ? kb_open_handshake_case(self, opened)
                                               : kb_open_step_case(self, opened, operation);
}

static const uint8_t *given_key(const kb_stack *stack, const char *name, size_t length) {
    if (kb_field_length(stack->settings, name) != length)
        return NULL;
    uint8_t *key = kb_allocate(length);
    return kb_field_bytes(key, length, stack->settings, name) ? key : NULL;
}

static void send_facts(const kb_host *host, const kb_exchange *exchange) {
    host->send_number("fact.init.sent", exchange->message1_bytes);
    host->send_number("fact.respond.sent", exchange->message2_bytes);
    host->send_number("fact.handshake.sent", exchange->message1_bytes + exchange->message2_bytes);
    host->send_number("fact.handshake.sent_client", exchange->message1_bytes);
    host->send_number("fact.handshake.sent_server", exchange->message2_bytes);
}

static kb_error stack_driver(kb_stack *stack) {
    size_t pk_bytes = stack->kem->pk_bytes, sk_bytes = stack->kem->sk_bytes;
    bool fsxy = kb_field_is(stack->settings, "protocol", "fsxy");
    kb_exchange_driver *self = kb_allocate(sizeof *self);
    *self = (kb_exchange_driver){
        .driver = {open_case, call},
        .exchange = stack->exchange,
        .set_up = *stack->exchange,
        .host = stack->host,
        .shows_ids = fsxy || kb_field_is(stack->settings, "protocol", "fo-ake"),
        .shows_r = fsxy,
        .channel = (unsigned)kb_field_number(stack->settings, "channel", 0),
        .given_a = {.pk = given_key(stack, "pk_a", pk_bytes),
                    .sk = given_key(stack, "sk_a", sk_bytes)},
        .given_b = {.pk = given_key(stack, "pk_b", pk_bytes),
                    .sk = given_key(stack, "sk_b", sk_bytes)},
    };
    self->set_up.kem = kb_set_up_kem(stack);
    kb_send_kem_sizes(stack);
    send_facts(stack->host, stack->exchange);
    stack->driver = &self->driver;
    return NULL;
}

KB_PIECE(stack_driver);
