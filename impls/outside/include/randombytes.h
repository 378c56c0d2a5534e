/* The random source for a user's code. */
#ifndef KEMBENCH_OUTSIDE_RANDOMBYTES_H
#define KEMBENCH_OUTSIDE_RANDOMBYTES_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

int randombytes(unsigned char *output, unsigned long long length);

#ifdef __cplusplus
}
#endif

#endif
