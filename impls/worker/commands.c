/* The worker's commands. Each is answered by any number of fields, then `ok` or `error`. */
#include "batch.h"
#include "channel.h"
#include "link.h"
#include "platform.h"
#include "profile.h"
#include "stack.h"
#include <kembench/memory.h>
#include <stdlib.h>
#include <string.h>

#define MAX_PIECES 12
#define MAX_NAME 80
#define MAX_SLOTS (1u << 20)

/* A variant, or one of its cases, under the number that the harness gave it. */
typedef struct {
    const kb_core_api *core;
    kb_driver *driver;
    kb_case *timed;
} slot;

static slot *slots;
static size_t slot_count;
static const kb_counter *counter, *wall_clock;

static slot find_slot(const kb_fields *request, const char *field) {
    uint64_t number = kb_field_number(request, field, UINT64_MAX);
    return number < slot_count ? slots[number] : (slot){0};
}

static kb_error keep_slot(const kb_fields *request, slot kept) {
    if (kb_field_number(request, "as", 0) >= MAX_SLOTS)
        return "too high a number for a variant or a case";
    size_t number = (size_t)kb_field_number(request, "as", 0);
    if (number >= slot_count) {
        if (!(slots = realloc(slots, (number + 1) * sizeof *slots)))
            abort();
        memset(slots + slot_count, 0, (number + 1 - slot_count) * sizeof *slots);
        slot_count = number + 1;
    }
    slots[number] = kept;
    return NULL;
}

static const char *text_field(const kb_fields *request, const char *name) {
    const char *value = kb_field(request, name);
    return value ? value : "";
}

/* open as=N copy=N pieces=CORE,PIECE,... SETTING=VALUE... */
static kb_error open_variant(const kb_fields *request) {
    const void *pieces[MAX_PIECES];
    size_t count = 0;
    unsigned copy = (unsigned)kb_field_number(request, "copy", 0);
    const char *names = text_field(request, "pieces");
    do {
        char name[MAX_NAME] = {0};
        size_t length = strcspn(names, ",");
        if (length >= sizeof name || count == MAX_PIECES)
            return "too many pieces, or too long a name";
        memcpy(name, names, length);
        kb_error error =
            kb_platform_load(&pieces[count], copy, name, count == 0 ? "kb_core" : "kb_piece");
        if (error)
            return error;
        count++;
        names += length;
    } while (*names++ == ',');
    slot opened = {.core = pieces[0]};
    if (opened.core->abi != KB_ABI)
        return "the pieces were built for another version of the worker";
    kb_error error =
        opened.core->compose(&opened.driver, pieces + 1, count - 1, request, &kb_channel_host);
    return error ? error : keep_slot(request, opened);
}

/* call variant=N op=OPERATION FIELD=HEX... */
static kb_error call(const kb_fields *request) {
    slot variant = find_slot(request, "variant");
    if (!variant.driver)
        return "no such variant";
    variant.core->draw_from(&kb_channel_source);
    return variant.driver->call(variant.driver, text_field(request, "op"), request);
}

static const kb_counter *counter_of(const kb_case *timed) {
    return timed->round_trips ? wall_clock : counter;
}

static void describe(const kb_counter *described) {
    kb_channel_host.send_text("counter", described->name);
    kb_channel_host.send_text("unit", described->unit);
    kb_channel_host.send_number("grain", kb_counter_grain(described));
}

/* case as=N variant=N op=OPERATION seed=N */
static kb_error open_case(const kb_fields *request) {
    slot opened = find_slot(request, "variant");
    if (!opened.driver)
        return "no such variant";
    opened.core->draw_seeded(kb_field_number(request, "seed", 0));
    kb_error error =
        opened.driver->open_case(opened.driver, &opened.timed, text_field(request, "op"));
    if (!error && opened.timed->round_trips &&
        !(error = kb_choose_counter(&wall_clock, "monotonic")))
        describe(wall_clock);
    return error ? error : keep_slot(request, opened);
}

/* settle counter=NAME, and what the platform takes */
static kb_error settle(const kb_fields *request) {
    kb_error error = kb_platform_settle(request);
    if (error || (error = kb_choose_counter(&counter, text_field(request, "counter"))))
        return error;
    describe(counter);
    return NULL;
}

static kb_case *case_to_serve(unsigned channel) {
    return channel < slot_count ? slots[channel].timed : NULL;
}

/* serve: answers the peer, whose channels are the numbers of this worker's cases, until it leaves
 */
static kb_error serve(const kb_fields *request) {
    (void)request;
    return kb_serve_peer(case_to_serve);
}

/* batch case=N, and what batch.h lists */
static kb_error batch(const kb_fields *request) {
    slot found = find_slot(request, "case");
    if (!found.timed || !counter)
        return "no such case, or no counter yet";
    return kb_serve_batch(request, found.timed, found.core, counter_of(found.timed));
}

/* profile case=N, and what profile.h lists */
static kb_error profile(const kb_fields *request) {
    slot found = find_slot(request, "case");
    if (!found.timed)
        return "no such case";
    return kb_serve_profile(request, found.timed, found.core);
}

/* stack case=N seed=N depth=N; answers `costs BYTES...` */
static kb_error stack(const kb_fields *request) {
    slot found = find_slot(request, "case");
    if (!found.timed)
        return "no such case";
    uint64_t peaks[KB_MAX_PHASES] = {0};
    found.core->draw_seeded(kb_field_number(request, "seed", 0));
    kb_error error = kb_measure_stack(peaks, found.timed, kb_field_number(request, "depth", 0));
    if (!error)
        kb_put_costs(peaks, kb_costs_per_sample(found.timed));
    return error;
}

static kb_error dispatch(const char *name, const kb_fields *request) {
    static const struct {
        const char *name;
        kb_error (*serve)(const kb_fields *request);
    } commands[] = {
        {"open", open_variant}, {"call", call},   {"case", open_case}, {"settle", settle},
        {"link", kb_open_link}, {"serve", serve}, {"stack", stack},    {"profile", profile},
    };
    if (strcmp(name, "batch") == 0)
        return batch(request);
    kb_flush();
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++)
        if (strcmp(name, commands[i].name) == 0)
            return commands[i].serve(request);
    return "no such command";
}

void kb_serve(void) {
    kb_fields request;
    for (char *name; (name = kb_receive(&request)); free(name)) {
        kb_error error = dispatch(name, &request);
        kb_put(error ? "error " : "ok");
        kb_put(error ? error : "");
        kb_put("\n");
        kb_keep_alive(true);
    }
}
