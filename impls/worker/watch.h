/* Notices when the worker loses its core to another process. */
#ifndef KEMBENCH_WORKER_WATCH_H
#define KEMBENCH_WORKER_WATCH_H

#include <stdint.h>

typedef struct {
    uint64_t wall, running;
    long waits;
} kb_watch;

/* In nanoseconds, the time since the watch began, and the part of it without a core. */
typedef struct {
    uint64_t elapsed, lost;
} kb_watched;

#ifdef KB_BARE_METAL
static inline void kb_begin_watch(kb_watch *watch) {
    (void)watch;
}

static inline kb_watched kb_end_watch(const kb_watch *watch) {
    (void)watch;
    return (kb_watched){0};
}
#else
void kb_begin_watch(kb_watch *watch);

/* Nothing counts as lost if the code itself slept or waited, which is part of its cost, or if the
 * kernel's clock of CPU time is too coarse to tell. */
kb_watched kb_end_watch(const kb_watch *watch);
#endif

#endif
