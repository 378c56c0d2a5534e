/* Usage: launcher [--count COUNTER | --trace TRACER FILE] PROGRAM
 *
 * Runs a program on Valgrind's CPU. With COUNTER, the library made from counter.c, Callgrind counts
 * its instructions. With TRACER, made from tracer.c, it writes their counts by address into FILE.
 */
#define _GNU_SOURCE
#include <fcntl.h>
#include <kembench/driver.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* No option from the environment or from a file may change what is counted. */
#define VALGRIND "valgrind", "--command-line-only=yes", "--quiet", "--vgdb=no"

/* Each line is then a whole address and its count, under the whole name of its file. */
#define BY_ADDRESS                                                                                 \
    "--dump-instr=yes", "--dump-line=no", "--compress-pos=no", "--compress-strings=no",            \
        "--skip-plt=no"

/* `rep movsb` counts once for each byte, so glibc must copy and fill with loops instead. */
#define NO_STRING_INSTRUCTIONS                                                                     \
    "glibc.cpu.hwcaps=-ERMS:glibc.cpu.x86_rep_movsb_threshold=0x7fffffffffff"                      \
    ":glibc.cpu.x86_rep_stosb_threshold=0x7fffffffffff"

#define OUTPUT_OPTION_BYTES 64

/* The worker sees that it is counted from this descriptor being open. */
static void send_output_to(char option[OUTPUT_OPTION_BYTES], int file) {
    if (dup2(file, KB_COUNT_DESCRIPTOR) < 0) {
        perror("cannot open a file for Callgrind's counts");
        exit(EXIT_FAILURE);
    }
    snprintf(option, OUTPUT_OPTION_BYTES, "--callgrind-out-file=/proc/thread-self/fd/%d",
             KB_COUNT_DESCRIPTOR);
}

int main(int count, char **arguments) {
    char output[OUTPUT_OPTION_BYTES];
    setenv("GLIBC_TUNABLES", NO_STRING_INSTRUCTIONS, 1);
    if (count == 2) {
        execlp("valgrind", VALGRIND, "--tool=none", arguments[1], NULL);
    } else if (count == 4 && strcmp(arguments[1], "--count") == 0) {
        /* A file in memory leaves nothing behind when the worker is killed. */
        send_output_to(output, memfd_create("counts", MFD_CLOEXEC));
        setenv("LD_PRELOAD", arguments[2], 1);
        execlp("valgrind", VALGRIND, "--tool=callgrind", "--combine-dumps=yes", output,
               arguments[3], NULL);
    } else if (count == 5 && strcmp(arguments[1], "--trace") == 0) {
        send_output_to(output, open(arguments[3], O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
        setenv("LD_PRELOAD", arguments[2], 1);
        execlp("valgrind", VALGRIND, "--tool=callgrind", "--combine-dumps=yes", output, BY_ADDRESS,
               arguments[4], NULL);
    } else {
        fputs("usage: launcher [--count COUNTER | --trace TRACER FILE] PROGRAM\n", stderr);
        return EXIT_FAILURE;
    }
    perror("cannot start valgrind");
    return EXIT_FAILURE;
}
