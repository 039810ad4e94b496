/* Fitting features, and keeping them. */
#include "app/studio/measuring.h"
#include "app/studio/worker.h"
#include "pointcloud/select.h"

enum {
    MOST_FOUND = 12
};

const Entry *worker_one_scan(const Worker *worker, uint32_t scan, Error *error) {
    const Entry *entry = scan_list_find(history_current(&worker->history), scan);
    if (!entry) {
        (void)FAIL_USAGE(error, "no scan is chosen; take or open one first");
    }
    return entry;
}

bool worker_begin_measuring(Worker *worker, ScanList *list, Error *error) {
    if (!scan_list_copy(list, history_current(&worker->history), error)) {
        return false;
    }
    Measurements *own = measurements_copy(list->measurements);
    measurements_release(list->measurements);
    list->measurements = own;
    if (!own) {
        scan_list_free(list);
        return FAIL_MEMORY(error);
    }
    return true;
}

/* The same face of the same scan, as a second click on it gives. */
static bool is_known(const Measurements *measurements, uint32_t scan, const PartFeature *feature) {
    const double near = 0.05 * fmax(feature->length, feature->radius);
    for (int i = 0; i < measurements->feature_count; i++) {
        const KeptFeature *kept = &measurements->features[i];
        const PartFeature *other = &kept->feature;
        if (kept->scan == scan && !kept->is_stale && other->kind == feature->kind &&
            vec3d_length(vec3d_sub(other->center, feature->center)) <= near &&
            fabs(other->length - feature->length) <= near &&
            fabs(vec3d_dot(other->axis, feature->axis)) > 0.99 &&
            features_relate(other, feature).distance + fabs(other->radius - feature->radius) <=
                feature->threshold + 1e-3 * near) {
            return true;
        }
    }
    return false;
}

static bool keep_features(Worker *worker, const Task *task, const PartFeature *features, int count,
                          Error *error) {
    ScanList list;
    if (!worker_begin_measuring(worker, &list, error)) {
        return false;
    }
    Measurements *kept = list.measurements;
    uint32_t number = 0;
    for (int i = 0; i < kept->feature_count; i++) {
        number = MAX(number, kept->features[i].number);
    }
    const int before = kept->feature_count;
    const bool has_room =
        before < MAX_PART_FEATURES || FAIL(error, "a project holds at most %d features", MAX_PART_FEATURES);
    for (int i = 0; i < count && kept->feature_count < MAX_PART_FEATURES; i++) {
        if (!task->measure.skips_known || !is_known(kept, task->scans[0], &features[i])) {
            kept->features[kept->feature_count++] =
                (KeptFeature){++number, task->scans[0], features[i], false};
        }
    }
    if (kept->feature_count > before) {
        worker_commit(worker, &list, task->type->label, false);
    } else if (has_room) {
        worker_tell(worker, SEVERITY_NOTE, "%s",
                    count > 0 ? "That is in the list already" : "No plane, sphere or cylinder stands out");
    }
    scan_list_free(&list);
    return has_room;
}

static bool selected_cloud(Worker *worker, const Entry *entry, Cloud *cloud, Error *error) {
    if (!workbench_develop(&worker->bench, entry->revision, NULL, error)) {
        return false;
    }
    const Cloud *whole = &entry->revision->result->cloud;
    const uint8_t *selected = cloud_column(whole, &SELECTED_COLUMN);
    return (selected || FAIL_USAGE(error, "nothing of %s is selected", entry->name)) &&
           cloud_select(cloud, whole, selected, error) && cloud_place(cloud, entry->world_from_cloud, error);
}

static bool fit(Worker *worker, const Task *task, Error *error) {
    const Entry *entry = worker_one_scan(worker, task->scans[0], error);
    const FeatureRequest *request = &task->measure.request;
    Cloud cloud = {0};
    PartFeature feature;
    const bool fitted =
        entry &&
        (request->has_seed ? worker_world_cloud(worker, entry, false, worker->bench.device, &cloud, error)
                           : selected_cloud(worker, entry, &cloud, error)) &&
        fit_features(&cloud, request, 1, 0.0, &feature, error);
    cloud_free(&cloud);
    return fitted && keep_features(worker, task, &feature, 1, error);
}

void studio_fit_feature(Studio *studio, uint32_t scan, FeatureRequest request) {
    static const TaskType type = {"Fit", "Fitting", "Cannot fit", .can_cancel = true, .run = fit};
    mailbox_post(&studio->mailbox,
                 &(Task){&type, .measure = {.request = request, .skips_known = request.has_seed}},
                 ONE_SCAN(scan));
}

static bool find(Worker *worker, const Task *task, Error *error) {
    const Entry *entry = worker_one_scan(worker, task->scans[0], error);
    Cloud cloud = {0};
    PartFeature features[MOST_FOUND];
    int count = 0;
    const bool found = entry &&
                       worker_world_cloud(worker, entry, false, worker->bench.device, &cloud, error) &&
                       find_features(&cloud, 0.0, features, MOST_FOUND, &count, error);
    cloud_free(&cloud);
    return found && keep_features(worker, task, features, count, error);
}

void studio_find_features(Studio *studio, uint32_t scan) {
    static const TaskType type = {"Find features", "Finding features", "Cannot find features",
                                  .can_cancel = true, .run = find};
    mailbox_post(&studio->mailbox, &(Task){&type, .measure.skips_known = true}, ONE_SCAN(scan));
}

static bool remove_feature(Worker *worker, const Task *task, Error *error) {
    ScanList list;
    if (!worker_begin_measuring(worker, &list, error)) {
        return false;
    }
    Measurements *kept = list.measurements;
    const int before = kept->feature_count;
    for (int i = before - 1; i >= 0; i--) {
        if (task->measure.number == 0 || kept->features[i].number == task->measure.number) {
            measurements_remove_feature(kept, i);
        }
    }
    if (kept->feature_count < before) {
        worker_commit(worker, &list, task->measure.number ? "Remove feature" : "Remove features", false);
    }
    scan_list_free(&list);
    return true;
}

void studio_remove_feature(Studio *studio, uint32_t number) {
    static const TaskType type = {.run = remove_feature};
    mailbox_post(&studio->mailbox, &(Task){&type, .measure.number = number}, NO_SCANS);
}

static bool keep_pair(Worker *worker, const Task *task, Error *error) {
    ScanList list;
    if (!worker_begin_measuring(worker, &list, error)) {
        return false;
    }
    Measurements *kept = list.measurements;
    const KeptPair pair = task->measure.pair;
    const int index = measurements_pair_index(kept, pair);
    const bool adds = task->measure.is_kept && index < 0 && measurements_feature(kept, pair.first) &&
                      measurements_feature(kept, pair.second);
    const bool has_room = !adds || kept->pair_count < MAX_KEPT_PAIRS ||
                          FAIL(error, "a project holds at most %d distances", MAX_KEPT_PAIRS);
    if (adds && has_room) {
        kept->pairs[kept->pair_count++] = pair;
        worker_commit(worker, &list, "Keep distance", false);
    } else if (!task->measure.is_kept && index >= 0) {
        measurements_remove_pair(kept, index);
        worker_commit(worker, &list, "Remove distance", false);
    }
    scan_list_free(&list);
    return has_room;
}

void studio_keep_pair(Studio *studio, KeptPair pair, bool is_kept) {
    static const TaskType type = {.run = keep_pair};
    mailbox_post(&studio->mailbox, &(Task){&type, .measure = {.pair = pair, .is_kept = is_kept}}, NO_SCANS);
}
