/* The generator of masks: ChaCha8 under a seed, apart from kb_random. A device would use a hardware
 * source, so its cost is reported by itself. */
#ifndef KEMBENCH_MASKING_MASKS_H
#define KEMBENCH_MASKING_MASKS_H

#include <stddef.h>
#include <stdint.h>

#define KB_Q 3329
#define KB_N 256

/* Blocks are made eight at a time, and handed out with their words interleaved. */
#define KB_MASK_BLOCKS 8
#define KB_MASK_WORDS (8 * KB_MASK_BLOCKS)
#define KB_MAX_DRAW (2 * KB_MASK_WORDS)

/* All zeros is a generator under the zero seed. */
typedef struct {
    _Alignas(32) uint64_t words[KB_MAX_DRAW + KB_MASK_WORDS];
    uint32_t seed[8];
    uint64_t blocks;
    size_t unread;
} kb_masks;

/* Makes KB_MASK_WORDS more, after those that are unread. */
void kb_masks_refill(kb_masks *masks);

/* The next `count` words, at most KB_MAX_DRAW. They last until the next draw. */
static inline const uint64_t *kb_masks_draw(kb_masks *masks, size_t count) {
    while (masks->unread < count)
        kb_masks_refill(masks);
    masks->unread -= count;
    return masks->words + masks->unread;
}

/* Uniform values below KB_Q, by rejection. */
void kb_masks_mod_q(kb_masks *masks, int16_t values[KB_N]);

static inline uint64_t kb_masks_bytes_drawn(const kb_masks *masks) {
    return 64 * masks->blocks - 8 * masks->unread;
}

#endif
