#include "base/document/yaml_write.h"

#include "base/number.h"

void yaml_write_text(FILE *stream, const char *lead, const char *text) {
    if (!text[0]) {
        return;
    }
    fprintf(stream, "%s\"", lead);
    for (const unsigned char *next = (const unsigned char *)text; *next; next++) {
        const bool is_plain = *next >= ' ' && *next != 0x7F && *next != '"' && *next != '\\';
        fprintf(stream, is_plain ? "%c" : "\\x%02X", *next);
    }
    fputs("\"", stream);
}

void yaml_write_number(FILE *stream, const char *lead, double value) {
    char digits[NUMBER_CAPACITY];
    *number_format_double(digits, value) = 0;
    fprintf(stream, "%s%s", lead, digits);
}
