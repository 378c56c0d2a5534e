/* A piece is one compiled layer of a variant: a primitive, a MAC, a construction or a driver. */
#ifndef KEMBENCH_PIECE_H
#define KEMBENCH_PIECE_H

#include <kembench/component.h>
#include <kembench/exchange.h>
#include <kembench/fields.h>
#include <kembench/keccak.h>
#include <kembench/kem.h>
#include <kembench/mac.h>
#include <kembench/memory.h>
#include <kembench/pke.h>
#include <kembench/signature.h>

/* A variant while it is being composed. Each piece reads what the ones before it left here and
 * fills or replaces a slot; the last one sets `driver`. */
typedef struct {
    const kb_fields *settings;
    const kb_host *host;
    const kb_pke *pke;
    const kb_kyber_pke *kyber_pke;
    const kb_underlying_pke *underlying_pke;
    const kb_kem *kem;
    /* The same KEM without its re-encryption, for ciphertexts that something else vouches for. */
    const kb_kem *trusting_kem;
    const kb_prepared_kem *prepared_kem;
    const kb_mask_generator *mask_generator;
    const kb_mac *mac;
    const kb_signature *signature;
    const kb_exchange *exchange;
    const kb_commitment *commitment;
    kb_driver *driver;
    kb_component components[KB_MAX_COMPONENTS];
    /* The KEM that the piece `keep-kem` has put aside, so that a construction can hold two. */
    const kb_kem *kept_kem;
} kb_stack;

/* Replaces an earlier piece's component of that name. */
static inline void kb_add_component(kb_stack *stack, const char *name,
                                    void (*run)(const void *, const kb_component_input *),
                                    const void *owner) {
    kb_component *place = stack->components, *last = place + KB_MAX_COMPONENTS - 1;
    while (place < last && place->name && strcmp(place->name, name) != 0)
        place++;
    *place = (kb_component){name, run, owner};
}

/* What the core shares with every piece, as X(name, parameters, arguments). */
#define KB_SHARED_PROCEDURES(X)                                                                    \
    X(kb_random, (uint8_t *a, size_t b), (a, b))                                                   \
    X(kb_keccak_absorb, (kb_keccak * a, const uint8_t *b, size_t c), (a, b, c))                    \
    X(kb_keccak_squeeze, (kb_keccak * a, uint8_t *b, size_t c), (a, b, c))                         \
    X(kb_keccak_x4_init, (kb_keccak_x4 * a, uint32_t b), (a, b))                                   \
    X(kb_keccak_x4_absorb, (kb_keccak_x4 * a, const uint8_t *const b[4], size_t c), (a, b, c))     \
    X(kb_keccak_x4_pad, (kb_keccak_x4 * a, uint8_t b), (a, b))                                     \
    X(kb_keccak_x4_squeeze, (kb_keccak_x4 * a, uint8_t *const b[4], size_t c), (a, b, c))

#define KB_SHARED_MEMBER(name, parameters, arguments) void(*name) parameters;
typedef struct {
    KB_SHARED_PROCEDURES(KB_SHARED_MEMBER)
    kb_source *(*kb_random_use)(kb_source *source);
} kb_shared;

typedef struct {
    /* Points the piece's kb_random and Keccak at one core. The dynamic linker is not used for
     * this, as it would give every copy in a process the same core. */
    void (*bind)(const kb_shared *shared);
    kb_error (*stack)(kb_stack *stack);
} kb_piece_api;

void kb_bind(const kb_shared *shared);

/* Makes this file the entry of a piece. */
#define KB_PIECE(stack_function) KB_EXPORT const kb_piece_api kb_piece = {kb_bind, stack_function}

#endif
