#include "base/printable.h"

/* The length of the well-formed UTF-8 character at `text`, or 0. */
static int character_length(const unsigned char *text) {
    const unsigned lead = text[0];
    if (lead < 0x80) {
        return 1;
    }
    const unsigned lowest = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
    const unsigned highest = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
    if (lead < 0xC2 || lead > 0xF4 || text[1] < lowest || text[1] > highest) {
        return 0;
    }
    const int length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
    for (int i = 2; i < length; i++) {
        if ((text[i] & 0xC0) != 0x80) {
            return 0;
        }
    }
    return length;
}

void make_printable(char *message) {
    for (unsigned char *text = (unsigned char *)message; *text;) {
        const int length = *text < ' ' ? 0 : character_length(text);
        if (length == 0) {
            *text++ = '?';
        }
        text += length;
    }
}
