/* Preloaded into a program under Callgrind, so that reading KB_COUNT_DESCRIPTOR gives its count of
 * instructions. That descriptor is the file into which Callgrind writes; see launcher.c. */
#define _GNU_SOURCE
#undef _FORTIFY_SOURCE /* It would define `read` too. */
#include <kembench/driver.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <valgrind/callgrind.h>

#define TOTALS "\ntotals: "

/* The instructions since the last dump, which its last line gives. 0 if there is no such line. */
static uint64_t take_dump(void) {
    CALLGRIND_DUMP_STATS;
    char ending[64] = {0};
    off_t length = lseek(KB_COUNT_DESCRIPTOR, 0, SEEK_END);
    (void)!pread(KB_COUNT_DESCRIPTOR, ending, sizeof ending - 1, length - (off_t)sizeof ending + 1);
    (void)!ftruncate(KB_COUNT_DESCRIPTOR, 0);
    const char *line = strstr(ending, TOTALS);
    return line ? strtoull(line + strlen(TOTALS), NULL, 10) : 0;
}

KB_EXPORT ssize_t read(int descriptor, void *buffer, size_t length) {
    static uint64_t instructions;
    if (descriptor != KB_COUNT_DESCRIPTOR || length != sizeof instructions)
        return syscall(SYS_read, descriptor, buffer, length);
    /* The work of reading a count depends on its digits, so it is not counted. */
    CALLGRIND_TOGGLE_COLLECT;
    instructions += take_dump();
    memcpy(buffer, &instructions, sizeof instructions);
    CALLGRIND_TOGGLE_COLLECT;
    return sizeof instructions;
}
