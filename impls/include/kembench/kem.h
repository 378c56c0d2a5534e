/* Key encapsulation, and the encryption under a KEM that constructions are built from. Randomness
 * comes from kb_random. Every function may be called from several threads at once. */
#ifndef KEMBENCH_KEM_H
#define KEMBENCH_KEM_H

#include <kembench/ct.h>
#include <kembench/driver.h>

/* The length of h, z, seeds, pre-keys, and the secrets of our own constructions. */
#define KB_SYM_BYTES 32

/* Each function returns 0, or non-zero if it refuses a malformed key or ciphertext. A wrong
 * ciphertext is not refused: it gives the rejection key. */
typedef struct kb_kem {
    size_t pk_bytes, sk_bytes, ct_bytes, ss_bytes;
    KB_MUST_USE int (*keygen)(const struct kb_kem *self, uint8_t *pk, uint8_t *sk);
    KB_MUST_USE int (*encaps)(const struct kb_kem *self, uint8_t *ct, uint8_t *ss,
                              const uint8_t *pk);
    KB_MUST_USE int (*decaps)(const struct kb_kem *self, uint8_t *ss, const uint8_t *ct,
                              const uint8_t *sk);

    /* Optional, for a KEM that holds its key in another form, such as shares. `load` is set-up; it
     * fills `loaded_bytes` on a cache line, and `sk` must outlive them. */
    size_t loaded_bytes;
    void (*load)(const struct kb_kem *self, void *loaded, const uint8_t *sk);
    KB_MUST_USE int (*decaps_loaded)(const struct kb_kem *self, uint8_t *ss, const uint8_t *ct,
                                     void *loaded);
} kb_kem;

#define KB_AT_ONCE 4

/* For one who encapsulates to the same keys again and again. Its secrets have KB_SYM_BYTES. */
typedef struct kb_prepared_kem {
    /* A multiple of the 32 bytes that a prepared key is aligned to. */
    size_t key_bytes;
    /* Non-zero if it refuses the key. */
    KB_MUST_USE int (*prepare)(const struct kb_prepared_kem *self, void *prepared,
                               const uint8_t *pk);
    /* What kb_seeded_encaps gives for each key and seed. */
    void (*encaps)(const struct kb_prepared_kem *self, uint8_t *const cts[KB_AT_ONCE],
                   uint8_t *const secrets[KB_AT_ONCE], const void *const prepared[KB_AT_ONCE],
                   const uint8_t *const seeds[KB_AT_ONCE]);
} kb_prepared_kem;

/* The PKE that a KEM is built on. Unlike a kb_pke, it takes that KEM's own keys. */
typedef struct kb_underlying_pke {
    size_t c_bytes, message_bytes;
    /* Where the secret key holds h = SHA3-256(pk), unless `h_bytes` is 0, and z. */
    size_t h_offset, h_bytes, z_offset;
    /* Draws a plaintext `m` and fresh coins, and encrypts. Non-zero if it refuses the key. */
    KB_MUST_USE int (*encipher)(const struct kb_underlying_pke *self, uint8_t *c, uint8_t *m,
                                const uint8_t *pk);
    /* Always writes `m`; whether it decoded is secret. Non-zero if it refuses the key or the
     * ciphertext as malformed, which is public. */
    KB_MUST_USE int (*decipher)(const struct kb_underlying_pke *self, uint8_t *m, kb_mask *decoded,
                                const uint8_t *c, const uint8_t *sk);
} kb_underlying_pke;

#define KB_KYBER_MAX_C_BYTES 1568

/* K-PKE, the encryption of ML-KEM and Kyber. A KEM's secret key starts with this one's, and goes
 * on with pk, h and z. */
typedef struct {
    size_t pk_bytes, sk_bytes, c_bytes;
    /* Round-3 Kyber derives its key from the pre-key and the ciphertext; ML-KEM does not. */
    bool round3;
    /* The checks of FIPS 203 on the KEM's keys, non-zero for a bad one. NULL if none are run. */
    int (*check_pk)(const uint8_t *pk), (*check_sk)(const uint8_t *sk);
    void (*keygen)(uint8_t *pk, uint8_t *sk);
    void (*encipher)(uint8_t *c, const uint8_t m[KB_SYM_BYTES], const uint8_t *pk,
                     const uint8_t coins[KB_SYM_BYTES]);
    void (*decipher)(uint8_t m[KB_SYM_BYTES], const uint8_t *c, const uint8_t *sk);
} kb_kyber_pke;

static inline bool kb_kyber_refuses_pk(const kb_kyber_pke *pke, const uint8_t *pk) {
    return pke->check_pk && pke->check_pk(pk) != 0;
}

static inline bool kb_kyber_refuses_sk(const kb_kyber_pke *pke, const uint8_t *sk) {
    return pke->check_sk && pke->check_sk(sk) != 0;
}

static inline const uint8_t *kb_kyber_h(const kb_kyber_pke *pke, const uint8_t *sk) {
    return sk + pke->sk_bytes + pke->pk_bytes;
}

static inline const uint8_t *kb_kyber_z(const kb_kyber_pke *pke, const uint8_t *sk) {
    return kb_kyber_h(pke, sk) + KB_SYM_BYTES;
}

#endif
