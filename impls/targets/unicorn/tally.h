/* Counts how often each block of code runs while the worker has the trace on. */
#ifndef KEMBENCH_TARGETS_UNICORN_TALLY_H
#define KEMBENCH_TARGETS_UNICORN_TALLY_H

#include "../../worker/trace.h"
#include "engine.h"

typedef struct kb_tally kb_tally;

/* `length_at` gives the bytes of the guest's instruction at an address. The trace goes into the
 * file at `path`, in Callgrind's format: lines of an address and a count, then their total. */
kb_tally *kb_start_tally(uc_engine *cpu, const char *path, unsigned (*length_at)(uint64_t address));

void kb_mark_tally(kb_tally *tally, kb_trace_marker marker);

#endif
