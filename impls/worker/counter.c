#define _GNU_SOURCE
#include "counter.h"

#include "linux.h"
#include "platform.h"
#include <linux/perf_event.h>
#include <sched.h>
#include <setjmp.h>
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static int perf_descriptor = -1;

static uint64_t perf_type;

void kb_count_on(uint64_t type_of_core) {
    perf_type = type_of_core;
}

static bool open_cycles(uint64_t type_of_core) {
    struct perf_event_attr event = {
        .type = PERF_TYPE_HARDWARE,
        .size = sizeof event,
        .config = type_of_core << 32 | PERF_COUNT_HW_CPU_CYCLES,
        .pinned = 1, /* Never shared in time with other events, which would lose cycles. */
        .exclude_kernel = 1,
        .exclude_hv = 1,
    };
    perf_descriptor = (int)syscall(SYS_perf_event_open, &event, 0, sched_getcpu(), -1, 0);
    return perf_descriptor >= 0;
}

/* A kernel that is too old to take the type picks the counter that the named core has. */
static bool open_perf(void) {
    return open_cycles(perf_type) || (perf_type != 0 && open_cycles(0));
}

/* A failed read gives 0, which the timing loop reports as a stuck or backward counter. */
static uint64_t read_count(int descriptor) {
    uint64_t count;
    return read(descriptor, &count, sizeof count) == sizeof count ? count : 0;
}

static uint64_t read_perf(void) {
    return read_count(perf_descriptor);
}

static uint64_t read_emulated(void) {
    return read_count(KB_COUNT_DESCRIPTOR);
}

#if defined(__x86_64__)
static uint64_t read_tsc(void) {
    uint32_t low, high;
    __asm__ volatile("lfence; rdtsc; lfence" : "=a"(low), "=d"(high) : : "memory");
    return (uint64_t)high << 32 | low;
}
#elif defined(__aarch64__)
static uint64_t read_cntvct(void) {
    uint64_t count;
    __asm__ volatile("isb; mrs %0, cntvct_el0; isb" : "=r"(count) : : "memory");
    return count;
}
#endif

/* Best first. */
static const kb_counter counters[] = {
    {"perf", "cycles", open_perf, read_perf, false},
#if defined(__x86_64__)
    {"tsc", "ticks", NULL, read_tsc, false},
#elif defined(__aarch64__)
    {"cntvct", "ticks", NULL, read_cntvct, false},
#endif
    {"monotonic", "ns", NULL, kb_platform_nanoseconds, false},
    {"emulated", "instructions", NULL, read_emulated, true},
};

static bool advances(const kb_counter *counter) {
    uint64_t before = counter->read();
    for (volatile int spin = 0; spin < 20000; spin++) {
    }
    return counter->read() > before;
}

static sigjmp_buf probe_faulted;

static void on_probe_fault(int signal) {
    siglongjmp(probe_faulted, signal);
}

/* A kernel may forbid the instruction that reads a counter: SIGSEGV on x86, SIGILL on ARM. */
static bool works(const kb_counter *counter) {
    struct sigaction catching = {.sa_handler = on_probe_fault}, old_illegal, old_segment;
    sigaction(SIGILL, &catching, &old_illegal);
    sigaction(SIGSEGV, &catching, &old_segment);
    volatile bool working = false;
    if (sigsetjmp(probe_faulted, 1) == 0)
        working = (!counter->open || counter->open()) && advances(counter);
    sigaction(SIGILL, &old_illegal, NULL);
    sigaction(SIGSEGV, &old_segment, NULL);
    return working;
}

kb_error kb_choose_counter(const kb_counter **chosen, const char *name) {
    bool any = strcmp(name, "auto") == 0;
    for (size_t i = 0; i < sizeof counters / sizeof *counters; i++) {
        if ((any || strcmp(name, counters[i].name) == 0) && works(&counters[i])) {
            *chosen = &counters[i];
            return NULL;
        }
    }
    return "this machine lacks the counter, forbids it, or it does not advance";
}
