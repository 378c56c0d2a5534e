/* Public-key encryption with no KEM of its own. constructions/fo/generic.c makes one from it. */
#ifndef KEMBENCH_PKE_H
#define KEMBENCH_PKE_H

#include <stddef.h>
#include <stdint.h>

/* Each function returns 0 on success, and takes all its randomness from kb_random. */
typedef struct {
    size_t pk_bytes, sk_bytes, c_bytes, message_bytes;
    int (*keygen)(uint8_t *pk, uint8_t *sk);
    /* Draws a random plaintext. */
    int (*sample)(uint8_t *m);
    int (*encipher)(uint8_t *c, const uint8_t *m, const uint8_t *pk);
    /* Always writes `m`. Whether it succeeded is treated as a secret. */
    int (*decipher)(uint8_t *m, const uint8_t *c, const uint8_t *sk);
} kb_pke;

#endif
