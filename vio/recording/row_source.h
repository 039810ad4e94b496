/* Inside rows.h: the rows of a table or a folder, in the order in which they are stored. */
#pragma once

#include "base/names.h"
#include "base/table.h"
#include "vio/recording/rows.h"

typedef enum {
    ROW_READ,
    ROW_UNUSABLE,
    ROW_ENDED,
    ROW_FAILED,
} RowOutcome;

/* Start from zero. Messages do not name the file. */
typedef struct {
    const RowFormat *format;
    StampUnit unit;
    int64_t period_ns;

    Reader reader;
    Table *table; /* NULL for a folder. */
    int stamp_column;
    int columns[MAX_ROW_VALUES]; /* In a list of files, the first is that of the names, or -1. */
    bool has_names;

    Names files;
    size_t next_file;
} RowSource;

/* `source->reader` is open. */
bool row_source_start_table(RowSource *source, Error *error);
/* `source->files` is filled. */
bool row_source_start_folder(RowSource *source, Error *error);
void row_source_free(RowSource *source);

RowOutcome row_source_next(RowSource *source, Row *row, Error *error);
/* In a list of files, a first row with a bad stamp has no number at all, and is taken for a title. */
bool row_source_lost_first_row(const RowSource *source);
void row_source_rewind(RowSource *source);
const char *row_source_unit(const RowSource *source, int column);
