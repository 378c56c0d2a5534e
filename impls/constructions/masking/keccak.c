/* Keccak on Boolean shares. Only chi is not linear, and it takes one masked AND of the state, as in
 * [BBD+16]. */
#include "gadgets.h"

#include <kembench/keccak.h>
#include <kembench/keccak_constants.h>
#include <string.h>

#define LANES 25
#define SECRET_BYTES 32

/* KB_WAYS sponges side by side, each in its own 64 bits of every word. */
typedef struct {
    _Alignas(32) kb_word lanes[KB_MAX_SHARES * LANES];
} masked_state;

/* Of lane x + 5y, from FIPS 202. */
static const uint8_t rho[LANES] = {0,  1,  62, 28, 27, 36, 44, 6,  55, 20, 3,  10, 43,
                                   25, 39, 41, 45, 15, 21, 8,  18, 2,  61, 56, 14};

static inline kb_word rotate(kb_word lane, unsigned by) {
    return lane << by | lane >> (-by & 63);
}

/* Theta, rho and pi on one share. Also lines up the two operands of chi. */
static inline void mix(kb_word *restrict a, kb_word *restrict next, kb_word *restrict after_next) {
    kb_word parity[5], b[LANES];
#pragma GCC unroll 5
    for (unsigned x = 0; x < 5; x++)
        parity[x] = a[x] ^ a[x + 5] ^ a[x + 10] ^ a[x + 15] ^ a[x + 20];
#pragma GCC unroll 25
    for (unsigned i = 0; i < LANES; i++) {
        unsigned x = i % 5, y = i / 5;
        kb_word theta = parity[(x + 4) % 5] ^ rotate(parity[(x + 1) % 5], 1);
        b[y + 5 * ((2 * x + 3 * y) % 5)] = rotate(a[i] ^ theta, rho[i]);
    }
#pragma GCC unroll 25
    for (unsigned i = 0; i < LANES; i++) {
        a[i] = b[i];
        next[i] = b[i / 5 * 5 + (i + 1) % 5];
        after_next[i] = b[i / 5 * 5 + (i + 2) % 5];
    }
}

static void permute(const kb_masking *m, masked_state *state, unsigned ways) {
    size_t end = m->shares * LANES;
    for (unsigned round = 0; round < 24; round++) {
        masked_state next, after_next, product;
        for (size_t i = 0; i < end; i += LANES)
            mix(state->lanes + i, next.lanes + i, after_next.lanes + i);
        for (size_t i = 0; i < LANES; i++)
            next.lanes[i] = ~next.lanes[i];
        kb_and_words(m, product.lanes, next.lanes, after_next.lanes, LANES, ways);
        for (size_t i = 0; i < end; i++)
            state->lanes[i] ^= product.lanes[i];
        state->lanes[0] ^= kb_keccak_round_constants[round];
    }
}

static uint8_t *byte_at(masked_state *state, size_t share, unsigned way, size_t position) {
    return (uint8_t *)&state->lanes[share * LANES + position / 8] + 8 * way + position % 8;
}

static void begin(const kb_masking *m, masked_state *state, const kb_masked_bytes *secret,
                  unsigned ways) {
    memset(state, 0, m->shares * LANES * sizeof *state->lanes);
    for (size_t i = 0; i < m->shares; i++)
        for (unsigned way = 0; way < ways; way++)
            for (size_t at = 0; at < SECRET_BYTES; at += 8)
                memcpy(byte_at(state, i, way, at), secret->shares[i] + at, 8);
}

/* Pads each sponge at `position`, and squeezes it in whole lanes. */
static void finish(const kb_masking *m, masked_state *state, kb_masked_bytes *outputs,
                   size_t length, unsigned rate, uint8_t domain, size_t position, unsigned ways) {
    for (unsigned way = 0; way < ways; way++) {
        *byte_at(state, 0, way, position) ^= domain;
        *byte_at(state, 0, way, rate - 1) ^= 0x80;
    }
    for (size_t done = 0; done < length; done += rate) {
        size_t taken = length - done < rate ? length - done : rate;
        permute(m, state, ways);
        for (unsigned way = 0; way < ways; way++)
            for (size_t i = 0; i < m->shares; i++)
                for (size_t at = 0; at < taken; at += 8)
                    memcpy(outputs[way].shares[i] + done + at, byte_at(state, i, way, at), 8);
    }
}

void kb_masked_hash(const kb_masking *m, kb_masked_bytes *output, size_t output_length,
                    unsigned rate, uint8_t domain, const kb_masked_bytes *secret,
                    const uint8_t *public_bytes, size_t public_length) {
    masked_state state;
    size_t position = SECRET_BYTES;
    begin(m, &state, secret, 1);
    for (size_t i = 0; i < public_length; i++) {
        *byte_at(&state, 0, 0, position++) ^= public_bytes[i];
        if (position == rate) {
            permute(m, &state, 1);
            position = 0;
        }
    }
    finish(m, &state, output, output_length, rate, domain, position, 1);
}

void kb_masked_prf(const kb_masking *m, kb_masked_bytes *outputs, size_t output_length,
                   const kb_masked_bytes *secret, uint8_t first, unsigned count) {
    masked_state state;
    begin(m, &state, secret, count);
    for (unsigned way = 0; way < count; way++)
        *byte_at(&state, 0, way, SECRET_BYTES) = (uint8_t)(first + way);
    finish(m, &state, outputs, output_length, KB_SHAKE256_RATE, KB_DOMAIN_SHAKE, SECRET_BYTES + 1,
           count);
}
