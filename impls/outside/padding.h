/* A user's signature may be shorter than its greatest length. It is then padded with zeros. */
#ifndef KEMBENCH_OUTSIDE_PADDING_H
#define KEMBENCH_OUTSIDE_PADDING_H

#include "glue.h"

/* A short signature that itself ends in more zeros than this is refused. Falcon's end in none. */
#define KB_OWN_ZEROS 4

typedef int kb_verifier(const uint8_t *signature, size_t length, const kb_message *message,
                        const uint8_t *pk);

/* Tries the lengths that the signature can have had, the likeliest first. */
static inline int kb_verify_padded(kb_verifier *verify, const uint8_t *signature,
                                   const kb_message *message, const uint8_t *pk) {
    size_t shortest = KB_SIGNATURE_BYTES;
    while (shortest > 1 && signature[shortest - 1] == 0)
        shortest--;
    for (size_t length = shortest; length < KB_SIGNATURE_BYTES && length <= shortest + KB_OWN_ZEROS;
         length++)
        if (verify(signature, length, message, pk) == 0)
            return 0;
    return verify(signature, KB_SIGNATURE_BYTES, message, pk);
}

#endif
