/* Time without a core is wall time that the thread's own CPU clock did not see. */
#define _GNU_SOURCE
#include "platform.h"
#include "watch.h"
#include <sys/resource.h>
#include <time.h>

/* The two clocks are read at different moments, and their rates differ a little. */
#define TOLERANCE_NANOSECONDS 2000
#define TOLERANCE_ONE_IN 1000

static uint64_t running_nanoseconds(void) {
    struct timespec now = {0};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (uint64_t)now.tv_sec * 1000000000u + (uint64_t)now.tv_nsec;
}

static long voluntary_switches(void) {
    struct rusage usage = {0};
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nvcsw;
}

/* Some sandboxes count CPU time in steps of milliseconds. A fine clock never reads the same twice.
 */
static bool clock_is_fine(void) {
    static enum { UNTRIED, FINE, COARSE } found;
    if (found == UNTRIED) {
        found = FINE;
        for (int trial = 0; trial < 4; trial++) {
            uint64_t before = running_nanoseconds();
            if (running_nanoseconds() == before)
                found = COARSE;
        }
    }
    return found == FINE;
}

void kb_begin_watch(kb_watch *watch) {
    watch->waits = voluntary_switches();
    watch->running = running_nanoseconds();
    watch->wall = kb_platform_nanoseconds();
}

kb_watched kb_end_watch(const kb_watch *watch) {
    uint64_t elapsed = kb_platform_nanoseconds() - watch->wall;
    uint64_t running = running_nanoseconds() - watch->running;
    bool lost = elapsed > running + TOLERANCE_NANOSECONDS + elapsed / TOLERANCE_ONE_IN &&
                voluntary_switches() == watch->waits && clock_is_fine();
    return (kb_watched){elapsed, lost ? elapsed - running : 0};
}
