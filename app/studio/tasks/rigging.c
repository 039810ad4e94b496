/* Making a handheld rig: from Kalibr's files, or by waving the scanner before a board. */
#include "app/handheld/hardware.h"
#include "app/handheld/kalibr.h"
#include "app/handheld/rig_file.h"
#include "app/handheld/rig_report.h"
#include "app/handheld/sensor_recording.h"
#include "app/handheld/tracking_camera.h"
#include "app/studio/folders.h"
#include "app/studio/worker.h"

/* Looking for the board in every frame would not keep up with the camera. */
static const double SHOWN_EVERY_MS = 200.0;

/* A rig that Kalibr made may be for another camera than the set-up names so far; a run refuses that. */
static void adopt(Worker *worker, const Path *path, const Report *report) {
    RigState *state = &worker->state.scanner.rig;
    snprintf(state->figures, sizeof state->figures, "%s", report->text ? report->text : "");
    state->figures_of = worker->state.source.scanner.handheld.rig = *path;
    worker_remember_source(worker);
    worker_tell(worker, SEVERITY_NOTE, "The scanner now uses the handheld rig in %s", path->text);
}

static bool import(Worker *worker, const Task *task, Error *error) {
    const KalibrChoice *choice = &task->kalibr;
    const KalibrFiles files = {choice->chain.text, choice->imu.text, choice->tracking_camera,
                               choice->scanner_camera, choice->pair.text[0] ? choice->pair.text : NULL};
    HandheldRig rig;
    Report report = {0};
    const bool done = kalibr_import(&files, &rig, &report.warnings, error) &&
                      handheld_rig_deliver(task->text.text, &rig, &report, error);
    if (done) {
        adopt(worker, &task->text, &report);
        warnings_add(&report.warnings, "its time offset holds for its own recording; to measure yours, "
                                       "calibrate with the lens of this rig");
        worker_tell_warnings(worker, "Kalibr", &report.warnings);
    }
    report_free(&report);
    return done;
}

void studio_import_kalibr(Studio *studio, const KalibrChoice *choice, const char *path) {
    static const TaskType type = {.failure = "Cannot import Kalibr's files", .run = import};
    mailbox_post(&studio->mailbox, &(Task){&type, .text = path_join("", path), .kalibr = *choice}, NO_SCANS);
}

typedef struct {
    Worker *worker;
    const WavingPlan *plan;
    const char *lens_option, *lens_file; /* As calibrate-imu takes them. */
    TrackingCamera camera;
    Path folder;
    double shown_ms;
    Report report;
} Session;

static bool read_rigs_lens(Session *session, const HandheldSetup *handheld, Error *error) {
    HandheldRig rig;
    if (!handheld_rig_read(handheld->rig.text, &rig, error)) {
        return false;
    }
    session->camera = tracking_camera_of_rig(&rig);
    return rig.shares_camera == !handheld->camera.name[0] ||
           FAIL(error, "%s is for tracking with %s", handheld->rig.text,
                rig.shares_camera ? "the scanner's own camera" : "a separate camera");
}

/* Before the operator has waved in vain. */
static bool read_lens(Session *session, Error *error) {
    const ScannerSetup *setup = &session->worker->state.source.scanner;
    if (session->plan->keeps_lens) {
        session->lens_option = "rig";
        session->lens_file = setup->handheld.rig.text;
        return read_rigs_lens(session, &setup->handheld, error);
    }
    if (setup->handheld.camera.name[0]) {
        session->lens_option = "pair";
        session->lens_file = session->plan->pair.text;
        return session->lens_file[0] ? tracking_camera_of_pair(session->lens_file, &session->camera, error)
                                     : FAIL_USAGE(error, "choose a stereo calibration of the scanner's first "
                                                         "camera with the tracking camera");
    }
    session->lens_option = "scanner";
    session->lens_file = setup->calibration.text;
    return session->lens_file[0] ? tracking_camera_of_scanner(session->lens_file, &session->camera, error)
                                 : FAIL_USAGE(error, "calibrate the scanner first");
}

static bool watch(void *context, const Image *frame, const SensorCount *count, Error *error) {
    Session *session = context;
    Worker *worker = session->worker;
    const TrackingLens *lens = &session->camera.lens;
    if (frame->width != lens->width || frame->height != lens->height) {
        return FAIL(error, "%s is a calibration for %ux%u pixels, but the tracking camera has %ux%u",
                    session->lens_file, lens->width, lens->height, frame->width, frame->height);
    }
    if (platform_clock_ms() > session->shown_ms + SHOWN_EVERY_MS) {
        if (!worker_show_image(worker, frame, &session->plan->board, error)) {
            return false;
        }
        worker_show_progress(worker, "Wave the scanner before the board", (int)(1e3 * count->seconds),
                             (int)(1e3 * session->plan->seconds));
        session->shown_ms = platform_clock_ms();
    }
    return worker_may_go_on(worker, error);
}

static bool record(Session *session, Error *error) {
    Worker *worker = session->worker;
    const SensorPlan plan = {session->plan->seconds, watch, session};
    HandheldSource source;
    const bool done = handheld_connect_sensors(worker->bench.device, &worker->state.source.scanner, &source,
                                               &session->report.warnings, error) &&
                      record_sensors(&source, session->folder.text, &plan, &(SensorCount){0}, error);
    handheld_source_close(&source);
    return done;
}

static bool solve(Session *session, const char *path, Error *error) {
    worker_show_progress(session->worker, "Calibrating the rig", 0, 1);
    cJSON *options = cJSON_CreateObject();
    cJSON_AddStringToObject(options, "board", board_name(&session->plan->board).text);
    cJSON_AddStringToObject(options, session->lens_option, session->lens_file);
    const ToolCall call = {
        operation_find("calibrate-imu"),  options, (const char *[]){session->folder.text}, 1, path,
        (const char *[]){"the recording"}};
    const bool done = workbench_run(&session->worker->bench, &call, &(Cloud){0}, &session->report, error);
    cJSON_Delete(options);
    return done;
}

static bool calibrate(Worker *worker, const Task *task, Error *error) {
    if (worker->roaming) {
        return FAIL_USAGE(error, "stop the handheld run first");
    }
    Session session = {worker, &task->waving, .shown_ms = -INFINITY};
    if (!read_lens(&session, error) || !journal_begin(&worker->journal, error)) {
        return false;
    }
    /* The recording needs the cameras for itself. */
    worker_stop_run(worker, true);
    worker_leave_source(worker);
    source_setup_close(&worker->setup);
    RigState *state = &worker->state.scanner.rig;
    state->is_calibrating = true;
    state->board = task->waving.board;
    worker_show_progress(worker, task->type->activity, 0, 1);

    session.folder = path_aside(path_join(worker->journal.folder.text, "waved").text);
    const bool done = folder_create(session.folder.text, error) && record(&session, error) &&
                      solve(&session, task->text.text, error);
    file_remove_tree(session.folder.text);
    if (done) {
        adopt(worker, &task->text, &session.report);
    }
    worker_tell_warnings(worker, "The rig", &session.report.warnings);
    report_free(&session.report);
    state->is_calibrating = false;
    worker_start_source(worker);
    return done;
}

void studio_calibrate_rig(Studio *studio, const WavingPlan *plan, const char *path) {
    static const TaskType type = {.activity = "Hold the scanner still",
                                  .failure = "Cannot calibrate the rig",
                                  .can_cancel = true,
                                  .run = calibrate};
    mailbox_post(&studio->mailbox, &(Task){&type, .text = path_join("", path), .waving = *plan}, NO_SCANS);
}
