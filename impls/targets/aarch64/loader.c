/* What the kernel does before a program's first instruction. The dynamic linker does the rest. */
#define _GNU_SOURCE
#include "emulator.h"

#include <elf.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define DYNAMIC_LINKER "/lib/ld-linux-aarch64.so.1"
#define IMAGE_BYTES (16u << 20)
#define STACK_BYTES (8u << 20)

/* A Cortex-A72 with its cryptographic extension: fp asimd aes pmull sha1 sha2 crc32 cpuid. */
#define HARDWARE_CAPABILITIES 0x8fb

static void fail(const char *doing) {
    fprintf(stderr, "the emulator cannot %s\n", doing);
    exit(EXIT_FAILURE);
}

static uint8_t *zeroed_pages(size_t length) {
    void *pages = mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        fail("get memory for its guest");
    return pages;
}

static void read_exactly(void *bytes, int file, size_t length, uint64_t offset) {
    if (pread(file, bytes, length, (off_t)offset) != (ssize_t)length)
        fail("read " DYNAMIC_LINKER " (package libc6:arm64)");
}

/* Returns its header, which is the start of its image. */
static const Elf64_Ehdr *load_dynamic_linker(void) {
    int file = open(DYNAMIC_LINKER, O_RDONLY | O_CLOEXEC);
    Elf64_Ehdr header;
    Elf64_Phdr segment;
    read_exactly(&header, file, sizeof header, 0);
    uint8_t *image = zeroed_pages(IMAGE_BYTES);
    for (unsigned i = 0; i < header.e_phnum; i++) {
        read_exactly(&segment, file, sizeof segment, header.e_phoff + i * sizeof segment);
        if (segment.p_type != PT_LOAD)
            continue;
        if (segment.p_vaddr + segment.p_memsz > IMAGE_BYTES)
            fail("hold " DYNAMIC_LINKER);
        read_exactly(image + segment.p_vaddr, file, segment.p_filesz, segment.p_offset);
    }
    close(file);
    return (const Elf64_Ehdr *)image;
}

void kb_load_program(uc_engine *cpu, char *program) {
    static const uint8_t not_random[16] = {1};
    const Elf64_Ehdr *linker = load_dynamic_linker();
    uint64_t base = (uintptr_t)linker;
    const uint64_t arguments[] = {2, (uintptr_t)DYNAMIC_LINKER, (uintptr_t)program, 0};
    const Elf64_auxv_t facts[] = {
        {AT_PHDR, {base + linker->e_phoff}},
        {AT_PHENT, {linker->e_phentsize}},
        {AT_PHNUM, {linker->e_phnum}},
        {AT_ENTRY, {base + linker->e_entry}},
        {AT_PAGESZ, {(uint64_t)getpagesize()}},
        {AT_HWCAP, {HARDWARE_CAPABILITIES}},
        {AT_RANDOM, {(uintptr_t)not_random}},
        {AT_EXECFN, {(uintptr_t)program}},
        {AT_SECURE, {0}},
        {AT_NULL, {0}},
    };
    size_t environment_bytes = sizeof *environ;
    for (char **variable = environ; *variable; variable++)
        environment_bytes += sizeof *variable;

    size_t used = sizeof arguments + environment_bytes + sizeof facts;
    uint8_t *stack = zeroed_pages(STACK_BYTES) + (STACK_BYTES - used) / 16 * 16;
    uint8_t *next = mempcpy(stack, arguments, sizeof arguments);
    next = mempcpy(next, environ, environment_bytes);
    memcpy(next, facts, sizeof facts);
    kb_set_register(cpu, UC_ARM64_REG_SP, (uintptr_t)stack);
    kb_set_register(cpu, UC_ARM64_REG_PC, base + linker->e_entry);
}
