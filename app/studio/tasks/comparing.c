/* Comparing a scan with a reference. */
#include "app/studio/measuring.h"
#include "app/studio/worker.h"
#include "base/file.h"

static bool load_reference(Worker *worker, const Task *task, Cloud *cloud, KeptComparison *kept,
                           Warnings *warnings, Error *error) {
    const char *path = task->text.text;
    const Entry *entry = path[0] ? NULL : worker_one_scan(worker, task->measure.number, error);
    Entry named;
    entry_set_name(&named, entry ? entry->name : path_name(path));
    memcpy(kept->reference_name, named.name, sizeof named.name);
    return path[0] ? cloud_read(path, worker->bench.cpu, cloud, warnings, error) &&
                         cloud_move(cloud, worker->bench.device, error)
                   : entry && worker_world_cloud(worker, entry, false, worker->bench.device, cloud, error);
}

/* The copy joins the list as any file does; then that step gets the rest. */
static bool add_colored_copy(Worker *worker, const Task *task, Cloud *colored, Pose pose,
                             KeptComparison *kept, Error *error) {
    if (!journal_begin(&worker->journal, error) || !cloud_move(colored, worker->bench.cpu, error)) {
        return false;
    }
    const Path path = path_join(worker->journal.folder.text, "comparison.ply");
    char name[2 * LABEL_CAPACITY];
    snprintf(name, sizeof name, "Deviation of %s", kept->scan_name);
    ScanList list;
    const bool added = cloud_write(path.text, colored, ENCODING_BINARY, NULL, error) &&
                       worker_import(worker, path.text, name, true, error) &&
                       worker_begin_measuring(worker, &list, error);
    platform_remove(path.text);
    if (!added) {
        return false;
    }
    for (int i = 0; i < list.count; i++) {
        list.entries[i].is_hidden |=
            list.entries[i].id == task->scans[0] || list.entries[i].id == task->measure.number;
    }
    Entry *copy = &list.entries[list.count - 1];
    const Origin *compared = scan_list_find(&list, task->scans[0])->revision->origin;
    copy->world_from_cloud = pose;
    copy->revision->origin->is_simulated = compared->is_simulated;
    copy->revision->origin->is_in_mm = origin_is_in_mm(compared);
    kept->scan = worker->last_id;
    list.measurements->comparisons[list.measurements->comparison_count++] = *kept;
    snprintf(name, sizeof name, "%s", history_current(&worker->history)->label);
    worker_commit(worker, &list, name, true);
    return true;
}

static bool compare(Worker *worker, const Task *task, Error *error) {
    const Measurements *before = history_current(&worker->history)->measurements;
    if (before && before->comparison_count == MAX_KEPT_COMPARISONS) {
        return FAIL(error, "a project holds at most %d comparisons; remove one from the scan list",
                    MAX_KEPT_COMPARISONS);
    }
    const Entry *entry = worker_one_scan(worker, task->scans[0], error);
    if (!entry) {
        return false;
    }
    const KeptComparison *earlier = measurements_comparison(before, entry->id);
    KeptComparison kept = {0};
    memcpy(kept.scan_name, earlier ? earlier->scan_name : entry->name, sizeof kept.scan_name);
    Cloud scan = {0};
    Cloud reference = {0};
    Comparison comparison;
    Warnings warnings = {0};
    bool done =
        worker_world_cloud(worker, entry, false, worker->bench.device, &scan, error) &&
        load_reference(worker, task, &reference, &kept, &warnings, error) &&
        compare_with_reference(&scan, &reference, &task->measure.comparison, &comparison, &warnings, error);
    cloud_free(&reference);
    if (done) {
        kept.settings = comparison.settings;
        kept.settings.range = comparison.summary.scale.range;
        /* It goes to its reference only if that is in the list. */
        const Pose back = task->measure.number ? (Pose){.rotation = mat3d_identity()}
                                               : pose_inverse(comparison.reference_from_scan);
        done = add_colored_copy(worker, task, &scan, back, &kept, error);
    }
    if (done) {
        worker_tell(worker, SEVERITY_NOTE, "%s deviates from %s by %.4g RMS", kept.scan_name,
                    kept.reference_name, comparison.summary.rms);
        worker_tell_warnings(worker, kept.scan_name, &warnings);
    }
    cloud_free(&scan);
    return done;
}

void studio_compare(Studio *studio, uint32_t scan, uint32_t reference, const char *path,
                    const ComparisonSettings *settings) {
    static const TaskType type = {
        .activity = "Comparing", .failure = "Cannot compare", .can_cancel = true, .run = compare};
    const Task task = {&type, .text = path_join("", path ? path : ""),
                       .measure = {.number = path ? 0 : reference, .comparison = *settings}};
    mailbox_post(&studio->mailbox, &task, ONE_SCAN(scan));
}
