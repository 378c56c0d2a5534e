/* Shared by the emulators that stand on Unicorn. */
#ifndef KEMBENCH_TARGETS_UNICORN_ENGINE_H
#define KEMBENCH_TARGETS_UNICORN_ENGINE_H

#include <stdio.h>
#include <stdlib.h>
#include <unicorn/unicorn.h>

/* Ends the process with a message unless `status` is success. */
static inline void kb_require(uc_err status) {
    if (status != UC_ERR_OK) {
        fprintf(stderr, "the emulator stopped: %s\n", uc_strerror(status));
        exit(EXIT_FAILURE);
    }
}

#endif
