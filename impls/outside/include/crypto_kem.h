/* The KEM interface of SUPERCOP and NIST. The sizes come from the KEM's own api.h. */
#ifndef KEMBENCH_OUTSIDE_CRYPTO_KEM_H
#define KEMBENCH_OUTSIDE_CRYPTO_KEM_H

#if __has_include(<api.h>)
#include <api.h>
#endif

#define crypto_kem_PUBLICKEYBYTES CRYPTO_PUBLICKEYBYTES
#define crypto_kem_SECRETKEYBYTES CRYPTO_SECRETKEYBYTES
#define crypto_kem_CIPHERTEXTBYTES CRYPTO_CIPHERTEXTBYTES
#define crypto_kem_BYTES CRYPTO_BYTES

/* In C++, api.h may have declared the functions without extern "C". So they get other names here,
 * as they do in SUPERCOP, and keep their plain symbols. */
#if defined(__cplusplus) && !defined(crypto_kem_keypair)
#define crypto_kem_keypair kb_crypto_kem_keypair
#define crypto_kem_enc kb_crypto_kem_enc
#define crypto_kem_dec kb_crypto_kem_dec
#define KB_SYMBOL(name) __asm__(#name)
#else
#define KB_SYMBOL(name)
#endif

#ifdef __cplusplus
extern "C" {
#endif

int crypto_kem_keypair(unsigned char *pk, unsigned char *sk) KB_SYMBOL(crypto_kem_keypair);
int crypto_kem_enc(unsigned char *ct, unsigned char *ss, const unsigned char *pk)
    KB_SYMBOL(crypto_kem_enc);
int crypto_kem_dec(unsigned char *ss, const unsigned char *ct, const unsigned char *sk)
    KB_SYMBOL(crypto_kem_dec);

#ifdef __cplusplus
}
#endif

#undef KB_SYMBOL

#endif
