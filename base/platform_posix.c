#include "base/platform.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static const size_t HUGE_PAGE_BYTES = (size_t)2 << 20;

FileStatus platform_file_status(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0) {
        return (FileStatus){.kind = FILE_MISSING};
    }
    if (S_ISREG(status.st_mode)) {
        return (FileStatus){.kind = FILE_REGULAR,
                            .size = (uint64_t)status.st_size,
                            .modified_ns = (uint64_t)status.st_mtim.tv_sec * 1000000000 +
                                           (uint64_t)status.st_mtim.tv_nsec};
    }
    return (FileStatus){.kind = S_ISDIR(status.st_mode) ? FILE_FOLDER : FILE_SPECIAL};
}

FILE *platform_open(const char *path, const char *mode) {
    return fopen(path, mode);
}

bool platform_rename(const char *from, const char *to) {
    return rename(from, to) == 0;
}

bool platform_remove(const char *path) {
    return remove(path) == 0;
}

bool platform_create_folder(const char *path) {
    return mkdir(path, 0777) == 0;
}

bool platform_list_folder(const char *path, bool (*visit)(void *context, const char *name), void *context) {
    DIR *folder = opendir(path);
    if (!folder) {
        return false;
    }
    for (const struct dirent *entry = readdir(folder); entry; entry = readdir(folder)) {
        const bool is_link_up = strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0;
        if (!is_link_up && !visit(context, entry->d_name)) {
            break;
        }
    }
    closedir(folder);
    return true;
}

bool platform_flush(const char *path) {
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) {
        return false;
    }
    /* Some file systems cannot flush a folder. */
    const bool flushed = fsync(file) == 0 || errno == EINVAL;
    close(file);
    return flushed;
}

bool platform_absolute_path(const char *path, Path *absolute) {
    char *full = realpath(path, NULL);
    if (!full) {
        return false;
    }
    *absolute = path_join("", full);
    free(full);
    return true;
}

Path platform_path_variable(const char *name) {
    const char *value = getenv(name);
    return path_join("", value ? value : "");
}

Path platform_state_folder(void) {
    const char *state = getenv("XDG_STATE_HOME");
    const char *home = getenv("HOME");
    if (state && state[0] == '/') {
        return path_join(state, "nonius");
    }
    return home && home[0] ? path_join(home, ".local/state/nonius") : (Path){""};
}

struct FolderLock {
    int folder;
};

FolderLock *platform_lock_folder(const char *path) {
    FolderLock *lock = malloc(sizeof *lock);
    if (!lock) {
        return NULL;
    }
    lock->folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (lock->folder < 0) {
        free(lock);
        return NULL;
    }
    /* Where a file system has no locks, going on without one serves better than refusing. */
    if (flock(lock->folder, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        platform_unlock_folder(lock);
        errno = EBUSY;
        return NULL;
    }
    return lock;
}

void platform_unlock_folder(FolderLock *lock) {
    if (lock) {
        close(lock->folder);
        free(lock);
    }
}

void *platform_load_library(const char *name) {
    return dlopen(name, RTLD_NOW | RTLD_LOCAL);
}

void *platform_find_symbol(void *library, const char *name) {
    return dlsym(library, name);
}

void *platform_allocate_aligned(size_t bytes, size_t alignment) {
    /* Touching fresh 4 kB pages costs a one-shot command more than its arithmetic does. */
    const bool is_huge = bytes >= HUGE_PAGE_BYTES;
    void *memory = NULL;
    if (posix_memalign(&memory, is_huge ? HUGE_PAGE_BYTES : alignment, bytes) != 0) {
        return NULL;
    }
    if (is_huge) {
        madvise(memory, bytes, MADV_HUGEPAGE);
    }
    return memory;
}

void platform_free_aligned(void *memory) {
    free(memory);
}

double platform_clock_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec * 1e-6;
}

unsigned platform_process_id(void) {
    return (unsigned)getpid();
}

char **platform_arguments(int *count, char **arguments) {
    (void)count;
    return arguments;
}

void platform_join_helper_threads(void) {
}
