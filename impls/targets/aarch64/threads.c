#include "emulator.h"

#include <unistd.h>

/* A ring. The registers of the running thread are in the CPU. */
typedef struct thread {
    struct thread *next;
    uc_context *registers;
    int32_t *cleared_at_end;
} thread;

static thread first = {.next = &first}, *running = &first;

static void save(uc_engine *cpu, thread *saved) {
    if (!saved->registers)
        kb_require(uc_context_alloc(cpu, &saved->registers));
    kb_require(uc_context_save(cpu, saved->registers));
}

long kb_start_thread(uc_engine *cpu, uint64_t stack, uint64_t storage, int32_t *cleared_at_end) {
    static long started;
    thread *child = malloc(sizeof *child);
    if (!child)
        abort();
    *child = (thread){running->next, NULL, cleared_at_end};
    running->next = child;
    save(cpu, running);
    kb_set_register(cpu, UC_ARM64_REG_X0, 0);
    kb_set_register(cpu, UC_ARM64_REG_SP, stack);
    kb_set_register(cpu, UC_ARM64_REG_TPIDR_EL0, storage);
    save(cpu, child);
    kb_require(uc_context_restore(cpu, running->registers));
    return getpid() + ++started;
}

void kb_next_thread(uc_engine *cpu) {
    save(cpu, running);
    running = running->next;
    kb_require(uc_context_restore(cpu, running->registers));
}

void kb_end_thread(uc_engine *cpu, int status) {
    thread *ended = running, *before = running;
    if (ended->next == ended)
        _exit(status);
    if (ended->cleared_at_end)
        *ended->cleared_at_end = 0;
    while (before->next != ended)
        before = before->next;
    kb_next_thread(cpu);
    before->next = running;
    kb_require(uc_context_free(ended->registers));
    if (ended != &first)
        free(ended);
}
