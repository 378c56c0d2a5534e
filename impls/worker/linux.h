/* Shared between the Linux files of the worker. */
#ifndef KEMBENCH_WORKER_LINUX_H
#define KEMBENCH_WORKER_LINUX_H

#include <stdint.h>

/* Keeps standard input and output for the conversation with the harness. Code under test may print
 * or read, so it gets standard error and /dev/null in their place. */
void kb_take_standard_streams(void);

/* Names the hardware counter of this kind of core, where the CPU has several kinds; else 0. */
void kb_count_on(uint64_t type_of_core);

/* From now on, load each piece from a private copy at a random place. Files keep their physical
 * pages from one process to the next, so a lucky or unlucky placement would otherwise repeat in
 * every process and never show in the interval. */
void kb_scatter_pieces(void);

#endif
