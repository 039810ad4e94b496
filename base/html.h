/* Reports as single HTML pages, which hold no script and load nothing. Only what is said to be text is
 * escaped. */
#pragma once

#include "base/error.h"

#include <stdint.h>
#include <stdio.h>
#include <time.h>

/* Texts are UTF-8, and are shown as they are. */
typedef struct {
    const char *title; /* May be NULL, like `note`. */
    const char *note;
    const char *program; /* Its name and version. */
    time_t evaluated;
    const Warnings *warnings;
} ReportHeading;

/* Up to the title, a line that begins with `preface` and names the unit, and the note. */
void html_begin(FILE *out, const ReportHeading *heading, const char *default_title, const char *preface,
                const char *unit);
void html_warnings(FILE *out, const ReportHeading *heading);
void html_end(FILE *out);

/* Text between two pieces of markup. */
void html_element(FILE *out, const char *opening, const char *text, const char *closing);

/* The bytes of a PNG file, as a picture within the page. */
void html_picture(FILE *out, const uint8_t *png, size_t size, const char *label);

/* For plots. Coordinates are whole numbers, which no locale writes with a comma. */
void svg_begin(FILE *out, int width, int height, const char *label);
void svg_number(FILE *out, int x, int y, const char *anchor, double value, const char *unit);
