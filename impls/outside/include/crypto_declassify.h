/* Tells `kembench leaks` that these bytes may be public, although they come from a secret. */
#ifndef KEMBENCH_OUTSIDE_CRYPTO_DECLASSIFY_H
#define KEMBENCH_OUTSIDE_CRYPTO_DECLASSIFY_H

#ifdef __cplusplus
extern "C" {
#endif

void crypto_declassify(void *bytes, unsigned long long length);

#ifdef __cplusplus
}
#endif

#endif
