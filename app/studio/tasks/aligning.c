/* Giving scans the poses in which they fit together. */
#include "app/studio/worker.h"

#include <stdlib.h>

typedef struct {
    int count;
    const Entry *entries[MAX_ALIGNED_VIEWS];
    AlignView *views[MAX_ALIGNED_VIEWS];
    Pose starts[MAX_ALIGNED_VIEWS]; /* In the world. */
} Views;

/* Some of the views, and how they fit to the first of them. */
typedef struct {
    Views views;
    Alignment alignment;
    int placed_count;
} Group;

void align_outcome_release(AlignOutcome *outcome) {
    if (outcome && --outcome->references == 0) {
        free(outcome);
    }
}

AlignOutcome *worker_standing_alignment(const Worker *worker) {
    AlignOutcome *outcome = worker->aligned;
    for (int i = 0; outcome && i < outcome->scan_count; i++) {
        const AlignedScan *scan = &outcome->scans[i];
        const Entry *entry = scan_list_find(history_current(&worker->history), scan->id);
        if (entry ? !same_place(entry->world_from_cloud, scan->world_from_cloud) : scan->is_placed) {
            return NULL;
        }
    }
    return outcome;
}

AlignView *worker_sample(Worker *worker, const Entry *entry, Error *error) {
    Cloud copy;
    Cloud cloud;
    AlignView *view = worker_borrow_cloud(worker, entry, &cloud, &copy, error)
                          ? align_view_create(&cloud, NULL, error)
                          : NULL;
    cloud_free(&copy);
    return view;
}

static bool sample_all(Worker *worker, Views *views, Error *error) {
    for (int i = 0; i < views->count; i++) {
        worker_show_progress(worker, "Sampling the scans", i, views->count);
        views->views[i] = worker_sample(worker, views->entries[i], error);
        if (!views->views[i]) {
            return FAIL_IN(error, "%s", views->entries[i]->name);
        }
    }
    return true;
}

static bool align_group(Group *group, bool searches, Error *error) {
    const Views *views = &group->views;
    Alignment *alignment = &group->alignment;
    const AlignStart start = {.poses = searches ? NULL : views->starts};
    if (!align_views(views->views, views->count, &start, alignment, error)) {
        return false;
    }
    for (int i = 0; i < views->count; i++) {
        group->placed_count += alignment->is_placed[i];
        if (searches) {
            alignment->poses[i] = pose_multiply(views->starts[0], alignment->poses[i]);
        }
    }
    return true;
}

static void keep_unplaced(Views *views, const Alignment *alignment) {
    int kept = 0;
    for (int i = 0; i < views->count; i++) {
        if (!alignment->is_placed[i]) {
            views->entries[kept] = views->entries[i];
            views->views[kept] = views->views[i];
            views->starts[kept++] = views->starts[i];
        }
    }
    views->count = kept;
}

/* The first scan may itself be the one that fits nowhere. */
static bool find_largest_group(Views rest, bool searches, Group *largest, Error *error) {
    bool done = true;
    while (done && rest.count > largest->placed_count) {
        Group group = {.views = rest};
        done = align_group(&group, searches, error);
        if (done) {
            keep_unplaced(&rest, &group.alignment);
        }
        if (done && group.placed_count > largest->placed_count) {
            alignment_free(&largest->alignment);
            *largest = group;
        } else {
            alignment_free(&group.alignment);
        }
    }
    return done;
}

static AlignOutcome *describe(const Views *all, const Group *group) {
    const Alignment *alignment = &group->alignment;
    AlignOutcome *outcome = calloc(1, sizeof *outcome + (size_t)alignment->pair_count * sizeof(ScanPair));
    if (!outcome) {
        return NULL;
    }
    outcome->references = 1;
    outcome->placed_count = group->placed_count;
    for (int member = 0; outcome->scan_count < all->count; outcome->scan_count++) {
        const Entry *entry = all->entries[outcome->scan_count];
        const bool is_member = member < group->views.count && group->views.entries[member] == entry;
        const bool is_placed = is_member && alignment->is_placed[member];
        outcome->scans[outcome->scan_count] =
            (AlignedScan){entry->id, is_placed,
                          is_placed && member > 0 ? alignment->poses[member] : entry->world_from_cloud};
        member += is_member;
    }
    for (; outcome->pair_count < alignment->pair_count; outcome->pair_count++) {
        const AlignedPair *pair = &alignment->pairs[outcome->pair_count];
        outcome->pairs[outcome->pair_count] = (ScanPair){
            .fixed = group->views.entries[pair->fixed]->id,
            .moving = group->views.entries[pair->moving]->id,
            .overlap = pair->fit.overlap,
            .rms = pair->fit.rms,
            .grade = pair->grade,
            .slide_count = pair->fit.slide_count,
            .is_ambiguous = pair->is_ambiguous,
        };
    }
    return outcome;
}

static void tell_faults(Worker *worker, const Views *all, const Group *group, AlignOutcome *outcome) {
    const char *names[MAX_ALIGNED_VIEWS];
    bool all_placed[MAX_ALIGNED_VIEWS];
    for (int i = 0; i < group->views.count; i++) {
        names[i] = group->views.entries[i]->name;
        all_placed[i] = true;
    }
    Alignment placed = group->alignment;
    placed.is_placed = all_placed;
    Warnings doubts = {0};
    alignment_check(&placed, names, &doubts, &(Error){0});
    outcome->doubt_count = doubts.count;
    worker_tell_warnings(worker, "Alignment", &doubts);
    for (int i = 0; i < all->count; i++) {
        if (!outcome->scans[i].is_placed) {
            worker_tell(worker, SEVERITY_WARNING,
                        "%s fits nowhere, and stays where it was: it overlaps the others too little, or "
                        "shows something else",
                        all->entries[i]->name);
        }
    }
}

static bool adopt(Worker *worker, const char *label, const Views *all, const Group *group, Error *error) {
    const ScanList *before = history_current(&worker->history);
    AlignOutcome *outcome = describe(all, group);
    ScanList list;
    if (!outcome || !scan_list_copy(&list, before, error)) {
        free(outcome);
        return FAIL_MEMORY(error);
    }
    for (int i = 0; i < all->count; i++) {
        list.entries[all->entries[i] - before->entries].world_from_cloud = outcome->scans[i].world_from_cloud;
    }
    tell_faults(worker, all, group, outcome);
    worker_tell(worker, SEVERITY_NOTE, "Aligned %d of %d scans", outcome->placed_count, all->count);
    worker_commit(worker, &list, label, false);
    align_outcome_release(worker->aligned);
    worker->aligned = outcome;
    worker->state.alignments++;
    return true;
}

/* `advice` is for when no two of them fit. */
static bool align_all(Worker *worker, const Task *task, Views *views, bool searches, const char *advice,
                      Error *error) {
    const double start_ms = platform_clock_ms();
    Group group = {0};
    bool done = sample_all(worker, views, error);
    if (done) {
        worker_show_progress(worker, task->type->activity, 0, 1);
    }
    done = done && find_largest_group(*views, searches, &group, error) && worker_may_go_on(worker, error) &&
           (group.placed_count > 1 ||
            FAIL(error, "%s and %s do not fit together; %s", views->entries[0]->name,
                 views->count == 2 ? views->entries[1]->name : "the others", advice)) &&
           adopt(worker, task->type->label, views, &group, error);
    if (done) {
        timing_add_tool(&worker->timing_log, &worker->state.timing, "align", platform_clock_ms() - start_ms);
    }
    alignment_free(&group.alignment);
    for (int i = 0; i < views->count; i++) {
        align_view_free(views->views[i]);
    }
    return done;
}

static bool align_chosen(Worker *worker, const Task *task, Error *error) {
    const Entry *chosen[MAX_SCANS];
    Views views = {.count = worker_chosen(worker, task, chosen)};
    if (views.count < 2 || views.count > MAX_ALIGNED_VIEWS) {
        return FAIL_USAGE(error, "it takes from 2 to %d scans, not %d", MAX_ALIGNED_VIEWS, views.count);
    }
    for (int i = 0; i < views.count; i++) {
        views.entries[i] = chosen[i];
        views.starts[i] = chosen[i]->world_from_cloud;
    }
    const bool searches = task->is_on;
    return align_all(worker, task, &views, searches,
                     searches ? "scan with more overlap, or pick points"
                              : "they may lie too far apart to be refined, so align them first",
                     error);
}

void studio_align(Studio *studio, ScanIds scans) {
    static const TaskType type = {"Align", "Aligning", "Cannot align", .can_cancel = true,
                                  .run = align_chosen};
    mailbox_post(&studio->mailbox, &(Task){&type, .is_on = true}, scans);
}

void studio_refine(Studio *studio, ScanIds scans) {
    static const TaskType type = {"Refine", "Refining", "Cannot refine", .can_cancel = true,
                                  .run = align_chosen};
    mailbox_post(&studio->mailbox, &(Task){&type, .is_on = false}, scans);
}

static bool align_picked(Worker *worker, const Task *task, Error *error) {
    const PickedPoints *picked = &task->picked;
    Views views = {.count = 2};
    for (int i = 0; i < views.count; i++) {
        views.entries[i] = worker_one_scan(worker, picked->scans[i], error);
        if (!views.entries[i]) {
            return false;
        }
    }
    Pose fixed_from_moving;
    if (!align_picked_points(picked->places[0], picked->places[1], PICKED_PAIRS, &fixed_from_moving, error)) {
        return false;
    }
    views.starts[0] = views.entries[0]->world_from_cloud;
    views.starts[1] = pose_multiply(views.starts[0], fixed_from_moving);
    return align_all(worker, task, &views, false, "check that equal numbers mark the same place", error);
}

void studio_align_picked(Studio *studio, const PickedPoints *picked) {
    static const TaskType type = {"Align by points", "Aligning", "Cannot align", .can_cancel = true,
                                  .run = align_picked};
    mailbox_post(&studio->mailbox, &(Task){&type, .picked = *picked}, NO_SCANS);
}
