#include "placement.h"

#include "guarded.h"

#define FILLED_STACK_BYTES (64u << 10)

kb_placement kb_placement_of(const kb_fields *request) {
    if (kb_field_is(request, "placement", "odd"))
        return KB_ODD_ADDRESS;
    return kb_field_is(request, "placement", "page-end") ? KB_PAGE_END : KB_ALIGNED;
}

#ifndef KB_BARE_METAL
#include <sys/mman.h>
#include <unistd.h>

static size_t whole_pages(size_t length) {
    size_t page = (size_t)getpagesize();
    return (length + page - 1) / page * page;
}

static uint8_t *at_page_end(size_t length, uint8_t fill) {
    size_t usable = whole_pages(length);
    uint8_t *pages =
        mmap(NULL, usable + whole_pages(1), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED || mprotect(pages, usable, PROT_READ | PROT_WRITE) != 0)
        abort();
    return memset(pages + usable - length, fill, length);
}
#endif

uint8_t *kb_place(kb_placement placement, size_t length, uint8_t fill) {
#ifndef KB_BARE_METAL
    if (placement == KB_PAGE_END)
        return at_page_end(length, fill);
#endif
    return placement == KB_ODD_ADDRESS ? kb_guarded(length + 1, fill) + 1
                                       : kb_guarded(length, fill);
}

bool kb_release(kb_placement placement, uint8_t *buffer, size_t length, uint8_t fill) {
#ifndef KB_BARE_METAL
    size_t usable = whole_pages(length);
    if (placement == KB_PAGE_END)
        return munmap(buffer + length - usable, usable + whole_pages(1)) == 0;
#endif
    if (placement == KB_ODD_ADDRESS)
        return buffer[-1] == fill && kb_release_guarded(buffer - 1, length + 1, fill);
    return kb_release_guarded(buffer, length, fill);
}

__attribute__((noinline)) void kb_fill_stack(uint8_t fill) {
    uint8_t unused[FILLED_STACK_BYTES];
    memset(unused, fill, sizeof unused);
    __asm__ volatile("" : : "r"(unused) : "memory");
}
