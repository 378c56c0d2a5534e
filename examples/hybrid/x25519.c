/* X25519 as a KEM, through OpenSSL. The ciphertext is a fresh public value, and the secret is a
 * hash of the Diffie-Hellman result and both public values. The secret key ends with the public
 * one. */
#include <kembench/piece.h>
#include <openssl/core_names.h>
#include <openssl/err.h>
#include <openssl/evp.h>

#define BYTES 32

/* Draws a secret value, and writes its public one. NULL if OpenSSL fails. */
static EVP_PKEY *new_pair(uint8_t public_value[BYTES], uint8_t secret_value[BYTES]) {
    size_t length = BYTES;
    kb_random(secret_value, BYTES);
    EVP_PKEY *pair = EVP_PKEY_new_raw_private_key(EVP_PKEY_X25519, NULL, secret_value, BYTES);
    if (pair && !EVP_PKEY_get_raw_public_key(pair, public_value, &length)) {
        EVP_PKEY_free(pair);
        return NULL;
    }
    KB_DECLASSIFY(public_value, BYTES); /* It is sent. */
    return pair;
}

/* Given both halves, OpenSSL does not work out the public one again. */
static EVP_PKEY *load_pair(const uint8_t sk[2 * BYTES]) {
    OSSL_PARAM halves[] = {
        OSSL_PARAM_octet_string(OSSL_PKEY_PARAM_PRIV_KEY, (void *)sk, BYTES),
        OSSL_PARAM_octet_string(OSSL_PKEY_PARAM_PUB_KEY, (void *)(sk + BYTES), BYTES),
        OSSL_PARAM_END,
    };
    EVP_PKEY *pair = NULL;
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_id(EVP_PKEY_X25519, NULL);
    if (context && EVP_PKEY_fromdata_init(context) > 0)
        (void)EVP_PKEY_fromdata(context, &pair, EVP_PKEY_KEYPAIR, halves);
    EVP_PKEY_CTX_free(context);
    return pair;
}

/* Frees `own`. OpenSSL refuses a point of small order. */
static int exchange(uint8_t *ss, EVP_PKEY *own, const uint8_t *theirs, const uint8_t *ct,
                    const uint8_t *pk) {
    uint8_t input[3 * BYTES];
    size_t length = BYTES;
    EVP_PKEY *peer = EVP_PKEY_new_raw_public_key(EVP_PKEY_X25519, NULL, theirs, BYTES);
    EVP_PKEY_CTX *context = own ? EVP_PKEY_CTX_new(own, NULL) : NULL;
    bool agreed = peer && context && EVP_PKEY_derive_init(context) > 0 &&
                  EVP_PKEY_derive_set_peer(context, peer) > 0 &&
                  EVP_PKEY_derive(context, input, &length) > 0;
    EVP_PKEY_CTX_free(context);
    EVP_PKEY_free(peer);
    EVP_PKEY_free(own);
    if (!agreed) {
        ERR_clear_error();
        return -1;
    }
    memcpy(input + BYTES, ct, BYTES);
    memcpy(input + 2 * BYTES, pk, BYTES);
    kb_sha3_256(ss, input, sizeof input);
    kb_wipe(input, sizeof input);
    return 0;
}

static int keygen(const kb_kem *self, uint8_t *pk, uint8_t *sk) {
    (void)self;
    EVP_PKEY *pair = new_pair(pk, sk);
    if (!pair)
        return -1;
    EVP_PKEY_free(pair);
    memcpy(sk + BYTES, pk, BYTES);
    return 0;
}

static int encaps(const kb_kem *self, uint8_t *ct, uint8_t *ss, const uint8_t *pk) {
    (void)self;
    uint8_t secret_value[BYTES];
    EVP_PKEY *pair = new_pair(ct, secret_value);
    kb_wipe(secret_value, sizeof secret_value);
    return exchange(ss, pair, pk, ct, pk);
}

static int decaps(const kb_kem *self, uint8_t *ss, const uint8_t *ct, const uint8_t *sk) {
    (void)self;
    return exchange(ss, load_pair(sk), ct, ct, sk + BYTES);
}

static kb_error stack_x25519(kb_stack *stack) {
    static const kb_kem kem = {BYTES, 2 * BYTES, BYTES, BYTES, keygen, encaps, .decaps = decaps};
    stack->host->send_text("library.openssl", OpenSSL_version(OPENSSL_VERSION_STRING));
    stack->kem = &kem;
    return NULL;
}

KB_PIECE(stack_x25519);
