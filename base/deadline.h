/* For pthread_cond_timedwait. */
#pragma once

#include "base/portable.h"

#include <pthread.h>
#include <time.h>

static inline struct timespec time_after(double milliseconds) {
    struct timespec time;
    clock_gettime(CLOCK_REALTIME, &time);
    const int64_t nanoseconds = time.tv_nsec + (int64_t)(1e6 * CLAMP(milliseconds, 0.0, 1e6));
    time.tv_sec += (time_t)(nanoseconds / 1000000000);
    time.tv_nsec = (long)(nanoseconds % 1000000000);
    return time;
}
