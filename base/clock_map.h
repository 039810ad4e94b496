/* From a device's own clock to the host's. What a device stamps arrives after a delay that varies, but has a
 * least value; so the clocks are related by the line that lies below all arrivals. Its slope is their drift.
 * The least delay itself cannot be seen, and stays in the result. */
#pragma once

#include "base/platform.h"

enum {
    CLOCK_MARKS = 256
};

/* In seconds since the origins. */
typedef struct {
    double device_s;
    double lag_s; /* The host's time less the device's. */
} ClockMark;

/* Start from {0}. */
typedef struct {
    int64_t device_origin_ns, host_origin_ns;
    ClockMark marks[CLOCK_MARKS]; /* The promptest arrival of each of the latest spans of time. */
    uint32_t mark_count;
    double span_start_s, newest_s;
    double lag_s, drift; /* The line: the lag at the origin, and its slope. */
    int64_t prompt_ns;   /* When something last arrived near it. */

    bool has_stamped;
    int64_t stamped_device_ns, stamped_ns;
} ClockMap;

/* A device's clock that is set back, leaps or stops is followed anew. Times lie within 100 years. */
void clock_map_add(ClockMap *map, int64_t device_ns, int64_t arrival_ns);

/* By all that has been added, which must be something. */
int64_t clock_map_apply(const ClockMap *map, int64_t device_ns);

/* Both, for a stream: results always rise, and follow a better line gradually, so intervals stay true. */
int64_t clock_map_stamp(ClockMap *map, int64_t device_ns, int64_t arrival_ns);

static inline int64_t nanoseconds_of_ms(double milliseconds) {
    return (int64_t)(1e6 * milliseconds);
}

static inline int64_t host_clock_ns(void) {
    return nanoseconds_of_ms(platform_clock_ms());
}
