/* Readies a Linux process for timing. */
#define _GNU_SOURCE
#include "channel.h"
#include "linux.h"
#include "platform.h"
#include <sched.h>

/* cpu=N pins the worker there; without it, it stays where the scheduler put it. An emulator's
 * count is the same on any core, so such a worker stays free to move. So does one with untimed=1.
 * perf_type=N names the hardware counter of that core.
 * in_place=1 loads pieces from their files, which a debugger or a profiler needs. */
kb_error kb_platform_settle(const kb_fields *request) {
    int cpu = (int)kb_field_number(request, "cpu", (uint64_t)sched_getcpu());
    bool emulated = kb_field_is(request, "counter", "emulated");
    cpu_set_t only;
    CPU_ZERO(&only);
    CPU_SET(cpu, &only);
    bool pinned = !emulated && !kb_field(request, "untimed");
    if (pinned && sched_setaffinity(0, sizeof only, &only) != 0)
        return "cannot pin the worker to a core";
    kb_count_on(kb_field_number(request, "perf_type", 0));
    kb_channel_host.send_number("cpu", (uint64_t)cpu);
    if (!emulated && !kb_field(request, "in_place"))
        kb_scatter_pieces();
    return NULL;
}
