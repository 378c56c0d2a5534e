/* The piece that masks the decapsulation of Kyber and ML-KEM: with re-encryption as the KEM, and
 * without it for encrypt-then-sign. Key generation and encapsulation stay upstream's.
 *
 * Settings: shares; spa. */
#include "kpke.h"

#include <kembench/piece.h>

/* The seed is fixed: all variants of a process draw from one stream. */
static KB_THREAD_LOCAL kb_masks masks;

typedef struct {
    kb_masked_key s;
    kb_masked_bytes z;
    /* Only its public parts are read: pk and h. */
    const uint8_t *sk;
} loaded_key;

typedef struct {
    kb_kem kem;
    const kb_kem *inner;
    const kb_kyber_pke *pke;
    /* `spa_shares` is for G, where no re-encryption needs it masked, and the key derivation. */
    unsigned shares, spa_shares;
} masked_kem;

static kb_masking with_shares(unsigned shares) {
    return (kb_masking){shares, &masks};
}

static void load(const kb_kem *kem, void *loaded, const uint8_t *sk) {
    const masked_kem *self = (const masked_kem *)kem;
    kb_masking all = with_shares(self->shares);
    loaded_key *key = loaded;
    kb_split_key(&all, &key->s, sk);
    memset(&key->z, 0, sizeof key->z);
    memcpy(key->z.shares[0], kb_kyber_z(self->pke, sk), KB_SYM_BYTES);
    kb_refresh_bytes(&all, &key->z);
    key->sk = sk;
}

/* With one share nothing is masked, and the target's own Keccak is faster. */
static void hash(const kb_masking *m, kb_masked_bytes *output, size_t length, unsigned rate,
                 uint8_t domain, const kb_masked_bytes *secret, const uint8_t *rest, size_t bytes) {
    if (m->shares > 1)
        kb_masked_hash(m, output, length, rate, domain, secret, rest, bytes);
    else
        kb_keccak_hash2(output->shares[0], length, rate, domain, secret->shares[0], KB_SYM_BYTES,
                        rest, bytes);
}

/* pre-key || coins = G(m || h) */
static void hash_g(const masked_kem *self, const kb_masking *m, kb_masked_bytes *output,
                   const kb_masked_bytes *message, const loaded_key *key) {
    hash(m, output, 2 * KB_SYM_BYTES, KB_SHA3_512_RATE, KB_DOMAIN_SHA3, message,
         kb_kyber_h(self->pke, key->sk), KB_SYM_BYTES);
}

static void kdf(const kb_masking *m, kb_masked_bytes *output, const kb_masked_bytes *secret,
                const uint8_t *rest, size_t bytes) {
    hash(m, output, KB_SYM_BYTES, KB_SHAKE256_RATE, KB_DOMAIN_SHAKE, secret, rest, bytes);
}

/* Round 3: K = KDF(secret || H(c)), in place. */
static void kyber_kdf(const masked_kem *self, const kb_masking *m, kb_masked_bytes *secret,
                      const uint8_t *ct) {
    uint8_t digest[KB_SYM_BYTES];
    kb_sha3_256(digest, ct, self->pke->c_bytes);
    kdf(m, secret, secret, digest, sizeof digest);
}

static void select_shares(const kb_masking *m, kb_masked_bytes *kept, kb_mask keep,
                          const kb_masked_bytes *otherwise) {
    for (unsigned i = 0; i < m->shares; i++)
        kb_select(kept->shares[i], keep, kept->shares[i], otherwise->shares[i], KB_SYM_BYTES);
}

/* Goes down to the shares of the key derivation. One share is the value in the clear. */
static kb_masking lower(const masked_kem *self, kb_masked_bytes *secret) {
    kb_masking all = with_shares(self->shares);
    uint8_t plain[KB_SYM_BYTES];
    if (self->spa_shares > 1)
        kb_drop_shares(&all, secret, self->spa_shares);
    else
        kb_recombine(&all, plain, secret);
    kb_wipe(plain, sizeof plain);
    return with_shares(self->spa_shares);
}

static int decaps_fo(const kb_kem *kem, uint8_t *ss, const uint8_t *ct, void *loaded) {
    const masked_kem *self = (const masked_kem *)kem;
    loaded_key *key = loaded;
    if (kb_kyber_refuses_sk(self->pke, key->sk))
        return -1;
    kb_masking all = with_shares(self->shares);
    struct {
        kb_masked_bytes message, secret, coins;
        kb_masked_ciphertext again;
    } w;
    kb_masked_decrypt(&all, &w.message, ct, &key->s);
    hash_g(self, &all, &w.secret, &w.message, key);
    for (unsigned i = 0; i < all.shares; i++)
        memcpy(w.coins.shares[i], w.secret.shares[i] + KB_SYM_BYTES, KB_SYM_BYTES);
    kb_masked_encrypt(&all, &w.again, &w.message, key->sk + self->pke->sk_bytes, &w.coins);
    kb_mask accepted = 0u - kb_masked_compare(&all, &w.again, ct);

    /* From here on the pre-key of a rejected ciphertext is gone. */
    kb_refresh_bytes(&all, &key->z);
    select_shares(&all, &w.secret, accepted, &key->z);
    kb_masking few = lower(self, &w.secret);
    if (self->pke->round3) {
        kyber_kdf(self, &few, &w.secret, ct);
    } else {
        kdf(&few, &w.coins, &w.secret, ct, self->pke->c_bytes);
        select_shares(&few, &w.secret, accepted, &w.coins);
    }
    kb_recombine(&few, ss, &w.secret);
    kb_wipe(&w, sizeof w);
    return 0;
}

static int decaps_trusting(const kb_kem *kem, uint8_t *ss, const uint8_t *ct, void *loaded) {
    const masked_kem *self = (const masked_kem *)kem;
    kb_masking all = with_shares(self->shares);
    kb_masked_bytes secret;
    kb_masked_decrypt(&all, &secret, ct, &((loaded_key *)loaded)->s);
    kb_masking few = lower(self, &secret);
    hash_g(self, &few, &secret, &secret, loaded);
    if (self->pke->round3)
        kyber_kdf(self, &few, &secret, ct);
    kb_recombine(&few, ss, &secret);
    kb_wipe(&secret, sizeof secret);
    return 0;
}

static int load_and_decaps(const kb_kem *kem, uint8_t *ss, const uint8_t *ct, const uint8_t *sk) {
    loaded_key key;
    load(kem, &key, sk);
    int status = kem->decaps_loaded(kem, ss, ct, &key);
    kb_wipe(&key, sizeof key);
    return status;
}

static int keygen(const kb_kem *kem, uint8_t *pk, uint8_t *sk) {
    const kb_kem *inner = ((const masked_kem *)kem)->inner;
    return inner->keygen(inner, pk, sk);
}

static int encaps(const kb_kem *kem, uint8_t *ct, uint8_t *ss, const uint8_t *pk) {
    const kb_kem *inner = ((const masked_kem *)kem)->inner;
    return inner->encaps(inner, ct, ss, pk);
}

/* The components. Their time does not depend on the secrets, so those can be anything. */

static kb_masked_bytes any_bytes;
static kb_masked_ciphertext any_ciphertext;

static void component_decrypt(const void *owner, const kb_component_input *in) {
    kb_masking all = with_shares(((const masked_kem *)owner)->shares);
    kb_masked_decrypt(&all, &any_bytes, in->ct, &((loaded_key *)in->loaded)->s);
}

static void component_g(const void *owner, const kb_component_input *in) {
    kb_masking all = with_shares(((const masked_kem *)owner)->shares);
    hash_g(owner, &all, &any_bytes, &any_bytes, in->loaded);
}

static void component_encrypt(const void *owner, const kb_component_input *in) {
    const masked_kem *self = owner;
    kb_masking all = with_shares(self->shares);
    kb_masked_encrypt(&all, &any_ciphertext, &any_bytes, in->sk + self->pke->sk_bytes, &any_bytes);
}

static void component_compare(const void *owner, const kb_component_input *in) {
    kb_masking all = with_shares(((const masked_kem *)owner)->shares);
    any_bytes.shares[0][0] = (uint8_t)kb_masked_compare(&all, &any_ciphertext, in->ct);
}

static uint64_t masks_made(void) {
    return kb_masks_bytes_drawn(&masks);
}

static void make_masks(uint64_t bytes) {
    for (; bytes > 8 * KB_MASK_WORDS; bytes -= 8 * KB_MASK_WORDS)
        (void)kb_masks_draw(&masks, KB_MASK_WORDS);
    (void)kb_masks_draw(&masks, bytes / 8);
}

static kb_error stack_masked(kb_stack *stack) {
    unsigned shares = (unsigned)kb_field_number(stack->settings, "shares", 0);
    if (shares < 2 || shares > KB_MAX_SHARES)
        return "shares must be from 2 to 7";
    bool spa = kb_field_number(stack->settings, "spa", 0) && shares >= 4;
    masked_kem *fo = kb_allocate(2 * sizeof *fo), *trusting = fo + 1;
    *fo = (masked_kem){*stack->kem, stack->kem, stack->kyber_pke, shares, spa ? shares - 2 : 1};
    fo->kem.keygen = keygen;
    fo->kem.encaps = encaps;
    fo->kem.decaps = load_and_decaps;
    fo->kem.loaded_bytes = sizeof(loaded_key);
    fo->kem.load = load;
    fo->kem.decaps_loaded = decaps_fo;
    *trusting = *fo;
    trusting->kem.decaps_loaded = decaps_trusting;
    stack->kem = &fo->kem;
    stack->trusting_kem = &trusting->kem;
    static const kb_mask_generator generator = {masks_made, make_masks};
    stack->mask_generator = &generator;
    kb_add_component(stack, "part-decrypt", component_decrypt, fo);
    kb_add_component(stack, "part-g", component_g, fo);
    kb_add_component(stack, "part-encrypt", component_encrypt, fo);
    kb_add_component(stack, "part-compare", component_compare, fo);
    return NULL;
}

KB_PIECE(stack_masked);
