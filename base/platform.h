/* All that differs between Windows and POSIX. Text is UTF-8. The file calls report failure through errno;
 * file.h wraps them in messages, and is what the rest of the program uses. */
#pragma once

#include "base/path.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

typedef enum {
    FILE_MISSING,
    FILE_REGULAR,
    FILE_FOLDER,
    FILE_SPECIAL, /* A pipe or a device. */
} FileKind;

typedef struct {
    FileKind kind;
    uint64_t size;
    uint64_t modified_ns; /* Of a regular file, on the system's own calendar. */
} FileStatus;

FileStatus platform_file_status(const char *path);
FILE *platform_open(const char *path, const char *mode);
/* Replaces a file at `to`, in one step. */
bool platform_rename(const char *from, const char *to);
/* Removes a file, a link or an empty folder. */
bool platform_remove(const char *path);
bool platform_create_folder(const char *path);
/* Calls `visit` with each name but "." and "..", and stops early if it returns false. */
bool platform_list_folder(const char *path, bool (*visit)(void *context, const char *name), void *context);

/* Waits until a closed file, or a folder's list of names, would outlast a power cut. */
bool platform_flush(const char *path);
/* The one full path of something that exists. */
bool platform_absolute_path(const char *path, Path *absolute);
/* An environment variable that holds a path; empty if it is not set. */
Path platform_path_variable(const char *name);
/* Where this program keeps the user's own state; it may not exist yet. Empty if there is no such place. */
Path platform_state_folder(void);

/* Claims a folder, by its absolute path, until it is unlocked or the process ends in whatever way. Writes
 * nothing. NULL with EBUSY if it is claimed already, also by this process. */
typedef struct FolderLock FolderLock;
FolderLock *platform_lock_folder(const char *path);
/* Accepts NULL. */
void platform_unlock_folder(FolderLock *lock);

/* NULL if the library or the symbol is absent. Libraries stay loaded until the program ends. */
void *platform_load_library(const char *name);
void *platform_find_symbol(void *library, const char *name);

/* `alignment` is a power of two. */
void *platform_allocate_aligned(size_t bytes, size_t alignment);
void platform_free_aligned(void *memory);

/* A monotonic clock. */
double platform_clock_ms(void);
unsigned platform_process_id(void);

/* The program's arguments in UTF-8, given those of main. Also sets the console to show UTF-8. */
char **platform_arguments(int *count, char **arguments);

/* For a thread that has used OpenMP, as its last act. On Windows its helpers would otherwise end in their own
 * time, and a process that exits meanwhile can hang on a lock that one of them held. */
void platform_join_helper_threads(void);
