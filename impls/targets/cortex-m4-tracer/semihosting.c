/* The firmware's input and output. A handle is one of this process's descriptors. */
#include "tracer.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum { SYS_OPEN = 1, SYS_CLOSE = 2, SYS_WRITE = 5, SYS_READ = 6, SYS_FLEN = 12, SYS_EXIT = 0x18 };
enum { FIRST_WRITING_MODE = 4, FIRST_APPENDING_MODE = 8, APPLICATION_EXIT = 0x20026 };

static uint32_t word(uint32_t block, unsigned index) {
    uint32_t value;
    memcpy(&value, kb_guest_bytes(block + index * sizeof value, sizeof value), sizeof value);
    return value;
}

/* The mode picks among the terminal's three streams. Other files can only be read. */
static int open_file(uint32_t block) {
    uint32_t mode = word(block, 1), length = word(block, 2);
    char *name = strndup(kb_guest_bytes(word(block, 0), length), length);
    if (!name)
        abort();
    int file;
    if (strcmp(name, ":tt") != 0)
        file = mode < FIRST_WRITING_MODE ? open(name, O_RDONLY) : -1;
    else if (mode < FIRST_WRITING_MODE)
        file = STDIN_FILENO;
    else
        file = mode < FIRST_APPENDING_MODE ? STDOUT_FILENO : STDERR_FILENO;
    free(name);
    return file;
}

/* Returns how many bytes it left undone. */
static uint32_t transfer(uint32_t operation, uint32_t block) {
    int file = (int)word(block, 0);
    uint32_t length = word(block, 2);
    void *bytes = kb_guest_bytes(word(block, 1), length);
    ssize_t done = operation == SYS_READ ? read(file, bytes, length) : write(file, bytes, length);
    return done < 0 ? length : length - (uint32_t)done;
}

static off_t length_of(int file) {
    off_t length = lseek(file, 0, SEEK_END);
    lseek(file, 0, SEEK_SET);
    return length;
}

uint32_t kb_semihost(uint32_t operation, uint32_t argument) {
    switch (operation) {
    case SYS_OPEN:
        return (uint32_t)open_file(argument);
    case SYS_CLOSE:
        return (uint32_t)close((int)word(argument, 0));
    case SYS_READ:
    case SYS_WRITE:
        return transfer(operation, argument);
    case SYS_FLEN:
        return (uint32_t)length_of((int)word(argument, 0));
    case SYS_EXIT:
        exit(argument == APPLICATION_EXIT ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    kb_fail("the firmware made a semihosting call that the emulator does not have");
}
