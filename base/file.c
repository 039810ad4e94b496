#include "base/file.h"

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

Path path_aside(const char *path) {
    static atomic_uint serial;
    char name[64];
    /* A process id comes round again, and may find what a killed process left under it. */
    snprintf(name, sizeof name, ".nonius-%u-%u-%.0f.part", platform_process_id(),
             atomic_fetch_add(&serial, 1), 1e3 * platform_clock_ms());
    return path_join(path_folder(path).text, name);
}

bool output_open(Output *output, const char *path, Error *error) {
    output->stream = NULL;
    if (platform_file_status(path).kind == FILE_FOLDER) {
        return FAIL(error, "cannot write %s: it is a folder", path);
    }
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
