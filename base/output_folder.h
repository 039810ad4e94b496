/* A folder of results, filled aside and then put in place: a failed command leaves nothing, and keeps an
 * older result. A hidden list of its files, with checksums, tells a later run that it may be replaced. */
#pragma once

#include "base/error.h"
#include "base/path.h"

typedef struct {
    Path aside; /* An empty folder, for the caller to fill. */
    Path path;
    const char *command;
    bool existed;
} OutputFolder;

/* Refuses a folder that holds anything but unchanged files from an earlier run of `command`. */
bool output_folder_open(OutputFolder *folder, const char *path, const char *command, Error *error);

/* The same for a recording that cannot be taken again: what a kill leaves in `aside` is never cleared. */
bool output_folder_open_precious(OutputFolder *folder, const char *path, const char *command, Error *error);

/* If `complete`, puts the content of `aside` in its place; otherwise removes it, returns false and keeps
 * the error, in which `aside` is then called by the folder's own name. */
bool output_folder_close(OutputFolder *folder, bool complete, Error *error);
