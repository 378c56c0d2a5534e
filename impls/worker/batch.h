/* The timing loop. */
#ifndef KEMBENCH_WORKER_BATCH_H
#define KEMBENCH_WORKER_BATCH_H

#include "counter.h"
#include <kembench/fields.h>

#define KB_MAX_BATCH 64

static inline unsigned kb_costs_per_sample(const kb_case *timed) {
    return timed->run_phases ? timed->phases : 1;
}

/* Makes `warm` untimed calls, and then takes `samples`, each the cost of `repeats` calls. Sample i
 * draws from a seed that depends on `seed` and i alone.
 *
 * watch=batch takes the batch again if the worker lost its core during it. watch=region takes the
 * lost time out of each timed region, for samples that are too long to escape.
 *
 * To calibrate the regression gate, a call spins for `slowdown` 65,536ths of its cost more. That is
 * every call, unless the bits of `slow_inputs` name some of 16 inputs, or `slow_every` names one
 * call in so many, of which `calls` came before this batch.
 *
 * Answers `costs NANOSECONDS LOST COST...`, sample by sample. LOST is the part of the nanoseconds
 * that was set aside. */
kb_error kb_serve_batch(const kb_fields *request, kb_case *timed, const kb_core_api *core,
                        const kb_counter *counter);

void kb_put_costs(const uint64_t *costs, size_t count);

/* The larger of the counter's smallest step and the cost of reading it. */
uint64_t kb_counter_grain(const kb_counter *counter);

#endif
