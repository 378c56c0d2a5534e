/* Usage: emulator [--count | --trace FILE] PROGRAM */
#include "emulator.h"

#include <fcntl.h>
#include <kembench/driver.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

/* The guest may use any address that a Linux process can have. */
#define LOWEST_ADDRESS 0x10000u
#define ADDRESS_LIMIT ((uint64_t)1 << 48)
#define INSTRUCTION_BYTES 4

/* QEMU's numbers, which Unicorn passes on. */
enum { SUPERVISOR_CALL = 2, BREAKPOINT = 7 };

/* A block ends at its first branch, so one that starts runs whole. */
static void on_block(uc_engine *cpu, uint64_t address, uint32_t bytes, void *guest) {
    (void)cpu, (void)address;
    ((kb_guest *)guest)->instructions += bytes / INSTRUCTION_BYTES;
}

static unsigned length_at(uint64_t address) {
    (void)address;
    return INSTRUCTION_BYTES;
}

static void on_exception(uc_engine *cpu, uint32_t number, void *unused) {
    (void)unused;
    if (number != SUPERVISOR_CALL)
        raise(number == BREAKPOINT ? SIGTRAP : SIGILL);
    kb_require(uc_emu_stop(cpu));
}

/* Unicorn takes a slow path for each store to an executable page, so a written one is not. */
static bool on_new_page(uc_engine *cpu, uint64_t address, uc_mem_type access, uc_tlb_entry *page,
                        void *unused) {
    (void)cpu, (void)unused;
    if (address < LOWEST_ADDRESS || address >= ADDRESS_LIMIT)
        raise(SIGSEGV);
    page->paddr = address;
    page->perms = UC_PROT_READ | (access == UC_MEM_WRITE ? UC_PROT_WRITE : UC_PROT_EXEC);
    return true;
}

static void add_hook(kb_guest *guest, int event, void *callback) {
    uc_hook unused;
    kb_require(uc_hook_add(guest->cpu, &unused, event, callback, guest, 1, 0));
}

int main(int count, char **arguments) {
    kb_guest guest = {.counts = count == 3 && strcmp(arguments[1], "--count") == 0};
    bool traces = count == 4 && strcmp(arguments[1], "--trace") == 0;
    if (count != 2 && !guest.counts && !traces) {
        fputs("usage: emulator [--count | --trace FILE] PROGRAM\n", stderr);
        return EXIT_FAILURE;
    }
    kb_require(uc_open(UC_ARCH_ARM64, UC_MODE_ARM, &guest.cpu));
    kb_require(uc_ctl_set_cpu_model(guest.cpu, UC_CPU_ARM64_A72));
    kb_require(uc_ctl_set_tcg_buffer_size(guest.cpu, 128u << 20));
    kb_require(uc_ctl_tlb_mode(guest.cpu, UC_TLB_VIRTUAL));
    kb_require(uc_mem_map_ptr(guest.cpu, LOWEST_ADDRESS, ADDRESS_LIMIT - LOWEST_ADDRESS,
                              UC_PROT_ALL, (void *)LOWEST_ADDRESS));
    add_hook(&guest, UC_HOOK_TLB_FILL, on_new_page);
    add_hook(&guest, UC_HOOK_INTR, on_exception);
    if (guest.counts)
        add_hook(&guest, UC_HOOK_BLOCK, on_block);
    if (traces)
        guest.tally = kb_start_tally(guest.cpu, arguments[2], length_at);
    /* The worker sees that it is counted from this descriptor being open. */
    if (guest.counts || traces)
        dup2(open("/dev/null", O_RDONLY), KB_COUNT_DESCRIPTOR);
    kb_load_program(guest.cpu, arguments[count - 1]);
    for (;;) {
        kb_require(uc_emu_start(guest.cpu, kb_register(guest.cpu, UC_ARM64_REG_PC), 0, 0, 0));
        kb_serve_system_call(&guest);
    }
}
