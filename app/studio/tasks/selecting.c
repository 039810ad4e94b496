/* Selecting points, and deleting or keeping them. */
#include "app/studio/edit.h"
#include "app/studio/worker.h"

/* Takes over the edit. A selection that starts afresh replaces those before it in the chain of edits. */
static bool apply(Worker *worker, Entry *entry, cJSON *edit, bool starts_afresh, Error *error) {
    Revision *parent = starts_afresh ? revision_unselected(entry->revision) : entry->revision;
    Entry changed = {.revision = revision_retain(entry->revision)};
    const bool applied = worker_advance(
        worker, &changed, revision_extend(&worker->bench.revisions, parent, edit, error), NULL, error);
    cJSON_Delete(edit);
    const bool selects_nothing =
        applied && edit_is_selection(changed.revision->edit) && changed.revision->result->selected == 0;
    if (selects_nothing) {
        revision_replace(&changed.revision, revision_retain(revision_unselected(parent)));
    }
    revision_replace(&entry->revision, changed.revision);
    return applied;
}

/* Of a 3x4 matrix, the one for points that first take this pose. */
static void follow_pose(const double pixel_from_world[12], Pose world_from_cloud,
                        double pixel_from_cloud[12]) {
    for (size_t row = 0; row < 12; row += 4) {
        const Vec3d linear =
            vec3d(pixel_from_world[row], pixel_from_world[row + 1], pixel_from_world[row + 2]);
        const Vec3d turned = mat3d_apply(mat3d_transpose(world_from_cloud.rotation), linear);
        pixel_from_cloud[row] = turned.x;
        pixel_from_cloud[row + 1] = turned.y;
        pixel_from_cloud[row + 2] = turned.z;
        pixel_from_cloud[row + 3] =
            pixel_from_world[row + 3] + vec3d_dot(linear, world_from_cloud.translation);
    }
}

static bool select_in_region(Worker *worker, const Task *task, Entry *entry, Error *error) {
    double pixel_from_cloud[12];
    follow_pose(task->select.pixel_from_world, entry->world_from_cloud, pixel_from_cloud);
    const SelectMode mode = task->select.mode;
    return entry->revision->has_failed ||
           apply(worker, entry, edit_of_region(pixel_from_cloud, task->json, mode), mode == SELECT_REPLACE,
                 error);
}

void studio_select_region(Studio *studio, ScanIds scans, const double pixel_from_world[12],
                          const Vec2 *polygon, uint32_t corner_count, SelectMode mode) {
    static const TaskType type = {"Select", "Selecting", "Cannot select", .can_cancel = true,
                                  .change = select_in_region};
    Task task = {&type, .select.mode = mode};
    memcpy(task.select.pixel_from_world, pixel_from_world, sizeof task.select.pixel_from_world);
    /* One corner past the limit is enough for the refusal. */
    const int numbers = 2 * (int)MIN(corner_count, MAX_REGION_CORNERS + 1);
    task.json = numbers > 0 ? cJSON_CreateFloatArray((const float *)polygon, numbers) : cJSON_CreateArray();
    mailbox_post(&studio->mailbox, &task, scans);
}

static bool select_a_cluster(Worker *worker, const Task *task, Entry *entry, Error *error) {
    if (!workbench_develop(&worker->bench, entry->revision, NULL, error)) {
        return false;
    }
    const Cloud *cloud = &entry->revision->result->cloud;
    const uint32_t *labels = cloud_column(cloud, &LABEL_COLUMN);
    if (!labels) {
        return FAIL_USAGE(error, "it has no clusters; run the cluster or regions tool first");
    }
    if (task->select.point >= cloud->count) {
        return FAIL_USAGE(error, "it has no point %u", task->select.point);
    }
    uint32_t label = 0;
    device_download(cloud->device, &label, labels + task->select.point, sizeof label);
    Landmark landmark;
    const SelectMode mode = task->select.mode;
    return landmark_find(cloud, label, &landmark, error) &&
           apply(worker, entry, edit_of_cluster(&landmark, mode), mode == SELECT_REPLACE, error);
}

void studio_select_cluster_at(Studio *studio, uint32_t scan, uint32_t point_index, SelectMode mode) {
    static const TaskType type = {"Select cluster", "Selecting", "Cannot select", .can_cancel = true,
                                  .change = select_a_cluster};
    const Task task = {&type, .select = {.mode = mode, .point = point_index}};
    mailbox_post(&studio->mailbox, &task, ONE_SCAN(scan));
}

static bool invert(Worker *worker, const Task *task, Entry *entry, Error *error) {
    (void)task;
    return entry->revision->has_failed || apply(worker, entry, edit_of_inverting(), false, error);
}

void studio_invert_selection(Studio *studio, ScanIds scans) {
    static const TaskType type = {"Invert selection", "Selecting", "Cannot select", .can_cancel = true,
                                  .change = invert};
    mailbox_post(&studio->mailbox, &(Task){.type = &type}, scans);
}

static bool clear(Worker *worker, const Task *task, Entry *entry, Error *error) {
    (void)worker, (void)task, (void)error;
    return revision_replace(&entry->revision, revision_retain(revision_unselected(entry->revision)));
}

void studio_clear_selection(Studio *studio, ScanIds scans) {
    static const TaskType type = {"Clear selection", .change = clear};
    mailbox_post(&studio->mailbox, &(Task){.type = &type}, scans);
}

static bool cut(Worker *worker, const Task *task, Entry *entry, Error *error) {
    Revision *revision = entry->revision;
    if (revision == revision_unselected(revision) || revision->has_failed) {
        return true;
    }
    return workbench_develop(&worker->bench, revision, NULL, error) &&
           (revision->result->selected == 0 ||
            apply(worker, entry, edit_of_cutting(task->is_on), false, error));
}

void studio_delete_selected(Studio *studio, ScanIds scans) {
    static const TaskType type = {"Delete points", "Deleting points", "Cannot delete", .can_cancel = true,
                                  .change = cut};
    mailbox_post(&studio->mailbox, &(Task){&type, .is_on = false}, scans);
}

void studio_keep_selected(Studio *studio, ScanIds scans) {
    static const TaskType type = {"Keep points", "Deleting points", "Cannot keep", .can_cancel = true,
                                  .change = cut};
    mailbox_post(&studio->mailbox, &(Task){&type, .is_on = true}, scans);
}

/* As a selection and a deletion, so that it is replayed as they are. The "picture" has the height above the
 * table along its x. */
static bool remove_table(Worker *worker, const Task *task, Entry *entry, Error *error) {
    (void)task;
    /* A flat of the part might pass for another. */
    if (edits_keep_table_space(entry->revision)) {
        worker_tell(worker, SEVERITY_NOTE, "The turntable is left out of %s already", entry->name);
        return true;
    }
    AlignView *view = worker_sample(worker, entry, error);
    if (!view) {
        return false;
    }
    const TablePlane table = align_view_table(view);
    align_view_free(view);
    if (table.thickness == 0.0) {
        worker_tell(worker, SEVERITY_NOTE, "%s shows no table", entry->name);
        return true;
    }
    const Vec3d up = vec3d_scale(table.normal, 1.0 / table.thickness);
    const double height_from_cloud[12] = {up.x, up.y, up.z, -table.offset / table.thickness, [11] = 1.0};
    static const float BENEATH[] = {-1e6f, -1, 1, -1, 1, 1, -1e6f, 1};
    cJSON *polygon = cJSON_CreateFloatArray(BENEATH, COUNT_OF(BENEATH));
    Entry changed = {.revision = revision_retain(entry->revision)};
    const bool removed =
        apply(worker, &changed, edit_of_region(height_from_cloud, polygon, SELECT_REPLACE), true, error) &&
        apply(worker, &changed, edit_of_cutting(false), false, error);
    if (removed) {
        revision_replace(&entry->revision, revision_retain(changed.revision));
    }
    revision_release(changed.revision);
    cJSON_Delete(polygon);
    return removed;
}

void studio_remove_table(Studio *studio, ScanIds scans) {
    static const TaskType type = {"Remove the table", "Removing the table", "Cannot remove the table",
                                  .can_cancel = true, .change = remove_table};
    mailbox_post(&studio->mailbox, &(Task){.type = &type}, scans);
}
