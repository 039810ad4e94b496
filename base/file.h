/* Reading and writing files, with errors that name them. Paths are UTF-8. */
#pragma once

#include "base/error.h"
#include "base/path.h"
#include "base/platform.h"

#include <stddef.h>

typedef struct {
    uint8_t *data; /* Followed by a zero byte, so that text can be parsed in place. */
    size_t size;
} Bytes;

/* Opens for reading, in binary mode. */
FILE *file_open(const char *path, Error *error);

/* Refuses a file of more than `limit` bytes before reading it. The caller frees `bytes->data`. */
bool file_read(const char *path, uint64_t limit, Bytes *bytes, Error *error);

/* A file being written beside its destination, which is untouched until output_close succeeds. */
typedef struct {
    FILE *stream; /* Binary, seekable. Write errors need no checking: output_close finds them. */
    Path path;
    Path aside;
} Output;

bool output_open(Output *output, const char *path, Error *error);

/* If `complete` and every write succeeded, puts the file in its place; otherwise removes it. When not
 * `complete` it returns false and leaves the error as it is, so a writer ends with
 * `return output_close(&output, written, error)`. */
bool output_close(Output *output, bool complete, Error *error);

/* Writes a whole file through an Output. */
bool file_write(const char *path, const void *data, size_t size, Error *error);

/* A new hidden name in the folder of `path`, for work that will be renamed to it. */
Path path_aside(const char *path);

/* Removes what killed processes of this computer left aside in the folder of `path`, unless its name ends in
 * SPARED_ENDING. output_open does so. */
#define SPARED_ENDING ".kept.part"
void file_clear_abandoned(const char *path);

/* Removes a file, or a folder with all in it. Follows no links. */
void file_remove_tree(const char *path);
