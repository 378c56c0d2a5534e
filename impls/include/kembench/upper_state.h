/* On x86, dirty upper halves of the vector registers slow all SSE code that runs after them. */
#ifndef KEMBENCH_UPPER_STATE_H
#define KEMBENCH_UPPER_STATE_H

static inline void kb_clear_upper_state(void) {
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx"))
        __asm__ volatile("vzeroupper");
#endif
}

#endif
