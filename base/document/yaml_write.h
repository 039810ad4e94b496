/* Writing YAML's values. Each follows `lead`, which holds the line break, the indentation and the key. */
#pragma once

#include <stdio.h>

/* In quotes. For an empty text it writes nothing, nor the lead. */
void yaml_write_text(FILE *stream, const char *lead, const char *text);
void yaml_write_number(FILE *stream, const char *lead, double value);
