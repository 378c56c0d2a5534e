/* The interface of an outside PKE. Its api.h defines PKE_PUBLICKEYBYTES, PKE_SECRETKEYBYTES,
 * PKE_CIPHERTEXTBYTES and PKE_MESSAGEBYTES.
 *
 * Each function returns 0 on success, and takes all its randomness from randombytes. */
#ifndef KEMBENCH_OUTSIDE_CRYPTO_PKE_H
#define KEMBENCH_OUTSIDE_CRYPTO_PKE_H

#include <api.h>

#ifdef __cplusplus
extern "C" {
#endif

int crypto_pke_keypair(unsigned char *pk, unsigned char *sk);
/* Draws a random plaintext. */
int crypto_pke_sample(unsigned char *m);
int crypto_pke_encrypt(unsigned char *c, const unsigned char *m, const unsigned char *pk);
/* Always writes `m`. Whether it succeeded is a secret, so it should not branch on that. */
int crypto_pke_decrypt(unsigned char *m, const unsigned char *c, const unsigned char *sk);

#ifdef __cplusplus
}
#endif

#endif
