/* Moves one share between 256 numbers and their bit slices. All of it is linear. */
#include "masking.h"
#include "observe.h"

#include <string.h>

#define ROWS 16

static inline void swap_blocks(kb_slice rows[ROWS], unsigned distance, uint64_t low_halves) {
    for (unsigned block = 0; block < ROWS; block += 2 * distance) {
        for (unsigned r = block; r < block + distance; r++) {
            for (unsigned w = 0; w < KB_SLICE_WORDS; w++) {
                kb_word *top = &rows[r].words[w], *bottom = &rows[r + distance].words[w];
                kb_word differ = (*top >> distance ^ *bottom) & low_halves;
                *top ^= differ << distance;
                *bottom ^= differ;
            }
        }
    }
}

/* Transposes a 16 by 16 bit matrix in each 16-bit lane, by swapping ever smaller blocks. */
static void transpose(kb_slice rows[ROWS]) {
    swap_blocks(rows, 8, 0x00ff00ff00ff00ff);
    swap_blocks(rows, 4, 0x0f0f0f0f0f0f0f0f);
    swap_blocks(rows, 2, 0x3333333333333333);
    swap_blocks(rows, 1, 0x5555555555555555);
}

void kb_to_slices(kb_bit *bits, unsigned count, unsigned share, const uint16_t values[KB_N]) {
    kb_slice rows[ROWS];
    memcpy(rows, values, sizeof rows);
    KB_OBSERVE(rows, sizeof rows);
    transpose(rows);
    for (unsigned b = 0; b < count; b++)
        bits[b].shares[share] = rows[b];
}

void kb_from_slices(uint16_t values[KB_N], const kb_bit *bits, unsigned count, unsigned share) {
    kb_slice rows[ROWS] = {0};
    for (unsigned b = 0; b < count; b++)
        rows[b] = bits[b].shares[share];
    transpose(rows);
    memcpy(values, rows, sizeof rows);
}

void kb_unpack(uint16_t values[KB_N], const uint8_t *packed, unsigned width) {
    uint32_t pending = 0;
    for (unsigned i = 0, held = 0; i < KB_N; i++, held -= width, pending >>= width) {
        for (; held < width; held += 8)
            pending |= (uint32_t)*packed++ << held;
        values[i] = (uint16_t)(pending & ((1u << width) - 1));
    }
}
