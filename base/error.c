#include "base/error.h"

#include "base/printable.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void error_set(Error *error, ErrorKind kind, const char *format, ...) {
    char message[MESSAGE_CAPACITY]; /* The arguments may point into the old message. */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    make_printable(message);
    error->kind = kind;
    memcpy(error->message, message, strlen(message) + 1);
}

void error_prefix(Error *error, const char *format, ...) {
    char context[MESSAGE_CAPACITY / 2];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context, sizeof context, format, arguments);
    va_end(arguments);
    error_set(error, error->kind, "%s: %s", context, error->message);
}

void warnings_add(Warnings *warnings, const char *format, ...) {
    if (!warnings || warnings->count == MAX_WARNINGS) {
        return;
    }
    char *message = warnings->messages[warnings->count];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, MESSAGE_CAPACITY, format, arguments);
    va_end(arguments);
    make_printable(message);
    for (int i = 0; i < warnings->count; i++) {
        if (strcmp(warnings->messages[i], message) == 0) {
            return;
        }
    }
    warnings->count++;
}
