/* Preloaded into the worker under Callgrind, to which it passes the worker's markers. */
#include "../../worker/trace.h"
#include <kembench/driver.h>
#include <valgrind/callgrind.h>

/* Collecting is a state of each thread, and starts out on. So the threads that the code under test
 * starts are traced too, and only the worker's own has to be turned off between the regions. */
KB_EXPORT void kb_trace_callgrind(kb_trace_marker marker) {
    if (marker == KB_TRACE_CLOSE)
        CALLGRIND_DUMP_STATS;
    CALLGRIND_TOGGLE_COLLECT;
    if (marker == KB_TRACE_OPEN)
        CALLGRIND_ZERO_STATS;
}
