/* A user's MAC, with the interface of SUPERCOP's crypto_auth or crypto_onetimeauth. */
#include "glue.h"

int kb_their_auth(uint8_t *tag, const uint8_t *message, unsigned long long length,
                  const uint8_t *key) KB_THEIRS(KB_AUTH);

static int kb_tag(const kb_mac *self, uint8_t *tag, const uint8_t key[KB_MAC_KEY_BYTES],
                  const uint8_t *message, size_t length) {
    (void)self;
    return kb_their_auth(tag, message, length, key);
}

static kb_error kb_stack_mac(kb_stack *stack) {
    static const kb_mac mac = {KB_TAG_BYTES, kb_tag};
    kb_send_versions(stack->host);
    stack->mac = &mac;
    return NULL;
}

KB_PIECE(kb_stack_mac);
