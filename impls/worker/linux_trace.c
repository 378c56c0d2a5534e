/* What tracing needs of a Linux process. */
#define _GNU_SOURCE
#include "channel.h"
#include "platform.h"
#include <dlfcn.h>
#include <link.h>

#if defined(__aarch64__)
/* Not through the C library, whose instructions would show in the trace. */
bool kb_trace_mark(kb_trace_marker marker) {
    register uint64_t number __asm__("x8") = KB_TRACE_SYSTEM_CALL;
    register uint64_t value __asm__("x0") = marker;
    __asm__ volatile("svc 0" : "+r"(value) : "r"(number) : "memory");
    return value == 0;
}
#else
/* Callgrind's side is a preloaded library, so that the worker builds without Valgrind's headers. */
bool kb_trace_mark(kb_trace_marker marker) {
    static void (*tell_callgrind)(kb_trace_marker);
    if (marker == KB_TRACE_OPEN)
        tell_callgrind = (void (*)(kb_trace_marker))dlsym(RTLD_DEFAULT, "kb_trace_callgrind");
    if (tell_callgrind)
        tell_callgrind(marker);
    return tell_callgrind != NULL;
}
#endif

static int send_binary(struct dl_phdr_info *binary, size_t size, void *unused) {
    (void)size, (void)unused;
    kb_put("text binary.");
    kb_put_number(binary->dlpi_addr);
    kb_put(" ");
    kb_put(binary->dlpi_name);
    kb_put("\n");
    return 0;
}

void kb_platform_send_binaries(void) {
    dl_iterate_phdr(send_binary, NULL);
}
