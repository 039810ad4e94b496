#include "vio/recording/row_source.h"

#include "base/image.h"
#include "base/number.h"
#include "base/portable.h"
#include "base/statistics.h"
#include "base/words.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    MAX_KNOWN_NAMES = 128,
    SAMPLED_STEPS = 255,
};

static const char *const STAMP_NAMES[] = {"timestamp", "#timestamp", "time",        "t",
                                          "stamp",     "time_ns",    "timestamp_ns"};
static const char *const UNIT_NAMES[] = {"nanoseconds", "microseconds", "milliseconds", "seconds"};
static const char *const UNIT_SYMBOLS[] = {"ns", "us", "ms", "s"};

/* A spreadsheet keeps 15 digits of a stamp, while the file's name beside it keeps all. */
static const int64_t SPREADSHEET_ROUNDING_NS = 10000;

const char *row_source_unit(const RowSource *source, int column) {
    const char *name = source->table && source->table->has_header ? source->table->names[column] : "";
    return name + strcspn(name, "[(");
}

static int find_column(const Table *table, const char *const *names, int stride) {
    for (int i = 0; names[i]; i++) {
        const int column = i % stride == 0 ? table_find(table, names[i]) : -1;
        if (column >= 0) {
            return column;
        }
    }
    return -1;
}

static bool choose_columns(RowSource *source, Error *error) {
    const Table *table = source->table;
    const RowFormat *format = source->format;
    for (size_t i = COUNT_OF(STAMP_NAMES); i-- > 0;) {
        const int column = table_find(table, STAMP_NAMES[i]);
        source->stamp_column = column >= 0 ? column : source->stamp_column;
    }
    const int wanted = MAX(format->value_count, 1);
    source->has_names = true;
    for (int i = 0; i < wanted; i++) {
        source->columns[i] = find_column(table, format->names + i, wanted);
        source->has_names &= source->columns[i] >= 0;
    }
    for (int i = 0; !source->has_names && i < wanted; i++) {
        const int column = source->stamp_column + 1 + i;
        source->columns[i] = column < table->column_count ? column : -1;
    }
    for (int i = 0; i < wanted; i++) {
        if (source->columns[i] == source->stamp_column) {
            return FAIL(error, "its stamps must come first, or be headed \"timestamp\"");
        }
    }
    if (table->column_count == 0) {
        return FAIL(error, "it has no %s", format->plural);
    }
    return format->value_count == 0 || source->columns[wanted - 1] >= 0 ||
           FAIL(error, "it has %d columns, but needs %d: the stamp, then %s to %s", table->column_count,
                wanted + 1, format->names[0], format->names[wanted - 1]);
}

typedef struct {
    char text[ROW_NAME_CAPACITY];
} Stem;

static Stem stem_of(const char *name) {
    const char *dot = strrchr(name, '.');
    Stem stem;
    snprintf(stem.text, sizeof stem.text, "%.*s", (int)(dot ? (size_t)(dot - name) : strlen(name)), name);
    return stem;
}

/* Moves to the next row, whose stamp is then `stamp`. */
static RowOutcome advance(RowSource *source, Stem *stamp, Error *error) {
    if (!source->table) {
        while (source->next_file < source->files.count) {
            const char *name = source->files.items[source->next_file++];
            *stamp = stem_of(name);
            if (name[0] != '.' && image_has_known_extension(name)) {
                return ROW_READ;
            }
        }
        return ROW_ENDED;
    }
    if (!table_next_row(source->table, error)) {
        /* A recorder that was stopped leaves half a line. */
        const bool is_last_line = !source->table->ended && reader_remaining(&source->reader) == 0;
        return is_last_line ? ROW_UNUSABLE : ROW_FAILED;
    }
    if (source->table->ended) {
        return ROW_ENDED;
    }
    const char *cell = source->table->cells[source->stamp_column];
    const size_t length = MIN(strlen(cell), sizeof stamp->text - 1);
    memcpy(stamp->text, cell, length);
    stamp->text[length] = '\0';
    return ROW_READ;
}

static RowOutcome fail_stamp(const RowSource *source, const char *text, Error *error) {
    if (source->table) {
        error_set(error, ERROR_FAILED, "line %" PRIu64 " has \"%.40s\" where a stamp in %s is due",
                  source->reader.line, text, UNIT_NAMES[source->unit / 3]);
    } else {
        error_set(error, ERROR_FAILED,
                  "the image \"%.40s\" is not named by its stamp in nanoseconds; list the frames in data.csv",
                  text);
    }
    return ROW_FAILED;
}

static RowOutcome take_name(const RowSource *source, Row *row, Error *error) {
    const char *name = !source->table           ? source->files.items[source->next_file - 1]
                       : source->columns[0] < 0 ? ""
                                                : source->table->cells[source->columns[0]];
    if (strlen(name) >= sizeof row->name) {
        error_set(error, ERROR_FAILED, "the name \"%.40s...\" is longer than %d bytes", name,
                  ROW_NAME_CAPACITY - 1);
        return ROW_FAILED;
    }
    memcpy(row->name, name, strlen(name) + 1);
    int64_t named_ns;
    if (row->time_ns % 1000 == 0 && stamp_parse(stem_of(name).text, STAMP_NANOSECONDS, &named_ns) &&
        llabs(named_ns - row->time_ns) <= SPREADSHEET_ROUNDING_NS) {
        row->time_ns = named_ns;
    }
    return ROW_READ;
}

static RowOutcome take_values(const RowSource *source, Row *row, Error *error) {
    RowOutcome outcome = ROW_READ;
    for (int i = 0; i < source->format->value_count; i++) {
        row->values[i] = NAN;
        if (*source->table->cells[source->columns[i]] &&
            !table_number(source->table, source->columns[i], &row->values[i], error)) {
            return reader_remaining(&source->reader) == 0 ? ROW_UNUSABLE : ROW_FAILED;
        }
        outcome = isfinite(row->values[i]) ? outcome : ROW_UNUSABLE;
    }
    return outcome;
}

RowOutcome row_source_next(RowSource *source, Row *row, Error *error) {
    Stem stamp;
    const RowOutcome outcome = advance(source, &stamp, error);
    if (outcome != ROW_READ) {
        return outcome;
    }
    if (!stamp_parse(stamp.text, source->unit, &row->time_ns)) {
        return stamp.text[0] ? fail_stamp(source, stamp.text, error) : ROW_UNUSABLE;
    }
    return source->format->value_count == 0 ? take_name(source, row, error) : take_values(source, row, error);
}

bool row_source_lost_first_row(const RowSource *source) {
    return source->table && source->table->has_header && source->table->title_line > 0 &&
           source->format->value_count == 0;
}

void row_source_rewind(RowSource *source) {
    source->next_file = 0;
    if (source->table) {
        table_rewind(source->table);
    }
}

/* The median step between the first stamps, in their own unit. Repeats are left out. */
static bool measure_step(RowSource *source, double *step, Error *error) {
    double steps[SAMPLED_STEPS];
    size_t count = 0;
    uint64_t row_count = 0;
    double before = NAN;
    Stem stamp;
    for (RowOutcome outcome;
         count < SAMPLED_STEPS && (outcome = advance(source, &stamp, error)) != ROW_ENDED;) {
        double value;
        if (outcome == ROW_FAILED) {
            return false;
        }
        if (outcome == ROW_UNUSABLE || !stamp.text[0]) {
            continue;
        }
        const char *end = number_parse_with_comma(stamp.text, &value);
        if (!end || *end || !isfinite(value)) {
            fail_stamp(source, stamp.text, error);
            return false;
        }
        if (row_count++ > 0 && value != before) {
            steps[count++] = fabs(value - before);
        }
        before = value;
    }
    row_source_rewind(source);
    if (row_count < 2) {
        return FAIL(error, "it has fewer than two %s", source->format->plural);
    }
    *step = quantile(steps, count, 0.5);
    return 4 * count >= row_count - 1 ||
           FAIL(error, "most of its stamps are the same: they have lost digits, as in a spreadsheet that "
                       "shows 1.40364E+18; use the original file");
}

static bool find_stated_unit(const RowSource *source, StampUnit *unit) {
    const char *stated = row_source_unit(source, source->stamp_column);
    for (size_t i = 0; stated[0] && i < COUNT_OF(UNIT_SYMBOLS); i++) {
        Stem bare;
        snprintf(bare.text, sizeof bare.text, "%.*s", (int)strcspn(stated + 1, "])"), stated + 1);
        if (word_is(bare.text, UNIT_SYMBOLS[i]) || word_is(bare.text, UNIT_NAMES[i])) {
            *unit = (StampUnit)(3 * i);
            return true;
        }
    }
    return false;
}

static bool settle_unit(RowSource *source, Error *error) {
    const RowFormat *format = source->format;
    double step;
    if (!measure_step(source, &step, error)) {
        return false;
    }
    if (!find_stated_unit(source, &source->unit) && format->min_period_ns == 0.0) {
        source->unit = step < 1000.0 ? STAMP_SECONDS : STAMP_NANOSECONDS;
    }
    const double period_ns = step * pow(10.0, source->unit);
    if (period_ns >= format->min_period_ns && period_ns <= format->max_period_ns) {
        source->period_ns = MAX(llround(period_ns), 1);
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(UNIT_NAMES); i++) {
        const double other_ns = step * pow(1000.0, (double)i);
        if (other_ns >= format->min_period_ns && other_ns <= format->max_period_ns) {
            return FAIL(error,
                        "its stamps are %g apart, so they seem to be in %s, not %s; convert them, or head "
                        "their column \"timestamp [%s]\"",
                        step, UNIT_NAMES[i], UNIT_NAMES[source->unit / 3], UNIT_SYMBOLS[i]);
        }
    }
    return FAIL(error, "its %s are %g s apart, but must be from %g to %g s", format->plural, 1e-9 * period_ns,
                1e-9 * format->min_period_ns, 1e-9 * format->max_period_ns);
}

bool row_source_start_table(RowSource *source, Error *error) {
    const char *known[MAX_KNOWN_NAMES] = {NULL};
    memcpy(known, STAMP_NAMES, sizeof STAMP_NAMES);
    for (size_t i = 0; source->format->names[i]; i++) {
        assert(COUNT_OF(STAMP_NAMES) + i + 1 < MAX_KNOWN_NAMES);
        known[COUNT_OF(STAMP_NAMES) + i] = source->format->names[i];
    }
    source->table = malloc(sizeof *source->table);
    if (!source->table) {
        return FAIL_MEMORY(error);
    }
    return (source->format->value_count == 0 ? table_start_list(source->table, &source->reader, known, error)
                                             : table_start(source->table, &source->reader, known, error)) &&
           choose_columns(source, error) && settle_unit(source, error);
}

bool row_source_start_folder(RowSource *source, Error *error) {
    return settle_unit(source, error);
}

void row_source_free(RowSource *source) {
    reader_close(&source->reader);
    free(source->table);
    names_free(&source->files);
}
