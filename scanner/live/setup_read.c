#include "base/document/fields.h"
#include "scanner/live/setup.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

#define KEYS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define FIELD_TEXT(map, key, array, error) read_text(node_find(map, key), array, sizeof(array), error)

static bool read_text(const Node *node, char *text, size_t capacity, Error *error) {
    if (!node) {
        return true;
    }
    if (!node->text[0] || strlen(node->text) >= capacity) {
        return FAIL(error, "line %u: %s must be a text of 1 to %zu bytes", node->line,
                    node->key[0] ? node->key : "a camera's name", capacity - 1);
    }
    snprintf(text, capacity, "%s", node->text);
    return true;
}

static bool read_region(const Node *map, CameraRegion *region, Error *error) {
    return !map || (fields_check(map, "a region", KEYS("x", "y", "width", "height"), error) &&
                    field_require(map, "a region", "width", error) &&
                    field_require(map, "a region", "height", error) &&
                    field_whole(map, "x", 0, MAX_IMAGE_SIDE, &region->x, error) &&
                    field_whole(map, "y", 0, MAX_IMAGE_SIDE, &region->y, error) &&
                    field_whole(map, "width", 1, MAX_IMAGE_SIDE, &region->width, error) &&
                    field_whole(map, "height", 1, MAX_IMAGE_SIDE, &region->height, error));
}

static bool read_camera(const Node *node, CameraSetup *camera, Error *error) {
    if (node->kind == NODE_TEXT) {
        return read_text(node, camera->name, sizeof camera->name, error);
    }
    return fields_check(node, "a camera", KEYS("name", "gain_db", "region", "pixel_format", "trigger_line"),
                        error) &&
           field_require(node, "a camera", "name", error) && FIELD_TEXT(node, "name", camera->name, error) &&
           field_number(node, "gain_db", &camera->gain_db, error) &&
           read_region(node_find(node, "region"), &camera->region, error) &&
           FIELD_TEXT(node, "pixel_format", camera->pixel_format, error) &&
           FIELD_TEXT(node, "trigger_line", camera->trigger_line, error);
}

static bool locate_watched_folder(const char *folder, CameraSetup *camera, Error *error) {
    const size_t prefix = strlen(FOLDER_CAMERA_PREFIX);
    if (strncasecmp(camera->name, FOLDER_CAMERA_PREFIX, prefix) != 0) {
        return true;
    }
    const Path path = path_join(folder, camera->name + prefix);
    if (prefix + strlen(path.text) >= sizeof camera->name) {
        return FAIL(error, "the path of %s has more than %zu bytes", camera->name,
                    sizeof camera->name - prefix - 1);
    }
    memcpy(camera->name + prefix, path.text, strlen(path.text) + 1);
    return true;
}

/* Where a list is due, one item may stand alone. */
static const Node *first_item(const Node *field) {
    return field->kind == NODE_LIST ? field->first : field;
}

static const Node *next_item(const Node *field, const Node *item) {
    return field->kind == NODE_LIST ? item->next : NULL;
}

static bool read_cameras(const Node *field, const char *folder, ScannerSetup *setup, Error *error) {
    for (const Node *item = first_item(field); item; item = next_item(field, item)) {
        if (setup->camera_count == MAX_CAMERAS) {
            return FAIL(error, "line %u: a scanner has at most %d cameras", item->line, MAX_CAMERAS);
        }
        CameraSetup *camera = &setup->cameras[setup->camera_count++];
        if (!read_camera(item, camera, error) || !locate_watched_folder(folder, camera, error)) {
            return false;
        }
    }
    return true;
}

static bool read_projector(const Node *map, ScannerSetup *setup, Error *error) {
    ProjectorSettings *projector = &setup->projector;
    if (!map) {
        return true;
    }
    if (!field_choice(map, "type", PROJECTOR_KIND_NAMES, &projector->kind, error)) {
        return false;
    }
    const bool is_stored = projector->kind == PROJECTOR_STORED;
    setup->trigger = is_stored ? TRIGGER_HARDWARE : TRIGGER_SOFTWARE;
    const char *const *keys =
        is_stored ? KEYS("type", "width", "height", "refresh_hz", "port", "start", "baud")
                  : KEYS("type", "display", "width", "height", "refresh_hz", "latency_ms", "gamma");
    return fields_check(map, is_stored ? "a projector of type stored" : "a projector of type display", keys,
                        error) &&
           FIELD_TEXT(map, "display", projector->display, error) &&
           field_whole(map, "width", 16, MAX_PROJECTOR_SIDE, &projector->width, error) &&
           field_whole(map, "height", 16, MAX_PROJECTOR_SIDE, &projector->height, error) &&
           field_positive(map, "refresh_hz", &projector->refresh_hz, error) &&
           field_number(map, "latency_ms", &setup->latency_ms, error) &&
           field_positive(map, "gamma", &setup->gamma, error) &&
           FIELD_TEXT(map, "port", projector->port, error) &&
           FIELD_TEXT(map, "start", projector->start, error) &&
           field_whole(map, "baud", 1, INT32_MAX, &projector->baud, error);
}

/* [16,67] may be two exposures, or one with a decimal comma. */
static bool check_commas(const char *text, Error *error) {
    const char *key = strstr(text, "exposures_ms:");
    const char *end = key ? key + strcspn(key, "#]\r\n") : NULL;
    for (const char *next = key; end && *end == ']' && next < end; next++) {
        if (*next == ',' && isdigit((unsigned char)next[-1]) && isdigit((unsigned char)next[1]) &&
            !memchr(key, '.', (size_t)(end - key))) {
            return FAIL(error, "a comma between digits in exposures_ms is ambiguous; write a decimal point, "
                               "or a space after a comma that separates");
        }
    }
    return true;
}

static bool read_exposures(const Node *field, ScannerSetup *setup, Error *error) {
    if (!field) {
        return true;
    }
    setup->exposure_count = 0;
    for (const Node *item = first_item(field); item; item = next_item(field, item)) {
        if (setup->exposure_count == MAX_EXPOSURES ||
            !node_number(item, &setup->exposures_ms[setup->exposure_count++])) {
            return FAIL(error, "line %u: %s must be 1 to %d numbers with decimal points, such as [16.67, 50]",
                        item->line, field->key, MAX_EXPOSURES);
        }
    }
    return true;
}

static bool read_simulated(const Node *map, ScannerSetup *setup, Error *error) {
    SimulatedSetup *simulated = &setup->simulated;
    if (!map) {
        return true;
    }
    if (!setup_is_simulated(setup)) {
        return FAIL(error, "line %u: \"simulator\" is for cameras named " SIMULATED_CAMERA_PREFIX "1 and 2",
                    map->line);
    }
    uint32_t pose = 1;
    if (!field_whole(map, "pose", 1, MAX_SIMULATED_POSE, &pose, error)) {
        return false;
    }
    simulated->pose = pose - 1;
    return fields_check(map, "the simulator",
                        KEYS("scene", "board", "pose", "width", "height", "light", "glare", "texture",
                             "shot_noise", "gamma", "latency_ms"),
                        error) &&
           field_choice(map, "scene", SCENE_NAMES, &simulated->scene, error) &&
           FIELD_TEXT(map, "board", simulated->board, error) &&
           field_whole(map, "width", 1, MAX_IMAGE_SIDE, &simulated->width, error) &&
           field_whole(map, "height", 1, MAX_IMAGE_SIDE, &simulated->height, error) &&
           field_number(map, "light", &simulated->light, error) &&
           field_number(map, "glare", &simulated->glare, error) &&
           field_number(map, "texture", &simulated->texture, error) &&
           field_number(map, "shot_noise", &simulated->shot_noise, error) &&
           field_positive(map, "gamma", &simulated->gamma, error) &&
           field_number(map, "latency_ms", &simulated->latency_ms, error);
}

static bool read_path(const Node *field, const char *folder, Path *path, Error *error) {
    if (!read_text(field, path->text, PATH_LIMIT, error)) {
        return false;
    }
    *path = field ? path_join(folder, field->text) : *path;
    return true;
}

static bool read_handheld(const Node *map, const char *folder, HandheldSetup *handheld, Error *error) {
    if (!map) {
        return true;
    }
    const Node *camera = node_find(map, "camera");
    return fields_check(map, "\"handheld\"",
                        KEYS("imu", "baud", "camera", "exposure_ms", "rate_hz", "light", "rig"), error) &&
           field_require(map, "\"handheld\"", "imu", error) &&
           FIELD_TEXT(map, "imu", handheld->imu_port, error) &&
           field_whole(map, "baud", 1, INT32_MAX, &handheld->imu_baud, error) &&
           (!camera || (read_camera(camera, &handheld->camera, error) &&
                        locate_watched_folder(folder, &handheld->camera, error))) &&
           field_positive(map, "exposure_ms", &handheld->exposure_ms, error) &&
           field_positive(map, "rate_hz", &handheld->rate_hz, error) &&
           field_flag(map, "light", &handheld->has_light, error) &&
           read_path(node_find(map, "rig"), folder, &handheld->rig, error);
}

static bool read_root(const Node *root, const char *folder, ScannerSetup *setup, Error *error) {
    const char *what = "a scanner's set-up";
    if (node_find(root, "sequence")) {
        return FAIL(error, "it describes a capture, not a scanner; give it to `nonius reconstruct`");
    }
    return fields_check(root, what,
                        KEYS("format", "cameras", "projector", "trigger", "patterns", "axis", "exposures_ms",
                             "mains_hz", "motion_check", "retries", "timeout_s", "calibration", "simulator",
                             "handheld"),
                        error) &&
           field_require(root, what, "cameras", error) &&
           read_cameras(node_find(root, "cameras"), folder, setup, error) &&
           read_projector(node_find(root, "projector"), setup, error) &&
           field_choice(root, "trigger", TRIGGER_NAMES, &setup->trigger, error) &&
           FIELD_TEXT(root, "patterns", setup->patterns, error) &&
           field_choice(root, "axis", CODED_AXES_NAMES, &setup->axes, error) &&
           read_exposures(node_find(root, "exposures_ms"), setup, error) &&
           field_number(root, "mains_hz", &setup->mains_hz, error) &&
           field_flag(root, "motion_check", &setup->checks_motion, error) &&
           field_whole(root, "retries", 0, MAX_RETRIES, &setup->retries, error) &&
           field_positive(root, "timeout_s", &setup->timeout_s, error) &&
           read_path(node_find(root, "calibration"), folder, &setup->calibration, error) &&
           read_simulated(node_find(root, "simulator"), setup, error) &&
           read_handheld(node_find(root, "handheld"), folder, &setup->handheld, error);
}

bool setup_parse(Bytes text, const char *folder, ScannerSetup *setup, Error *error) {
    *setup = setup_defaults();
    Document document = {0};
    const bool parsed = check_commas((const char *)text.data, error) &&
                        document_parse_yaml(text, &document, error) &&
                        fields_check_document(&document, "scanner", SETUP_FORMAT, error) &&
                        read_root(document.root, folder, setup, error) && setup_check(setup, error);
    document_free(&document);
    if (!parsed) {
        error->kind = ERROR_FAILED;
    }
    return parsed;
}

bool setup_read(const char *path, ScannerSetup *setup, Error *error) {
    Bytes text;
    if (!file_read(path, MAX_SETUP_FILE_BYTES, &text, error)) {
        return false;
    }
    const bool parsed = setup_parse(text, path_folder(path).text, setup, error);
    free(text.data);
    return parsed || FAIL_IN(error, "%s", path);
}
