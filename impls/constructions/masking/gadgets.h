/* The two gadgets that draw randomness, on any number of words per share. Inline, so that each use
 * gets loops of a fixed length that the compiler can widen. */
#ifndef KEMBENCH_MASKING_GADGETS_H
#define KEMBENCH_MASKING_GADGETS_H

#include "masking.h"
#include "observe.h"

#include <string.h>

#define KB_GADGET static inline __attribute__((always_inline)) void
#define KB_MAX_GADGET_WORDS 25

/* The mask of word `w`. Only the first `ways` of its 64-bit words hold anything secret. */
static inline kb_word kb_mask_word(const uint64_t *masks, size_t w, unsigned ways) {
    kb_word mask;
    memcpy(&mask, masks + w * ways, sizeof mask);
#if KB_WAYS > 1
    mask &= (kb_word)((kb_word){0, 1, 2, 3} < ways);
#endif
    return mask;
}

/* z ^= (~a & r) ^ (a & (b ^ r)), which is r ^ (a & b) with `a` never meeting `b` unmasked. The
 * empty assembly keeps the compiler from simplifying it to that unsafe form. */
KB_GADGET kb_cross_term(kb_word *restrict z, const kb_word *restrict a, const kb_word *restrict b,
                        const uint64_t *restrict r, size_t words, unsigned ways) {
#if KB_WAYS > 1
    for (size_t w = 0; w < words; w++) {
        kb_word mask = kb_mask_word(r, w, ways), blinded = b[w] ^ mask;
        __asm__("" : "+x"(blinded));
        KB_OBSERVE(&blinded, sizeof blinded);
        z[w] ^= (~a[w] & mask) ^ (a[w] & blinded);
    }
#else
    /* Through memory, so that the compiler can still widen both loops. */
    _Alignas(32) kb_word blinded[KB_MAX_GADGET_WORDS];
    (void)ways;
    for (size_t w = 0; w < words; w++)
        blinded[w] = b[w] ^ r[w];
    __asm__("" : "+m"(*(kb_word(*)[words])blinded));
    KB_OBSERVE(blinded, words * sizeof *z);
    for (size_t w = 0; w < words; w++)
        z[w] ^= (~a[w] & r[w]) ^ (a[w] & blinded[w]);
#endif
    KB_OBSERVE(z, words * sizeof *z);
}

/* The PINI1 multiplication of [CS20]. Share i starts at word i * words. */
KB_GADGET kb_and_words(const kb_masking *m, kb_word *restrict z, const kb_word *a, const kb_word *b,
                       size_t words, unsigned ways) {
    size_t end = m->shares * words, whole_words = (words * ways + KB_WAYS - 1) / KB_WAYS;
    for (size_t i = 0; i < end; i += words)
        for (size_t w = 0; w < words; w++)
            z[i + w] = a[i + w] & b[i + w];
    KB_OBSERVE(a, end * sizeof *z);
    KB_OBSERVE(b, end * sizeof *z);
    KB_OBSERVE(z, end * sizeof *z);
    for (size_t i = 0; i < end; i += words) {
        for (size_t j = i + words; j < end; j += words) {
            const uint64_t *r = kb_masks_draw(m->masks, whole_words * KB_WAYS);
            kb_cross_term(z + i, a + i, b + j, r, words, ways);
            kb_cross_term(z + j, a + j, b + i, r, words, ways);
        }
    }
}

/* The refresh of [ISW03], which [BBD+16] proves strongly non-interfering, on 32 bytes per share. */
KB_GADGET kb_refresh_shares(const kb_masking *m, uint8_t *shares, size_t stride) {
    for (size_t i = 0; i < m->shares; i++) {
        for (size_t j = i + 1; j < m->shares; j++) {
            uint8_t r[KB_SLICE_BYTES];
            memcpy(r, kb_masks_draw(m->masks, sizeof r / 8), sizeof r);
            for (size_t k = 0; k < sizeof r; k++)
                shares[i * stride + k] ^= r[k];
            for (size_t k = 0; k < sizeof r; k++)
                shares[j * stride + k] ^= r[k];
            KB_OBSERVE(shares + i * stride, sizeof r);
            KB_OBSERVE(shares + j * stride, sizeof r);
        }
    }
}

KB_GADGET kb_xor(const kb_masking *m, kb_bit *sum, const kb_bit *a, const kb_bit *b) {
    for (size_t i = 0; i < m->shares; i++) {
        kb_word share[KB_SLICE_WORDS];
        for (size_t w = 0; w < KB_SLICE_WORDS; w++)
            share[w] = a->shares[i].words[w] ^ b->shares[i].words[w];
        for (size_t w = 0; w < KB_SLICE_WORDS; w++)
            sum->shares[i].words[w] = share[w];
    }
}

KB_GADGET kb_not(kb_bit *bit) {
    for (size_t w = 0; w < KB_SLICE_WORDS; w++)
        bit->shares[0].words[w] = ~bit->shares[0].words[w];
}

#endif
