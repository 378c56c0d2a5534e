/* What the worker needs from the system under it. */
#ifndef KEMBENCH_WORKER_PLATFORM_H
#define KEMBENCH_WORKER_PLATFORM_H

#include "trace.h"
#include <kembench/fields.h>

/* Waits for input and returns how much came; 0 at its end. */
size_t kb_platform_read(char *buffer, size_t capacity);

/* Safe in a signal handler. */
void kb_platform_write(const char *text, size_t length);

/* Elapsed time, for budgets only. */
uint64_t kb_platform_nanoseconds(void);

/* Finds `symbol` in the piece called `name`. Different copies of a piece share nothing. */
kb_error kb_platform_load(const void **address, unsigned copy, const char *name,
                          const char *symbol);

/* See kb_host. */
const uint8_t *kb_platform_stored(const char *name, size_t length);

/* Readies the process for timing. */
kb_error kb_platform_settle(const kb_fields *request);

/* Passes a marker to the emulator. False if none traces this worker. */
bool kb_trace_mark(kb_trace_marker marker);

/* Answers `binary.SHIFT PATH` for each file whose code is loaded, where SHIFT is what was added to
 * the file's addresses. The worker's own path is empty. */
void kb_platform_send_binaries(void);

/* The worker's own side: serves commands until the input ends. */
void kb_serve(void);

#endif
