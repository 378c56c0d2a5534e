/* The steps of the unmasked FO decapsulation of Kyber and ML-KEM, each by itself. Their time does
 * not depend on the secrets, so those can be anything. */
#include <kembench/piece.h>

static _Alignas(32) uint8_t any_bytes[2 * KB_SYM_BYTES], any_ciphertext[KB_KYBER_MAX_C_BYTES];

static void component_check(const void *owner, const kb_component_input *in) {
    any_bytes[0] = kb_kyber_refuses_sk(owner, in->sk);
}

static void component_decrypt(const void *owner, const kb_component_input *in) {
    ((const kb_kyber_pke *)owner)->decipher(any_bytes, in->ct, in->sk);
}

static void component_g(const void *owner, const kb_component_input *in) {
    kb_keccak_hash2(any_bytes, sizeof any_bytes, KB_SHA3_512_RATE, KB_DOMAIN_SHA3, any_bytes,
                    KB_SYM_BYTES, kb_kyber_h(owner, in->sk), KB_SYM_BYTES);
}

static void component_encrypt(const void *owner, const kb_component_input *in) {
    const kb_kyber_pke *pke = owner;
    pke->encipher(any_ciphertext, any_bytes, in->sk + pke->sk_bytes, any_bytes + KB_SYM_BYTES);
}

static void component_compare(const void *owner, const kb_component_input *in) {
    any_bytes[0] =
        (uint8_t)kb_equal(any_ciphertext, in->ct, ((const kb_kyber_pke *)owner)->c_bytes);
}

static void component_h(const void *owner, const kb_component_input *in) {
    kb_sha3_256(any_bytes, in->ct, ((const kb_kyber_pke *)owner)->c_bytes);
}

/* Kyber's KDF, or ML-KEM's J. */
static void component_kdf(const void *owner, const kb_component_input *in) {
    const kb_kyber_pke *pke = owner;
    kb_keccak_hash2(any_bytes, KB_SYM_BYTES, KB_SHAKE256_RATE, KB_DOMAIN_SHAKE, any_bytes,
                    KB_SYM_BYTES, in->ct, pke->round3 ? KB_SYM_BYTES : pke->c_bytes);
}

static kb_error stack_components(kb_stack *stack) {
    kb_add_component(stack, "part-check", component_check, stack->kyber_pke);
    kb_add_component(stack, "part-decrypt", component_decrypt, stack->kyber_pke);
    kb_add_component(stack, "part-g", component_g, stack->kyber_pke);
    kb_add_component(stack, "part-encrypt", component_encrypt, stack->kyber_pke);
    kb_add_component(stack, "part-compare", component_compare, stack->kyber_pke);
    kb_add_component(stack, "part-h", component_h, stack->kyber_pke);
    kb_add_component(stack, "part-kdf", component_kdf, stack->kyber_pke);
    return NULL;
}

KB_PIECE(stack_components);
