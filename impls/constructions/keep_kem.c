/* Puts the KEM aside, and clears all that belongs to it, so that later pieces can stack another. */
#include <kembench/piece.h>

static kb_error keep_kem(kb_stack *stack) {
    if (!stack->kem || stack->kept_kem)
        return "keep-kem needs a KEM before it, and can keep only one";
    *stack = (kb_stack){.settings = stack->settings, .host = stack->host, .kept_kem = stack->kem};
    return NULL;
}

KB_PIECE(keep_kem);
