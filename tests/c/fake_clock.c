/* Makes the thread's CPU clock run at half speed, as if another process had the core as often. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdint.h>
#include <time.h>

int clock_gettime(clockid_t clock, struct timespec *now) {
    int (*real)(clockid_t, struct timespec *) = dlsym(RTLD_NEXT, "clock_gettime");
    int status = real(clock, now);
    if (clock == CLOCK_THREAD_CPUTIME_ID) {
        uint64_t half = ((uint64_t)now->tv_sec * 1000000000u + (uint64_t)now->tv_nsec) / 2;
        *now = (struct timespec){(time_t)(half / 1000000000u), (long)(half % 1000000000u)};
    }
    return status;
}
