/* SUPERCOP's interface of a MAC. The sizes come from its own api.h. */
#ifndef KEMBENCH_OUTSIDE_CRYPTO_AUTH_H
#define KEMBENCH_OUTSIDE_CRYPTO_AUTH_H

#if __has_include(<api.h>)
#include <api.h>
#endif

#define crypto_auth_KEYBYTES CRYPTO_KEYBYTES
#define crypto_auth_BYTES CRYPTO_BYTES

#ifdef __cplusplus
extern "C" {
#endif

int crypto_auth(unsigned char *tag, const unsigned char *message, unsigned long long length,
                const unsigned char *key);
/* kembench compares tags itself, and never calls this. */
int crypto_auth_verify(const unsigned char *tag, const unsigned char *message,
                       unsigned long long length, const unsigned char *key);

#ifdef __cplusplus
}
#endif

#endif
