#include "app/handheld/hardware.h"
#include "app/handheld/recording.h"
#include "app/handheld/run_report.h"
#include "app/surface_report.h"
#include "base/output_folder.h"
#include "scanner/simulator/motion/tour.h"

/* A run is long enough to be worth starting CUDA for. */
#define CPU_MS 1e5

typedef struct {
    bool simulate;
    const char *record;
    double seconds;
    double voxel;
    bool no_vio, no_compensation, no_refinement;
    HandheldSettings run;
    bool cloud;
    MeshSettings mesh;
    const char *scene;
    Size size;
    double blind[2];
    HandheldSimulation simulation;
} Settings;

static const Settings defaults = {.seconds = NAN,
                                  .voxel = NAN,
                                  .run = HANDHELD_DEFAULTS,
                                  .size = {1280, 1024},
                                  .blind = {NAN, NAN},
                                  .simulation = HANDHELD_SIMULATION_DEFAULTS};

static const char *const RIGS[] = {"stereo", "mono", NULL};

static const Parameter parameters[] = {
    {"simulate", FIELD(Settings, simulate),
     .help = "In place of a scanner, a simulated pass of 30 s around a part on a table."},
    {"record", FIELD(Settings, record), .unit = "FOLDER", .help = "Keep all the input, to run it again."},
    {"seconds", FIELD(Settings, seconds), .min = 0.1, .max = 1e6, .unit = "S", .help = "Stop after so long."},
    {"voxel", FIELD(Settings, voxel), .min = 1e-3, .max = 1e3, .unit = "mm",
     .help = "The finest detail; if left out, twice the spacing of the first shot's points."},
    {"max-speed", FIELD(Settings, run.max_speed_mm_s), .min = 0.1, .max = 1e4, .unit = "mm/s",
     .help = "It shoots while neither the scanner nor the scene in its view is faster."},
    {"new-view", FIELD(Settings, run.new_view_degrees), .min = 0, .max = 90, .unit = "degrees",
     .help = "It shoots only this far from every earlier shot."},
    {"max-depth", FIELD(Settings, run.scan.max_depth_mm), POSITIVE, .unit = "mm",
     .help = "Leave out what is farther from the scanner."},
    {"no-vio", FIELD(Settings, no_vio),
     .help = "Ignore the tracking camera: place shots by their shape, and compensate tremor alone."},
    {"no-compensation", FIELD(Settings, no_compensation), .help = "Decode each shot as if it were still."},
    {"no-refinement", FIELD(Settings, no_refinement),
     .help = "Give the live model, without refining all poses together at the end."},
    {"cloud", FIELD(Settings, cloud),
     .help = "Give a merged cloud, not a mesh. Formats that hold no faces get one anyway."},
    WATERTIGHT_PARAMETER(Settings, mesh.watertight),
    TRIANGLES_PARAMETER(Settings, mesh.triangles),
    {"scene", FIELD(Settings, scene), .unit = "MESH",
     .help = "The simulated part, in millimetres with z up; if left out, a casting."},
    {"rig", FIELD(Settings, simulation.kind), .choices = RIGS, .help = "Of the simulated scanner."},
    {"size", FIELD(Settings, size), .unit = "WxH", .min = 64, .max = 8192, .help = "Of its frames."},
    {"shared-camera", FIELD(Settings, simulation.shares_camera),
     .help = "It tracks with its own first camera, between sequences."},
    {"drift", FIELD(Settings, simulation.drift_mm_s), .max = 100, .unit = "mm/s",
     .help = "Of the simulated hand."},
    {"tremor", FIELD(Settings, simulation.tremor_mm), .max = 5, .unit = "mm",
     .help = "Its amplitude, at 8 Hz."},
    {"blind", FIELD(Settings, blind), .unit = "FROM,UNTIL",
     .help = "The simulated tracking camera is covered between these seconds."},
    {"seed", FIELD(Settings, simulation.seed), .unit = "N", .max = UINT32_MAX,
     .help = "Of the simulated noise."},
    {0},
};

static bool changes_simulation(const Settings *settings) {
    const HandheldSimulation *given = &settings->simulation;
    const HandheldSimulation *usual = &defaults.simulation;
    return settings->scene || given->kind != usual->kind || given->shares_camera ||
           given->drift_mm_s != usual->drift_mm_s || given->tremor_mm != usual->tremor_mm ||
           given->seed != usual->seed || !isnan(settings->blind[0]) ||
           settings->size.width != defaults.size.width || settings->size.height != defaults.size.height;
}

static bool check(const void *given, Error *error) {
    const Settings *settings = given;
    if (!settings->simulate && changes_simulation(settings)) {
        return FAIL_USAGE(
            error, "--scene, --rig, --size, --shared-camera, --drift, --tremor, --blind and --seed are for "
                   "--simulate");
    }
    return !settings->cloud || !(settings->mesh.watertight || settings->mesh.triangles) ||
           FAIL_USAGE(error, "--watertight and --triangles are for a mesh, so they cannot go with --cloud");
}

static HandheldSimulation simulation_of(const Settings *settings) {
    HandheldSimulation simulation = settings->simulation;
    simulation.width = settings->size.width;
    simulation.height = settings->size.height;
    simulation.seconds = fmin(settings->seconds, TOUR_SECONDS);
    simulation.blind_from_s = settings->blind[0];
    simulation.blind_until_s = settings->blind[1];
    return simulation;
}

/* A recording is a folder. */
static bool names_setup(const Request *request) {
    return request->input_count == 1 && platform_file_status(request->inputs[0]).kind == FILE_REGULAR &&
           (path_has_extension(request->inputs[0], ".yaml") ||
            path_has_extension(request->inputs[0], ".yml"));
}

static bool open_hardware(Job *job, const Settings *settings, HandheldSource *source, Error *error) {
    const char *path = job->request->inputs[0];
    ScannerSetup setup;
    if (isnan(settings->seconds)) {
        return FAIL_USAGE(error,
                          "a scanner does not stop by itself; say how long to scan, as in --seconds 60");
    }
    return setup_read(path, &setup, error) &&
           (handheld_connect(job->device, &setup, source, &job->report->warnings, error) ||
            FAIL_IN(error, "%s", path));
}

static bool open_source(Job *job, const Settings *settings, HandheldSource *source, Error *error) {
    const Request *request = job->request;
    if (request->input_count + settings->simulate != 1) {
        return FAIL_USAGE(error, "give one set-up file or recording, or --simulate");
    }
    if (!job_choose_device(job, CPU_MS, 0, error)) {
        return false;
    }
    if (names_setup(request)) {
        return open_hardware(job, settings, source, error);
    }
    const HandheldSimulation simulation = simulation_of(settings);
    return settings->simulate ? handheld_simulate(job->device, &simulation, source, error)
                              : handheld_replay(request->inputs[0], source, error);
}

static bool scan(Job *job, const Settings *settings, Handheld *run, Error *error) {
    Report *report = job->report;
    const HandheldStatus *status = handheld_status(run);
    while (!status->has_ended && !(status->seconds > settings->seconds)) {
        const HandheldStatus before = *status;
        if (!handheld_step(run, &report->warnings, error)) {
            return false;
        }
        tell_handheld_progress(&before, status);
        take_handheld_stages(job->device, report);
    }
    const double start_ms = platform_clock_ms();
    const bool done = handheld_finish(run, &report->warnings, error);
    device_take_stages(job->device, NULL);
    timeline_add_since(&report->timeline, "refine", start_ms);
    return done;
}

static bool give_model(Job *job, const Settings *settings, Handheld *run, Error *error) {
    const char *output = job->request->step_count == 1 ? job->request->output : NULL;
    const bool holds_faces = !output || path_has_extension(output, ".ply") ||
                             path_has_extension(output, ".stl") || path_has_extension(output, ".obj");
    if (settings->cloud || (!holds_faces && !settings->mesh.watertight && !settings->mesh.triangles)) {
        return cloud_copy(&job->cloud, handheld_model(run), job->device, error);
    }
    return tsdf_extract_mesh(handheld_volume(run), &settings->mesh, &job->cloud, &job->report->warnings,
                             error) &&
           report_mesh(job, error);
}

static bool run_source(Job *job, const Settings *settings, HandheldSource *source, bool *has_shots,
                       Error *error) {
    HandheldSettings chosen = settings->run;
    chosen.voxel_mm = fmax(settings->voxel, 0.0);
    chosen.uses_odometry = !settings->no_vio;
    chosen.compensates = !settings->no_compensation;
    chosen.refines = !settings->no_refinement;
    const HandheldSimulation simulation = simulation_of(settings);
    Handheld *run = handheld_create(job->device, source, &chosen, error);
    const bool done = run && scan(job, settings, run, error) &&
                      report_handheld(job, source, run, settings->simulate ? &simulation : NULL, error) &&
                      give_model(job, settings, run, error);
    *has_shots = run && handheld_status(run)->shots > 0;
    handheld_destroy(run);
    return done;
}

/* A recording that has shots is kept even if the run fails: they cannot be taken again. */
static bool run_recorded(Job *job, const Settings *settings, Error *error) {
    OutputFolder folder;
    if (settings->record && !output_folder_open_precious(&folder, settings->record, "handheld", error)) {
        return false;
    }
    HandheldSource source = {0};
    bool has_shots = false;
    const bool done = open_source(job, settings, &source, error) &&
                      (!settings->record || handheld_record(&source, folder.aside.text, error)) &&
                      run_source(job, settings, &source, &has_shots, error);
    handheld_source_close(&source);
    const bool is_kept =
        !settings->record || output_folder_close(&folder, has_shots, done ? error : &(Error){0});
    return done && is_kept;
}

static bool read_part(Job *job, const char *path, Cloud *part, Error *error) {
    return job_read_cloud(job, path, part, error) &&
           (part->triangle_count > 0 ||
            FAIL(error, "%s has no triangles: give a mesh, not bare points", path));
}

static bool run(Job *job, const void *given, Error *error) {
    Settings settings = *(const Settings *)given;
    Cloud part = {0};
    settings.simulation.part = settings.scene ? &part : NULL;
    const bool done = (!settings.scene || read_part(job, settings.scene, &part, error)) &&
                      run_recorded(job, &settings, error);
    cloud_free(&part);
    return done;
}

const Operation handheld_operation = {
    .name = "handheld",
    .topic = TOPIC_PARTS,
    .summary = "Scan a part with a scanner that is moved by hand, or replay such a run.",
    .details =
        "The scanner shoots by itself whenever it is steady over a new view. The motion during each shot is "
        "compensated; the shot is placed by tracking and ICP, and fused. The model is in millimetres, with z "
        "up.\n\nJSON: " HANDHELD_FIELDS_HELP "; for a mesh " MESH_FIELDS_HELP ".",
    .example = "handheld --simulate --size 640x512 --record pass -o part.ply",
    .input = INPUT_PATHS,
    .input_name = "[SETUP|RECORDING]",
    .output = OUTPUT_CLOUD_OPTIONAL,
    .parameters = parameters,
    DEFAULTS(defaults),
    .check = check,
    .run = run,
};
