/* kb_chacha_blocks for eight blocks, one in each 32-bit lane of AVX2. */
#ifndef KEMBENCH_MASKING_CHACHA_AVX2_H
#define KEMBENCH_MASKING_CHACHA_AVX2_H

#include <immintrin.h>
#include <stdint.h>
#include <string.h>

typedef uint32_t kb_eight __attribute__((vector_size(32)));

/* A rotation by whole bytes is one shuffle, which no compiler finds by itself. */
static inline kb_eight kb_rotate_eight(kb_eight words, unsigned by) {
    const kb_eight starts = {0, 4, 8, 12, 0, 4, 8, 12};
    if (by % 8 != 0)
        return words << by | words >> (32 - by);
    kb_eight places = starts * 0x01010101 + (by == 16 ? 0x01000302 : 0x02010003);
    return (kb_eight)_mm256_shuffle_epi8((__m256i)words, (__m256i)places);
}

/* Four quarter rounds, step by step side by side: on columns, or with `shift` 1 on diagonals. */
static inline __attribute__((always_inline)) void kb_chacha_round(kb_eight x[16], int shift) {
    static const unsigned rotations[4] = {16, 12, 8, 7};
#pragma GCC unroll 4
    for (int step = 0; step < 4; step++) {
#pragma GCC unroll 4
        for (int a = 0; a < 4; a++) {
            int b = 4 + (a + shift) % 4, c = 8 + (a + 2 * shift) % 4, d = 12 + (a + 3 * shift) % 4;
            if (step % 2 == 0)
                x[d] = kb_rotate_eight(x[d] ^ (x[a] += x[b]), rotations[step]);
            else
                x[b] = kb_rotate_eight(x[b] ^ (x[c] += x[d]), rotations[step]);
        }
    }
}

static inline void kb_chacha_eight_blocks(void *output, const uint32_t key[8], uint64_t first) {
    static const uint32_t constants[4] = {0x61707865, 0x3320646e, 0x79622d32, 0x6b206574};
    kb_eight start[16], x[16];
#pragma GCC unroll 16
    for (int i = 0; i < 16; i++) {
        uint32_t counter = i < 14 ? (uint32_t)(first >> (i & 1) * 32) : 0;
        start[i] = (kb_eight){0} + (i < 4 ? constants[i] : i < 12 ? key[i - 4] : counter);
        x[i] = start[i] += i == 12 ? (kb_eight){0, 1, 2, 3, 4, 5, 6, 7} : (kb_eight){0};
    }
#pragma GCC unroll 8
    for (int round = 0; round < 8; round++)
        kb_chacha_round(x, round % 2);
#pragma GCC unroll 16
    for (int i = 0; i < 16; i++)
        _mm256_storeu_si256((__m256i *)output + i, (__m256i)(x[i] + start[i]));
}

#endif
