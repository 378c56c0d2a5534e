/* Takes a case through its inputs, so that code which remembers its last one gains nothing. */
#ifndef KEMBENCH_DRIVERS_TURNS_H
#define KEMBENCH_DRIVERS_TURNS_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    size_t count, last, next;
} kb_turns;

static inline kb_turns kb_turns_among(size_t count) {
    return (kb_turns){.count = count, .last = count};
}

/* The input of the next call: the chosen one, unless the last call had it. */
static inline size_t kb_choose_turn(kb_turns *turns, uint32_t choice) {
    turns->next = choice % turns->count;
    if (turns->next == turns->last)
        turns->next = (turns->next + 1) % turns->count;
    return turns->next;
}

/* The input of this call. A repeat gets the one after it. */
static inline size_t kb_take_turn(kb_turns *turns) {
    turns->last = turns->next++;
    if (turns->next == turns->count)
        turns->next = 0;
    return turns->last;
}

#endif
