/* Where the buffers of a call lie. Code must work wherever its caller keeps them. */
#ifndef KEMBENCH_DRIVERS_PLACEMENT_H
#define KEMBENCH_DRIVERS_PLACEMENT_H

#include <kembench/fields.h>

typedef enum {
    /* On a cache line, between guard bytes. */
    KB_ALIGNED,
    KB_ODD_ADDRESS,
    /* Just before a page that cannot be read. Bare metal has none. */
    KB_PAGE_END,
} kb_placement;

/* From the field `placement`: `odd`, `page-end`, or none. */
kb_placement kb_placement_of(const kb_fields *request);

/* The buffer is filled with `fill`. */
uint8_t *kb_place(kb_placement placement, size_t length, uint8_t fill);

/* Frees the buffer, and says whether nothing around it was written. */
bool kb_release(kb_placement placement, uint8_t *buffer, size_t length, uint8_t fill);

/* Fills the unused stack, so that a variable that is read before it is written holds `fill`. */
void kb_fill_stack(uint8_t fill);

#endif
