/* All that the worker knows of a variant. Pieces of any build with the same KB_ABI can share a
 * process, so a change to this file needs a new number. */
#ifndef KEMBENCH_DRIVER_H
#define KEMBENCH_DRIVER_H

#include <kembench/random.h>
#include <stdbool.h>

#define KB_ABI 1

/* Under an emulator, reading 8 bytes from here gives the count of instructions. */
#define KB_COUNT_DESCRIPTOR 700

#define KB_MUST_USE __attribute__((warn_unused_result))
#ifdef KB_BARE_METAL
#define KB_THREAD_LOCAL
#else
#define KB_THREAD_LOCAL _Thread_local
#endif
#define KB_PASTE_(prefix, name) prefix##_##name
#define KB_PASTE(prefix, name) KB_PASTE_(prefix, name)
#define KB_EXPORT __attribute__((visibility("default")))

/* NULL, or a sentence for the user that stays valid until the next call. */
typedef const char *kb_error;

/* The NAME=VALUE words of one command. They are gone when the command has been answered. */
#define KB_MAX_FIELDS 32
typedef struct {
    size_t count;
    struct {
        const char *name, *value;
    } items[KB_MAX_FIELDS];
} kb_fields;

#define KB_MAX_PHASES 8

/* For a case that times its own phases. What lies between `begin` and `end` is added to a phase. */
typedef struct kb_meter {
    void (*begin)(struct kb_meter *self);
    void (*end)(struct kb_meter *self, unsigned phase);
    /* Scales what the phase has so far, if only `timed` of `whole` equal parts were run. */
    void (*extrapolate)(struct kb_meter *self, unsigned phase, uint64_t timed, uint64_t whole);
} kb_meter;

/* One kind of request that the client of a round trip sends, and its reply. */
typedef struct {
    size_t request_bytes, reply_bytes;
} kb_round_trip;
#define KB_ROUND_TRIPS 2

/* What the worker offers. A name that is sent more than once makes a list. */
typedef struct {
    void (*send_bytes)(const char *name, const uint8_t *bytes, size_t length);
    void (*send_number)(const char *name, uint64_t value);
    void (*send_text)(const char *name, const char *text);
    /* The bytes of a file that the harness keeps; NULL unless it has exactly that length. */
    const uint8_t *(*stored)(const char *name, size_t length);
    /* Sends a request to the case `channel` of the serving worker, and waits for the reply. */
    kb_error (*ask_peer)(uint8_t *reply, unsigned channel, unsigned type,
                         const kb_round_trip *sizes, const uint8_t *request);
    /* Measures nothing, but shows the harness that a long call is alive. */
    kb_meter *untimed;
} kb_host;

/* One operation to time. Only `run` is inside the timed region. */
typedef struct kb_case {
    /* Readies the input that `choice` picks. NULL if the operation has none. */
    kb_error (*prepare)(struct kb_case *self, uint32_t choice);
    /* Does the operation and returns 0. May be repeated on one input. */
    int (*run)(struct kb_case *self);
    /* Whether the last run gave the right output. NULL if only the known answers can tell. */
    bool (*check)(struct kb_case *self);
    /* Why `run` failed, if it can say. */
    kb_error failure;

    /* In place of `run`: does several phases in one go, and reports each to the meter. */
    unsigned phases;
    kb_error (*run_phases)(struct kb_case *self, kb_meter *meter);

    /* Set if `run` waits for a peer, which needs a clock and not a count of this core's work. The
     * same case in the serving worker gives the replies. */
    const kb_round_trip *round_trips;
    kb_error (*reply)(struct kb_case *self, uint8_t *reply, unsigned type, const uint8_t *request);
} kb_case;

/* A composed variant. */
typedef struct kb_driver {
    kb_error (*open_case)(struct kb_driver *self, kb_case **opened, const char *operation);
    /* Does one operation on the request's bytes, and sends the answer to the host. */
    kb_error (*call)(struct kb_driver *self, const char *operation, const kb_fields *request);
} kb_driver;

/* The core piece exports this as `kb_core`. */
typedef struct {
    uint32_t abi;
    /* Stacks the pieces in order, each given as the address of its `kb_piece`. */
    kb_error (*compose)(kb_driver **composed, const void *const pieces[], size_t count,
                        const kb_fields *settings, const kb_host *host);
    /* From now on, this thread draws from the fast generator under `seed`. */
    void (*draw_seeded)(uint64_t seed);
    kb_source *(*draw_from)(kb_source *source);
} kb_core_api;

#endif
