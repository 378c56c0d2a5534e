/* ML-KEM from mlkem-native. Its kem.c is included, not linked, because the key checks of FIPS 203
 * are static there: FO and encrypt-then-MAC then run the very same ones. */
#include <kem.c>

#include "nist_api.h"

static const kb_kem kem = KB_NIST_KEM(MLKEM_INDCCA_PUBLICKEYBYTES, MLKEM_INDCCA_SECRETKEYBYTES,
                                      MLKEM_INDCCA_CIPHERTEXTBYTES, MLKEM_SSBYTES);

static void pke_keygen(uint8_t *pk, uint8_t *sk) {
    uint8_t d[KB_SYM_BYTES];
    kb_random(d, sizeof d);
    mlk_indcpa_keypair_derand(pk, sk, d);
    kb_wipe(d, sizeof d);
}

typedef struct {
    kb_underlying_pke underlying;
    kb_kyber_pke kyber;
} ml_kem_pke;

static int encrypt_fresh(const kb_underlying_pke *self, uint8_t *c, uint8_t *m, const uint8_t *pk) {
    if (kb_kyber_refuses_pk(&((const ml_kem_pke *)self)->kyber, pk))
        return -1;
    uint8_t m_and_coins[2 * KB_SYM_BYTES];
    kb_random(m_and_coins, sizeof m_and_coins);
    memcpy(m, m_and_coins, KB_SYM_BYTES);
    mlk_indcpa_enc(c, m, pk, m_and_coins + KB_SYM_BYTES);
    kb_wipe(m_and_coins, sizeof m_and_coins);
    return 0;
}

static int decrypt(const kb_underlying_pke *self, uint8_t *m, kb_mask *decoded, const uint8_t *c,
                   const uint8_t *sk) {
    if (kb_kyber_refuses_sk(&((const ml_kem_pke *)self)->kyber, sk))
        return -1;
    mlk_indcpa_dec(m, c, sk);
    *decoded = ~(kb_mask)0;
    return 0;
}

static kb_error stack_ml_kem(kb_stack *stack) {
    ml_kem_pke *own = kb_allocate(sizeof *own);
    bool key_checks = kb_field_number(stack->settings, "key_checks", 1);
    own->kyber = (kb_kyber_pke){
        .pk_bytes = MLKEM_INDCPA_PUBLICKEYBYTES,
        .sk_bytes = MLKEM_INDCPA_SECRETKEYBYTES,
        .c_bytes = MLKEM_INDCPA_BYTES,
        .check_pk = key_checks ? mlk_check_pk : NULL,
        .check_sk = key_checks ? mlk_check_sk : NULL,
        .keygen = pke_keygen,
        .encipher = mlk_indcpa_enc,
        .decipher = mlk_indcpa_dec,
    };
    own->underlying = (kb_underlying_pke){
        .c_bytes = MLKEM_INDCPA_BYTES,
        .message_bytes = KB_SYM_BYTES,
        .h_offset = MLKEM_INDCCA_SECRETKEYBYTES - 2 * KB_SYM_BYTES,
        .h_bytes = KB_SYM_BYTES,
        .z_offset = MLKEM_INDCCA_SECRETKEYBYTES - KB_SYM_BYTES,
        .encipher = encrypt_fresh,
        .decipher = decrypt,
    };
    stack->kem = &kem;
    stack->kyber_pke = &own->kyber;
    stack->underlying_pke = &own->underlying;
    return NULL;
}

KB_PIECE(stack_ml_kem);
