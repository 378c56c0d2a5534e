/* Stacks one MAC piece on a core, and hands its kb_mac to ctypes. */
#include <kembench/piece.h>

static const kb_mac *stacked;

static void bind_nothing(const kb_shared *shared) {
    (void)shared;
}

static kb_error keep_mac(kb_stack *stack) {
    static kb_driver unused;
    stacked = stack->mac;
    stack->driver = &unused;
    return NULL;
}

static void ignore_text(const char *name, const char *text) {
    (void)name, (void)text;
}

/* NULL if the piece refuses the settings. */
const kb_mac *open_mac(const kb_core_api *core, const void *piece, const char *name,
                       const char *tag_bytes) {
    static const kb_host host = {.send_text = ignore_text};
    static const kb_piece_api keeper = {bind_nothing, keep_mac};
    kb_fields settings = {.count = 2, .items = {{"mac", name}, {"tag", tag_bytes}}};
    kb_driver *driver;
    const void *pieces[] = {piece, &keeper};
    return core->compose(&driver, pieces, 2, &settings, &host) ? NULL : stacked;
}

int write_tag(const kb_mac *mac, uint8_t *tag, const uint8_t *key, const uint8_t *message,
              size_t length) {
    return mac->tag(mac, tag, key, message, length);
}

#if defined(__x86_64__)
/* XGETBV 1 tells which parts of the vector registers are in use. */
int leaves_upper_state_dirty(const kb_mac *mac, size_t length) {
    enum { UPPER_YMM = 1 << 2 };
    static uint8_t tag[KB_MAX_TAG_BYTES], key[KB_MAC_KEY_BYTES] = {1}, message[4096];
    uint32_t in_use;
    __asm__ volatile("vzeroupper");
    if (mac->tag(mac, tag, key, message, length) != 0)
        return -1;
    __asm__ volatile("xgetbv" : "=a"(in_use) : "c"(1) : "edx");
    return (in_use & UPPER_YMM) != 0;
}
#endif
