/* A component is a step of decapsulation that can be timed by itself. The catalog lists them under
 * `components`, and their operations are named part-*. */
#ifndef KEMBENCH_COMPONENT_H
#define KEMBENCH_COMPONENT_H

#include <stdint.h>

#define KB_MAX_COMPONENTS 12

/* A valid ciphertext and its key. `loaded` is NULL unless the KEM has `load`. */
typedef struct {
    const uint8_t *ct, *sk;
    void *loaded;
} kb_component_input;

typedef struct {
    const char *name;
    void (*run)(const void *owner, const kb_component_input *input);
    const void *owner;
} kb_component;

typedef struct {
    /* Bytes of masks that this thread has made so far. */
    uint64_t (*made)(void);
    void (*make)(uint64_t bytes);
} kb_mask_generator;

#endif
