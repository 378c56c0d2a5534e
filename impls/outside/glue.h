/* What the glue for a user's code starts from. The harness defines a macro for each of their
 * functions and sizes, such as KB_KEYPAIR and KB_PK_BYTES. Their headers may rename those again. */
#ifndef KEMBENCH_OUTSIDE_GLUE_H
#define KEMBENCH_OUTSIDE_GLUE_H

#ifdef KB_OWN_HEADER
#include KB_OWN_HEADER
#endif
#ifdef KB_READS_API
#include <api.h>
#endif
#include <kembench/piece.h>

#define KB_TEXT(name) #name

/* Binds a declaration to their function by its symbol, so their own prototype cannot clash. */
#define KB_THEIRS(name) __asm__(KB_TEXT(name))

#ifdef KB_USES_OPENSSL
#include <openssl/crypto.h>
#endif

static inline void kb_send_versions(const kb_host *host) {
#ifdef KB_USES_OPENSSL
    host->send_text("library.openssl", OpenSSL_version(OPENSSL_VERSION_STRING));
#endif
    (void)host;
}

#endif
