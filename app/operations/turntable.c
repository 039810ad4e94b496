#include "app/scan_steps.h"
#include "app/surface_report.h"
#include "app/turntable/round.h"
#include "app/turntable/table_job.h"
#include "base/number.h"

#include <stdlib.h>

extern const Operation fuse_operation;

typedef struct {
    RoundPlan plan;
    const char *views;
    TableOptions table;
    /* These are handed on to fuse. */
    double voxel;
    bool cloud, watertight;
    uint32_t triangles;
} Settings;

static const char *const FUSE_OPTIONS[] = {"voxel", "cloud", "watertight", "triangles"};

static const Settings defaults = {.plan = {.stops = USUAL_TABLE_STOPS, .scan = SCAN_DEFAULTS},
                                  .table = TABLE_OPTION_DEFAULTS,
                                  .voxel = NAN};

static const Parameter parameters[] = {
    {"stops", FIELD(Settings, plan.stops), .unit = "N", .min = MIN_TABLE_STOPS, .max = MAX_TABLE_STOPS,
     .help = "Scans in one round. Without a calibrated axis, take eight or more."},
    {"turn-over", FIELD(Settings, plan.turns_over),
     .help = "Then ask for the part to be turned over, scan a second round, and join the two."},
    {"views", FIELD(Settings, views), .unit = "FOLDER",
     .help = "A new folder for the views and their poses; if left out, one named after the output."},
    TABLE_PARAMETERS(Settings),
    {"voxel", FIELD(Settings, voxel), POSITIVE, .unit = "MM", .help = "The finest detail, as for fuse."},
    {"cloud", FIELD(Settings, cloud), .help = "Give a merged cloud, not a mesh."},
    WATERTIGHT_PARAMETER(Settings, watertight),
    TRIANGLES_PARAMETER(Settings, triangles),
    {"min-contrast", FIELD(Settings, plan.scan.min_contrast_percent), .unit = "PERCENT", .max = 50,
     .help = "As for scan."},
    {"max-sigma", FIELD(Settings, plan.scan.max_sigma_mm), .unit = "MM", POSITIVE, .help = "As for scan."},
    {0},
};

/* Checked. The caller frees them. NULL on failure. */
static void *fuse_settings(const Settings *settings, Error *error) {
    void *fusing = malloc(fuse_operation.settings_bytes);
    bool done = fusing || FAIL_MEMORY(error);
    if (done) {
        memcpy(fusing, fuse_operation.defaults, fuse_operation.settings_bytes);
    }
    for (size_t i = 0; done && i < COUNT_OF(FUSE_OPTIONS); i++) {
        char text[NUMBER_CAPACITY];
        parameter_format(parameter_find(parameters, FUSE_OPTIONS[i]), settings, text, sizeof text);
        done = !text[0] || parameter_parse(parameter_find(fuse_operation.parameters, FUSE_OPTIONS[i]), text,
                                           fusing, error);
    }
    if (!done || !fuse_operation.check(fusing, error)) {
        free(fusing);
        return NULL;
    }
    return fusing;
}

static bool check(const void *given, Error *error) {
    const Settings *settings = given;
    void *fusing = fuse_settings(settings, error);
    const bool is_sound = fusing && table_options_check(&settings->table, error);
    free(fusing);
    return is_sound;
}

static bool fuse_views(Job *job, const Settings *settings, const ViewFolder *folder, Error *error) {
    const Request *request = job->request;
    Request of_views = *request;
    of_views.inputs = (const char **)folder->files.items;
    of_views.input_count = (int)folder->files.count;
    const Path poses = path_join(folder->path.text, POSES_FILE_NAME);
    void *fusing = fuse_settings(settings, error);
    job->request = &of_views;
    const bool fused =
        fusing &&
        parameter_parse(parameter_find(fuse_operation.parameters, "poses"), poses.text, fusing, error) &&
        fuse_operation.run(job, fusing, error);
    job->request = request;
    free(fusing);
    return fused;
}

static bool place_views(Job *job, TableViews *views, const ViewFolder *folder, Error *error) {
    Report *report = job->report;
    TableFit placement;
    device_stage(job->device, "align");
    const bool placed = table_views_place(views, &placement, &report->warnings, error);
    device_stage(job->device, NULL);
    if (!placed || !view_folder_write_poses(folder, views, error)) {
        return false;
    }
    report_set(report, "folder", cJSON_CreateString(folder->path.text));
    report_placement(report, &placement, views->count);
    report_line(report, "The views and their poses are in %s", folder->path.text);
    return true;
}

/* The job must not be run again on the CPU: that would scan it all anew. */
static void tell_what_is_kept(const ViewFolder *folder, int posed_views, Error *error) {
    const Error cause = *error;
    const bool has_poses = (size_t)posed_views == folder->files.count;
    error_set(error, ERROR_FAILED, "%.700s. %zu %s kept in %s, for `nonius fuse --align%s`", cause.message,
              folder->files.count, folder->files.count == 1 ? "view is" : "views are", folder->path.text,
              has_poses ? " --poses " POSES_FILE_NAME : "");
}

static bool scan_part(Job *job, const Settings *settings, ViewFolder *folder, Error *error) {
    TableSetup table = {0};
    TableViews views = {0};
    Scanner *scanner = job_open_with_table(job, &settings->table, &table, error);
    bool done = scanner &&
                scan_rounds(job, scanner, &table, &settings->plan, CONSOLE_ATTENDANT, folder, &views, error);
    scanner_close(scanner);
    done = done && place_views(job, &views, folder, error);
    const int posed_views = done                  ? views.count
                            : table.is_calibrated ? MIN(views.count, (int)settings->plan.stops)
                                                  : 0;
    table_views_free(&views);
    const bool wants_surface = job->request->output || job->request->step_count > 1;
    done = done && (!wants_surface || fuse_views(job, settings, folder, error));
    if (!done && folder->files.count > 0) {
        device_recover(job->device);
        tell_what_is_kept(folder, posed_views, error);
    }
    return done;
}

static bool run(Job *job, const void *given, Error *error) {
    const Settings *settings = given;
    if (!settings->views && !job->request->output) {
        return FAIL_USAGE(error,
                          "turntable needs a place for its result: add -o part.stl, or --views FOLDER");
    }
    ViewFolder folder;
    const bool done = view_folder_open(&folder, settings->views, job->request->output, error) &&
                      scan_part(job, settings, &folder, error);
    view_folder_close(&folder);
    return done;
}

const Operation turntable_operation = {
    .name = "turntable",
    .topic = TOPIC_SCANNING,
    .summary = "Scan a part all round on a turntable, and fuse the views.",
    .details = "SETUP is a scanner's set-up file, or the word simulator. Put the part on the table first. "
               "Each view, less "
               "the table and the background, is written as it is taken, and stays if a later step fails. "
               "The views are "
               "placed by the table's axis, or without one from no poses, and refined together. The result "
               "is in the "
               "first view's frame; without -o, the views are not fused.\n\n"
               "JSON: simulated; drive; views; folder; pairs, the number that overlap; rms_mm between them; "
               "correction_degrees, the most that refining turned a view; and with a result, fuse's fields.",
    .example = "turntable scanner.yaml --table table.yaml --turn-over --watertight -o part.stl",
    .input = INPUT_PATH,
    .input_name = "SETUP",
    .output = OUTPUT_CLOUD_OPTIONAL,
    .parameters = parameters,
    DEFAULTS(defaults),
    .check = check,
    .run = run,
};
