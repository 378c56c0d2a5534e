/* A user's KEM. */
#include "glue.h"

int kb_their_keypair(uint8_t *pk, uint8_t *sk) KB_THEIRS(KB_KEYPAIR);
int kb_their_enc(uint8_t *ct, uint8_t *ss, const uint8_t *pk) KB_THEIRS(KB_ENC);
int kb_their_dec(uint8_t *ss, const uint8_t *ct, const uint8_t *sk) KB_THEIRS(KB_DEC);

static int kb_keygen(const kb_kem *self, uint8_t *pk, uint8_t *sk) {
    (void)self;
    return kb_their_keypair(pk, sk);
}

static int kb_encaps(const kb_kem *self, uint8_t *ct, uint8_t *ss, const uint8_t *pk) {
    (void)self;
    return kb_their_enc(ct, ss, pk);
}

static int kb_decaps(const kb_kem *self, uint8_t *ss, const uint8_t *ct, const uint8_t *sk) {
    (void)self;
    return kb_their_dec(ss, ct, sk);
}

static kb_error kb_stack_kem(kb_stack *stack) {
    static const kb_kem kem = {
        KB_PK_BYTES, KB_SK_BYTES, KB_CT_BYTES, KB_SS_BYTES, kb_keygen, kb_encaps, kb_decaps,
    };
    kb_send_versions(stack->host);
    stack->kem = &kem;
    return NULL;
}

KB_PIECE(kb_stack_kem);
