/* The system calls of the guest. Any that is not here fails with ENOSYS, as on an old kernel. */
#define _GNU_SOURCE
#include "emulator.h"

#include <errno.h>
#include <fcntl.h>
#include <kembench/driver.h>
#include <linux/futex.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* AArch64's numbers of the calls that take more than passing on. */
enum {
    OPEN_AT = 56,
    READ = 63,
    STAT_AT = 79,
    STAT_DESCRIPTOR = 80,
    EXIT_THREAD = 93,
    SET_THREAD_ID_ADDRESS = 96,
    FUTEX = 98,
    SET_ROBUST_LIST = 99,
    YIELD = 124,
    SIGNAL_THREAD = 131,
    SIGNAL_STACK = 132,
    SIGNAL_ACTION = 134,
    SIGNAL_MASK = 135,
    HEAP_END = 214,
    CLONE = 220,
    MAP = 222,
    PROTECT = 226,
};

/* AArch64's number and the host's, for the calls whose arguments mean the same on both. */
static const struct {
    uint64_t guest;
    long host;
} passed_on[] = {
    {17, SYS_getcwd},
    {23, SYS_dup},
    {24, SYS_dup3},
    {25, SYS_fcntl},
    {48, SYS_faccessat},
    {57, SYS_close},
    {62, SYS_lseek},
    {64, SYS_write},
    {66, SYS_writev},
    {67, SYS_pread64},
    {71, SYS_sendfile},
    {78, SYS_readlinkat},
    {94, SYS_exit_group},
    {113, SYS_clock_gettime},
    {115, SYS_clock_nanosleep},
    {122, SYS_sched_setaffinity},
    {123, SYS_sched_getaffinity},
    {160, SYS_uname},
    {167, SYS_prctl},
    {168, SYS_getcpu},
    {169, SYS_gettimeofday},
    {172, SYS_getpid},
    {174, SYS_getuid},
    {175, SYS_geteuid},
    {176, SYS_getgid},
    {177, SYS_getegid},
    {178, SYS_gettid},
    {215, SYS_munmap},
    {216, SYS_mremap},
    {233, SYS_madvise},
    {261, SYS_prlimit64},
    {278, SYS_getrandom},
    {279, SYS_memfd_create},
};

/* The bits of open()'s flags that mean something else on x86-64. All are hints or refusals. */
#define UNPORTABLE_OPEN_FLAGS 0740000

typedef struct {
    uint64_t device, inode;
    uint32_t mode, links, user, group;
    uint64_t unused[2];
    int64_t size;
    int32_t block_size;
    uint64_t blocks_and_times[8];
} guest_stat;

/* The kernel's convention: an error is its negated number. */
static long result_of(long returned) {
    return returned == -1 ? -errno : returned;
}

static long stat_at(guest_stat *converted, int folder, const char *path, int flags) {
    struct stat own;
    if (fstatat(folder, path, &own, flags) != 0)
        return -errno;
    *converted = (guest_stat){.device = own.st_dev,
                              .inode = own.st_ino,
                              .mode = own.st_mode,
                              .links = (uint32_t)own.st_nlink,
                              .user = own.st_uid,
                              .group = own.st_gid,
                              .size = own.st_size,
                              .block_size = (int32_t)own.st_blksize};
    return 0;
}

/* The host only reads the guest's code. */
static int host_protection(uint64_t wanted) {
    return (int)(wanted & (PROT_READ | PROT_WRITE)) | (wanted & PROT_EXEC ? PROT_READ : 0);
}

/* New code may lie where other code has been translated. */
static void forget_code(uc_engine *cpu, uint64_t protection, uint64_t start, uint64_t length) {
    if (protection & PROT_EXEC)
        kb_require(uc_ctl_remove_cache(cpu, start, start + length));
}

static long map(uc_engine *cpu, const uint64_t a[6]) {
    long start = result_of(syscall(SYS_mmap, a[0], a[1], host_protection(a[2]), a[3], a[4], a[5]));
    if (start > 0)
        forget_code(cpu, a[2], (uint64_t)start, a[1]);
    return start;
}

static long start_thread(uc_engine *cpu, const uint64_t a[6]) {
    uint64_t flags = a[0];
    if (!(flags & CLONE_THREAD))
        return -ENOSYS;
    long id = kb_start_thread(cpu, a[1], a[3], flags & CLONE_CHILD_CLEARTID ? (void *)a[4] : NULL);
    if (flags & CLONE_PARENT_SETTID)
        *(int32_t *)a[2] = (int32_t)id;
    return id;
}

static long result_of_call(kb_guest *guest, uint64_t number, const uint64_t a[6]) {
    switch (number) {
    case READ:
        if (!guest->counts || a[0] != KB_COUNT_DESCRIPTOR || a[2] != sizeof guest->instructions)
            return result_of(read((int)a[0], (void *)a[1], a[2]));
        memcpy((void *)a[1], &guest->instructions, sizeof guest->instructions);
        return sizeof guest->instructions;
    case KB_TRACE_SYSTEM_CALL:
        if (!guest->tally)
            return -ENOSYS;
        kb_mark_tally(guest->tally, (kb_trace_marker)a[0]);
        return 0;
    case OPEN_AT:
        return result_of(syscall(SYS_openat, a[0], a[1], a[2] & ~UNPORTABLE_OPEN_FLAGS, a[3]));
    case STAT_AT:
        return stat_at((void *)a[2], (int)a[0], (const char *)a[1], (int)a[3]);
    case STAT_DESCRIPTOR:
        return stat_at((void *)a[1], (int)a[0], "", AT_EMPTY_PATH);
    case MAP:
        return map(guest->cpu, a);
    case PROTECT:
        forget_code(guest->cpu, a[2], a[0], a[1]);
        return result_of(mprotect((void *)a[0], a[1], host_protection(a[2])));
    case CLONE:
        return start_thread(guest->cpu, a);
    case SET_THREAD_ID_ADDRESS:
        return getpid();
    case SIGNAL_THREAD:
        return result_of(raise((int)a[2]));
    case HEAP_END: /* There is no such heap, so the C library maps its memory. */
    case FUTEX:    /* A wait may end for no reason, so the thread just looks again in its turn. */
    case YIELD:
    case SET_ROBUST_LIST:
    case SIGNAL_STACK: /* No handler of the guest ever runs: a fatal signal ends the process. */
    case SIGNAL_ACTION:
    case SIGNAL_MASK:
        return 0;
    }
    for (size_t i = 0; i < sizeof passed_on / sizeof *passed_on; i++)
        if (passed_on[i].guest == number)
            return result_of(syscall(passed_on[i].host, a[0], a[1], a[2], a[3], a[4], a[5]));
    return -ENOSYS;
}

static bool gives_way(uint64_t number, const uint64_t a[6]) {
    int operation = (int)a[1] & FUTEX_CMD_MASK;
    bool waits = operation == FUTEX_WAIT || operation == FUTEX_WAIT_BITSET;
    return number == YIELD || (number == FUTEX && waits);
}

void kb_serve_system_call(kb_guest *guest) {
    uc_engine *cpu = guest->cpu;
    uint64_t number = kb_register(cpu, UC_ARM64_REG_X8), arguments[6];
    for (int i = 0; i < 6; i++)
        arguments[i] = kb_register(cpu, UC_ARM64_REG_X0 + i);
    if (number == EXIT_THREAD) {
        kb_end_thread(cpu, (int)arguments[0]);
        return;
    }
    kb_set_register(cpu, UC_ARM64_REG_X0, (uint64_t)result_of_call(guest, number, arguments));
    if (gives_way(number, arguments))
        kb_next_thread(cpu);
}
