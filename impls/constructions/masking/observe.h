/* Hooks for the simulated leakage test. Without KB_OBSERVED they are empty. */
#ifndef KEMBENCH_MASKING_OBSERVE_H
#define KEMBENCH_MASKING_OBSERVE_H

#include <stddef.h>

#ifdef KB_OBSERVED
/* An intermediate value, which by itself must say nothing about a secret. */
void kb_observe(const void *value, size_t bytes);
/* A value that has just been put together from its shares. */
void kb_observe_recombined(const void *value, size_t bytes);
/* Fresh masks, which the test may clear. */
void kb_observe_masks(void *masks, size_t bytes);
#define KB_OBSERVE(value, bytes) kb_observe(value, bytes)
#define KB_OBSERVE_RECOMBINED(value, bytes) kb_observe_recombined(value, bytes)
#define KB_OBSERVE_MASKS(masks, bytes) kb_observe_masks(masks, bytes)
#else
#define KB_OBSERVE(value, bytes) ((void)0)
#define KB_OBSERVE_RECOMBINED(value, bytes) ((void)0)
#define KB_OBSERVE_MASKS(masks, bytes) ((void)0)
#endif

#endif
