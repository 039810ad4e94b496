#include "base/number.h"

#include "base/portable.h"

#include <float.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    EXACT_POWER = 22,      /* The largest power of ten that a double holds exactly. */
    WORD_POWER = 27,       /* The largest power of five below 2^63. */
    WORD_DIGITS = 19,      /* Any number of this many digits fits in 64 bits. */
    DECIDING_DIGITS = 770, /* No midpoint between two doubles has more. */
    HUGE_EXPONENT = 100000000,
};

static const char MINUS_SIGN[] = "\xE2\x88\x92"; /* U+2212 */

static const double POWERS_OF_TEN[EXACT_POWER + 1] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                      1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                                      1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

/* Correctly rounded up to EXACT_POWER. */
static inline double times_power_of_ten(double value, int exponent) {
    if (exponent > EXACT_POWER || exponent < -EXACT_POWER) {
        return (double)(value * powl(10.0L, exponent)); /* MinGW's pow is several last places off. */
    }
    return exponent < 0 ? value / POWERS_OF_TEN[-exponent] : value * POWERS_OF_TEN[exponent];
}

/* A number as written: all its digits as one integer, times a power of ten. */
typedef struct {
    const char *first, *end; /* Of the digits, with the decimal mark among them. */
    uint64_t digits;         /* Meaningful if `fits`. */
    int64_t exponent;
    bool fits;
} Decimal;

static inline bool is_digit(char character) {
    return (unsigned)(character - '0') < 10;
}

static inline const char *scan_digits(const char *text, uint64_t *digits) {
    uint64_t value = *digits;
    for (; is_digit(*text); text++) {
        value = 10 * value + (uint64_t)(*text - '0');
    }
    *digits = value;
    return text;
}

static const char *scan_exponent(const char *text, int64_t *exponent) {
    const char *next = text + 1 + (text[1] == '-' || text[1] == '+');
    if (!is_digit(*next)) {
        return text;
    }
    int64_t value = 0;
    for (; is_digit(*next); next++) {
        value = MIN(10 * value + (*next - '0'), HUGE_EXPONENT);
    }
    *exponent += text[1] == '-' ? -value : value;
    return next;
}

PORTABLE const char *scan_decimal(const char *text, bool comma, Decimal *decimal) {
    *decimal = (Decimal){.first = text};
    const char *next = scan_digits(text, &decimal->digits);
    ptrdiff_t count = next - text;
    if (*next == '.' || (comma && *next == ',' && count > 0 && is_digit(next[1]))) {
        const char *fraction = next + 1;
        next = scan_digits(fraction, &decimal->digits);
        decimal->exponent = fraction - next;
        count += next - fraction;
    }
    if (count == 0) {
        return NULL;
    }
    for (; count > WORD_DIGITS && text < next && (*text == '0' || !is_digit(*text)); text++) {
        count -= *text == '0';
    }
    decimal->fits = count <= WORD_DIGITS;
    decimal->end = next;
    return (*next | ' ') == 'e' ? scan_exponent(next, &decimal->exponent) : next;
}

/* The C library reads a number without a decimal mark alike in every locale. */
static double convert_by_library(const Decimal *decimal, bool single) {
    char text[DECIDING_DIGITS + NUMBER_CAPACITY] = "0";
    int length = 1;
    int64_t exponent = decimal->exponent;
    for (const char *next = decimal->first; next < decimal->end; next++) {
        if (!is_digit(*next) || (length == 1 && *next == '0')) {
            continue;
        }
        if (length <= DECIDING_DIGITS) {
            text[length++] = *next;
        } else {
            text[DECIDING_DIGITS] |= *next != '0'; /* Any further digit only breaks a tie. */
            exponent++;
        }
    }
    text[length] = 'e';
    *number_format_signed(text + length + 1, CLAMP(exponent, -HUGE_EXPONENT, HUGE_EXPONENT)) = '\0';
    return single ? strtof(text, NULL) : strtod(text, NULL);
}

/* digits / 10^power, from an integer quotient of 63 or 64 bits whose last bit records any remainder. */
static double divide_exactly(uint64_t digits, int power) {
    uint64_t divisor = 1;
    for (int i = 0; i < power; i++) {
        divisor *= 5;
    }
    const int shift = __builtin_clzll(digits) + 63 - __builtin_clzll(divisor);
    const unsigned __int128 dividend = (unsigned __int128)digits << shift;
    const uint64_t quotient = (uint64_t)(dividend / divisor);
    return ldexp((double)(quotient | ((unsigned __int128)quotient * divisor != dividend)), -shift - power);
}

PORTABLE double convert(const Decimal *decimal) {
    const int64_t exponent = decimal->exponent;
    if (decimal->fits && decimal->digits <= 1ULL << DBL_MANT_DIG && llabs(exponent) <= EXACT_POWER) {
        return times_power_of_ten((double)(int64_t)decimal->digits, (int)exponent);
    }
    if (decimal->fits && decimal->digits != 0 && exponent <= 0 && exponent >= -WORD_POWER) {
        return divide_exactly(decimal->digits, (int)-exponent);
    }
    return convert_by_library(decimal, false);
}

/* Rounding to a double and then to a float errs only if the double lies midway between two floats. */
static inline bool may_round_twice(double magnitude) {
    const uint64_t half = 1ULL << (DBL_MANT_DIG - FLT_MANT_DIG - 1);
    return (double_bits(magnitude) & (2 * half - 1)) == half || (magnitude < FLT_MIN && magnitude > 0.0);
}

static const char *skip_word(const char *text, const char *word) {
    for (; *word; text++, word++) {
        if ((*text | ' ') != *word) {
            return NULL;
        }
    }
    return text;
}

static const char *parse_special(const char *text, double *value) {
    const char *end = skip_word(text, "inf");
    *value = end ? INFINITY : NAN;
    end = end ? end : skip_word(text, "nan");
    /* Microsoft's C library prints "nan(ind)". */
    const char *longer = end ? skip_word(end, isinf(*value) ? "inity" : "(ind)") : NULL;
    return longer ? longer : end;
}

PORTABLE const char *parse(const char *text, bool comma, bool single, double *value) {
    bool negative = *text == '-';
    if (comma && *text == MINUS_SIGN[0] && strncmp(text, MINUS_SIGN, strlen(MINUS_SIGN)) == 0) {
        negative = true;
        text += strlen(MINUS_SIGN);
    } else {
        text += negative | (*text == '+');
    }
    Decimal decimal;
    double magnitude;
    const char *end = scan_decimal(text, comma, &decimal);
    if (end) {
        magnitude = convert(&decimal);
        magnitude = single && may_round_twice(magnitude) ? convert_by_library(&decimal, true) : magnitude;
    } else {
        end = parse_special(text, &magnitude);
    }
    *value = copysign(magnitude, 0.5 - negative); /* Without a branch: signs are unpredictable. */
    return end;
}

const char *number_parse(const char *text, double *value) {
    return parse(text, false, false, value);
}

const char *number_parse_with_comma(const char *text, double *value) {
    return parse(text, true, false, value);
}

const char *number_parse_float_with_comma(const char *text, float *value) {
    double wide;
    const char *end = parse(text, true, true, &wide);
    *value = (float)wide;
    return end;
}

char *number_format_unsigned(char *text, uint64_t value) {
    int length = 1;
    for (uint64_t limit = 10; length <= WORD_DIGITS && value >= limit; limit *= 10) {
        length++;
    }
    for (int i = length; i-- > 0; value /= 10) {
        text[i] = (char)('0' + value % 10);
    }
    return text + length;
}

char *number_format_signed(char *text, int64_t value) {
    *text = '-';
    return number_format_unsigned(text + (value < 0), value < 0 ? 0 - (uint64_t)value : (uint64_t)value);
}

/* Writes digits * 10^exponent, with an exponent only where plain digits would be long. */
static char *format_decimal(char *text, uint64_t digits, int exponent) {
    for (; digits % 10 == 0; digits /= 10) {
        exponent++;
    }
    char figures[NUMBER_CAPACITY];
    const int count = (int)(number_format_unsigned(figures, digits) - figures);
    const bool plain = count + exponent > -5 && count + exponent <= DBL_DIG;
    const int whole = plain ? count + exponent : 1;
    for (int i = MIN(whole - 1, 0); i < MAX(count, whole); i++) {
        if (i == whole) {
            *text++ = '.';
        }
        *text++ = i >= 0 && i < count ? figures[i] : '0';
    }
    if (plain) {
        return text;
    }
    *text = 'e';
    return number_format_signed(text + 1, count + exponent - 1);
}

/* For a finite, positive value; may be one too high just below a power of ten. */
static inline int decimal_exponent(double value) {
    const int estimate =
        (((int)(double_bits(value) >> 52) - 1023) * 78913) >> 18; /* 78913 / 2^18 is log10(2). */
    return estimate + (times_power_of_ten(value, -estimate) >= 10.0);
}

/* Takes the digits alone from the C library, whose decimal mark follows the locale. */
static char *format_by_library(char *text, double magnitude, int precision) {
    char printed[2 * NUMBER_CAPACITY];
    snprintf(printed, sizeof printed, "%.*e", precision - 1, magnitude);
    const char *exponent = strchr(printed, 'e');
    uint64_t digits = (uint64_t)(printed[0] - '0');
    scan_digits(exponent - (precision - 1), &digits);
    return format_decimal(text, digits, (int)strtol(exponent + 1, NULL, 10) - (precision - 1));
}

static bool reads_back(double read, double magnitude, bool single) {
    /* A float must also survive readers that take it as a double first. */
    return single ? (float)read == (float)magnitude && (read == magnitude || !may_round_twice(read))
                  : read == magnitude;
}

PORTABLE char *format(char *text, double value, bool single) {
    const double magnitude = fabs(value);
    *text = '-';
    text += signbit(value) && !isnan(value);
    if (magnitude == 0.0 || !isfinite(magnitude)) {
        const size_t length = magnitude == 0.0 ? 1 : 3;
        return (char *)memcpy(text, magnitude == 0.0 ? "0" : isnan(value) ? "nan" : "inf", length) + length;
    }
    const int leading = decimal_exponent(magnitude);
    const int enough = single ? FLT_DECIMAL_DIG : DBL_DECIMAL_DIG;
    for (int precision = single ? FLT_DIG : DBL_DIG;; precision++) {
        const int exponent = leading + 1 - precision;
        if (precision <= DBL_DIG && abs(exponent) <= EXACT_POWER) {
            const int64_t digits = (int64_t)(times_power_of_ten(magnitude, -exponent) + 0.5);
            if (reads_back(times_power_of_ten((double)digits, exponent), magnitude, single)) {
                return format_decimal(text, (uint64_t)digits, exponent);
            }
            continue;
        }
        char *end = format_by_library(text, magnitude, precision);
        double read;
        *end = '\0';
        if (precision >= enough || (number_parse(text, &read) && reads_back(read, magnitude, single))) {
            return end;
        }
    }
}

char *number_format_float(char *text, float value) {
    return format(text, value, true);
}

char *number_format_double(char *text, double value) {
    return format(text, value, false);
}

double number_round(double value, int decimals) {
    return times_power_of_ten(rint(times_power_of_ten(value, decimals)), -decimals);
}

bool number_is_printed_float(double value) {
    const double miss = fabs(value - (float)value);
    if (miss == 0.0 || !isfinite(miss)) {
        return !isinf(miss);
    }
    /* Printing moves a value by up to half its last place, so that place must be at least twice the miss.
     * The factor is a little under 2, as `value` itself is rounded. */
    const int decimals = -decimal_exponent(1.9999 * miss) - 1;
    return fabs(number_round(value, decimals) - value) <= 2.0 * DBL_EPSILON * fabs(value);
}
