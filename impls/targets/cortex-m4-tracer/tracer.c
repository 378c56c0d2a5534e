/* Usage: tracer --trace FILE FIRMWARE */
#include "tracer.h"

#include <signal.h>
#include <string.h>
#include <sys/prctl.h>

/* QEMU's number, which Unicorn passes on. */
#define BREAKPOINT 7
#define SEMIHOSTING_INSTRUCTION 0xbeab
#define THUMB_BIT 1u
#define NO_ADDRESS 0xffffffffu

static uint16_t halfword_at(uint32_t address) {
    uint16_t value;
    memcpy(&value, kb_guest_bytes(address, sizeof value), sizeof value);
    return value;
}

/* The top five bits of a Thumb instruction say whether a second halfword follows. */
static unsigned length_at(uint64_t address) {
    return halfword_at((uint32_t)address) >> 11 >= 0x1d ? 4 : 2;
}

static uint32_t read_register(uc_engine *cpu, int name) {
    uint32_t value = 0;
    kb_require(uc_reg_read(cpu, name, &value));
    return value;
}

static void on_exception(uc_engine *cpu, uint32_t number, void *unused) {
    (void)unused;
    if (number != BREAKPOINT)
        kb_fail("the firmware faulted");
    kb_require(uc_emu_stop(cpu));
}

/* Serves the call at which the CPU has stopped, and returns the address at which it goes on. */
static uint32_t serve_call(uc_engine *cpu, kb_tally *tally) {
    uint32_t address = read_register(cpu, UC_ARM_REG_PC), result = 0;
    uint32_t operation = read_register(cpu, UC_ARM_REG_R0);
    uint32_t argument = read_register(cpu, UC_ARM_REG_R1);
    if (halfword_at(address) != SEMIHOSTING_INSTRUCTION)
        kb_fail("the firmware faulted");
    if (operation == KB_TRACE_SEMIHOSTING_CALL)
        kb_mark_tally(tally, (kb_trace_marker)argument);
    else
        result = kb_semihost(operation, argument);
    kb_require(uc_reg_write(cpu, UC_ARM_REG_R0, &result));
    return address + length_at(address);
}

int main(int count, char **arguments) {
    if (count != 4 || strcmp(arguments[1], "--trace") != 0)
        kb_fail("usage: tracer --trace FILE FIRMWARE");
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    uc_engine *cpu;
    uc_hook unused;
    kb_require(uc_open(UC_ARCH_ARM, UC_MODE_THUMB, &cpu));
    kb_require(uc_ctl_set_cpu_model(cpu, UC_CPU_ARM_CORTEX_M4));
    kb_require(uc_ctl_set_tcg_buffer_size(cpu, 128u << 20));
    kb_set_up_board(cpu, arguments[3]);
    kb_require(uc_hook_add(cpu, &unused, UC_HOOK_INTR, on_exception, NULL, 1, 0));
    kb_tally *tally = kb_start_tally(cpu, arguments[2], length_at);

    struct {
        uint32_t stack, reset;
    } vectors;
    memcpy(&vectors, kb_guest_bytes(0, sizeof vectors), sizeof vectors);
    kb_require(uc_reg_write(cpu, UC_ARM_REG_SP, &vectors.stack));
    for (uint32_t next = vectors.reset;; next = serve_call(cpu, tally))
        kb_require(uc_emu_start(cpu, next | THUMB_BIT, NO_ADDRESS, 0, 0));
}
