#include "vio/recording/stamp.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char DIGITS[] = "0123456789";

/* What follows the digits: nothing, or an exponent. */
static bool parse_exponent(const char *text, long *exponent) {
    *exponent = 0;
    if (*text != 'e' && *text != 'E') {
        return *text == '\0';
    }
    const char *digits = text + 1 + (text[1] == '+' || text[1] == '-');
    const size_t count = strspn(digits, DIGITS);
    *exponent = strtol(text + 1, NULL, 10);
    return count >= 1 && count <= 3 && digits[count] == '\0';
}

bool stamp_parse(const char *text, StampUnit unit, int64_t *time_ns) {
    const bool is_negative = *text == '-';
    const char *whole = text + (*text == '-' || *text == '+');
    const long whole_count = (long)strspn(whole, DIGITS);
    const char *fraction = whole + whole_count + (whole[whole_count] == '.' || whole[whole_count] == ',');
    const long digit_count = whole_count + (long)strspn(fraction, DIGITS);
    long exponent;
    if (digit_count == 0 || !parse_exponent(fraction + digit_count - whole_count, &exponent)) {
        return false;
    }
    const long kept = whole_count + exponent + (long)unit;
    int64_t value = 0;
    for (long i = 0; i <= kept; i++) {
        const int digit = i < whole_count   ? whole[i] - '0'
                          : i < digit_count ? fraction[i - whole_count] - '0'
                                            : 0;
        if (i < kept && value >= MAX_STAMP_NS / 10) {
            return false;
        }
        value = i < kept ? 10 * value + digit : value + (digit >= 5);
    }
    *time_ns = is_negative ? -value : value;
    return true;
}

StampText stamp_in_seconds(int64_t time_ns) {
    const uint64_t size = time_ns < 0 ? 0 - (uint64_t)time_ns : (uint64_t)time_ns;
    StampText stamp;
    snprintf(stamp.text, sizeof stamp.text, "%s%" PRIu64 ".%09" PRIu64, time_ns < 0 ? "-" : "",
             size / 1000000000, size % 1000000000);
    return stamp;
}
