/* Keys and seeds in Boolean shares. */
#include "gadgets.h"

#include <string.h>

void kb_refresh_bytes(const kb_masking *m, kb_masked_bytes *bytes) {
    kb_refresh_shares(m, (uint8_t *)bytes, KB_MASKED_BYTES);
}

/* The refresh comes first, so that the partial sums are unrelated to any earlier share. */
void kb_drop_shares(const kb_masking *m, kb_masked_bytes *bytes, unsigned fewer) {
    kb_refresh_bytes(m, bytes);
    for (unsigned i = fewer; i < m->shares; i++)
        for (size_t k = 0; k < 32; k++)
            bytes->shares[0][k] ^= bytes->shares[i][k];
}

void kb_recombine(const kb_masking *m, uint8_t plain[32], kb_masked_bytes *bytes) {
    kb_drop_shares(m, bytes, 1);
    memcpy(plain, bytes->shares[0], 32);
    KB_OBSERVE_RECOMBINED(plain, 32);
}
