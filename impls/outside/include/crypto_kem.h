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

#ifdef __cplusplus
extern "C" {
#endif

int crypto_kem_keypair(unsigned char *pk, unsigned char *sk);
int crypto_kem_enc(unsigned char *ct, unsigned char *ss, const unsigned char *pk);
int crypto_kem_dec(unsigned char *ss, const unsigned char *ct, const unsigned char *sk);

#ifdef __cplusplus
}
#endif

#endif
