/* Publishing what the worker has, with references that keep its clouds alive while the window looks. */
#include "app/studio/log.h"
#include "app/studio/worker.h"

#include <stdarg.h>
#include <stdlib.h>

struct Snapshot {
    StudioState state;
    Result **results; /* One for each scan; some may be NULL. */
    Picture *picture;
    LiveFrame *frame;
    Measurements *measurements;
    MeasuredScan *measured;
    AlignOutcome *aligned;
    Result *growing[GROWING_CLOUDS];
    Snapshot *older;
};

static void snapshot_free(Snapshot *snapshot) {
    for (int i = 0; i < snapshot->state.scan_count; i++) {
        result_release(snapshot->results[i]);
    }
    picture_release(snapshot->picture);
    measurements_release(snapshot->measurements);
    measured_scan_release(snapshot->measured);
    align_outcome_release(snapshot->aligned);
    for (int i = 0; i < GROWING_CLOUDS; i++) {
        result_release(snapshot->growing[i]);
    }
    live_frame_release(snapshot->frame);
    free((void *)snapshot->results);
    free(snapshot->state.scans);
    free((void *)snapshot->state.report);
    free(snapshot);
}

static void add_scan(Snapshot *snapshot, const Entry *entry, bool is_live) {
    const Revision *revision = entry->revision;
    const Origin *origin = revision->origin;
    const int index = snapshot->state.scan_count++;
    StudioScan *scan = &snapshot->state.scans[index];
    *scan = (StudioScan){
        .id = entry->id,
        .kind = origin->kind,
        .tint = entry->tint,
        .is_hidden = entry->is_hidden,
        .is_simulated = origin->is_simulated,
        .is_in_mm = origin_is_in_mm(origin),
        .is_live = is_live,
        .world_from_cloud = entry->world_from_cloud,
        .edit_count = revision->edit_count,
        .voxel_size = origin->voxel_size,
        .settings = revision->settings,
        .camera_count = origin->camera_count,
        .frame_count = origin->frame_count,
        .misalignment_px = origin->is_diagnosed ? origin->misalignment_px : NAN,
    };
    memcpy(scan->name, entry->name, sizeof scan->name);
    if (revision->result) {
        const Result *result = snapshot->results[index] = result_retain(revision->result);
        scan->cloud = &result->cloud;
        scan->version = result->version;
        scan->points = result->points;
        scan->selected = result->selected;
    }
}

static GrowingCloud hold_growing(Snapshot *snapshot, const Worker *worker, int which) {
    if (!worker->growing[which]) {
        return (GrowingCloud){0};
    }
    const Result *result = snapshot->growing[which] = result_retain(worker->growing[which]);
    return (GrowingCloud){&result->cloud, result->version};
}

static void bring_up_to_date(Worker *worker) {
    StudioState *state = &worker->state;
    const History *history = &worker->history;
    snprintf(state->undo_label, sizeof state->undo_label, "%s",
             history->position > 0 ? history_current(history)->label : "");
    snprintf(state->redo_label, sizeof state->redo_label, "%s",
             history->position < history->last ? history->lists[history->position + 1].label : "");
    state->has_unsaved_work = worker_has_unsaved_work(worker);
    state->is_source_ready = !worker->setup.is_running && worker->setup.is_open;
    state->recent_file_count = worker->preferences->recent_count;
    memcpy(state->recent_files, worker->preferences->recent, sizeof state->recent_files);
    const DeviceMemory memory = device_memory(worker->bench.gpu ? worker->bench.gpu : worker->bench.cpu);
    state->timing.held_bytes = memory.held_bytes;
    state->timing.peak_held_bytes = memory.peak_held_bytes;
}

bool worker_publish(Worker *worker) {
    Snapshot *snapshot = calloc(1, sizeof *snapshot);
    if (!snapshot) {
        return false;
    }
    bring_up_to_date(worker);
    const ScanList *list = history_current(&worker->history);
    snapshot->state = worker->state;
    snapshot->state.scan_count = 0;
    snapshot->state.scans = calloc((size_t)list->count + 1, sizeof(StudioScan));
    snapshot->state.report = strdup(worker->report.text ? worker->report.text : "");
    snapshot->results = (Result **)calloc((size_t)list->count + 1, sizeof(Result *));
    snapshot->picture = worker->picture ? picture_retain(worker->picture) : NULL;
    snapshot->state.picture = worker->picture ? &worker->picture->shown : NULL;
    snapshot->state.scanner.frame = snapshot->frame = worker->view.frame;
    if (snapshot->frame) {
        snapshot->frame->references++;
    }
    snapshot->measurements = measurements_retain(list->measurements);
    snapshot->state.measurements = list->measurements ? list->measurements : &NO_MEASUREMENTS;
    snapshot->state.measured = snapshot->measured = worker->measured;
    if (snapshot->measured) {
        snapshot->measured->references++;
    }
    snapshot->state.aligned = snapshot->aligned = worker_standing_alignment(worker);
    if (snapshot->aligned) {
        snapshot->aligned->references++;
    }
    snapshot->state.handheld.model = hold_growing(snapshot, worker, GROWING_MODEL);
    snapshot->state.handheld.unseen = hold_growing(snapshot, worker, GROWING_UNSEEN);
    if (!snapshot->state.scans || !snapshot->state.report || !snapshot->results) {
        snapshot_free(snapshot);
        return false;
    }
    for (int i = 0; i < list->count; i++) {
        add_scan(snapshot, &list->entries[i], false);
    }
    if (worker->live.revision) {
        add_scan(snapshot, &worker->live, true);
    }
    snapshot->older = worker->snapshots;
    worker->snapshots = snapshot;
    mailbox_publish(worker->mailbox, &snapshot->state);
    worker_free_snapshots(worker, false);
    return true;
}

bool worker_free_snapshots(Worker *worker, bool all) {
    for (Snapshot **link = &worker->snapshots; *link;) {
        Snapshot *snapshot = *link;
        if (!all && mailbox_is_using(worker->mailbox, &snapshot->state)) {
            link = &snapshot->older;
        } else {
            *link = snapshot->older;
            snapshot_free(snapshot);
        }
    }
    return !worker->snapshots || !worker->snapshots->older;
}

void worker_show_progress(Worker *worker, const char *activity, int done, int count) {
    snprintf(worker->state.activity, sizeof worker->state.activity, "%s", activity);
    worker->state.progress = count > 1 ? (float)done / (float)count : -1.0f;
    worker_publish(worker);
}

void worker_tell(Worker *worker, Severity severity, const char *format, ...) {
    StudioState *state = &worker->state;
    const uint64_t number =
        state->message_count > 0 ? state->messages[state->message_count - 1].number + 1 : 1;
    if (state->message_count == MAX_MESSAGES) {
        memmove(state->messages, state->messages + 1, (size_t)--state->message_count * sizeof(StudioMessage));
    }
    StudioMessage *message = &state->messages[state->message_count++];
    message->number = number;
    message->severity = severity;
    state->error_count += severity == SEVERITY_ERROR;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message->text, sizeof message->text, format, arguments);
    va_end(arguments);
    log_add(worker->journal.home.text, severity, message->text);
}

void worker_tell_warnings(Worker *worker, const char *subject, const Warnings *warnings) {
    for (int i = 0; i < warnings->count; i++) {
        worker_tell(worker, SEVERITY_WARNING, "%s: %s", subject, warnings->messages[i]);
    }
}
