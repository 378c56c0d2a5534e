/* The signature interface of SUPERCOP and NIST. The sizes come from the scheme's own api.h. */
#ifndef KEMBENCH_OUTSIDE_CRYPTO_SIGN_H
#define KEMBENCH_OUTSIDE_CRYPTO_SIGN_H

#if __has_include(<api.h>)
#include <api.h>
#endif

#define crypto_sign_PUBLICKEYBYTES CRYPTO_PUBLICKEYBYTES
#define crypto_sign_SECRETKEYBYTES CRYPTO_SECRETKEYBYTES
#define crypto_sign_BYTES CRYPTO_BYTES

#ifdef __cplusplus
extern "C" {
#endif

int crypto_sign_keypair(unsigned char *pk, unsigned char *sk);
int crypto_sign(unsigned char *whole, unsigned long long *whole_length,
                const unsigned char *message, unsigned long long length, const unsigned char *sk);
int crypto_sign_open(unsigned char *message, unsigned long long *length, const unsigned char *whole,
                     unsigned long long whole_length, const unsigned char *pk);

#ifdef __cplusplus
}
#endif

#endif
