/* Time stamps as text. A double holds only 16 of their 19 digits, so none is used on the way. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Past the year 2090; and the difference of any two fits 64 bits. */
#define MAX_STAMP_NS INT64_C(4000000000000000000)

/* The value is the power of ten that gives nanoseconds. */
typedef enum {
    STAMP_NANOSECONDS = 0,
    STAMP_MICROSECONDS = 3,
    STAMP_MILLISECONDS = 6,
    STAMP_SECONDS = 9,
} StampUnit;

typedef struct {
    char text[24];
} StampText;

/* Reads a whole text such as "1403636579.763555584" or "1,40363657976356E+018", to the nearest nanosecond.
 * False if it is no number, or beyond MAX_STAMP_NS. */
bool stamp_parse(const char *text, StampUnit unit, int64_t *time_ns);

/* With all nine decimals. */
StampText stamp_in_seconds(int64_t time_ns);

static inline double seconds_between(int64_t earlier_ns, int64_t later_ns) {
    return 1e-9 * (double)(later_ns - earlier_ns);
}
