/* The signature interface of SUPERCOP and NIST. The sizes come from the scheme's own api.h. */
#ifndef KEMBENCH_OUTSIDE_CRYPTO_SIGN_H
#define KEMBENCH_OUTSIDE_CRYPTO_SIGN_H

#if __has_include(<api.h>)
#include <api.h>
#endif

#define crypto_sign_PUBLICKEYBYTES CRYPTO_PUBLICKEYBYTES
#define crypto_sign_SECRETKEYBYTES CRYPTO_SECRETKEYBYTES
#define crypto_sign_BYTES CRYPTO_BYTES

/* In C++, api.h may have declared the functions without extern "C". So they get other names here,
 * as they do in SUPERCOP, and keep their plain symbols. */
#if defined(__cplusplus) && !defined(crypto_sign_keypair)
#define crypto_sign_keypair kb_crypto_sign_keypair
#define crypto_sign kb_crypto_sign
#define crypto_sign_open kb_crypto_sign_open
#define KB_SYMBOL(name) __asm__(#name)
#else
#define KB_SYMBOL(name)
#endif

#ifdef __cplusplus
extern "C" {
#endif

int crypto_sign_keypair(unsigned char *pk, unsigned char *sk) KB_SYMBOL(crypto_sign_keypair);
int crypto_sign(unsigned char *whole, unsigned long long *whole_length,
                const unsigned char *message, unsigned long long length, const unsigned char *sk)
    KB_SYMBOL(crypto_sign);
int crypto_sign_open(unsigned char *message, unsigned long long *length, const unsigned char *whole,
                     unsigned long long whole_length, const unsigned char *pk)
    KB_SYMBOL(crypto_sign_open);

#ifdef __cplusplus
}
#endif

#undef KB_SYMBOL

#endif
