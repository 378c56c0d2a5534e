/* A user's signature scheme with detached signatures, as in PQClean. */
#include "padding.h"

#ifdef KB_HAS_CONTEXT
#define KB_MESSAGE_TYPES const uint8_t *, size_t, const uint8_t *, size_t
#define KB_MESSAGE(m) (m)->bytes, (m)->length, (m)->context, (m)->context_length
#define KB_REFUSES(m) false
#else
#define KB_MESSAGE_TYPES const uint8_t *, size_t
#define KB_MESSAGE(m) (m)->bytes, (m)->length
#define KB_REFUSES(m) ((m)->context_length != 0)
#endif

int kb_their_keypair(uint8_t *pk, uint8_t *sk) KB_THEIRS(KB_KEYPAIR);
int kb_their_sign(uint8_t *signature, size_t *length, KB_MESSAGE_TYPES, const uint8_t *sk)
    KB_THEIRS(KB_SIGNATURE);
int kb_their_verify(const uint8_t *signature, size_t length, KB_MESSAGE_TYPES, const uint8_t *pk)
    KB_THEIRS(KB_VERIFY);

static int kb_sign(uint8_t *signature, const kb_message *message, const uint8_t *sk) {
    size_t length = KB_SIGNATURE_BYTES;
    if (KB_REFUSES(message) || kb_their_sign(signature, &length, KB_MESSAGE(message), sk) != 0)
        return -1;
    KB_DECLASSIFY(&length, sizeof length); /* The signature is public. */
    if (length > KB_SIGNATURE_BYTES)
        return -1;
    memset(signature + length, 0, KB_SIGNATURE_BYTES - length);
    return 0;
}

static int kb_verify_length(const uint8_t *signature, size_t length, const kb_message *message,
                            const uint8_t *pk) {
    return KB_REFUSES(message) || kb_their_verify(signature, length, KB_MESSAGE(message), pk);
}

static int kb_verify(const uint8_t *signature, const kb_message *message, const uint8_t *pk) {
    return kb_verify_padded(kb_verify_length, signature, message, pk);
}

static kb_error kb_stack_signature(kb_stack *stack) {
    static const kb_signature scheme = {
        KB_PK_BYTES, KB_SK_BYTES, KB_SIGNATURE_BYTES, kb_their_keypair, kb_sign, kb_verify,
    };
    kb_send_versions(stack->host);
    stack->signature = &scheme;
    return NULL;
}

KB_PIECE(kb_stack_signature);
