/* A hybrid of two KEMs. Its keys and its ciphertext are the first one's, followed by the second
 * one's, and its secret is SHA3-256 of their two secrets. */
#include <kembench/piece.h>

typedef struct {
    kb_kem kem;
    const kb_kem *first, *second;
} hybrid;

static int keygen(const kb_kem *kem, uint8_t *pk, uint8_t *sk) {
    const kb_kem *first = ((const hybrid *)kem)->first, *second = ((const hybrid *)kem)->second;
    return first->keygen(first, pk, sk) ||
           second->keygen(second, pk + first->pk_bytes, sk + first->sk_bytes);
}

static int combine(uint8_t *ss, uint8_t secrets[2 * KB_SYM_BYTES], int status) {
    kb_sha3_256(ss, secrets, 2 * KB_SYM_BYTES);
    kb_wipe(secrets, 2 * KB_SYM_BYTES);
    return status;
}

static int encaps(const kb_kem *kem, uint8_t *ct, uint8_t *ss, const uint8_t *pk) {
    const kb_kem *first = ((const hybrid *)kem)->first, *second = ((const hybrid *)kem)->second;
    uint8_t secrets[2 * KB_SYM_BYTES] = {0};
    int status =
        first->encaps(first, ct, secrets, pk) ||
        second->encaps(second, ct + first->ct_bytes, secrets + KB_SYM_BYTES, pk + first->pk_bytes);
    return combine(ss, secrets, status);
}

static int decaps(const kb_kem *kem, uint8_t *ss, const uint8_t *ct, const uint8_t *sk) {
    const kb_kem *first = ((const hybrid *)kem)->first, *second = ((const hybrid *)kem)->second;
    uint8_t secrets[2 * KB_SYM_BYTES] = {0};
    int status =
        first->decaps(first, secrets, ct, sk) ||
        second->decaps(second, secrets + KB_SYM_BYTES, ct + first->ct_bytes, sk + first->sk_bytes);
    return combine(ss, secrets, status);
}

static kb_error stack_hybrid(kb_stack *stack) {
    const kb_kem *first = stack->kept_kem, *second = stack->kem;
    if (!first || !second || first->ss_bytes != KB_SYM_BYTES || second->ss_bytes != KB_SYM_BYTES)
        return "a hybrid needs two KEMs whose secrets have 32 bytes, with keep-kem between them";
    hybrid *self = kb_allocate(sizeof *self);
    self->first = first;
    self->second = second;
    self->kem = (kb_kem){
        .pk_bytes = first->pk_bytes + second->pk_bytes,
        .sk_bytes = first->sk_bytes + second->sk_bytes,
        .ct_bytes = first->ct_bytes + second->ct_bytes,
        .ss_bytes = KB_SYM_BYTES,
        .keygen = keygen,
        .encaps = encaps,
        .decaps = decaps,
    };
    stack->kem = &self->kem;
    return NULL;
}

KB_PIECE(stack_hybrid);
