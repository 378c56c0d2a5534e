/* The worker's input, output and clock on Linux. */
#define _GNU_SOURCE
#include "linux.h"
#include "platform.h"
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static int commands, answers;

void kb_take_standard_streams(void) {
    commands = dup(STDIN_FILENO);
    answers = dup(STDOUT_FILENO);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    (void)!freopen("/dev/null", "r", stdin);
}

size_t kb_platform_read(char *buffer, size_t capacity) {
    ssize_t length;
    while ((length = read(commands, buffer, capacity)) < 0 && errno == EINTR) {
    }
    return length > 0 ? (size_t)length : 0;
}

void kb_platform_write(const char *text, size_t length) {
    while (length > 0) {
        ssize_t written = write(answers, text, length);
        if (written < 0 && errno != EINTR)
            _exit(EXIT_FAILURE);
        text += written > 0 ? written : 0;
        length -= written > 0 ? (size_t)written : 0;
    }
}

uint64_t kb_platform_nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_RAW, &now);
    return (uint64_t)now.tv_sec * 1000000000u + (uint64_t)now.tv_nsec;
}
