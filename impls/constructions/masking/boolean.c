/* Logic and addition on Boolean shares. */
#include "gadgets.h"

#include <string.h>

void kb_and(const kb_masking *m, kb_bit *product, const kb_bit *a, const kb_bit *b) {
    kb_and_words(m, (kb_word *)product, (const kb_word *)a, (const kb_word *)b, KB_SLICE_WORDS,
                 KB_WAYS);
}

void kb_refresh(const kb_masking *m, kb_bit *bit) {
    kb_refresh_shares(m, (uint8_t *)bit, sizeof(kb_slice));
}

/* SecFullAdder of [BC22]: the majority of x, y and c is x ^ ((x ^ y) & (x ^ c)), one AND. */
static void full_adder(const kb_masking *m, kb_bit *x, const kb_bit *y, kb_bit *carry) {
    kb_bit x_y, x_carry, both;
    kb_xor(m, &x_y, x, y);
    kb_xor(m, &x_carry, x, carry);
    kb_and(m, &both, &x_y, &x_carry);
    kb_xor(m, carry, x, &both);
    kb_xor(m, x, &x_carry, y);
}

/* SecAdd of [BC22]: a ripple-carry adder. */
void kb_add(const kb_masking *m, kb_bit *sum, const kb_bit *term, unsigned bits) {
    kb_bit carry = {0};
    for (unsigned b = 0; b + 1 < bits; b++)
        full_adder(m, &sum[b], &term[b], &carry);
    kb_xor(m, &carry, &carry, &term[bits - 1]);
    kb_xor(m, &sum[bits - 1], &sum[bits - 1], &carry);
}

/* `number` becomes `constant` in the lanes where `condition` is set, and 0 in the others. */
static void constant_where(kb_bit *number, unsigned bits, unsigned constant,
                           const kb_bit *condition) {
    for (unsigned b = 0; b < bits; b++)
        number[b] = constant >> b & 1 ? *condition : (kb_bit){0};
}

/* SecAddModp of [BBE+18], as bit-sliced in [BC22]: add, subtract q, and add it back if that went
 * below zero. */
void kb_add_mod_q(const kb_masking *m, kb_bit sum[KB_Q_BITS], const kb_bit term[KB_Q_BITS]) {
    enum { WIDE = KB_Q_BITS + 1 };
    kb_bit wide[WIDE], other[WIDE], everywhere = {0}, *sign = &wide[KB_Q_BITS];
    memcpy(wide, sum, KB_Q_BITS * sizeof *sum);
    *sign = (kb_bit){0};
    for (unsigned b = 0; b < KB_Q_BITS; b++)
        full_adder(m, &wide[b], &term[b], sign);
    kb_not(&everywhere);
    constant_where(other, WIDE, (1u << WIDE) - KB_Q, &everywhere);
    kb_add(m, wide, other, WIDE);
    constant_where(other, KB_Q_BITS, KB_Q, sign);
    kb_add(m, wide, other, KB_Q_BITS);
    memcpy(sum, wide, KB_Q_BITS * sizeof *sum);
}
