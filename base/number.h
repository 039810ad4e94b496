/* Decimal numbers in text, always with a decimal point, whatever the locale. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    NUMBER_CAPACITY = 32 /* Holds any number that is written here, and a zero byte. */
};

/* Reads the number that starts at `text` (no leading space; "nan" and "inf" count, in any case), correctly
 * rounded. Returns the character after it, or NULL if there is no number. `text` is zero-terminated. */
const char *number_parse(const char *text, double *value);

/* The same where commas separate nothing, so that one between digits is a decimal comma. These also take
 * the typographic minus sign, which programs write under Nordic locales. */
const char *number_parse_with_comma(const char *text, double *value);
const char *number_parse_float_with_comma(const char *text, float *value);

/* These write few digits that read back as the same value (every NaN as "nan"), and no zero byte. They
 * return the character after the last. */
char *number_format_float(char *text, float value);
char *number_format_double(char *text, double value);
char *number_format_unsigned(char *text, uint64_t value);
char *number_format_signed(char *text, int64_t value);

/* The double nearest to `value` rounded to this many decimals, which may be negative. */
double number_round(double value, int decimals);

/* Whether `value`, read from text, is a float32 printed to some number of digits. */
bool number_is_printed_float(double value);
