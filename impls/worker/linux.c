/* The worker as a Linux process. */
#define _GNU_SOURCE
#include "linux.h"

#include "channel.h"
#include "platform.h"
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

/* Classic McEliece keeps megabytes on the stack, whatever `ulimit -s` says. */
#define STACK_BYTES (64u << 20)

static int commands, answers;

size_t kb_platform_read(char *buffer, size_t capacity) {
    ssize_t length;
    while ((length = read(commands, buffer, capacity)) < 0 && errno == EINTR) {
    }
    return length > 0 ? (size_t)length : 0;
}

void kb_platform_write(const char *text, size_t length) {
    while (length > 0) {
        ssize_t written = write(answers, text, length);
        if (written < 0 && errno != EINTR)
            _exit(EXIT_FAILURE);
        text += written > 0 ? written : 0;
        length -= written > 0 ? (size_t)written : 0;
    }
}

uint64_t kb_platform_nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_RAW, &now);
    return (uint64_t)now.tv_sec * 1000000000u + (uint64_t)now.tv_nsec;
}

/* cpu=N pins the worker there; without it, it stays where the scheduler put it.
 * perf_type=N names the hardware counter of that core.
 * in_place=1 loads pieces from their files, which a debugger needs. */
kb_error kb_platform_settle(const kb_fields *request) {
    int cpu = (int)kb_field_number(request, "cpu", (uint64_t)sched_getcpu());
    cpu_set_t only;
    CPU_ZERO(&only);
    CPU_SET(cpu, &only);
    if (sched_setaffinity(0, sizeof only, &only) != 0)
        return "cannot pin the worker to a core";
    kb_count_on(kb_field_number(request, "perf_type", 0));
    kb_channel_host.send_number("cpu", (uint64_t)cpu);
    if (!kb_field_is(request, "counter", "emulated") && !kb_field(request, "in_place"))
        kb_scatter_pieces();
    return NULL;
}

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
    /* Code under test may print or read; keep it away from the conversation. */
    commands = dup(STDIN_FILENO);
    answers = dup(STDOUT_FILENO);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    (void)!freopen("/dev/null", "r", stdin);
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
