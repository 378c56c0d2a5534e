/* The four MACs from OpenSSL. Each thread makes a context once and keys it for every tag.
 *
 * Settings: mac = poly1305 | gmac | cmac | kmac256; tag = its length in bytes. */
#include <kembench/piece.h>
#include <kembench/upper_state.h>
#include <openssl/core_names.h>
#include <openssl/crypto.h>
#include <openssl/evp.h>

enum { POLY1305, GMAC, CMAC, KMAC256, ALGORITHMS };

static const struct {
    const char *name, *openssl_name, *cipher;
} algorithms[ALGORITHMS] = {
    [POLY1305] = {"poly1305", "POLY1305", NULL},
    [GMAC] = {"gmac", "GMAC", "AES-256-GCM"},
    [CMAC] = {"cmac", "CMAC", "AES-256-CBC"},
    [KMAC256] = {"kmac256", "KMAC-256", NULL},
};

typedef struct {
    kb_mac mac;
    int algorithm;
} openssl_mac;

static EVP_MAC_CTX *new_context(const openssl_mac *self) {
    EVP_MAC *method = EVP_MAC_fetch(NULL, algorithms[self->algorithm].openssl_name, NULL);
    EVP_MAC_CTX *context = method ? EVP_MAC_CTX_new(method) : NULL;
    EVP_MAC_free(method);
    char *cipher = (char *)algorithms[self->algorithm].cipher;
    size_t size = self->mac.tag_bytes;
    OSSL_PARAM fixed[2] = {OSSL_PARAM_END, OSSL_PARAM_END};
    if (cipher)
        fixed[0] = OSSL_PARAM_construct_utf8_string(OSSL_MAC_PARAM_CIPHER, cipher, 0);
    else if (self->algorithm == KMAC256)
        fixed[0] = OSSL_PARAM_construct_size_t(OSSL_MAC_PARAM_SIZE, &size);
    if (context && !EVP_MAC_CTX_set_params(context, fixed)) {
        EVP_MAC_CTX_free(context);
        return NULL;
    }
    return context;
}

static EVP_MAC_CTX *thread_context(const openssl_mac *self) {
    static _Thread_local EVP_MAC_CTX *contexts[ALGORITHMS][KB_MAX_TAG_BYTES / 8 + 1];
    EVP_MAC_CTX **context = &contexts[self->algorithm][self->mac.tag_bytes / 8];
    return *context ? *context : (*context = new_context(self));
}

static int write_tag(const kb_mac *mac, uint8_t *tag, const uint8_t key[KB_MAC_KEY_BYTES],
                     const uint8_t *message, size_t length) {
    static uint8_t zero_iv[12];
    static const OSSL_PARAM gmac_iv[] = {
        OSSL_PARAM_octet_string(OSSL_MAC_PARAM_IV, zero_iv, sizeof zero_iv), OSSL_PARAM_END};
    const openssl_mac *self = (const openssl_mac *)mac;
    EVP_MAC_CTX *context = thread_context(self);
    size_t written;
    bool tagged =
        context &&
        EVP_MAC_init(context, key, KB_MAC_KEY_BYTES, self->algorithm == GMAC ? gmac_iv : NULL) &&
        EVP_MAC_update(context, message, length) &&
        EVP_MAC_final(context, tag, &written, mac->tag_bytes);
    /* OpenSSL 3.0's Poly1305 leaves it dirty if a message of over 128 bytes ends in a short block.
     * On AMD Zen 4, that adds up to half to the cost of McEliece's next encapsulation. */
    kb_clear_upper_state();
    return !tagged;
}

static kb_error stack_mac(kb_stack *stack) {
    openssl_mac *self = kb_allocate(sizeof *self);
    self->mac = (kb_mac){kb_field_number(stack->settings, "tag", 16), write_tag};
    if (self->mac.tag_bytes % 8 != 0 || self->mac.tag_bytes > KB_MAX_TAG_BYTES)
        return "a tag has a multiple of 8 bytes, up to 32";
    while (!kb_field_is(stack->settings, "mac", algorithms[self->algorithm].name))
        if (++self->algorithm == ALGORITHMS)
            return "no such MAC";
    if (!thread_context(self))
        return "this OpenSSL does not offer the MAC";
    stack->host->send_text("library.openssl", OpenSSL_version(OPENSSL_VERSION_STRING));
    stack->mac = &self->mac;
    return NULL;
}

KB_PIECE(stack_mac);
