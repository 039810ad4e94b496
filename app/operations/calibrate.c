#include "app/calibration_report.h"
#include "app/job.h"
#include "base/names.h"
#include "base/parallel.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct {
    const char *board;
    const char *images;
    const char *second_images;
    CalibrationSettings calibration;
} CalibrateSettings;

static const CalibrateSettings defaults = {.calibration = CALIBRATION_DEFAULTS};

static const Parameter parameters[] = {
    {"board", FIELD(CalibrateSettings, board), .unit = "KIND:COLSxROWS:MM", .required = true,
     .help =
         "chess, by its inner corners; circles; or acircles, with staggered rows. MM is from row to row."},
    {"images", FIELD(CalibrateSettings, images), .unit = "GLOB", .again = "second-images",
     .help =
         "A camera's images of the board, as a quoted pattern or a folder. Give it twice for two cameras."},
    {"second-images", FIELD(CalibrateSettings, second_images), .unit = "GLOB",
     .help = "The same as a second --images."},
    {"distortion", FIELD(CalibrateSettings, calibration.distortion), .choices = DISTORTION_NAMES,
     .help = "The terms of OpenCV's lens model that are fitted."},
    {"refine-board", FIELD(CalibrateSettings, calibration.refine_board),
     .help = "Fit the place of each point too, for a board that is not quite flat or true."},
    {0},
};

typedef struct {
    Calibrator calibrator;
    Calibration calibration;
    Names files[MAX_CAMERAS];
    Sighting sightings[MAX_VIEWS][MAX_CAMERAS];
} Work;

static bool check(const void *untyped, Error *error) {
    const CalibrateSettings *settings = untyped;
    Board board;
    return board_parse(settings->board, &board, error) &&
           (settings->images || !settings->second_images ||
            FAIL_USAGE(error, "--second-images needs --images, for the first camera"));
}

static bool check_inputs(const Request *request, const CalibrateSettings *settings, Error *error) {
    for (int i = 0; i < request->input_count; i++) {
        if (image_has_known_extension(request->inputs[i])) {
            return FAIL_USAGE(
                error, "%s is an image; name images by a pattern in quotes, as in --images \"left/*.png\"",
                request->inputs[i]);
        }
    }
    return (request->input_count > 0) != (settings->images != NULL) ||
           FAIL_USAGE(
               error,
               "calibrate takes either --images GLOB, once for each camera, or a capture for each pose");
}

static bool list_images(const char *pattern, Names *files, Error *error) {
    const bool is_folder = platform_file_status(pattern).kind == FILE_FOLDER;
    Names matches;
    if (!(is_folder ? names_in_folder(pattern, &matches, error)
                    : names_matching("", pattern, &matches, error))) {
        return false;
    }
    bool listed = true;
    for (size_t i = 0; listed && i < matches.count; i++) {
        const char *name = matches.items[i];
        listed = !image_has_known_extension(name) || path_name(name)[0] == '.' ||
                 names_add(files, path_join(is_folder ? pattern : "", name).text, error);
    }
    names_free(&matches);
    return listed && (files->count > 0 || FAIL(error, "no images match %s", pattern)) &&
           (files->count <= MAX_VIEWS ||
            FAIL(error, "%zu images match %s, but a calibration has at most %d views", files->count, pattern,
                 MAX_VIEWS));
}

static bool sight_image(const void *context, uint32_t index, Error *error) {
    Work *work = *(Work *const *)context;
    const uint32_t camera = index >= work->files[0].count;
    const size_t view = index - camera * work->files[0].count;
    Image image;
    if (!image_read(work->files[camera].items[view], 0, &image, error)) {
        return false;
    }
    const bool done =
        sighting_from_image(&work->calibrator.board, &image, &work->sightings[view][camera], error);
    image_free(&image);
    return done;
}

static bool add_images(Job *job, const CalibrateSettings *settings, Work *work, Error *error) {
    Names *files = work->files;
    work->calibrator.kind = settings->second_images ? CALIBRATE_STEREO : CALIBRATE_CAMERA;
    bool done = list_images(settings->images, &files[0], error) &&
                (!settings->second_images || list_images(settings->second_images, &files[1], error)) &&
                run_in_parallel((uint32_t)(files[0].count + files[1].count), sight_image, &work, error);
    if (done && settings->second_images && files[0].count != files[1].count) {
        warnings_add(&job->report->warnings, "the first camera has %zu images, and the second %zu",
                     files[0].count, files[1].count);
    }
    for (size_t view = 0; done && view < MAX(files[0].count, files[1].count); view++) {
        const char *names[MAX_CAMERAS];
        for (int camera = 0; camera < MAX_CAMERAS; camera++) {
            names[camera] = view < files[camera].count ? files[camera].items[view] : "(no image)";
        }
        done = calibrator_add(&work->calibrator, names, work->sightings[view], error);
    }
    return done;
}

static bool add_capture(Job *job, const char *path, Calibrator *calibrator, Error *error) {
    Capture capture;
    if (!capture_read_uncalibrated(path, &capture, error)) {
        return false;
    }
    const CalibrationKind kind = capture.camera_count == 1 ? CALIBRATE_PROJECTOR : CALIBRATE_STEREO;
    calibrator->kind = calibrator->view_count == 0 ? kind : calibrator->kind;
    Sighting sightings[MAX_CAMERAS];
    Path second;
    snprintf(second.text, sizeof second.text, kind == CALIBRATE_STEREO ? "%s (second camera)" : "%s", path);
    const bool done = (kind == calibrator->kind || FAIL(error, "%s has another number of cameras than %s",
                                                        path, calibrator->views[0].names[0])) &&
                      (sightings_from_capture(&calibrator->board, &capture, job->device, sightings, error) ||
                       FAIL_IN(error, "%s", path)) &&
                      calibrator_add(calibrator, (const char *[]){path, second.text}, sightings, error);
    capture_free(&capture);
    return done;
}

static bool calibrate(Job *job, const CalibrateSettings *settings, Work *work, Error *error) {
    const Request *request = job->request;
    Report *report = job->report;
    double start_ms = platform_clock_ms();
    bool done = board_parse(settings->board, &work->calibrator.board, error) &&
                (!settings->images || add_images(job, settings, work, error));
    for (int i = 0; done && i < request->input_count; i++) {
        done = add_capture(job, request->inputs[i], &work->calibrator, error);
    }
    timeline_add_since(&report->timeline, "detect", start_ms);
    start_ms = platform_clock_ms();
    if (!done ||
        !calibrator_solve(&work->calibrator, &settings->calibration, &work->calibration, &report->warnings,
                          error) ||
        !calibration_save(request->output, &work->calibration, error)) {
        return false;
    }
    timeline_add_since(&report->timeline, "solve", start_ms);
    report_calibration(report, &work->calibrator, &work->calibration);
    report_line(report, "Wrote %s", request->output);
    return true;
}

static bool run(Job *job, const void *untyped, Error *error) {
    /* Only decoding could use the GPU, and that is a small part of the work. */
    if (!check_inputs(job->request, untyped, error) || !job_choose_device(job, 0.0, 0.0, error)) {
        return false;
    }
    Work *work = calloc(1, sizeof *work);
    if (!work) {
        return FAIL_MEMORY(error);
    }
    const bool done = calibrate(job, untyped, work, error);
    calibrator_clear(&work->calibrator);
    for (int camera = 0; camera < MAX_CAMERAS; camera++) {
        names_free(&work->files[camera]);
        for (int view = 0; view < MAX_VIEWS; view++) {
            sighting_free(&work->sightings[view][camera]);
        }
    }
    free(work);
    return done;
}

const Operation calibrate_operation = {
    .name = "calibrate",
    .topic = TOPIC_SCANNING,
    .summary = "Calibrate a camera, two cameras, or a camera and a projector from views of a board.",
    .details =
        "Takes images, or a capture for each pose of the board. A capture with one camera calibrates the "
        "projector too, and needs patterns along both axes. Ten or more poses, tilted in different "
        "directions, are best.\n\n"
        "JSON: rms_px; baseline_mm; views_used; determined, false if the poses leave the rig in doubt; "
        "lenses, with each parameter and its sigma; views, each with its status and rms_px; advice.",
    .example = "calibrate --board chess:11x8:15 --images \"left/*.png\" --images \"right/*.png\" -o rig.yaml",
    .input = INPUT_PATHS,
    .input_name = "CAPTURE",
    .output = OUTPUT_OWN,
    .output_name = "RIG.yaml",
    .own_formats = (const char *const[]){".yaml", ".yml", NULL},
    .parameters = parameters,
    DEFAULTS(defaults),
    .check = check,
    .run = run,
};
