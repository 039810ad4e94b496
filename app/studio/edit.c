#include "app/studio/edit.h"

#include "app/studio/json.h"
#include "pointcloud/select.h"
#include "scanner/turntable/space.h"

#include <stdlib.h>

static const char *const MODE_NAMES[] = {"replace", "add", "subtract"};

static cJSON *edit_named(const char *name) {
    cJSON *edit = cJSON_CreateObject();
    cJSON_AddStringToObject(edit, "edit", name);
    return edit;
}

cJSON *edit_of_tool(const Operation *operation, const cJSON *options) {
    cJSON *edit = edit_named("tool");
    cJSON_AddStringToObject(edit, "command", operation->name);
    cJSON_AddItemToObject(edit, "options", cJSON_Duplicate(options, true));
    return edit;
}

cJSON *edit_of_placing(Pose world_from_cloud) {
    cJSON *edit = edit_named("place");
    cJSON_AddItemToObject(edit, "pose", pose_to_json(world_from_cloud));
    return edit;
}

cJSON *edit_of_region(const double pixel_from_cloud[12], const cJSON *polygon, SelectMode mode) {
    cJSON *edit = edit_named("select_region");
    cJSON_AddStringToObject(edit, "mode", MODE_NAMES[mode]);
    cJSON_AddItemToObject(edit, "matrix", cJSON_CreateDoubleArray(pixel_from_cloud, 12));
    cJSON_AddItemToObject(edit, "polygon", cJSON_Duplicate(polygon, true));
    return edit;
}

cJSON *edit_of_cluster(const Landmark *landmark, SelectMode mode) {
    cJSON *edit = edit_named("select_cluster");
    cJSON_AddStringToObject(edit, "mode", MODE_NAMES[mode]);
    cJSON_AddNumberToObject(edit, "label", landmark->label);
    cJSON_AddItemToObject(edit, "place", json_vector(landmark->place));
    cJSON_AddNumberToObject(edit, "reach", landmark->reach);
    return edit;
}

cJSON *edit_of_inverting(void) {
    return edit_named("select_inverse");
}

cJSON *edit_of_table_space(const TableSpace *space) {
    const double far_mm = 1e9; /* JSON has no infinity. */
    cJSON *edit = edit_named("keep_table_space");
    cJSON_AddItemToObject(edit, "centre", json_vector(space->centre));
    cJSON_AddItemToObject(edit, "up", json_vector(space->up));
    cJSON_AddNumberToObject(edit, "floor", MAX(space->floor_mm, -far_mm));
    cJSON_AddNumberToObject(edit, "radius", MIN(space->radius_mm, far_mm));
    return edit;
}

cJSON *edit_of_cutting(bool keeps_selected) {
    return edit_named(keeps_selected ? "keep" : "delete");
}

static bool edit_is(const cJSON *edit, const char *name) {
    return strcmp(json_text(edit, "edit"), name) == 0;
}

bool edit_is_selection(const cJSON *edit) {
    return edit_is(edit, "select_region") || edit_is(edit, "select_cluster") ||
           edit_is(edit, "select_inverse");
}

static bool read_mode(const cJSON *edit, SelectMode *mode, Error *error) {
    for (*mode = 0; *mode < COUNT_OF(MODE_NAMES); (*mode)++) {
        if (strcmp(json_text(edit, "mode"), MODE_NAMES[*mode]) == 0) {
            return true;
        }
    }
    return FAIL(error, "a selection's mode is replace, add or subtract");
}

static bool mark_region(const cJSON *edit, const Cloud *cloud, SelectMode mode, uint8_t *mask, Error *error) {
    Region region = {.corner_count = (uint32_t)cJSON_GetArraySize(json_item(edit, "polygon")) / 2};
    if (region.corner_count > MAX_REGION_CORNERS) {
        return FAIL(error, "a lasso has at most %d corners", MAX_REGION_CORNERS);
    }
    double *numbers = calloc(region.corner_count + 1, 2 * sizeof *numbers);
    Vec2 *corners = calloc(region.corner_count + 1, sizeof *corners);
    bool marked =
        ((numbers && corners) || FAIL_MEMORY(error)) &&
        json_numbers(edit, "matrix", region.pixel_from_cloud, COUNT_OF(region.pixel_from_cloud), error) &&
        json_numbers(edit, "polygon", numbers, 2 * (int)region.corner_count, error);
    if (marked) {
        for (size_t i = 0; i < region.corner_count; i++) {
            corners[i] = vec2((float)numbers[2 * i], (float)numbers[2 * i + 1]);
        }
        region.corners = corners;
        marked = select_region(cloud, &region, mode, mask, error);
    }
    free(numbers);
    free(corners);
    return marked;
}

static bool mark_cluster(const cJSON *edit, const Cloud *cloud, SelectMode mode, uint8_t *mask,
                         Error *error) {
    double label;
    double place[3];
    double reach;
    if (!json_numbers(edit, "label", &label, 1, error) || !json_numbers(edit, "place", place, 3, error) ||
        !json_numbers(edit, "reach", &reach, 1, error)) {
        return false;
    }
    const Landmark landmark = {(uint32_t)CLAMP(label, 0, UINT32_MAX), vec3d(place[0], place[1], place[2]),
                               reach};
    select_cluster(cloud, &landmark, mode, mask);
    return true;
}

static bool mark(const cJSON *edit, const Cloud *cloud, uint8_t *mask, Error *error) {
    if (edit_is(edit, "select_inverse")) {
        select_by_state(cloud, false, mask);
        return true;
    }
    SelectMode mode;
    return read_mode(edit, &mode, error) &&
           (edit_is(edit, "select_region") ? mark_region : mark_cluster)(edit, cloud, mode, mask, error);
}

/* Runs where the cloud is, and shares its columns. */
static Result *apply_selection(const cJSON *edit, Result *before, Error *error) {
    const Cloud *cloud = &before->cloud;
    uint8_t *mask = device_alloc(cloud->device, cloud->count);
    bool marked = mark(edit, cloud, mask, error);
    const uint32_t selected = marked ? mask_count(cloud->device, mask, cloud->count) : 0;
    marked = device_finish(cloud->device, error) && marked;
    if (marked && selected > 0) {
        return result_with_selection(before, mask, selected, error);
    }
    device_free(cloud->device, mask);
    return marked ? result_retain(before->base ? before->base : before) : NULL;
}

static bool cut(const Revision *parent, bool keeps_selected, Cloud *cloud, Error *error) {
    const Cloud *before = &parent->result->cloud;
    uint8_t *mask = device_alloc(before->device, before->count);
    select_by_state(before, keeps_selected, mask);
    const Cloud plain = revision_plain_view(parent);
    const bool done = cloud_select(cloud, &plain, mask, error);
    device_free(before->device, mask);
    return done;
}

static bool run_tool(Workbench *bench, const Revision *revision, Cloud *cloud, Report *report, Error *error) {
    const char *name = json_text(revision->edit, "command");
    const Operation *operation = operation_find(name);
    if (!operation || operation->input != INPUT_CLOUD || !operation_gives_cloud(operation)) {
        return FAIL(error, "this Nonius has no tool \"%.80s\"; a newer one may", name);
    }
    const ToolCall call = {.operation = operation, .options = json_item(revision->edit, "options")};
    return revision_copy_cloud(revision->parent, bench->device, cloud, error) &&
           workbench_run(bench, &call, cloud, report, error);
}

bool edits_keep_table_space(const Revision *revision) {
    while (revision->parent && !edit_is(revision->edit, "keep_table_space")) {
        revision = revision->parent;
    }
    return revision->parent;
}

static bool read_table_space(const cJSON *edit, TableSpace *space, Error *error) {
    double centre[3];
    double up[3];
    if (!json_numbers(edit, "centre", centre, 3, error) || !json_numbers(edit, "up", up, 3, error)) {
        return false;
    }
    *space = (TableSpace){.centre = vec3d(centre[0], centre[1], centre[2]), .up = vec3d(up[0], up[1], up[2])};
    return json_numbers(edit, "floor", &space->floor_mm, 1, error) &&
           json_numbers(edit, "radius", &space->radius_mm, 1, error);
}

static bool change_points(Workbench *bench, const Revision *revision, Cloud *cloud, Report *report,
                          Error *error) {
    const cJSON *edit = revision->edit;
    if (edit_is(edit, "tool")) {
        return run_tool(bench, revision, cloud, report, error);
    }
    if (edit_is(edit, "place")) {
        Pose pose;
        return pose_from_json(edit, "pose", &pose, error) &&
               revision_copy_cloud(revision->parent, bench->device, cloud, error) &&
               cloud_place(cloud, pose, error);
    }
    if (edit_is(edit, "keep_table_space")) {
        TableSpace space;
        return read_table_space(edit, &space, error) &&
               revision_copy_cloud(revision->parent, bench->device, cloud, error) &&
               space_keep_part(&space, cloud, error);
    }
    if (edit_is(edit, "keep") || edit_is(edit, "delete")) {
        return cut(revision->parent, edit_is(edit, "keep"), cloud, error);
    }
    return FAIL(error, "this Nonius has no edit \"%.80s\"; a newer one may", json_text(edit, "edit"));
}

Result *edit_apply(Workbench *bench, const Revision *revision, Report *report, Error *error) {
    if (edit_is_selection(revision->edit)) {
        return apply_selection(revision->edit, revision->parent->result, error);
    }
    Cloud cloud = {0};
    if (!change_points(bench, revision, &cloud, report, error)) {
        cloud_free(&cloud);
        return NULL;
    }
    return result_of_cloud(&cloud, error);
}
