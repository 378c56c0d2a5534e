/* A user's PKE. */
#include "glue.h"

int kb_their_keypair(uint8_t *pk, uint8_t *sk) KB_THEIRS(KB_KEYPAIR);
int kb_their_sample(uint8_t *m) KB_THEIRS(KB_SAMPLE);
int kb_their_encrypt(uint8_t *c, const uint8_t *m, const uint8_t *pk) KB_THEIRS(KB_ENCRYPT);
int kb_their_decrypt(uint8_t *m, const uint8_t *c, const uint8_t *sk) KB_THEIRS(KB_DECRYPT);

static kb_error kb_stack_pke(kb_stack *stack) {
    static const kb_pke pke = {
        KB_PK_BYTES,      KB_SK_BYTES,     KB_CT_BYTES,      KB_SS_BYTES,
        kb_their_keypair, kb_their_sample, kb_their_encrypt, kb_their_decrypt,
    };
    kb_send_versions(stack->host);
    stack->pke = &pke;
    return NULL;
}

KB_PIECE(kb_stack_pke);
