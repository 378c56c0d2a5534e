/* Usage: launcher [--count COUNTER] PROGRAM
 *
 * Runs a program on Valgrind's CPU. With COUNTER, the library made from counter.c, Callgrind counts
 * its instructions. */
#define _GNU_SOURCE
#include <kembench/driver.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* No option from the environment or from a file may change what is counted. */
#define VALGRIND "valgrind", "--command-line-only=yes", "--quiet", "--vgdb=no"

/* `rep movsb` counts once for each byte, so glibc must copy and fill with loops instead. */
#define NO_STRING_INSTRUCTIONS                                                                     \
    "glibc.cpu.hwcaps=-ERMS:glibc.cpu.x86_rep_movsb_threshold=0x7fffffffffff"                      \
    ":glibc.cpu.x86_rep_stosb_threshold=0x7fffffffffff"

int main(int count, char **arguments) {
    setenv("GLIBC_TUNABLES", NO_STRING_INSTRUCTIONS, 1);
    if (count == 2) {
        execlp("valgrind", VALGRIND, "--tool=none", arguments[1], NULL);
    } else if (count == 4 && strcmp(arguments[1], "--count") == 0) {
        /* A file in memory leaves nothing behind when the worker is killed. */
        char output[64];
        snprintf(output, sizeof output, "--callgrind-out-file=/proc/thread-self/fd/%d",
                 dup2(memfd_create("counts", MFD_CLOEXEC), KB_COUNT_DESCRIPTOR));
        setenv("LD_PRELOAD", arguments[2], 1);
        execlp("valgrind", VALGRIND, "--tool=callgrind", "--combine-dumps=yes", output,
               arguments[3], NULL);
    } else {
        fputs("usage: launcher [--count COUNTER] PROGRAM\n", stderr);
        return EXIT_FAILURE;
    }
    perror("cannot start valgrind");
    return EXIT_FAILURE;
}
