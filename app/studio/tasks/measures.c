/* The size, section and deviations of the scan that the Measure panel shows. */
#include "app/studio/measuring.h"
#include "app/studio/worker.h"
#include "pointcloud/measure/section_file.h"
#include "pointcloud/summary.h"

#include <stdlib.h>

static bool measure_whole(const Cloud *cloud, const KeptComparison *compared, MeasuredScan *measured,
                          Error *error) {
    CloudSummary summary;
    if (!cloud_summarize(cloud, &summary, error) || !mesh_size(cloud, &measured->size, error)) {
        return false;
    }
    measured->low = vec3d_add(cloud->origin, vec3_widen(summary.min));
    measured->high = vec3d_add(cloud->origin, vec3_widen(summary.max));
    measured->is_compared =
        compared && cloud_column(cloud, &DEVIATION_COLUMN) &&
        deviations_summarize(cloud, comparison_scale(&compared->settings), &measured->deviations, error);
    return device_check(cloud->device, error);
}

static bool cut_section(const Cloud *cloud, MeasuredScan *measured, Error *error) {
    const SectionChoice choice = measured->cut_at;
    const Vec3d normal = vec3d(choice.axis == 0, choice.axis == 1, choice.axis == 2);
    section_free(&measured->section);
    if (choice.axis == NO_SECTION ||
        section_cut(cloud, (CuttingPlane){vec3d_scale(normal, choice.position), normal}, &measured->section,
                    error)) {
        return true;
    }
    section_free(&measured->section);
    return false;
}

typedef struct {
    const Entry *entry;
    MeasuredScan *measured;
    bool needs_whole;
} Measuring;

static bool attempt_measuring(Worker *worker, const void *context, Error *error) {
    const Measuring *measuring = context;
    const Measurements *kept = history_current(&worker->history)->measurements;
    Cloud cloud = {0};
    const bool done =
        worker_world_cloud(worker, measuring->entry, false, worker->bench.device, &cloud, error) &&
        (!measuring->needs_whole || measure_whole(&cloud, measurements_comparison(kept, measuring->entry->id),
                                                  measuring->measured, error)) &&
        cut_section(&cloud, measuring->measured, error);
    cloud_free(&cloud);
    return done;
}

/* A new reference, which may be to what the worker has; NULL if there is nothing to show. */
static MeasuredScan *measure_scan(Worker *worker) {
    const ScanList *list = history_current(&worker->history);
    const Entry *entry = scan_list_find(list, worker->measured_scan);
    const Result *result = entry ? entry->revision->result : NULL;
    if (!result) {
        return NULL;
    }
    const uint64_t version = result->base ? result->base->version : result->version;
    const SectionChoice cut_at = (list->measurements ? list->measurements : &NO_MEASUREMENTS)->section;
    MeasuredScan *last = worker->measured;
    const bool is_same = last && last->scan == entry->id && last->version == version &&
                         same_place(last->world_from_cloud, entry->world_from_cloud);
    if (is_same && last->cut_at.axis == cut_at.axis && last->cut_at.position == cut_at.position) {
        last->references++;
        return last;
    }
    MeasuredScan *measured = malloc(sizeof *measured);
    if (!measured) {
        return NULL;
    }
    *measured = is_same ? *last : (MeasuredScan){0,
                                                 entry->id,
                                                 version,
                                                 entry->world_from_cloud,
                                                 {NAN, NAN, NAN},
                                                 {NAN, NAN, NAN},
                                                 .size.volume = NAN};
    measured->references = 1;
    measured->cut_at = cut_at;
    measured->section = (Section){0};
    Error failure;
    const bool done =
        worker_try(worker, attempt_measuring, &(Measuring){entry, measured, !is_same}, &failure);
    measured->failure = done ? (Error){0} : failure;
    if (!done && worker_should_stop(worker)) {
        measured_scan_release(measured);
        return NULL;
    }
    return measured;
}

void worker_refresh_measures(Worker *worker) {
    MeasuredScan *measured = measure_scan(worker);
    measured_scan_release(worker->measured);
    worker->measured = measured;
}

static bool show(Worker *worker, const Task *task, Error *error) {
    (void)error;
    worker->measured_scan = task->measure.number;
    return true;
}

void studio_show_measures(Studio *studio, uint32_t scan) {
    static const TaskType type = {.last_wins = true, .run = show};
    mailbox_post(&studio->mailbox, &(Task){&type, .measure.number = scan}, NO_SCANS);
}

static bool set_section(Worker *worker, const Task *task, Error *error) {
    ScanList list;
    if (!worker_begin_measuring(worker, &list, error)) {
        return false;
    }
    list.measurements->section = task->measure.section;
    worker_commit(worker, &list, "Section", task->amends);
    return true;
}

void studio_set_section(Studio *studio, SectionChoice choice, bool amends) {
    static const TaskType type = {.last_wins = true, .run = set_section};
    mailbox_post(&studio->mailbox, &(Task){&type, .amends = amends, .measure.section = choice}, NO_SCANS);
}

static bool export_section(Worker *worker, const Task *task, Error *error) {
    if (!section_write(task->text.text, worker->measured ? &worker->measured->section : &(Section){0},
                       error)) {
        return false;
    }
    worker_tell(worker, SEVERITY_NOTE, "Exported %s", task->text.text);
    return true;
}

void studio_export_section(Studio *studio, const char *path) {
    static const TaskType type = {.failure = "Cannot export", .run = export_section};
    mailbox_post(&studio->mailbox, &(Task){&type, .text = path_join("", path)}, NO_SCANS);
}
