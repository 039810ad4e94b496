/* A file of stamped rows, as a stream in rising time. Rows that are a few places out are put back in order;
 * repeated and unusable ones are passed over. Memory does not grow with the file. Errors name it. */
#pragma once

#include "base/error.h"
#include "vio/recording/stamp.h"

enum {
    MAX_ROW_VALUES = 7,
    ROW_NAME_CAPACITY = 256,
    ROWS_HELD_BACK = 32, /* A row that is further out of order is passed over. */
};

typedef struct {
    const char *plural; /* "samples" */
    /* What headers call the columns after the stamp: sets of `value_count` names, then NULL. Without such a
     * header the columns are taken in that order. */
    const char *const *names;
    int value_count; /* 0 for a list of files. */
    /* The usual step between stamps lies between these. If `min_period_ns` is 0, the step tells seconds from
     * nanoseconds; otherwise any unit but nanoseconds must be stated in the header. */
    double min_period_ns, max_period_ns;
} RowFormat;

typedef struct {
    int64_t time_ns;
    double values[MAX_ROW_VALUES];
    char name[ROW_NAME_CAPACITY]; /* In a list of files; empty if it has stamps only. */
} Row;

/* Of the rows handed out so far. */
typedef struct {
    uint64_t count;
    int64_t first_ns, last_ns;
    int64_t period_ns; /* The median step near the file's start. */
    uint64_t reordered;
    uint64_t repeated;
    uint64_t late;     /* Too far out of order. */
    uint64_t unusable; /* With an empty cell or NaN, or cut off at the file's end. */
    uint64_t gaps;
    int64_t longest_gap_ns, longest_gap_start_ns;
} RowTally;

typedef struct Rows Rows;

Rows *rows_open(const char *path, const RowFormat *format, Error *error);
/* A list of files from a folder's images, which are named by their stamps. Their names are held in memory. */
Rows *rows_open_folder(const char *path, const RowFormat *format, Error *error);
/* Accepts NULL. */
void rows_close(Rows *rows);

/* The next row, valid until the next call; NULL at the end, or after a failure. */
const Row *rows_next(Rows *rows);
/* The same without passing it. */
const Row *rows_peek(Rows *rows);
/* False if the stream ended by a failure. */
bool rows_check(const Rows *rows, Error *error);
void rows_rewind(Rows *rows);

const RowTally *rows_tally(const Rows *rows);
StampUnit rows_stamp_unit(const Rows *rows);
/* Whether a header said which value is which. */
bool rows_have_names(const Rows *rows);
/* From the bracket on, if the header gives that value a unit: "[deg/s]". Else empty. */
const char *rows_value_unit(const Rows *rows, int value);

/* After the last row: warns of what the tally holds, and fails if too little of the file was usable. */
bool rows_judge(const Rows *rows, Warnings *warnings, Error *error);
