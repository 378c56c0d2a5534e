/* The buffers and long-term keys of one exchange. */
#include "exchange.h"

kb_error kb_new_session(kb_session *session, const kb_exchange *exchange) {
    *session = (kb_session){
        .message1 = kb_allocate(exchange->message1_bytes),
        .message2 = kb_allocate(exchange->message2_bytes),
        .state = kb_allocate(exchange->state_bytes),
    };
    kb_error error = NULL;
    if (exchange->initiator_has_key)
        error = kb_new_party(&session->a, 0, exchange->kem);
    if (exchange->responder_has_key && !error)
        error = kb_new_party(&session->b, 1, exchange->kem);
    return error;
}
