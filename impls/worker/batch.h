/* The timing loop. */
#ifndef KEMBENCH_WORKER_BATCH_H
#define KEMBENCH_WORKER_BATCH_H

#include "counter.h"
#include <kembench/fields.h>

#define KB_MAX_BATCH 64

typedef struct {
    uint64_t seed;
    /* Untimed calls first; then samples, each the cost of `repeats` calls on one input. */
    unsigned warm_ups, samples, repeats;
    /* To calibrate the regression gate: each sample spins for this many 65,536ths more. */
    uint64_t slowdown;
} kb_batch;

static inline unsigned kb_costs_per_sample(const kb_case *timed) {
    return timed->run_phases ? timed->phases : 1;
}

/* seed=N warm=N samples=N repeats=N; answers `costs NANOSECONDS COST...`, sample by sample.
 * Sample i draws from a seed that depends on `seed` and i alone. */
kb_error kb_serve_batch(const kb_fields *request, kb_case *timed, const kb_core_api *core,
                        const kb_counter *counter);

void kb_put_costs(const uint64_t *costs, size_t count);

/* The larger of the counter's smallest step and the cost of reading it. */
uint64_t kb_counter_grain(const kb_counter *counter);

#endif
