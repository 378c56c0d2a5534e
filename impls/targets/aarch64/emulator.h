/* Runs a Linux program for AArch64 on the Unicorn emulator, and counts its instructions.
 *
 * The guest lives in this process, at the addresses that it sees. So its pointers go into the
 * host's system calls as they are, and the host's page protection holds for it too. */
#ifndef KEMBENCH_TARGETS_AARCH64_EMULATOR_H
#define KEMBENCH_TARGETS_AARCH64_EMULATOR_H

#include "../unicorn/tally.h"
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uc_engine *cpu;
    bool counts;
    uint64_t instructions;
    /* NULL unless it is traced. */
    kb_tally *tally;
} kb_guest;

static inline uint64_t kb_register(uc_engine *cpu, int name) {
    uint64_t value = 0;
    kb_require(uc_reg_read(cpu, name, &value));
    return value;
}

static inline void kb_set_register(uc_engine *cpu, int name, uint64_t value) {
    kb_require(uc_reg_write(cpu, name, &value));
}

/* Maps the guest's dynamic linker, and points the CPU at it, with `program` as its argument. */
void kb_load_program(uc_engine *cpu, char *program);

/* Carries out the system call that the CPU has just asked for. */
void kb_serve_system_call(kb_guest *guest);

/* Threads take turns on the one CPU, and change only when one waits or ends, so counts repeat. */

/* Adds a copy of the running thread, as clone() does, and returns its id. */
long kb_start_thread(uc_engine *cpu, uint64_t stack, uint64_t storage, int32_t *cleared_at_end);
void kb_next_thread(uc_engine *cpu);
void kb_end_thread(uc_engine *cpu, int status);

#endif
