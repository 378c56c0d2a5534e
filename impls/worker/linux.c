/* The worker as a Linux process. */
#define _GNU_SOURCE
#include "linux.h"

#include "channel.h"
#include "platform.h"
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/random.h>

/* Classic McEliece keeps megabytes on the stack, whatever `ulimit -s` says. */
#define STACK_BYTES (64u << 20)

static void flush_and_die(int signal) {
    kb_flush();
    raise(signal);
}

static void flush_on_fatal_signals(void) {
    static char handler_stack[1 << 16];
    sigaltstack(&(stack_t){.ss_sp = handler_stack, .ss_size = sizeof handler_stack}, NULL);
    struct sigaction action = {.sa_handler = flush_and_die, .sa_flags = SA_ONSTACK | SA_RESETHAND};
    const int fatal[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGTERM};
    for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++)
        sigaction(fatal[i], &action, NULL);
}

static void *serve(void *unused) {
    flush_on_fatal_signals();
    /* A thread's stack always starts at the same offset in its page; the caches can tell. */
    uint8_t shift = 0;
    if (fcntl(KB_COUNT_DESCRIPTOR, F_GETFD) < 0) /* Counts of instructions must repeat. */
        (void)!getrandom(&shift, sizeof shift, 0);
    volatile char gap[64 * (shift % 64) + 1]; /* Whole lines, so that stack sizes repeat. */
    gap[0] = 0;
    kb_serve();
    exit(gap[0]);
    return unused;
}

int main(void) {
#ifdef __AVX2__
    if (!__builtin_cpu_supports("avx2")) {
        fputs("this CPU lacks avx2\n", stderr);
        return EXIT_FAILURE;
    }
#endif
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    kb_take_standard_streams();
    atexit(kb_flush);

    pthread_attr_t attributes;
    pthread_t thread;
    if (pthread_attr_init(&attributes) || pthread_attr_setstacksize(&attributes, STACK_BYTES) ||
        pthread_create(&thread, &attributes, serve, NULL)) {
        fputs("cannot start a thread with a 64 MiB stack\n", stderr);
        return EXIT_FAILURE;
    }
    return pthread_join(thread, NULL);
}
