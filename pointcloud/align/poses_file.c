#include "pointcloud/align/poses_file.h"

#include "base/document/fields.h"
#include "base/number.h"

#include <cJSON.h>
#include <stdlib.h>

enum {
    POSES_FORMAT = 1,
    MATRIX_NUMBERS = 16,
};

/* What a matrix printed with four decimals may be off by. */
static const double RIGID_TOLERANCE = 1e-3;

void pose_to_numbers(Pose pose, double numbers[16]) {
    const Vec3d *r = pose.rotation.rows;
    const Vec3d t = pose.translation;
    const double rows[4][4] = {{r[0].x, r[0].y, r[0].z, t.x},
                               {r[1].x, r[1].y, r[1].z, t.y},
                               {r[2].x, r[2].y, r[2].z, t.z},
                               {0, 0, 0, 1}};
    memcpy(numbers, rows, sizeof rows);
}

bool pose_from_numbers(const double numbers[16], Pose *pose, Error *error) {
    const double *m = numbers;
    if (!(fabs(m[12]) + fabs(m[13]) + fabs(m[14]) + fabs(m[15] - 1.0) < RIGID_TOLERANCE)) {
        return FAIL(error, "a transform must end in 0, 0, 0, 1; give it row by row, not column by column");
    }
    const Mat3d given = {{{m[0], m[1], m[2]}, {m[4], m[5], m[6]}, {m[8], m[9], m[10]}}};
    const Vec3d x = vec3d_normalized(given.rows[0]);
    const Vec3d z = vec3d_normalized(vec3d_cross(x, given.rows[1]));
    const Mat3d exact = mat3d_from_rows(x, vec3d_cross(z, x), z);
    double deviation = 0.0;
    for (int i = 0; i < 3; i++) {
        deviation += vec3d_length(vec3d_sub(exact.rows[i], given.rows[i]));
    }
    const double last_digits = 1e-14;
    *pose = (Pose){deviation < last_digits ? given : exact, {m[3], m[7], m[11]}};
    return deviation < 3.0 * RIGID_TOLERANCE ||
           FAIL(error, "a transform must only turn and shift, and this one scales, shears or mirrors");
}

/* A string in JSON is one in YAML too. */
static bool write_name(FILE *stream, const char *name, Error *error) {
    cJSON *item = cJSON_CreateString(name);
    char *quoted = cJSON_PrintUnformatted(item);
    const bool written = quoted || FAIL_MEMORY(error);
    if (written) {
        fprintf(stream, "file: %s\n    ", quoted);
    }
    cJSON_free(quoted);
    cJSON_Delete(item);
    return written;
}

bool poses_write(const char *path, const char *const *files, const Pose *poses, int count, Error *error) {
    Output output;
    if (!output_open(&output, path, error)) {
        return false;
    }
    fprintf(output.stream, "format: %d\nviews:\n", POSES_FORMAT);
    bool written = true;
    for (int view = 0; written && view < count; view++) {
        fputs("  - ", output.stream);
        written = !files || write_name(output.stream, path_name(files[view]), error);
        double numbers[MATRIX_NUMBERS];
        pose_to_numbers(poses[view], numbers);
        for (int i = 0; i < MATRIX_NUMBERS; i++) {
            char text[NUMBER_CAPACITY];
            *number_format_double(text, numbers[i]) = '\0';
            fprintf(output.stream, "%s%s",
                    i == 0  ? "transform: ["
                    : i % 4 ? ", "
                            : ",\n                ",
                    text);
        }
        fputs("]\n", output.stream);
    }
    return output_close(&output, written, error);
}

static bool take_number(const Node *node, double *numbers, int *count) {
    return *count < MATRIX_NUMBERS && node_number(node, &numbers[(*count)++]);
}

/* A flat list, or a list of rows. */
static bool read_matrix(const Node *list, double *numbers) {
    int count = 0;
    bool read = list->kind == NODE_LIST;
    for (const Node *item = list->first; read && item; item = item->next) {
        read = item->kind == NODE_LIST || take_number(item, numbers, &count);
        for (const Node *inner = item->first; read && inner; inner = inner->next) {
            read = take_number(inner, numbers, &count);
        }
    }
    return read && count == MATRIX_NUMBERS;
}

static bool read_entry(const Node *entry, Pose *pose, Error *error) {
    if (!fields_check(entry, "a view", (const char *const[]){"file", "transform", NULL}, error) ||
        !field_require(entry, "a view", "transform", error)) {
        return false;
    }
    const Node *list = node_find(entry, "transform");
    double numbers[MATRIX_NUMBERS];
    return ((read_matrix(list, numbers) || FAIL(error, "a transform must be a list of 16 numbers")) &&
            pose_from_numbers(numbers, pose, error)) ||
           FAIL_IN(error, "line %u", list->line);
}

/* NULL unless exactly one entry has the file's name. */
static const Node *entry_named(const Node *views, const char *file) {
    const Node *found = NULL;
    int count = 0;
    for (const Node *entry = views->first; entry; entry = entry->next) {
        const Node *name = entry->kind == NODE_MAP ? node_find(entry, "file") : NULL;
        if (name && strcmp(path_name(name->text), path_name(file)) == 0) {
            found = entry;
            count++;
        }
    }
    return count == 1 ? found : NULL;
}

static bool read_views(const Node *views, const char *const *files, Pose *poses, int count, Error *error) {
    if (views->kind != NODE_LIST) {
        return FAIL(error, "line %u: views must be a list", views->line);
    }
    bool by_name = files != NULL;
    for (int view = 0; by_name && view < count; view++) {
        by_name = entry_named(views, files[view]) != NULL;
        for (int other = 0; by_name && other < view; other++) {
            by_name = strcmp(path_name(files[view]), path_name(files[other])) != 0;
        }
    }
    int listed = 0;
    for (const Node *entry = views->first; entry; entry = entry->next) {
        listed++;
    }
    if (!by_name && listed != count) {
        return FAIL(error,
                    "it holds %d poses for %d scans; give one for each, in order or by the scan's name",
                    listed, count);
    }
    const Node *in_order = views->first;
    for (int view = 0; view < count && in_order; view++, in_order = in_order->next) {
        const Node *named = files ? entry_named(views, files[view]) : NULL;
        if (!by_name && named && named != in_order) {
            return FAIL(error, "line %u: %s is not at its place among the scans, and others are not named",
                        named->line, path_name(files[view]));
        }
        if (!read_entry(by_name ? named : in_order, &poses[view], error)) {
            return false;
        }
    }
    return true;
}

bool poses_read(const char *path, const char *const *files, Pose *poses, int count, Error *error) {
    Bytes text;
    if (!file_read(path, MAX_DOCUMENT_BYTES, &text, error)) {
        return false;
    }
    Document document = {0};
    const bool read =
        document_parse_yaml(text, &document, error) &&
        fields_check_document(&document, "set of poses", POSES_FORMAT, error) &&
        fields_check(document.root, "a poses file", (const char *const[]){"format", "views", NULL}, error) &&
        field_require(document.root, "a poses file", "views", error) &&
        read_views(node_find(document.root, "views"), files, poses, count, error);
    document_free(&document);
    free(text.data);
    return read || FAIL_IN(error, "%s", path);
}
