#include "base/output_folder.h"

#include "base/file.h"
#include "base/names.h"

#include <errno.h>
#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>

/* Its first line is "nonius-output VERSION COMMAND"; each other is "CRC-32 PATH". */
static const char MANIFEST[] = ".nonius-output";
/* Holds the older result while the newer moves in. If that is cut short, it stays until the next has. */
static const char FORMER[] = ".nonius-former.part";

enum {
    MANIFEST_VERSION = 1,
    MAX_MANIFEST_BYTES = 1 << 24,
    MAX_DEPTH = 8, /* Deeper than any output; ends a circle of links. */
};

typedef struct {
    char text[sizeof(Path) + 16];
} Line;

/* Describes each file of a folder: into a new manifest, or against an old one. */
typedef struct {
    const char *root;
    FILE *written;
    const char *expected;
    Path stranger; /* Where a failed survey stopped. */
} Survey;

static Line first_line(const char *command) {
    Line line;
    snprintf(line.text, sizeof line.text, "nonius-output %d %s", MANIFEST_VERSION, command);
    return line;
}

/* Ours, or a file manager's cache: nobody's work. */
static bool is_disposable(const char *name) {
    return strncmp(name, ".nonius-", strlen(".nonius-")) == 0 || strcmp(name, "Thumbs.db") == 0 ||
           strcmp(name, ".DS_Store") == 0;
}

static bool checksum_file(const char *path, uint32_t *checksum) {
    Error ignored;
    FILE *stream = file_open(path, &ignored);
    if (!stream) {
        return false;
    }
    uint8_t block[1 << 16];
    for (size_t size = sizeof block; size == sizeof block;) {
        size = fread(block, 1, sizeof block, stream);
        *checksum = libdeflate_crc32(*checksum, block, size);
    }
    const bool read = !ferror(stream);
    fclose(stream);
    return read;
}

static bool survey_file(const Survey *survey, const char *relative) {
    Line line;
    snprintf(line.text, sizeof line.text, " %s\n", relative);
    if (survey->expected && !strstr(survey->expected, line.text)) {
        return false; /* Without reading what may be a very large file. */
    }
    uint32_t checksum = 0;
    if (!checksum_file(path_join(survey->root, relative).text, &checksum)) {
        return false;
    }
    snprintf(line.text, sizeof line.text, "%08x %s\n", checksum, relative);
    return survey->expected ? strstr(survey->expected, line.text) != NULL
                            : fputs(line.text, survey->written) >= 0;
}

static bool survey_folder(Survey *survey, const char *relative, int depth) {
    Names names;
    Error ignored;
    if (depth > MAX_DEPTH || !names_in_folder(path_join(survey->root, relative).text, &names, &ignored)) {
        return false;
    }
    bool known = true;
    for (size_t i = 0; known && i < names.count; i++) {
        if (is_disposable(names.items[i])) {
            continue;
        }
        const Path entry = path_join(relative, names.items[i]);
        survey->stranger = entry;
        if (platform_file_status(path_join(survey->root, entry.text).text).kind != FILE_FOLDER) {
            known = survey_file(survey, entry.text);
            continue;
        }
        Line inside;
        snprintf(inside.text, sizeof inside.text, " %s/", entry.text);
        known = (!survey->expected || strstr(survey->expected, inside.text)) &&
                survey_folder(survey, entry.text, depth + 1);
    }
    names_free(&names);
    return known;
}

static bool check_replaceable(const OutputFolder *folder, Error *error) {
    const Line heading = first_line(folder->command);
    const size_t length = strlen(heading.text);
    Bytes manifest;
    Error ignored;
    const bool is_ours =
        file_read(path_join(folder->path.text, MANIFEST).text, MAX_MANIFEST_BYTES, &manifest, &ignored) &&
        strncmp((char *)manifest.data, heading.text, length) == 0 && manifest.data[length] == '\n';
    Survey survey = {.root = folder->path.text, .expected = is_ours ? (char *)manifest.data + length : ""};
    const bool known = survey_folder(&survey, "", 0);
    free(manifest.data);
    if (!known && !survey.stranger.text[0]) {
        return FAIL(error, "cannot list %s: %s", folder->path.text, strerror(errno));
    }
    return known || FAIL(error,
                         "will not replace %s: it holds %s, which `nonius %s` did not write or which has "
                         "changed since; name a new or empty folder",
                         folder->path.text, survey.stranger.text, folder->command);
}

static bool write_manifest(const OutputFolder *folder, Error *error) {
    Output output;
    if (!output_open(&output, path_join(folder->aside.text, MANIFEST).text, error)) {
        return false;
    }
    fprintf(output.stream, "%s\n", first_line(folder->command).text);
    Survey survey = {.root = folder->aside.text, .written = output.stream};
    const bool listed = survey_folder(&survey, "", 0) ||
                        FAIL(error, "cannot read back %s of %s", survey.stranger.text, folder->path.text);
    return output_close(&output, listed, error);
}

static bool open_folder(OutputFolder *folder, const char *path, const char *command, const char *ending,
                        Error *error) {
    *folder = (OutputFolder){.path = path_join("", path), .command = command};
    char *text = folder->path.text;
    for (size_t end = strlen(text); end > 1 && path_is_separator(text[end - 1]) && text[end - 2] != ':';) {
        text[--end] = 0;
    }
    const FileKind kind = platform_file_status(text).kind;
    folder->existed = kind == FILE_FOLDER;
    if (kind != FILE_MISSING && !folder->existed) {
        return FAIL(error, "cannot write the folder %s: a file has that name", text);
    }
    if (folder->existed && !check_replaceable(folder, error)) {
        return false;
    }
    /* An existing folder is kept and refilled: it may be a link, a mount point or open in a window. */
    const Path aside = path_aside(folder->existed ? path_join(text, MANIFEST).text : text);
    const int stem = (int)(strlen(aside.text) - strlen(".part"));
    snprintf(folder->aside.text, sizeof folder->aside.text, "%.*s%s", stem, aside.text, ending);
    file_clear_abandoned(folder->aside.text);
    return platform_create_folder(folder->aside.text) ||
           FAIL(error, "cannot write %s: %s", text,
                errno == ENOENT ? "the folder above it does not exist" : strerror(errno));
}

bool output_folder_open(OutputFolder *folder, const char *path, const char *command, Error *error) {
    return open_folder(folder, path, command, ".part", error);
}

bool output_folder_open_precious(OutputFolder *folder, const char *path, const char *command, Error *error) {
    return open_folder(folder, path, command, SPARED_ENDING, error);
}

static bool move_entry(const char *from, const char *to, const char *name) {
    return platform_rename(path_join(from, name).text, path_join(to, name).text);
}

/* The manifest comes first and goes last, so a folder that a kill left half filled may still be replaced. */
typedef enum {
    MOVE_IN,
    MOVE_OUT,
} Direction;

static void place_manifest(Names *names, Direction direction) {
    for (size_t i = 0; i < names->count; i++) {
        if (strcmp(names->items[i], MANIFEST) == 0) {
            char **place = &names->items[direction == MOVE_IN ? 0 : names->count - 1];
            char *manifest = names->items[i];
            names->items[i] = *place;
            *place = manifest;
            return;
        }
    }
}

/* Moves all but work in progress, or else nothing. */
static bool move_content(const char *from, const char *to, Direction direction, Error *error) {
    Names names;
    if (!names_in_folder(from, &names, error)) {
        return false;
    }
    place_manifest(&names, direction);
    size_t done = 0;
    for (; done < names.count; done++) {
        const char *name = names.items[done];
        if (!path_has_extension(name, ".part") && !move_entry(from, to, name)) {
            error_set(error, ERROR_FAILED, "cannot move %s: %s", name, strerror(errno));
            break;
        }
    }
    const bool moved = done == names.count;
    while (!moved && done > 0) {
        move_entry(to, from, names.items[--done]);
    }
    names_free(&names);
    return moved;
}

static bool refill(const OutputFolder *folder, Error *error) {
    const char *path = folder->path.text;
    const Path old = path_join(path, FORMER);
    file_remove_tree(old.text);
    if (!platform_create_folder(old.text)) {
        return FAIL(error, "cannot write %s: %s", path, strerror(errno));
    }
    if (move_content(path, old.text, MOVE_OUT, error) &&
        move_content(folder->aside.text, path, MOVE_IN, error)) {
        file_remove_tree(old.text);
        return true;
    }
    Error ignored;
    move_content(old.text, path, MOVE_IN, &ignored);
    platform_remove(old.text);
    return FAIL_IN(error, "cannot replace %s", path);
}

static bool put_in_place(const OutputFolder *folder, Error *error) {
    if (folder->existed) {
        /* Files may have arrived while the command ran. */
        return check_replaceable(folder, error) && refill(folder, error);
    }
    return platform_rename(folder->aside.text, folder->path.text) ||
           FAIL(error, "cannot write %s: %s", folder->path.text, strerror(errno));
}

/* The user knows the folder by its own name. */
static void name_destination(const OutputFolder *folder, Error *error) {
    const Error said = *error;
    const char *aside = strstr(said.message, folder->aside.text);
    if (aside) {
        error_set(error, said.kind, "%.*s%s%s", (int)(aside - said.message), said.message, folder->path.text,
                  aside + strlen(folder->aside.text));
    }
}

bool output_folder_close(OutputFolder *folder, bool complete, Error *error) {
    const bool placed = complete && write_manifest(folder, error) && put_in_place(folder, error);
    file_remove_tree(folder->aside.text);
    if (!placed) {
        name_destination(folder, error);
    }
    return placed;
}
