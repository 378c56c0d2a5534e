/* The driver of a two-party exchange: exchange.c calls it, exchange_cases.c times its steps, and
 * handshake.c times its round trip. All three get their sessions from exchange_session.c. */
#ifndef KEMBENCH_DRIVERS_EXCHANGE_H
#define KEMBENCH_DRIVERS_EXCHANGE_H

#include "keys.h"

/* One exchange between A, the initiator, and B. */
typedef struct {
    kb_party a, b;
    uint8_t *message1, *message2, *state;
    uint8_t key_a[KB_KEY_BYTES], key_b[KB_KEY_BYTES];
} kb_session;

typedef struct {
    kb_driver driver;
    const kb_exchange *exchange;
    /* The same, on the KEM of kb_set_up_kem. */
    kb_exchange set_up;
    const kb_host *host;
    bool shows_ids, shows_r;
    unsigned channel;
    /* Long-term keys that were handed in, for a round trip between two machines. */
    kb_party given_a, given_b;
} kb_exchange_driver;

/* Allocates the messages, and makes the long-term keys that the protocol has. */
kb_error kb_new_session(kb_session *session, const kb_exchange *exchange);

kb_error kb_open_step_case(const kb_exchange_driver *driver, kb_case **opened,
                           const char *operation);
kb_error kb_open_handshake_case(const kb_exchange_driver *driver, kb_case **opened);

#endif
