#include "app/studio/log.h"
#include "app/studio/worker.h"

#include <stdlib.h>

static const size_t DEFAULT_UNDO_BYTES = (size_t)1 << 30;

static void set_up_worker(Studio *studio, const StudioOptions *options) {
    Worker *worker = &studio->worker;
    worker->mailbox = &studio->mailbox;
    worker->preferences = &studio->preferences;
    worker->device_choice = options->device;
    worker->undo_bytes = options->undo_bytes ? options->undo_bytes : DEFAULT_UNDO_BYTES;
    worker->setup.notify = mailbox_nudge;
    worker->setup.context = &studio->mailbox;

    StudioState *state = &worker->state;
    state->settings = (ScanSettings)SCAN_DEFAULTS;
    state->timing = timing_report_empty();
    state->progress = -1.0f;

    const Path home = options->home ? path_join("", options->home) : default_home();
    worker->journal.home = home;
    Error error;
    if (!preferences_open(&studio->preferences, home.text, &error)) {
        worker_tell(worker, SEVERITY_WARNING, "The preferences start afresh: %s", error.message);
    }
    if (!preferences_read_scanner(&studio->preferences, &error)) {
        worker_tell(worker, SEVERITY_WARNING, "The scanner must be set up again: %s", error.message);
    }
    state->source = options->source ? *options->source : studio->preferences.source;
}

static void free_studio(Studio *studio) {
    worker_free_snapshots(&studio->worker, true);
    device_close(studio->worker.lost_gpu);
    device_close(studio->worker.bench.gpu);
    device_close(studio->worker.bench.cpu);
    preferences_close(&studio->preferences);
    mailbox_destroy(&studio->mailbox);
    free(studio);
}

Studio *studio_open(const StudioOptions *options, Error *error) {
    Studio *studio = calloc(1, sizeof *studio);
    if (!studio) {
        (void)FAIL_MEMORY(error);
        return NULL;
    }
    mailbox_init(&studio->mailbox, options);
    set_up_worker(studio, options);
    Workbench *bench = &studio->worker.bench;
    bench->device = bench->cpu = device_open(DEVICE_CPU, error);
    const bool opened = bench->cpu && (worker_publish(&studio->worker) || FAIL_MEMORY(error)) &&
                        (pthread_create(&studio->thread, NULL, worker_main, &studio->worker) == 0 ||
                         FAIL(error, "the system has no thread to spare"));
    if (!opened) {
        free_studio(studio);
        return NULL;
    }
    mailbox_post(&studio->mailbox, &(Task){.type = &START_TASK}, NO_SCANS);
    return studio;
}

void studio_close(Studio *studio) {
    if (studio) {
        mailbox_close(&studio->mailbox);
        pthread_join(studio->thread, NULL);
        free_studio(studio);
    }
}

const StudioState *studio_update(Studio *studio) {
    return mailbox_hold_latest(&studio->mailbox, false);
}

bool studio_is_done(const Studio *studio, const StudioState *state) {
    return state->requests_done == studio->mailbox.posted;
}

const StudioState *studio_wait(Studio *studio) {
    const StudioState *state = studio_update(studio);
    while (!studio_is_done(studio, state)) {
        state = mailbox_hold_latest(&studio->mailbox, true);
    }
    return state;
}

void studio_cancel(Studio *studio) {
    mailbox_cancel(&studio->mailbox);
}

static bool tell(Worker *worker, const Task *task, Error *error) {
    (void)error;
    worker_tell(worker, task->severity, "%s", task->text.text);
    return true;
}

void studio_tell(Studio *studio, Severity severity, const char *text) {
    static const TaskType type = {.run = tell};
    mailbox_post(&studio->mailbox, &(Task){&type, .severity = severity, .text = path_join("", text)},
                 NO_SCANS);
}

double studio_preference(const Studio *studio, const char *name, double fallback) {
    /* Only its mutex changes. */
    return preferences_number((Preferences *)&studio->preferences, name, fallback);
}

void studio_set_preference(Studio *studio, const char *name, double value) {
    preferences_set_number(&studio->preferences, name, value);
}

const StudioScan *state_find_scan(const StudioState *state, uint32_t id) {
    for (int i = 0; i < state->scan_count; i++) {
        if (state->scans[i].id == id) {
            return &state->scans[i];
        }
    }
    return NULL;
}
