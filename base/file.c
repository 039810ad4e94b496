#include "base/file.h"

#include "base/process.h"

#include <errno.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

FILE *file_open(const char *path, Error *error) {
    const FileKind kind = platform_file_status(path).kind;
    if (kind == FILE_FOLDER || kind == FILE_SPECIAL) {
        error_set(error, ERROR_FAILED, "%s is a %s, not a file", path,
                  kind == FILE_FOLDER ? "folder" : "pipe or device");
        return NULL;
    }
    FILE *stream = platform_open(path, "rb");
    if (!stream) {
        error_set(error, ERROR_FAILED, "cannot open %s: %s", path, strerror(errno));
    }
    return stream;
}

static bool read_stream(FILE *stream, const char *path, uint64_t limit, Bytes *bytes, Error *error) {
    const uint64_t size = platform_file_status(path).size;
    if (size > limit) {
        return FAIL(error, "%s has %" PRIu64 " bytes; the limit for this kind of file is %" PRIu64, path,
                    size, limit);
    }
    uint8_t *data = malloc(size + 1);
    if (!data) {
        return FAIL(error, "%s does not fit in memory", path);
    }
    if (fread(data, 1, size, stream) != size) {
        free(data);
        return FAIL(error, "cannot read %s to its end", path);
    }
    data[size] = 0;
    *bytes = (Bytes){.data = data, .size = size};
    return true;
}

bool file_read(const char *path, uint64_t limit, Bytes *bytes, Error *error) {
    *bytes = (Bytes){0};
    FILE *stream = file_open(path, error);
    if (!stream) {
        return false;
    }
    const bool read = read_stream(stream, path, limit, bytes, error);
    fclose(stream);
    return read;
}

#define ASIDE_PREFIX ".nonius-"

Path path_aside(const char *path) {
    static atomic_uint serial;
    char name[80];
    /* A process id comes round again, and may find what a killed process left under it. */
    snprintf(name, sizeof name, ASIDE_PREFIX "%08" PRIx32 "-%u-%u-%.0f.part", process_realm(),
             platform_process_id(), atomic_fetch_add(&serial, 1), 1e3 * platform_clock_ms());
    return path_join(path_folder(path).text, name);
}

typedef struct {
    Path folder;
    char prefix[32]; /* Of the names that this realm's processes make. */
} Sweep;

static bool remove_if_abandoned(void *context, const char *name) {
    const Sweep *sweep = context;
    const size_t length = strlen(sweep->prefix);
    if (strncmp(name, sweep->prefix, length) == 0 && !strstr(name, SPARED_ENDING) &&
        process_has_ended((unsigned)strtoul(name + length, NULL, 10))) {
        file_remove_tree(path_join(sweep->folder.text, name).text);
    }
    return true;
}

void file_clear_abandoned(const char *path) {
    Sweep sweep = {.folder = path_folder(path)};
    snprintf(sweep.prefix, sizeof sweep.prefix, ASIDE_PREFIX "%08" PRIx32 "-", process_realm());
    /* A folder that is itself aside has one owner, who may put thousands of files in it. */
    if (!strstr(sweep.folder.text, sweep.prefix)) {
        platform_list_folder(sweep.folder.text[0] ? sweep.folder.text : ".", remove_if_abandoned, &sweep);
    }
}

bool output_open(Output *output, const char *path, Error *error) {
    output->stream = NULL;
    if (platform_file_status(path).kind == FILE_FOLDER) {
        return FAIL(error, "cannot write %s: it is a folder", path);
    }
    file_clear_abandoned(path);
    output->path = path_join("", path);
    output->aside = path_aside(path);
    output->stream = platform_open(output->aside.text, "w+b");
    if (!output->stream) {
        return FAIL(error, "cannot write %s: %s", path,
                    errno == ENOENT ? "its folder does not exist" : strerror(errno));
    }
    return true;
}

bool output_close(Output *output, bool complete, Error *error) {
    const bool written = !ferror(output->stream);
    const bool closed = fclose(output->stream) == 0;
    output->stream = NULL;
    if (complete && written && closed && platform_rename(output->aside.text, output->path.text)) {
        return true;
    }
    if (complete) {
        error_set(error, ERROR_FAILED, "cannot write %s: %s", output->path.text, strerror(errno));
    }
    platform_remove(output->aside.text);
    return false;
}

bool file_write(const char *path, const void *data, size_t size, Error *error) {
    Output output;
    if (!output_open(&output, path, error)) {
        return false;
    }
    fwrite(data, 1, size, output.stream);
    return output_close(&output, true, error);
}

static bool remove_entry(void *folder, const char *name) {
    file_remove_tree(path_join(folder, name).text);
    return true;
}

void file_remove_tree(const char *path) {
    /* A link goes at the first attempt, so its target is never entered. */
    if (!platform_remove(path) && errno == ENOTEMPTY) {
        platform_list_folder(path, remove_entry, (void *)path);
        platform_remove(path);
    }
}
