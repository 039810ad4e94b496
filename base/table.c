#include "base/table.h"

#include "base/number.h"
#include "base/portable.h"
#include "base/words.h"

#include <inttypes.h>
#include <stdlib.h>

/* Where several fit a line equally well, the first wins. */
static const char SEPARATORS[] = "\t;,| ";

/* A header is looked for in this many lines that are not empty. */
static const int MAX_TITLE_LINES = 100;

enum {
    UNCLOSED_QUOTE = -1,
    TOO_MANY_CELLS = -2,
};

static char *skip_padding(char *text, char separator) {
    while (is_blank(*text) && (*text != separator || separator == ' ')) {
        text++;
    }
    return text;
}

/* Moves the cell's text to its opening quote. Returns the character after the closing one, or NULL. */
static char *unquote(char *quote, char **end) {
    *end = quote;
    for (char *next = quote + 1; *next; next++) {
        if (*next == '"' && *++next != '"') {
            return next;
        }
        *(*end)++ = *next;
    }
    return NULL;
}

/* In place. Returns the number of cells, UNCLOSED_QUOTE or TOO_MANY_CELLS. */
static int split(char *line, char separator, char **cells) {
    const char other = separator == ' ' ? '\t' : separator;
    for (int count = 0;;) {
        char *cell = skip_padding(line, separator);
        if (separator == ' ' && *cell == '\0') {
            return count;
        }
        if (count == MAX_TABLE_COLUMNS) {
            return TOO_MANY_CELLS;
        }
        char *end = cell;
        line = *cell == '"' ? unquote(cell, &end) : cell;
        if (!line) {
            return UNCLOSED_QUOTE;
        }
        char *rest = line;
        while (*line != separator && *line != other && *line != '\0') {
            line++;
        }
        if (end != rest) {
            memmove(end, rest, (size_t)(line - rest));
        }
        const bool last = *line == '\0';
        for (end += line++ - rest; end > cell && is_blank(end[-1]);) {
            end--;
        }
        *end = '\0';
        cells[count++] = skip_blanks(cell);
        if (last) {
            return count;
        }
    }
}

static int count_filled(char *const *cells, int count) {
    while (count > 0 && *cells[count - 1] == '\0') {
        count--;
    }
    return count;
}

/* Such as #N/A or #DIV/0!: a row that begins with one is a bad row, not a comment. */
static bool is_spreadsheet_error(const char *text) {
    const size_t length = strspn(text + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0");
    return strncmp(text, "#N/A", 4) == 0 ||
           (length >= 3 && (text[1 + length] == '!' || text[1 + length] == '?'));
}

/* The text after the comment's mark, or NULL if this is no comment. */
static char *comment_text(char *line) {
    line = skip_blanks(line);
    const bool marked = (line[0] == '#' && !is_spreadsheet_error(line)) || line[0] == '%' ||
                        (line[0] == '/' && line[1] == '/');
    return marked ? line + strspn(line, "#%/") : NULL;
}

static bool name_is(const char *written, const char *name) {
    char bare[TABLE_NAME_CAPACITY];
    size_t length = MIN(strcspn(written, "(["), sizeof bare - 1);
    while (length > 0 && is_blank(written[length - 1])) {
        length--;
    }
    for (size_t i = 0; i < length; i++) {
        bare[i] = (char)(written[i] == ' ' || written[i] == '-' ? '_' : written[i]);
    }
    bare[length] = '\0';
    return word_is(bare, name);
}

static bool holds_number(const char *cell) {
    double value;
    const char *end = number_parse_with_comma(cell, &value);
    return end && *end == '\0';
}

/* A line as one separator divides it. */
typedef struct {
    char separator;
    int cells; /* Up to the last that is not empty. */
    int matches;
} Division;

typedef struct {
    Table *table;
    const char *const *known_names;
    int min_numbers; /* In a row. */
    char *copy;      /* Room for any line. */
} Survey;

/* Counts the cells that are known names or, without `names`, numbers. Leaves them in the table. */
static Division divide(const Survey *survey, const char *line, char separator, const char *const *names) {
    char **cells = survey->table->cells;
    const int count = split(memcpy(survey->copy, line, strlen(line) + 1), separator, cells);
    Division division = {.separator = separator, .cells = count < 0 ? 0 : count_filled(cells, count)};
    for (int i = 0; i < division.cells; i++) {
        division.matches += !names && holds_number(cells[i]);
        for (const char *const *name = names; name && *name; name++) {
            division.matches += name_is(cells[i], *name);
        }
    }
    return division;
}

static Division divide_best(const Survey *survey, const char *line, const char *const *names) {
    Division best = {.separator = ' '};
    for (const char *separator = SEPARATORS; *separator; separator++) {
        const Division division = divide(survey, line, *separator, names);
        best = division.matches > best.matches ? division : best;
    }
    return divide(survey, line, best.separator, names);
}

/* Between blanks, the unit of "x (mm)" is a cell of its own, but no column. */
static void take_names(Table *table, Division division) {
    table->column_count = 0;
    for (int i = 0; i < division.cells; i++) {
        const char *name = table->cells[i];
        if (division.separator != ' ' || (name[0] != '(' && name[0] != '[')) {
            snprintf(table->names[table->column_count++], TABLE_NAME_CAPACITY, "%s", name);
        }
    }
    table->separator = division.separator;
}

/* Returns its line, or 0. A header in a comment, as NumPy and CloudCompare write it, yields to any other. */
static uint64_t find_header(const Survey *survey, bool *in_comment) {
    Reader *reader = survey->table->reader;
    uint64_t found = 0;
    int best_rank = 0;
    char *line;
    for (int seen = 0; seen < MAX_TITLE_LINES && (line = reader_line(reader)); seen += *line != '\0') {
        const char *comment = comment_text(line);
        const Division division = divide_best(survey, comment ? comment : line, survey->known_names);
        /* A title may name columns too, but has other words beside them. */
        const int rank = 4 * division.matches + 2 * (division.matches == division.cells) + !comment;
        if (division.matches >= 2 && rank >= best_rank) {
            best_rank = rank;
            found = reader->line;
            *in_comment = comment != NULL;
            take_names(survey->table, division);
        }
    }
    return found;
}

/* Titles have numbers in them too, such as dates and counts; and a row may begin with a point's name. */
static bool looks_like_row(const Survey *survey, Division numbers) {
    return numbers.matches >= survey->min_numbers &&
           (holds_number(survey->table->cells[0]) || numbers.matches >= MAX(3, numbers.cells - 2));
}

static void settle_columns(const Survey *survey, const char *line, Division numbers, bool header_in_comment) {
    Table *table = survey->table;
    if (table->has_header) {
        const Division as_header = divide(survey, line, table->separator, NULL);
        const bool aligned = table->separator == '\t' && as_header.cells > table->column_count;
        if (as_header.matches >= numbers.matches && !aligned) {
            numbers = as_header;
        }
    }
    /* Tabs that line columns up make empty cells; only a header can show that they are meant. */
    const Division by_blanks = divide(survey, line, ' ', NULL);
    if (numbers.separator == '\t' && by_blanks.cells < numbers.cells &&
        (!table->has_header || numbers.cells > table->column_count)) {
        numbers = by_blanks;
    }
    table->separator = numbers.separator;
    table->has_header &= !header_in_comment || numbers.cells == table->column_count;
    if (!table->has_header) {
        table->column_count = numbers.cells;
        for (int i = 0; i < numbers.cells; i++) {
            table->names[i][0] = '\0';
        }
    }
}

/* A row that has lost its numbers must be refused like any later one, not passed over as a row of units. In
 * a list, the file's name gives it away. */
static bool is_spoilt_row(const Survey *survey, const char *line) {
    const bool is_list = survey->min_numbers == 1;
    return survey->table->has_header &&
           ((line[0] == '#' && is_spreadsheet_error(line)) || (is_list && strpbrk(line, "0123456789")));
}

/* Between the header and the first row there may be lines without numbers: units, or a rule. */
static bool find_first_row(const Survey *survey, uint64_t header_line, bool header_in_comment, Error *error) {
    Table *table = survey->table;
    Reader *reader = table->reader;
    reader_rewind(reader);
    for (char *line; (line = reader_line(reader));) {
        if (reader->line <= header_line || comment_text(line) || *line == '\0') {
            continue;
        }
        const Division numbers = divide_best(survey, line, NULL);
        const bool is_row =
            table->has_header && !header_in_comment ? numbers.matches > 0 : looks_like_row(survey, numbers);
        if (is_row || is_spoilt_row(survey, line)) {
            table->first_row_line = reader->line;
            settle_columns(survey, line, numbers, header_in_comment);
            return true;
        }
        table->title_line = line[strspn(line, SEPARATORS)] != '\0' ? reader->line : table->title_line;
    }
    table->first_row_line = reader->line + 1;
    return reader_check(reader, error) &&
           (table->title_line == 0 || FAIL(error,
                                           "it has no rows of numbers between commas, semicolons, tabs or "
                                           "spaces, or has rows of more than %d",
                                           MAX_TABLE_COLUMNS));
}

static bool start(Table *table, Reader *reader, const char *const *known_names, int min_numbers,
                  Error *error) {
    table->reader = reader;
    table->column_count = 0;
    table->title_line = 0;
    table->separator = ' ';
    const Survey survey = {table, known_names, min_numbers, malloc(MIN(reader->size, READER_CAPACITY) + 1)};
    if (!survey.copy) {
        return FAIL_MEMORY(error);
    }
    reader_rewind(reader);
    bool in_comment = false;
    const uint64_t header_line = find_header(&survey, &in_comment);
    table->has_header = header_line > 0;
    const bool found = find_first_row(&survey, header_line, in_comment, error);
    free(survey.copy);
    if (found) {
        table_rewind(table);
    }
    return found;
}

bool table_start(Table *table, Reader *reader, const char *const *known_names, Error *error) {
    return start(table, reader, known_names, 2, error);
}

bool table_start_list(Table *table, Reader *reader, const char *const *known_names, Error *error) {
    return start(table, reader, known_names, 1, error);
}

void table_rewind(Table *table) {
    reader_rewind(table->reader);
    while (table->reader->line + 1 < table->first_row_line && reader_line(table->reader)) {
    }
    table->ended = table->comma_is_certain = false;
    table->point_line = table->comma_line = 0;
}

int table_find(const Table *table, const char *name) {
    for (int i = 0; table->has_header && i < table->column_count; i++) {
        if (name_is(table->names[i], name)) {
            return i;
        }
    }
    return -1;
}

static bool check_decimal_marks(const Table *table, Error *error) {
    if (table->comma_line > 0 && table->point_line > 0) {
        return FAIL(error,
                    "line %" PRIu64 " has a comma in a number and line %" PRIu64 " a point; use one "
                    "decimal mark, and no separator of thousands",
                    table->comma_line, table->point_line);
    }
    if (table->comma_line > 0 && table->separator == ',' && !table->comma_is_certain) {
        return FAIL(error,
                    "the comma in a number on line %" PRIu64 " may mark decimals or thousands; save the "
                    "file with decimal points, and no separator of thousands",
                    table->comma_line);
    }
    return true;
}

bool table_next_row(Table *table, Error *error) {
    for (char *line; (line = reader_line(table->reader));) {
        const uint64_t number = table->reader->line;
        const int count = comment_text(line) ? 0 : split(line, table->separator, table->cells);
        if (count == UNCLOSED_QUOTE) {
            return FAIL(error, "line %" PRIu64 " has a quote that is not closed; a cell cannot span lines",
                        number);
        }
        const int filled =
            count == TOO_MANY_CELLS ? MAX_TABLE_COLUMNS + 1 : count_filled(table->cells, count);
        if (filled > 0) {
            return (filled <= table->column_count && count >= table->column_count) ||
                   FAIL(error, "line %" PRIu64 " has %d cell%s, but the %s has %d", number, filled,
                        filled == 1 ? "" : "s", table->has_header ? "header" : "first row",
                        table->column_count);
        }
    }
    table->ended = true;
    return reader_check(table->reader, error) && check_decimal_marks(table, error);
}

/* "1,234" may be either; "0,234", "1,23" and "1234,567" are decimals. */
static bool may_mark_thousands(const char *cell, const char *comma) {
    cell += *cell == '-' || *cell == '+';
    return *cell != '0' && comma - cell <= 3 && strlen(comma + 1) == 3;
}

bool table_number(Table *table, int column, double *value, Error *error) {
    const char *cell = table->cells[column];
    const char *end = number_parse_with_comma(cell, value);
    if (!end || *end != '\0') {
        return error && FAIL(error, "line %" PRIu64 " has \"%.40s\" in column %d, where a number is due",
                             table->reader->line, cell, column + 1);
    }
    const char *mark = cell;
    while (mark < end && *mark != '.' && *mark != ',') {
        mark++;
    }
    if (*mark == '.') {
        table->point_line = table->reader->line;
    } else if (*mark == ',') {
        table->comma_line = table->reader->line;
        table->comma_is_certain = table->comma_is_certain || !may_mark_thousands(cell, mark);
    }
    return true;
}
