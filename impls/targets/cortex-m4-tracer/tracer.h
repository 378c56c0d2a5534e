/* Runs the Cortex-M4's firmware on the Unicorn emulator, to trace it. QEMU, which runs it for all
 * else, cannot say where the instructions went without a plugin.
 *
 * It is as much of the MPS2 AN386 as ../cortex-m4/mps2_an386.c uses. */
#ifndef KEMBENCH_TARGETS_CORTEX_M4_TRACER_H
#define KEMBENCH_TARGETS_CORTEX_M4_TRACER_H

#include "../unicorn/tally.h"

static inline _Noreturn void kb_fail(const char *message) {
    fprintf(stderr, "%s\n", message);
    exit(EXIT_FAILURE);
}

/* Maps the board's memory and timers, and loads the firmware. */
void kb_set_up_board(uc_engine *cpu, const char *firmware);

/* The host's address of the guest's bytes. Ends the process if the board has no such memory. */
void *kb_guest_bytes(uint32_t address, uint32_t length);

/* Carries out a semihosting call, and returns its result. */
uint32_t kb_semihost(uint32_t operation, uint32_t argument);

#endif
