#include "vio/serial/imu_line.h"

#include "base/number.h"
#include "base/words.h"

#include <ctype.h>
#include <stdlib.h>

/* Microseconds since 1970 fit, until the year 2090. */
static const double MAX_TIME_US = 3.8e15;
/* Past the raw counts of any IMU. */
static const double MAX_READING = 1e10;

static bool is_text(const char *text) {
    for (const unsigned char *next = (const unsigned char *)text; *next; next++) {
        if ((*next < ' ' && *next != '\t') || *next > '~') {
            return false;
        }
    }
    return true;
}

static bool is_separator(char character) {
    return character == ',' || character == ';';
}

/* NULL unless a separator and a number come next. */
static const char *next_reading(const char *cursor, double *value) {
    const char *start = skip_blanks(cursor);
    start = is_separator(*start) ? skip_blanks(start + 1) : start;
    const char *end = start > cursor ? number_parse(start, value) : NULL;
    return end && fabs(*value) <= MAX_READING ? end : NULL;
}

static bool has_right_checksum(const char *text, const char *star) {
    unsigned sum = 0;
    for (; text < star; text++) {
        sum ^= (unsigned char)*text;
    }
    char *end = NULL;
    return isxdigit((unsigned char)star[1]) && strtoul(star + 1, &end, 16) == sum && !*skip_blanks(end);
}

ImuLineKind imu_line_parse(const char *text, ImuLine *line) {
    const char *start = skip_blanks(text);
    if (!is_text(text)) {
        return LINE_GARBLED;
    }
    if (!*start || !strchr("0123456789-.,", *start)) {
        return LINE_REMARK;
    }
    double time_us = 0.0;
    double readings[6] = {0};
    const char *cursor = number_parse(start, &time_us);
    if (cursor != start + strspn(start, "0123456789") || time_us > MAX_TIME_US) {
        return LINE_DAMAGED;
    }
    for (size_t i = 0; i < COUNT_OF(readings); i++) {
        cursor = next_reading(cursor, &readings[i]);
        if (!cursor) {
            return LINE_DAMAGED;
        }
    }
    cursor = skip_blanks(cursor + is_separator(*cursor));
    *line = (ImuLine){(int64_t)time_us, vec3d(readings[0], readings[1], readings[2]),
                      vec3d(readings[3], readings[4], readings[5]), .has_checksum = *cursor == '*'};
    return !*cursor || (line->has_checksum && has_right_checksum(text, cursor)) ? LINE_SAMPLE : LINE_DAMAGED;
}
