/* A handheld run, which takes its steps between other work. */
#include "app/handheld/handheld.h"
#include "app/handheld/hardware.h"
#include "app/handheld/recording.h"
#include "app/handheld/simulation.h"
#include "app/studio/worker.h"
#include "base/output_folder.h"

#include <stdlib.h>

static const double SHOWN_EVERY_MS = 30.0;
static const double COVERED_FROM_S = 5.0;
static const double COVERED_UNTIL_S = 8.0;

struct Roaming {
    HandheldChoice choice;
    Device *device;
    HandheldSource source;
    Handheld *run;
    OutputFolder folder;
    bool has_folder;
    Warnings warnings;
    unsigned cancels;
    double zero_ms; /* When the run's own clock began. */
    double shown_ms;
};

static bool open_simulation(const SourceSettings *settings, Roaming *roaming, Error *error) {
    HandheldSimulation simulation = HANDHELD_SIMULATION_DEFAULTS;
    simulation.kind = settings->rig;
    simulation.width = settings->size.width;
    simulation.height = settings->size.height;
    /* A scanner is made small to save time, which a full tracking camera would then use up. */
    if (simulation.width < simulation.tracking_width / 2) {
        simulation.tracking_width /= 2;
        simulation.tracking_height /= 2;
    }
    if (roaming->choice.is_covered) {
        simulation.blind_from_s = COVERED_FROM_S;
        simulation.blind_until_s = COVERED_UNTIL_S;
    }
    return handheld_simulate(roaming->device, &simulation, &roaming->source, error);
}

static bool open_hardware(Worker *worker, Roaming *roaming, Error *error) {
    const SourceSettings settings = {.kind = SOURCE_SCANNER, .scanner = worker->state.source.scanner};
    const HandheldSetup *sensors = &settings.scanner.handheld;
    if (!source_check_chosen(&settings, error)) {
        return false;
    }
    if (!sensors->imu_port[0] || !sensors->rig.text[0]) {
        return FAIL_USAGE(error, "set up the scanner's IMU and rig first");
    }
    /* The run needs the cameras and the projector for itself. */
    worker_leave_source(worker);
    source_setup_close(&worker->setup);
    return handheld_connect(roaming->device, &settings.scanner, &roaming->source, &roaming->warnings, error);
}

static bool open_source(Worker *worker, Roaming *roaming, Error *error) {
    if (roaming->choice.kind == SOURCE_SIMULATOR) {
        return open_simulation(&worker->state.source, roaming, error);
    }
    if (roaming->choice.kind == SOURCE_RECORDING) {
        return handheld_replay(roaming->choice.recording.text, &roaming->source, error);
    }
    return open_hardware(worker, roaming, error);
}

static void pass_on_warnings(Worker *worker, Roaming *roaming) {
    worker_tell_warnings(worker, "Handheld", &roaming->warnings);
    roaming->warnings.count = 0;
}

/* A recording that has shots is kept whatever became of the run: they cannot be taken again. */
static void close_roaming(Worker *worker, Roaming *roaming) {
    const bool has_shots = roaming->run && handheld_status(roaming->run)->shots > 0;
    handheld_destroy(roaming->run);
    handheld_source_close(&roaming->source);
    pass_on_warnings(worker, roaming);
    Error error;
    if (roaming->has_folder && output_folder_close(&roaming->folder, has_shots, &error)) {
        worker_tell(worker, SEVERITY_NOTE, "Recorded the run in %s", roaming->choice.record_to.text);
    } else if (roaming->has_folder && has_shots) {
        worker_tell(worker, SEVERITY_ERROR, "Cannot keep the recording: %s", error.message);
    }
    if (roaming->choice.kind == SOURCE_SCANNER && !atomic_load(&worker->mailbox->is_closing)) {
        worker_start_source(worker);
    }
    free(roaming);
}

static bool begin(Worker *worker, Roaming *roaming, Error *error) {
    const char *folder = roaming->choice.record_to.text;
    roaming->has_folder =
        folder[0] && output_folder_open_precious(&roaming->folder, folder, "handheld", error);
    if ((folder[0] && !roaming->has_folder) || !open_source(worker, roaming, error) ||
        (folder[0] && !handheld_record(&roaming->source, roaming->folder.aside.text, error))) {
        return false;
    }
    HandheldSettings settings = DEFAULT_HANDHELD;
    settings.scan = worker->state.settings;
    if (roaming->choice.max_speed_mm_s > 0.0) {
        settings.max_speed_mm_s = roaming->choice.max_speed_mm_s;
    }
    roaming->run = handheld_create(roaming->device, &roaming->source, &settings, error);
    return roaming->run;
}

static bool start(Worker *worker, const Task *task, Error *error) {
    if (worker->roaming) {
        return true;
    }
    worker_stop_run(worker, true);
    Roaming *roaming = calloc(1, sizeof *roaming);
    if (!roaming) {
        return FAIL_MEMORY(error);
    }
    roaming->choice = task->handheld;
    roaming->device = worker->bench.device;
    roaming->cancels = worker->cancels;
    if (!begin(worker, roaming, error)) {
        close_roaming(worker, roaming);
        return false;
    }
    worker->roaming = roaming;
    roaming->zero_ms = platform_clock_ms();
    timing_restart_scans(&worker->state.timing);
    worker->state.handheld = (HandheldView){.is_running = true,
                                            .is_recorded = roaming->has_folder,
                                            .runs = worker->state.handheld.runs + 1,
                                            .status = *handheld_status(roaming->run)};
    return true;
}

void studio_start_handheld(Studio *studio, const HandheldChoice *choice) {
    static const TaskType type = {
        .activity = "Starting the run", .failure = "Cannot start the run", .can_cancel = true, .run = start};
    mailbox_post(&studio->mailbox, &(Task){&type, .handheld = *choice}, NO_SCANS);
}

/* If the refinement fails, the model that was last shown is still worth having. */
static bool take_surface(Worker *worker, Roaming *roaming, Cloud *surface, Error *error) {
    const FuseSettings settings = {.gives_cloud = !roaming->choice.gives_mesh};
    if (handheld_finish(roaming->run, &roaming->warnings, error) &&
        worker_extract(worker, handheld_volume(roaming->run), &settings, surface, &roaming->warnings,
                       error)) {
        return true;
    }
    const Result *shown = worker->growing[GROWING_MODEL];
    if (!shown || !device_recover(roaming->device)) {
        return false;
    }
    worker_tell(worker, SEVERITY_WARNING, "The model is kept as it was last shown, since %s", error->message);
    cloud_free(surface);
    return cloud_copy(surface, &shown->cloud, worker->bench.cpu, error);
}

static void keep_model(Worker *worker, Roaming *roaming) {
    const double start_ms = platform_clock_ms();
    worker_show_progress(worker, "Refining the model", 0, 1);
    const NewSurface about = {
        .label = "Handheld run",
        .stem = "Handheld",
        .sources = &(Task){.scan_count = VISIBLE_SCANS.count},
        .world_from_surface = WORLD_FROM_HANDHELD,
        .views = handheld_status(roaming->run)->verdicts[SHOT_FUSED],
        .voxel = handheld_volume(roaming->run)->voxel,
        .is_simulated = roaming->source.is_simulated,
        .is_in_mm = true,
    };
    Cloud surface = {0};
    Error error;
    if (take_surface(worker, roaming, &surface, &error) &&
        worker_add_surface(worker, &surface, &about, &error)) {
        timing_add_tool(&worker->timing_log, &worker->state.timing, "refine", platform_clock_ms() - start_ms);
    } else {
        worker_tell(worker, SEVERITY_ERROR, "The run gave no model: %s", error.message);
    }
    cloud_free(&surface);
    device_take_stages(roaming->device, NULL);
}

void worker_end_handheld(Worker *worker, bool keeps_model) {
    Roaming *roaming = worker->roaming;
    if (!roaming) {
        return;
    }
    const bool could_stop = worker->can_stop;
    worker->can_stop = false;
    worker->roaming = NULL;
    if (keeps_model) {
        keep_model(worker, roaming);
    }
    for (int i = 0; i < GROWING_CLOUDS; i++) {
        result_release(worker->growing[i]);
        worker->growing[i] = NULL;
    }
    worker->state.handheld.is_running = false;
    close_roaming(worker, roaming);
    worker->can_stop = could_stop;
}

static bool stop(Worker *worker, const Task *task, Error *error) {
    (void)task, (void)error;
    worker_end_handheld(worker, true);
    return true;
}

void studio_stop_handheld(Studio *studio) {
    static const TaskType type = {.run = stop};
    mailbox_post(&studio->mailbox, &(Task){.type = &type}, NO_SCANS);
}

/* The run's own clouds last only until its next step. */
static bool show_copy(Result **shown, const Cloud *cloud, Error *error) {
    Cloud copy = {0};
    Result *result = NULL;
    if (cloud->count > 0) {
        const bool is_copied =
            cloud_copy(&copy, cloud, cloud->device, error) && device_finish(copy.device, error);
        result = is_copied ? result_create(&copy, copy.count, error) : NULL;
        cloud_free(&copy);
        if (!result) {
            return false;
        }
    }
    result_release(*shown);
    *shown = result;
    return true;
}

/* A fused shot takes a scan's place in the timing report; the work between shots joins the tools. */
static void note_stages(Worker *worker, const Roaming *roaming, bool has_fused) {
    Timeline timeline = {0};
    device_take_stages(roaming->device, &timeline);
    if (has_fused) {
        timing_add_scan(&worker->timing_log, &worker->state.timing, &timeline,
                        handheld_model(roaming->run)->count, 0);
        return;
    }
    for (const Stage *stage = timeline.stages; stage < timeline.stages + timeline.count; stage++) {
        timing_add_tool(&worker->timing_log, &worker->state.timing, stage->name, stage->duration_ms);
    }
}

static bool step(Worker *worker, Roaming *roaming, bool *has_news, Error *error) {
    const HandheldStatus before = worker->state.handheld.status;
    if (!handheld_step(roaming->run, &roaming->warnings, error)) {
        return false;
    }
    const HandheldStatus *now = handheld_status(roaming->run);
    worker->state.handheld.status = *now;
    const bool has_fused = now->model_revision != before.model_revision;
    const bool has_looked = now->unseen_revision != before.unseen_revision;
    *has_news = has_fused || has_looked || now->state != before.state || now->shots != before.shots;
    note_stages(worker, roaming, has_fused);
    pass_on_warnings(worker, roaming);
    return (!has_fused || show_copy(&worker->growing[GROWING_MODEL], handheld_model(roaming->run), error)) &&
           (!has_looked || show_copy(&worker->growing[GROWING_UNSEEN], handheld_unseen(roaming->run), error));
}

double worker_tend_handheld(Worker *worker) {
    Roaming *roaming = worker->roaming;
    if (!roaming) {
        return INFINITY;
    }
    const HandheldStatus *status = &worker->state.handheld.status;
    const bool is_cancelled = atomic_load(&worker->mailbox->cancels) != roaming->cancels;
    const double due_ms = roaming->zero_ms + 1e3 * status->seconds;
    if (!is_cancelled && roaming->choice.kind != SOURCE_SCANNER && platform_clock_ms() < due_ms) {
        return due_ms;
    }
    bool has_news = false;
    Error error;
    const bool has_failed = !is_cancelled && !step(worker, roaming, &has_news, &error);
    if (has_failed) {
        worker_tell(worker, SEVERITY_ERROR, "The run has stopped: %s", error.message);
        device_recover(roaming->device);
    }
    if (is_cancelled || has_failed || status->has_ended) {
        worker_end_handheld(worker, true);
        worker_tidy_memory(worker);
        worker_restore_clouds(worker);
        worker_show_progress(worker, "", 0, 1);
        return INFINITY;
    }
    if (has_news || platform_clock_ms() > roaming->shown_ms + SHOWN_EVERY_MS) {
        roaming->shown_ms = platform_clock_ms();
        worker_publish(worker);
    }
    return 0.0;
}
