/* Tables of numbers in delimited text, as people and programs save them: separated by commas, semicolons,
 * tabs or spaces; with or without a header; with quotes, decimal commas, titles, comments and empty rows.
 *
 *     bool read = table_start(&table, &reader, NAMES, error);
 *     const int column = table_find(&table, "ox");
 *     while (read && (read = table_next_row(&table, error)) && !table.ended) {
 *         read = table_number(&table, column, &value, error);
 *     }
 *
 * Errors name the line; the caller adds the file. */
#pragma once

#include "base/reader.h"

enum {
    MAX_TABLE_COLUMNS = 4096,
    TABLE_NAME_CAPACITY = 64,
};

/* Large: allocate it, or keep few on the stack. It owns nothing. */
typedef struct {
    Reader *reader;
    int column_count;
    bool has_header;
    char names[MAX_TABLE_COLUMNS][TABLE_NAME_CAPACITY]; /* As written; empty without a header. */
    uint64_t title_line; /* Without a header: the last line of words that was passed over, or 0. */

    bool ended;
    char *cells[MAX_TABLE_COLUMNS]; /* Of the current row, without quotes and outer blanks. */

    char separator; /* A space stands for any run of blanks. */
    uint64_t first_row_line;
    uint64_t point_line, comma_line; /* Where each decimal mark was last seen, or 0. */
    bool comma_is_certain;           /* One was seen that cannot be a separator of thousands. */
} Table;

/* Finds the header and the separator. The header is the line near the top that has most of `known_names` (a
 * list that ends with NULL), and at least two. Without one, rows begin with the first line of numbers. */
bool table_start(Table *table, Reader *reader, const char *const *known_names, Error *error);

/* The same for a list whose rows begin with their only number, such as a stamp before a file's name. */
bool table_start_list(Table *table, Reader *reader, const char *const *known_names, Error *error);

/* Goes back to before the first row. */
void table_rewind(Table *table);

/* The column of this name, or -1. Letter case, spacers and a unit aside: "Max range (m)" is "max_range". */
int table_find(const Table *table, const char *name);

/* Fills `cells`, or sets `ended`. Fails on a row with too few or too many cells, and at the end if the reader
 * failed or the decimal marks were ambiguous. */
bool table_next_row(Table *table, Error *error);

/* Fails unless the cell is a number, which "nan" and "inf" are. `error` may be NULL. */
bool table_number(Table *table, int column, double *value, Error *error);
