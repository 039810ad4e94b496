/* Taking scans, one or continuously. */
#include "app/studio/pinned_capture.h"
#include "app/studio/worker.h"
#include "scanner/diagnosis/diagnosis.h"

void worker_drop_live(Worker *worker) {
    revision_release(worker->live.revision);
    worker->live.revision = NULL;
}

void worker_leave_source(Worker *worker) {
    worker_drop_live(worker);
    darkroom_forget(&worker->bench.darkroom);
    timing_restart_scans(&worker->state.timing);
    worker_reset_view(worker);
    worker->state.source_failure.message[0] = '\0';
}

void worker_start_source(Worker *worker) {
    worker_leave_source(worker);
    const SourceSettings settings = worker_source_in_use(worker);
    source_setup_start(&worker->setup, &settings, worker->bench.gpu ? DEVICE_CUDA : DEVICE_CPU);
}

void worker_remember_source(Worker *worker) {
    worker->preferences->source = worker->state.source;
    Error error;
    /* A set-up is too much work to lose in a crash. */
    if (worker->state.source.kind == SOURCE_SCANNER && !preferences_save(worker->preferences, &error)) {
        worker_tell(worker, SEVERITY_WARNING, "The set-up is not kept for the next start: %s", error.message);
    }
}

/* True if the set-up has just ended. */
static bool collect_source(Worker *worker) {
    SourceSetup *setup = &worker->setup;
    if (!source_setup_collect(setup)) {
        return false;
    }
    if (setup->is_open) {
        if (setup->settings.kind == SOURCE_SCANNER && !setup->source.is_simulated) {
            worker_tell(worker, SEVERITY_NOTE, "The scanner is connected");
        }
        worker_tell_warnings(worker, "The source", &setup->source.warnings);
        source_start_run(&setup->source);
        worker_remember_source(worker);
    } else if (source_check_chosen(&setup->settings, &(Error){0})) {
        worker->state.source_failure = setup->error;
    }
    if (worker_scanner(worker)) {
        scanner_watch(worker_scanner(worker), worker_should_stop, worker);
    }
    return true;
}

bool worker_await_source(Worker *worker, const char *activity, Error *error) {
    SourceSetup *setup = &worker->setup;
    if (worker->roaming) {
        return FAIL_USAGE(error, "stop the handheld run first");
    }
    collect_source(worker);
    /* What kept it from opening may have been mended since. */
    if (!setup->is_running && !setup->is_open) {
        worker_start_source(worker);
    }
    if (setup->is_running) {
        static const char *const OPENING[] = {[SOURCE_SIMULATOR] = "Setting up the simulated scene",
                                              [SOURCE_RECORDING] = "Reading the recording",
                                              [SOURCE_SCANNER] = "Connecting to the scanner"};
        worker_show_progress(worker, OPENING[worker->state.source.kind], 0, 1);
        while (!collect_source(worker) && setup->is_running) {
            if (!worker_may_go_on(worker, error)) {
                return false;
            }
            mailbox_sleep(worker->mailbox, INFINITY);
        }
        mailbox_nudge(worker->mailbox);
        worker_show_progress(worker, activity, 0, 1);
    }
    return setup->is_open || FAIL(error, "%s", setup->error.message);
}

static void time_since(Worker *worker, const char *name, double start_ms) {
    timing_add_tool(&worker->timing_log, &worker->state.timing, name, platform_clock_ms() - start_ms);
}

typedef struct {
    Reconstructor *reconstructor;
    const Capture *capture;
} Delivery;

static void put_frame(void *context, int camera, uint32_t frame) {
    const Delivery *delivery = context;
    reconstructor_put_from(delivery->reconstructor, delivery->capture, camera, frame);
}

static bool check_can_scan(const Worker *worker, const Source *source, Error *error) {
    const Scanner *scanner = source_scanner(source);
    if (scanner && worker->wizard) {
        return FAIL_USAGE(error, "finish the calibration first, or leave it");
    }
    return !scanner || scanner_is_calibrated(scanner) ||
           FAIL_USAGE(error, "the scanner has no calibration; calibrate it, or choose a calibration file");
}

/* A scanner's warnings tell of the scans that it took again. */
static bool take_frames(Worker *worker, Source *source, Reconstructor *reconstructor, Error *error) {
    const bool is_taken =
        source->type->take(source, put_frame, &(Delivery){reconstructor, &source->capture}, error);
    if (source_scanner(source)) {
        worker_tell_warnings(worker, "The scanner", &source->warnings);
        source->warnings.count = 0;
    }
    return is_taken;
}

static Result *shoot(Worker *worker, Source *source, Error *error) {
    Workbench *bench = &worker->bench;
    if (!check_can_scan(worker, source, error) ||
        !darkroom_prepare(&bench->darkroom, bench->device, &source->capture, error)) {
        return NULL;
    }
    device_take_stages(bench->device, NULL);
    Reconstructor *reconstructor = bench->darkroom.reconstructor;
    const double start_ms = platform_clock_ms();
    if (!take_frames(worker, source, reconstructor, error)) {
        return NULL;
    }
    const double capture_ms = platform_clock_ms() - start_ms;
    Cloud cloud = {0};
    if (!reconstructor_run(reconstructor, &worker->state.settings, &cloud, error)) {
        return NULL;
    }
    Timeline timeline = {0};
    device_take_stages(bench->device, &timeline);
    Result *result = result_of_cloud(&cloud, error);
    if (result && source == &worker->setup.source) {
        const size_t uploaded_bytes = device_is_cuda(bench->device) ? capture_bytes(&source->capture) : 0;
        timing_add_scan(&worker->timing_log, &worker->state.timing, &timeline, result->points,
                        uploaded_bytes);
        timing_add_tool(&worker->timing_log, &worker->state.timing, "capture", capture_ms);
    }
    return result;
}

/* Takes over the result, which may be NULL after a failure. */
static bool make_live(Worker *worker, const Source *source, const char *name, Result *result, Error *error) {
    Workbench *bench = &worker->bench;
    Origin *origin = result ? origin_of_frames(&source->capture, source->is_simulated, error) : NULL;
    Revision *revision =
        origin ? revision_create(&bench->revisions, origin, &worker->state.settings, error) : NULL;
    origin_release(origin);
    if (!revision) {
        result_release(result);
        return false;
    }
    revision->result = result;
    darkroom_holds(&bench->darkroom, revision->origin);
    /* A run's scans share one id, until one of them is kept. */
    const uint32_t id = worker->live.id ? worker->live.id : ++worker->last_id;
    char numbered[LABEL_CAPACITY];
    snprintf(numbered, sizeof numbered, "Scan %u", id);
    worker->live = entry_create(id, name ? name : numbered, revision);
    return true;
}

static bool check_live(Worker *worker, const Source *source, Warnings *warnings, Error *error) {
    Workbench *bench = &worker->bench;
    const double start_ms = platform_clock_ms();
    Diagnosis diagnosis;
    const bool is_sound = diagnose_scan(&source->capture, bench->darkroom.reconstructor,
                                        &worker->live.revision->result->cloud, &diagnosis, warnings, error);
    device_take_stages(bench->device, NULL);
    time_since(worker, "diagnose", start_ms);
    if (is_sound) {
        worker->live.revision->origin->is_diagnosed = true;
        worker->live.revision->origin->misalignment_px = diagnosis.misalignment_px;
    }
    return device_check(bench->device, error) && is_sound;
}

/* The cloud is shown at once, and taken back if it then proves wrong. Until then, the window's snapshot keeps
 * the scan before on the screen. */
static bool take_live(Worker *worker, Source *source, const char *name, Warnings *warnings, Error *error) {
    worker_drop_live(worker);
    if (!make_live(worker, source, name, shoot(worker, source, error), error)) {
        return false;
    }
    worker_publish(worker);
    if (!check_live(worker, source, warnings, error)) {
        worker_drop_live(worker);
        return false;
    }
    capture_unpack(&source->capture);
    return true;
}

static bool keep_live(Worker *worker, Error *error) {
    const double start_ms = platform_clock_ms();
    const Entry entry = worker->live;
    const uint32_t points = entry.revision->result ? entry.revision->result->points : 0;
    worker->live = (Entry){0};
    const bool kept = worker_add_scan(worker, &entry, "Scan", error);
    revision_release(entry.revision);
    if (kept) {
        time_since(worker, "store", start_ms);
        worker_tell(worker, points > 0 ? SEVERITY_NOTE : SEVERITY_WARNING, "%s has %u points", entry.name,
                    points);
    }
    return kept;
}

bool worker_scan_from(Worker *worker, Source *source, const char *name, Error *error) {
    Warnings warnings = {0};
    if (!take_live(worker, source, name, &warnings, error)) {
        return false;
    }
    worker_tell_warnings(worker, worker->live.name, &warnings);
    worker_show_progress(worker, "Storing the frames", 0, 1);
    return keep_live(worker, error);
}

static bool scan(Worker *worker, const Task *task, Error *error) {
    return worker_await_source(worker, task->type->activity, error) &&
           worker_scan_from(worker, &worker->setup.source, NULL, error);
}

void studio_scan(Studio *studio) {
    static const TaskType type = {
        .activity = "Scanning", .failure = "Cannot scan", .can_cancel = true, .run = scan};
    mailbox_post(&studio->mailbox, &(Task){.type = &type}, NO_SCANS);
}

static bool has_same_cameras(const ScannerSetup *a, const ScannerSetup *b) {
    bool is_same = a->camera_count == b->camera_count;
    for (int i = 0; is_same && i < a->camera_count; i++) {
        is_same = strcmp(a->cameras[i].name, b->cameras[i].name) == 0;
    }
    return is_same;
}

static bool set_source(Worker *worker, const Task *task, Error *error) {
    (void)error;
    worker_end_handheld(worker, true);
    if (task->source.kind != SOURCE_SCANNER ||
        !has_same_cameras(&task->source.scanner, &worker->state.source.scanner)) {
        worker_close_wizard(worker);
    }
    worker->state.source = task->source;
    worker_change_source(worker);
    return true;
}

void studio_set_source(Studio *studio, const SourceSettings *source) {
    static const TaskType type = {.last_wins = true, .run = set_source};
    mailbox_post(&studio->mailbox, &(Task){&type, .source = *source}, NO_SCANS);
}

void worker_stop_run(Worker *worker, bool keeps_last) {
    worker_end_handheld(worker, keeps_last);
    worker->state.is_continuous = false;
    Error error;
    if (keeps_last && worker->live.revision && !keep_live(worker, &error)) {
        worker_tell(worker, SEVERITY_ERROR, "Cannot keep the last scan: %s", error.message);
    }
    worker_drop_live(worker);
    worker->live.id = 0;
}

static bool start_run(Worker *worker, const Task *task, Error *error) {
    StudioState *state = &worker->state;
    if (state->is_continuous) {
        return true;
    }
    if (!worker_await_source(worker, task->type->activity, error)) {
        return false;
    }
    state->is_continuous = true;
    state->scans_taken = state->scans_dropped = 0;
    worker->run_cancels = worker->cancels;
    source_start_run(&worker->setup.source);
    return true;
}

static bool stop_run(Worker *worker, const Task *task, Error *error) {
    (void)task, (void)error;
    worker_stop_run(worker, true);
    return true;
}

void studio_set_continuous(Studio *studio, bool is_on) {
    static const TaskType start = {
        .activity = "Scanning", .failure = "Cannot scan", .can_cancel = true, .run = start_run};
    static const TaskType stop = {.activity = "Storing the frames", .run = stop_run};
    mailbox_post(&studio->mailbox, &(Task){.type = is_on ? &start : &stop}, NO_SCANS);
}

static bool take_next_of_run(Worker *worker, const void *context, Error *error) {
    (void)context;
    /* After a failure of the GPU, the source may be being set up again. */
    if (worker->setup.is_running) {
        return true;
    }
    worker->state.scans_dropped += source_catch_up(&worker->setup.source);
    Warnings warnings = {0};
    if (!take_live(worker, &worker->setup.source, NULL, &warnings, error)) {
        return false;
    }
    if (worker->state.scans_taken++ == 0) {
        worker_tell_warnings(worker, worker->live.name, &warnings);
    }
    return true;
}

static void continue_run(Worker *worker) {
    Error error;
    worker->task_began = worker->bench.revisions.clock;
    if (atomic_load(&worker->mailbox->cancels) != worker->run_cancels) {
        worker_stop_run(worker, true);
    } else if (worker->setup.is_running || platform_clock_ms() < worker->setup.source.due_ms) {
        return;
    } else if (!worker_try(worker, take_next_of_run, NULL, &error)) {
        worker_tell(worker, SEVERITY_ERROR, "Scanning has stopped: %s", error.message);
        worker_stop_run(worker, false);
    }
    worker_restore_clouds(worker);
    worker_refresh_picture(worker);
    worker_show_progress(worker, "", 0, 1);
}

double worker_tend_source(Worker *worker) {
    SourceSetup *setup = &worker->setup;
    const bool has_ended = collect_source(worker);
    if (has_ended && worker->state.source_failure.message[0]) {
        worker_tell(worker, SEVERITY_ERROR, "Cannot use this source: %s", setup->error.message);
    }
    if (!setup->is_running && !setup->is_open) {
        worker->state.is_continuous = false;
    }
    if (has_ended) {
        worker_publish(worker);
    }
    if (worker->state.is_continuous) {
        continue_run(worker);
    }
    return worker->state.is_continuous && !setup->is_running ? setup->source.due_ms : INFINITY;
}

const Entry *worker_newest_frames(const Worker *worker) {
    if (worker->live.revision) {
        return &worker->live;
    }
    const ScanList *list = history_current(&worker->history);
    for (int i = list->count - 1; i >= 0; i--) {
        if (list->entries[i].revision->origin->kind == SCAN_OF_FRAMES) {
            return &list->entries[i];
        }
    }
    return NULL;
}
