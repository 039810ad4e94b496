/* What the fuzzers share. */
#pragma once

#include "base/file.h"

#include <stdlib.h>
#include <string.h>

static inline void require(bool condition) {
    if (!condition) {
        abort();
    }
}

/* For a step that must work, such as reading back what was written. */
static inline void require_success(bool succeeded, const Error *error) {
    if (!succeeded) {
        fprintf(stderr, "%s\n", error->message);
        abort();
    }
}

/* As file_read gives it. The caller frees its data. */
static inline Bytes copy_input(const uint8_t *data, size_t size) {
    uint8_t *copy = calloc(size + 1, 1);
    require(copy != NULL);
    return (Bytes){memcpy(copy, data, size), size};
}
