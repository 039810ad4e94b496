/* Opening files into the scan list, and exporting scans. */
#include "app/studio/folders.h"
#include "app/studio/json.h"
#include "app/studio/worker.h"
#include "pointcloud/merge.h"
#include "scanner/scan_image.h"

#include <stdlib.h>

bool worker_import(Worker *worker, const char *path, const char *name, bool is_temporary, Error *error) {
    Origin *origin = origin_of_file(path, error);
    Revision *revision =
        origin ? revision_create(&worker->bench.revisions, origin, &(ScanSettings)SCAN_DEFAULTS, error)
               : NULL;
    Report report = {0};
    const Entry entry = entry_create(worker->last_id + 1, name, revision);
    char label[LABEL_CAPACITY];
    snprintf(label, sizeof label, "%s", is_temporary ? name : "Open");
    const bool imported = revision && workbench_develop(&worker->bench, revision, &report, error) &&
                          (!is_temporary || origin_store(origin, worker->journal.folder.text, error)) &&
                          worker_add_scan(worker, &entry, label, error);
    if (imported) {
        worker_tell_warnings(worker, name, &report.warnings);
    }
    report_free(&report);
    revision_release(revision);
    origin_release(origin);
    return imported;
}

static bool is_capture(const char *path) {
    return platform_file_status(path).kind == FILE_FOLDER || path_has_extension(path, ".yaml") ||
           path_has_extension(path, ".yml") || image_has_known_extension(path);
}

static bool open_capture(Worker *worker, const char *path, Error *error) {
    Path folder = path_join("", path);
    platform_absolute_path(path, &folder);
    if (platform_file_status(path).kind != FILE_FOLDER) {
        folder = path_folder(folder.text);
    }
    Source source;
    const SourceSettings settings = {.kind = SOURCE_RECORDING, .recording = path_join("", path)};
    if (!source_open(&source, &settings, worker->bench.cpu, error)) {
        return false;
    }
    const char *name = path_name(folder.text);
    const bool opened = worker_scan_from(worker, &source, name[0] ? name : NULL, error);
    if (opened) {
        worker_tell_warnings(worker, name, &source.warnings);
    }
    darkroom_forget(&worker->bench.darkroom);
    source_close(&source);
    return opened;
}

static bool open_path(Worker *worker, const Task *task, Error *error) {
    const char *path = task->text.text;
    if (path_is_project(path) || path_has_extension(path, PROJECT_EXTENSION)) {
        return worker_open_project(worker, path, error);
    }
    const bool is_of_frames = is_capture(path);
    if (!(is_of_frames ? open_capture(worker, path, error)
                       : worker_import(worker, path, path_name(path), false, error))) {
        return false;
    }
    if (!is_of_frames) {
        worker_tell(worker, SEVERITY_NOTE, "Opened %s", path);
    }
    worker_note_recent(worker, path);
    return true;
}

void studio_open_path(Studio *studio, const char *path) {
    static const TaskType type = {
        .activity = "Opening", .failure = "Cannot open", .can_cancel = true, .run = open_path};
    mailbox_post(&studio->mailbox, &(Task){&type, .text = path_join("", path)}, NO_SCANS);
}

bool worker_world_cloud(Worker *worker, const Entry *entry, bool keeps_grid, Device *device, Cloud *cloud,
                        Error *error) {
    Revision *revision = revision_unselected(entry->revision);
    return workbench_develop(&worker->bench, revision, NULL, error) &&
           (keeps_grid ? cloud_copy(cloud, &revision->result->cloud, device, error)
                       : revision_copy_cloud(revision, device, cloud, error)) &&
           cloud_place(cloud, entry->world_from_cloud, error);
}

bool worker_merged_cloud(Worker *worker, const Entry *const *entries, int count, bool keeps_grid,
                         Cloud *cloud, Warnings *warnings, Error *error) {
    Device *cpu = worker->bench.cpu;
    if (count == 1) {
        return worker_world_cloud(worker, entries[0], keeps_grid, cpu, cloud, error);
    }
    Cloud *parts = calloc((size_t)count, sizeof *parts);
    bool merged = parts || FAIL_MEMORY(error);
    for (int i = 0; merged && i < count; i++) {
        merged = worker_may_go_on(worker, error) &&
                 (worker_world_cloud(worker, entries[i], false, cpu, &parts[i], error) ||
                  FAIL_IN(error, "%s", entries[i]->name));
    }
    merged = merged && clouds_merge(cloud, parts, count, warnings, error);
    for (int i = 0; parts && i < count; i++) {
        cloud_free(&parts[i]);
    }
    free(parts);
    return merged;
}

static bool export_map(const Entry *entry, const char *path, Error *error) {
    return entry_is_plain_map(entry)
               ? tree_copy(entry->revision->origin->path.text, path, error)
               : FAIL_USAGE(
                     error,
                     "a .bt file holds an occupancy map, neither moved nor edited; the map tool makes one");
}

static bool export_depth(Worker *worker, const Entry *entry, const char *path, Warnings *warnings,
                         Error *error) {
    Workbench *bench = &worker->bench;
    const Revision *revision = revision_unselected(entry->revision);
    if (revision->origin->kind != SCAN_OF_FRAMES) {
        return FAIL_USAGE(error, "%s has no raw frames, so it has no depth image", entry->name);
    }
    if (revision->parent || !pose_is_identity(entry->world_from_cloud)) {
        warnings_add(warnings, "a depth image is as the camera saw it, without edits or moves");
    }
    Cloud cloud = {0};
    const bool written =
        darkroom_develop(&bench->darkroom, bench->device, revision->origin, &revision->settings, &cloud,
                         error) &&
        scan_image_write(path, SCAN_IMAGE_DEPTH, bench->darkroom.reconstructor, &cloud, error);
    device_take_stages(bench->device, NULL);
    cloud_free(&cloud);
    return written;
}

static bool export_chosen(Worker *worker, const Task *task, Warnings *warnings, Error *error) {
    const char *path = task->text.text;
    const Entry *chosen[MAX_SCANS];
    const int count = worker_chosen(worker, task, chosen);
    if (count == 0) {
        return FAIL_USAGE(error, "no scan is chosen; take or open one first");
    }
    const bool is_map = path_has_extension(path, ".bt");
    if (is_map || path_has_extension(path, ".tif") || path_has_extension(path, ".tiff")) {
        if (count > 1) {
            return FAIL_USAGE(error, "%s can hold only one scan, but %d are chosen", path, count);
        }
        return is_map ? export_map(chosen[0], path, error)
                      : export_depth(worker, chosen[0], path, warnings, error);
    }
    Cloud cloud = {0};
    const bool written =
        cloud_can_write(path, task->file.encoding, error) &&
        worker_merged_cloud(worker, chosen, count, task->file.keeps_grid, &cloud, warnings, error) &&
        worker_may_go_on(worker, error) && cloud_write(path, &cloud, task->file.encoding, warnings, error);
    if (written && task->file.keeps_grid && cloud.width == 0) {
        warnings_add(warnings, "it has no pixel grid; only a single scan that has not been edited does");
    }
    cloud_free(&cloud);
    return written;
}

static bool export_scans(Worker *worker, const Task *task, Error *error) {
    const double start_ms = platform_clock_ms();
    Warnings warnings = {0};
    if (!export_chosen(worker, task, &warnings, error)) {
        return false;
    }
    timing_add_tool(&worker->timing_log, &worker->state.timing, "export", platform_clock_ms() - start_ms);
    /* Whoever asks for STL expects only the shape. */
    const Severity severity = path_has_extension(task->text.text, ".stl") ? SEVERITY_NOTE : SEVERITY_WARNING;
    for (int i = 0; i < warnings.count; i++) {
        const bool names_it = strstr(warnings.messages[i], task->text.text);
        worker_tell(worker, names_it ? severity : SEVERITY_WARNING, "%s%s%s",
                    names_it ? "" : path_name(task->text.text), names_it ? "" : ": ", warnings.messages[i]);
    }
    worker_tell(worker, SEVERITY_NOTE, "Exported %s", task->text.text);
    return true;
}

void studio_export(Studio *studio, ScanIds scans, const char *path, Encoding encoding, bool keeps_grid) {
    static const TaskType type = {
        .activity = "Exporting", .failure = "Cannot export", .can_cancel = true, .run = export_scans};
    mailbox_post(&studio->mailbox,
                 &(Task){&type, .text = path_join("", path), .file = {encoding, keeps_grid}}, scans);
}
