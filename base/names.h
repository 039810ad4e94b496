/* Lists of file names: a folder's content, or the files that match a pattern. */
#pragma once

#include "base/error.h"

#include <stddef.h>

enum {
    MAX_NAMES = 1 << 20
};

typedef struct {
    char **items; /* In natural order: 2 before 10, whatever the letter case. */
    size_t count;
    size_t capacity;
} Names;

/* On failure these two leave nothing to free. */
bool names_in_folder(const char *folder, Names *names, Error *error);

/* The files that `pattern` names, as paths from `folder`. In any of its components, * stands for any
 * characters and ? for one, and the case of A to Z is ignored. Both slashes separate. A wildcard never takes
 * a hidden file or a file manager's own. No match is no error. */
bool names_matching(const char *folder, const char *pattern, Names *names, Error *error);

/* The same from the current folder, with folders too, as a shell matches. A final slash takes only those. */
bool names_matching_with_folders(const char *pattern, Names *names, Error *error);

/* Appends a copy. */
bool names_add(Names *names, const char *name, Error *error);

void names_free(Names *names);
