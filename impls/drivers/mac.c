/* Times and calls a MAC. Setting: bytes = the length of the timed message. */
#include "guarded.h"
#include "turns.h"

#include <kembench/piece.h>
#include <stdlib.h>

#define KEYS 16

typedef struct {
    kb_driver driver;
    const kb_mac *mac;
    const kb_host *host;
    size_t length;
} mac_driver;

typedef struct {
    kb_case base;
    const mac_driver *driver;
    uint8_t keys[KEYS][KB_MAC_KEY_BYTES], tag[KB_MAX_TAG_BYTES], *message;
    kb_turns turns;
} tag_case;

static kb_error prepare(kb_case *base, uint32_t choice) {
    tag_case *self = (tag_case *)base;
    kb_random(self->keys[kb_choose_turn(&self->turns, choice)], KB_MAC_KEY_BYTES);
    kb_touch(self->message, self->driver->length);
    return NULL;
}

static int run(kb_case *base) {
    tag_case *self = (tag_case *)base;
    const kb_mac *mac = self->driver->mac;
    const uint8_t *key = self->keys[kb_take_turn(&self->turns)];
    return mac->tag(mac, self->tag, key, self->message, self->driver->length);
}

static kb_error open_case(kb_driver *base, kb_case **opened, const char *operation) {
    const mac_driver *driver = (mac_driver *)base;
    if (strcmp(operation, "tag") != 0)
        return "no such operation";
    tag_case *self = kb_allocate(sizeof *self);
    self->base = (kb_case){.prepare = prepare, .run = run};
    self->driver = driver;
    self->turns = kb_turns_among(KEYS);
    self->message = kb_allocate(driver->length);
    kb_random(self->message, driver->length);
    *opened = &self->base;
    return NULL;
}

static kb_error call(kb_driver *base, const char *operation, const kb_fields *request) {
    const mac_driver *self = (mac_driver *)base;
    if (strcmp(operation, "tag") != 0)
        return "no such operation";
    size_t length = kb_field_length(request, "message");
    static uint8_t fill = 0xa5;
    fill += 0x35;
    uint8_t key[KB_MAC_KEY_BYTES], *message = kb_allocate(length);
    uint8_t *tag = kb_guarded(self->mac->tag_bytes, fill);
    kb_error error = NULL;
    if (!kb_field_bytes(key, sizeof key, request, "key") ||
        !kb_field_bytes(message, length, request, "message"))
        error = "tag needs a key of 32 bytes and a message";
    else if (self->mac->tag(self->mac, tag, key, message, length) != 0)
        error = "the MAC failed";
    else
        self->host->send_bytes("tag", tag, self->mac->tag_bytes);
    if (!kb_release_guarded(tag, self->mac->tag_bytes, fill))
        error = "it overran a buffer: it wrote outside the tag";
    free(message);
    return error;
}

static kb_error stack_driver(kb_stack *stack) {
    mac_driver *self = kb_allocate(sizeof *self);
    *self = (mac_driver){
        {open_case, call}, stack->mac, stack->host, kb_field_number(stack->settings, "bytes", 0)};
    stack->host->send_number("size.key", KB_MAC_KEY_BYTES);
    stack->host->send_number("size.tag", stack->mac->tag_bytes);
    stack->driver = &self->driver;
    return NULL;
}

KB_PIECE(stack_driver);
