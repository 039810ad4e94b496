#include "vio/recording/rows.h"

#include "base/portable.h"
#include "vio/recording/row_source.h"

#include <inttypes.h>
#include <stdlib.h>

/* One missing row is common, and harmless. */
static const double MIN_GAP_PERIODS = 2.5;

struct Rows {
    Path path;
    RowSource source;
    RowOutcome outcome; /* Of the last read. */
    Error failure;
    Row held[ROWS_HELD_BACK]; /* A ring, in rising time. */
    uint32_t oldest, held_count;
    RowTally tally;
};

static Rows *create(const char *path, const RowFormat *format, Error *error) {
    Rows *rows = calloc(1, sizeof *rows);
    if (!rows) {
        (void)FAIL_MEMORY(error);
        return NULL;
    }
    rows->path = path_join("", path);
    rows->source.format = format;
    return rows;
}

static Rows *keep_if(Rows *rows, bool is_open) {
    if (!is_open) {
        rows_close(rows);
        return NULL;
    }
    rows_rewind(rows);
    return rows;
}

Rows *rows_open(const char *path, const RowFormat *format, Error *error) {
    Rows *rows = create(path, format, error);
    return keep_if(rows, rows && reader_open(&rows->source.reader, path, error) &&
                             (row_source_start_table(&rows->source, error) || FAIL_IN(error, "%s", path)));
}

Rows *rows_open_folder(const char *path, const RowFormat *format, Error *error) {
    Rows *rows = create(path, format, error);
    return keep_if(rows, rows && names_in_folder(path, &rows->source.files, error) &&
                             (row_source_start_folder(&rows->source, error) || FAIL_IN(error, "%s", path)));
}

void rows_close(Rows *rows) {
    if (rows) {
        row_source_free(&rows->source);
        free(rows);
    }
}

void rows_rewind(Rows *rows) {
    row_source_rewind(&rows->source);
    rows->outcome = ROW_READ;
    rows->held_count = 0;
    rows->tally =
        (RowTally){.period_ns = rows->source.period_ns, .unusable = row_source_lost_first_row(&rows->source)};
}

static Row *held_at(Rows *rows, uint32_t place) {
    return &rows->held[(rows->oldest + place) % ROWS_HELD_BACK];
}

static void hold(Rows *rows, const Row *row) {
    RowTally *tally = &rows->tally;
    if (tally->count > 0 && row->time_ns <= tally->last_ns) {
        *(row->time_ns == tally->last_ns ? &tally->repeated : &tally->late) += 1;
        return;
    }
    uint32_t place = rows->held_count;
    while (place > 0 && held_at(rows, place - 1)->time_ns > row->time_ns) {
        place--;
    }
    if (place > 0 && held_at(rows, place - 1)->time_ns == row->time_ns) {
        tally->repeated++;
        return;
    }
    tally->reordered += place < rows->held_count;
    for (uint32_t i = rows->held_count++; i > place; i--) {
        *held_at(rows, i) = *held_at(rows, i - 1);
    }
    *held_at(rows, place) = *row;
}

const Row *rows_peek(Rows *rows) {
    while (rows->held_count < ROWS_HELD_BACK && rows->outcome < ROW_ENDED) {
        Row row = {0};
        rows->outcome = row_source_next(&rows->source, &row, &rows->failure);
        rows->tally.unusable += rows->outcome == ROW_UNUSABLE;
        if (rows->outcome == ROW_READ) {
            hold(rows, &row);
        }
    }
    return rows->held_count > 0 && rows->outcome != ROW_FAILED ? held_at(rows, 0) : NULL;
}

const Row *rows_next(Rows *rows) {
    const Row *row = rows_peek(rows);
    if (!row) {
        return NULL;
    }
    rows->oldest = (rows->oldest + 1) % ROWS_HELD_BACK;
    rows->held_count--;
    RowTally *tally = &rows->tally;
    if (tally->count++ == 0) {
        tally->first_ns = tally->last_ns = row->time_ns;
    }
    const int64_t step_ns = row->time_ns - tally->last_ns;
    if ((double)step_ns > MIN_GAP_PERIODS * (double)tally->period_ns) {
        tally->gaps++;
        if (step_ns > tally->longest_gap_ns) {
            tally->longest_gap_ns = step_ns;
            tally->longest_gap_start_ns = tally->last_ns;
        }
    }
    tally->last_ns = row->time_ns;
    return row;
}

bool rows_check(const Rows *rows, Error *error) {
    return rows->outcome != ROW_FAILED || FAIL(error, "%s: %s", rows->path.text, rows->failure.message);
}

const RowTally *rows_tally(const Rows *rows) {
    return &rows->tally;
}

StampUnit rows_stamp_unit(const Rows *rows) {
    return rows->source.unit;
}

bool rows_have_names(const Rows *rows) {
    return rows->source.has_names;
}

const char *rows_value_unit(const Rows *rows, int value) {
    return row_source_unit(&rows->source, rows->source.columns[value]);
}

static void warn_of(const Rows *rows, uint64_t count, const char *what, Warnings *warnings) {
    if (count > 0) {
        warnings_add(warnings, "%s: %" PRIu64 " %s %s", rows->path.text, count,
                     count == 1 ? "row was" : "rows were", what);
    }
}

bool rows_judge(const Rows *rows, Warnings *warnings, Error *error) {
    const RowTally *tally = &rows->tally;
    const char *path = rows->path.text;
    if (!rows_check(rows, error)) {
        return false;
    }
    if (tally->late > tally->count / 4) {
        return FAIL(error,
                    "%s: its stamps go back in time, in %" PRIu64 " rows; sort them, or split the recording "
                    "where its clock was reset",
                    path, tally->late);
    }
    if (tally->count < 2 || tally->unusable > tally->count) {
        return FAIL(error, "%s: only %" PRIu64 " of its rows have a number in every cell", path,
                    tally->count);
    }
    warn_of(rows, tally->reordered, "out of order, and sorted by stamp", warnings);
    warn_of(rows, tally->repeated, "repeated, and passed over", warnings);
    warn_of(rows, tally->late, "far out of order, and passed over", warnings);
    warn_of(rows, tally->unusable, "incomplete or not finite, and passed over", warnings);
    if (tally->gaps > 0) {
        warnings_add(warnings, "%s: %" PRIu64 " %s in the %s, %sof %.0f ms at %.2f s", path, tally->gaps,
                     tally->gaps == 1 ? "gap" : "gaps", rows->source.format->plural,
                     tally->gaps == 1 ? "" : "the longest ", 1e-6 * (double)tally->longest_gap_ns,
                     seconds_between(tally->first_ns, tally->longest_gap_start_ns));
    }
    return true;
}
