/* What a job has to tell: fields for programs, lines for people, warnings and times. */
#pragma once

#include "base/error.h"
#include "base/timing.h"
#include "base/vector.h"

#include <cJSON.h>

/* Start from {0}. */
typedef struct {
    cJSON *fields;
    char *text;
    size_t text_length;
    size_t text_capacity;
    Warnings warnings;
    Timeline timeline;
    bool is_outside_limits; /* The work was done, and what it tested did not pass. */
} Report;

void report_free(Report *report);

/* Takes over `value`. A later step's field replaces an earlier one of the same name. */
void report_set(Report *report, const char *name, cJSON *value);
void report_number(Report *report, const char *name, double value);

/* Adds a line of text. */
void report_line(Report *report, const char *format, ...) PRINTF_LIKE(2);
/* Adds the line "first,second", quickly enough for millions. */
void report_pair(Report *report, uint32_t first, uint32_t second);

/* One object of the fields, the warnings, the times and, unless it is NULL, the error. The caller frees it
 * with cJSON_free. NULL if memory is short. */
char *report_to_json(Report *report, const Error *error);

cJSON *json_vector(Vec3d vector);
/* The milliseconds of each stage name, in order of first appearance. */
cJSON *json_timeline(const Timeline *timeline);
