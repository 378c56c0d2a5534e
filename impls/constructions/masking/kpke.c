#include "kpke.h"

#include "observe.h"
#include <indcpa.h>
#include <poly_k.h>
#include <string.h>

static void share_of_vector(mlk_polyvec *vector, const kb_masked_poly polys[MLKEM_K], unsigned i) {
    for (unsigned k = 0; k < MLKEM_K; k++)
        memcpy(vector->vec[k].coeffs, polys[k].shares[i], sizeof(mlk_poly));
}

static void store_share(kb_masked_poly *poly, unsigned i, mlk_poly *share) {
    mlk_poly_reduce(share);
    memcpy(poly->shares[i], share->coeffs, sizeof *share);
    KB_OBSERVE(share->coeffs, sizeof *share);
}

void kb_split_key(const kb_masking *m, kb_masked_key *key, const uint8_t *sk) {
    mlk_polyvec s;
    mlk_polyvec_frombytes(&s, sk);
    mlk_polyvec_reduce(&s);
    memset(key, 0, sizeof *key);
    for (unsigned k = 0; k < MLKEM_K; k++) {
        memcpy(key->s[k].shares[0], s.vec[k].coeffs, sizeof(mlk_poly));
        kb_refresh_mod_q(m, &key->s[k]);
    }
}

void kb_masked_decrypt(const kb_masking *m, kb_masked_bytes *message, const uint8_t *c,
                       kb_masked_key *key) {
    mlk_polyvec u, s;
    mlk_polyvec_mulcache u_cache;
    kb_masked_poly w;
    for (unsigned k = 0; k < MLKEM_K; k++)
        kb_refresh_mod_q(m, &key->s[k]);
    mlk_polyvec_decompress_du(&u, c);
    mlk_polyvec_ntt(&u);
    mlk_polyvec_mulcache_compute(&u_cache, &u);
    for (unsigned i = 0; i < m->shares; i++) {
        mlk_poly v = {{0}}, product;
        if (i == 0)
            mlk_poly_decompress_dv(&v, c + MLKEM_POLYVECCOMPRESSEDBYTES_DU);
        share_of_vector(&s, key->s, i);
        mlk_polyvec_basemul_acc_montgomery_cached(&product, &s, &u, &u_cache);
        mlk_poly_invntt_tomont(&product);
        mlk_poly_sub(&v, &product);
        store_share(&w, i, &v);
    }
    kb_bit bit;
    kb_compress(m, &bit, 1, &w);
    for (unsigned i = 0; i < m->shares; i++) {
        uint16_t values[KB_N];
        kb_from_slices(values, &bit, 1, i);
        memset(message->shares[i], 0, KB_N / 8);
        for (unsigned j = 0; j < KB_N; j++)
            message->shares[i][j / 8] |= (uint8_t)(values[j] << j % 8);
    }
}

/* `count` polynomials, under the nonces from `first` on. The message goes into the last. */
static void sample_noise(const kb_masking *m, kb_masked_poly *polys, const kb_masked_bytes *coins,
                         unsigned first, unsigned count, unsigned eta, const kb_bit *message) {
    kb_masked_bytes streams[KB_WAYS];
    for (unsigned k = 0; k < count; k++) {
        if (k % KB_WAYS == 0)
            kb_masked_prf(m, streams, 64 * eta, coins, (uint8_t)(first + k),
                          count - k < KB_WAYS ? count - k : KB_WAYS);
        kb_sample_binomial(m, &polys[k], &streams[k % KB_WAYS], eta,
                           k + 1 == count ? message : NULL);
    }
}

void kb_masked_encrypt(const kb_masking *m, kb_masked_ciphertext *c, const kb_masked_bytes *message,
                       const uint8_t *pk, const kb_masked_bytes *coins) {
    /* The transposed matrix and then t: each row times y, plus noise, gives one polynomial. */
    mlk_polyvec rows[MLKEM_K + 1];
    mlk_gen_matrix(rows, pk + MLKEM_POLYVECBYTES, 1);
    mlk_polyvec_frombytes(&rows[MLKEM_K], pk);

    kb_bit message_bit;
    for (unsigned i = 0; i < m->shares; i++) {
        uint16_t values[KB_N];
        kb_unpack(values, message->shares[i], 1);
        kb_to_slices(&message_bit, 1, i, values);
    }
    kb_masked_poly y[MLKEM_K];
    sample_noise(m, y, coins, 0, MLKEM_K, MLKEM_ETA1, NULL);
    sample_noise(m, c->polys, coins, MLKEM_K, MLKEM_K + 1, MLKEM_ETA2, &message_bit);

    for (unsigned i = 0; i < m->shares; i++) {
        mlk_polyvec y_share;
        mlk_polyvec_mulcache y_cache;
        share_of_vector(&y_share, y, i);
        mlk_polyvec_ntt(&y_share);
        mlk_polyvec_mulcache_compute(&y_cache, &y_share);
        for (unsigned k = 0; k <= MLKEM_K; k++) {
            mlk_poly product, noise;
            mlk_polyvec_basemul_acc_montgomery_cached(&product, &rows[k], &y_share, &y_cache);
            mlk_poly_invntt_tomont(&product);
            memcpy(noise.coeffs, c->polys[k].shares[i], sizeof noise);
            mlk_poly_add(&product, &noise);
            store_share(&c->polys[k], i, &product);
        }
    }
}

uint32_t kb_masked_compare(const kb_masking *m, const kb_masked_ciphertext *ours,
                           const uint8_t *c) {
    kb_bit equal;
    kb_compare_begin(&equal);
    for (unsigned k = 0; k <= MLKEM_K; k++)
        kb_compare_poly(m, &equal, &ours->polys[k], c + k * MLKEM_POLYCOMPRESSEDBYTES_DU,
                        k < MLKEM_K ? MLKEM_DU : MLKEM_DV);
    return kb_compare_end(m, &equal);
}
