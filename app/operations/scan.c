#include "app/pattern_settings.h"
#include "app/scan_steps.h"
#include "app/scanner_job.h"
#include "base/number.h"
#include "base/output_folder.h"
#include "base/words.h"

#define AXES_OF_SETUP ((CodedAxes)(CODE_BOTH + 1))

static const char *const AXES[] = {"x", "y", "both", "setup", NULL};

typedef struct {
    const char *save_capture;
    const char *calibration;
    const char *patterns;
    CodedAxes axes;
    const char *exposures;
    uint32_t pose;
    bool organized;
    ScanSettings scan;
} LiveScanSettings;

static const LiveScanSettings defaults = {.axes = AXES_OF_SETUP, .scan = SCAN_DEFAULTS};

static const Parameter parameters[] = {
    {"save-capture", FIELD(LiveScanSettings, save_capture), .unit = "FOLDER",
     .help = "Keep the raw frames, as a capture. Without a cloud to make, this needs no calibration."},
    {"calibration", FIELD(LiveScanSettings, calibration), .unit = "FILE",
     .help = "Use this calibration, not the set-up's."},
    PATTERNS_PARAMETER(LiveScanSettings),
    {"axis", FIELD(LiveScanSettings, axes), .choices = AXES,
     .help = "Code the projector's columns, its rows, both (for calibrating a projector), or what the set-up "
             "says."},
    {"exposures", FIELD(LiveScanSettings, exposures), .unit = "MS,MS...|auto",
     .help = "Use these exposures, not the set-up's; or choose them for the scene first."},
    {"pose", FIELD(LiveScanSettings, pose), .unit = "N", .min = 1, .max = MAX_SIMULATED_POSE,
     .help = "Of the board that a simulated scanner looks at."},
    SCAN_PARAMETERS(LiveScanSettings),
    {0},
};

static bool wants_assistant(const LiveScanSettings *settings) {
    return settings->exposures && word_is(settings->exposures, "auto");
}

static bool parse_exposures(const char *text, ScannerSetup *setup, Error *error) {
    const char *next = text;
    for (setup->exposure_count = 0; next && setup->exposure_count < MAX_EXPOSURES;) {
        next = number_parse(skip_blanks(next), &setup->exposures_ms[setup->exposure_count++]);
        if (next && !*next) {
            return true;
        }
        next = next && *next == ',' ? next + 1 : NULL;
    }
    return FAIL_USAGE(error, "--exposures takes auto, or 1 to %d times in ms such as 16.67,50, not \"%s\"",
                      MAX_EXPOSURES, text);
}

static bool check(const void *untyped, Error *error) {
    const LiveScanSettings *settings = untyped;
    return check_scan_settings(&settings->scan, error) &&
           (!settings->patterns || strlen(settings->patterns) < SETUP_WORD_CAPACITY ||
            FAIL_USAGE(error, "--patterns takes at most %d characters", SETUP_WORD_CAPACITY - 1));
}

static bool override(const LiveScanSettings *settings, ScannerSetup *setup, Error *error) {
    if (settings->calibration) {
        setup->calibration = path_join("", settings->calibration);
    }
    if (settings->patterns) {
        snprintf(setup->patterns, sizeof setup->patterns, "%s", settings->patterns);
    }
    if (settings->pose && !setup->simulated.board[0]) {
        return FAIL_USAGE(error, "--pose is for a simulated scanner whose set-up names a board");
    }
    setup->simulated.pose = settings->pose ? settings->pose - 1 : setup->simulated.pose;
    setup->axes = settings->axes != AXES_OF_SETUP ? settings->axes : setup->axes;
    return (!settings->exposures || wants_assistant(settings) ||
            parse_exposures(settings->exposures, setup, error)) &&
           (setup_check(setup, error) || (error->kind = ERROR_USAGE, false));
}

static bool make_cloud(Job *job, Scanner *scanner, const LiveScanSettings *settings, Error *error) {
    Reconstructor *reconstructor = reconstructor_create(job->device, scanner_capture(scanner), error);
    Diagnosis diagnosis;
    const bool done = reconstructor && scanner_scan(scanner, reconstructor, &settings->scan, &job->cloud,
                                                    &diagnosis, &job->report->warnings, error);
    reconstructor_free(reconstructor);
    if (!done) {
        return false;
    }
    report_scan(job->report, &diagnosis, &job->cloud);
    return settings->organized || compact_scan(&job->cloud, error);
}

static void report_counts(Report *report, const Scanner *scanner) {
    const ScannerCounts counts = scanner_counts(scanner);
    report_number(report, "frames", capture_frame_count(scanner_capture(scanner)));
    report_number(report, "retries", (double)counts.retries);
    report_number(report, "lost_frames", (double)counts.lost_frames);
    report_number(report, "unused_frames", (double)counts.unused_frames);
    report_exposures(report, scanner_setup(scanner));
}

/* `folder` is NULL unless the frames are kept. */
static bool scan(Job *job, const ScannerSetup *setup, const LiveScanSettings *settings, const char *folder,
                 Error *error) {
    const bool wants_cloud = job->request->output || job->request->step_count > 1 || !folder;
    if (wants_cloud && !setup->calibration.text[0] && !setup_is_simulated(setup)) {
        return FAIL(error,
                    "%s names no calibration, so there can be no cloud; record a board with --save-capture "
                    "and no -o, and give the captures to `nonius calibrate`",
                    job->request->inputs[0]);
    }
    Scanner *scanner = job_open_scanner(job, setup, error);
    bool done = scanner && (!wants_assistant(settings) ||
                            job_choose_exposures(job, scanner, USUAL_MOST_EXPOSURES, error));
    double start_ms = platform_clock_ms();
    done = done && (wants_cloud ? make_cloud(job, scanner, settings, error)
                                : scanner_take(scanner, NULL, &job->report->warnings, error));
    if (done) {
        const double end_ms = scanner_counts(scanner).last_frame_ms;
        timeline_add(&job->report->timeline, (Stage){"capture", 0, start_ms, end_ms - start_ms});
        report_counts(job->report, scanner);
    }
    if (done && folder) {
        start_ms = platform_clock_ms();
        scanner_unpack(scanner);
        done = capture_write(folder, scanner_capture(scanner), error);
        timeline_add_since(&job->report->timeline, "write", start_ms);
    }
    scanner_close(scanner);
    return done;
}

static bool run(Job *job, const void *untyped, Error *error) {
    const LiveScanSettings *settings = untyped;
    ScannerSetup setup;
    if (!job_read_setup(job, &setup, error) || !override(settings, &setup, error)) {
        return false;
    }
    if (!settings->save_capture) {
        return scan(job, &setup, settings, NULL, error);
    }
    OutputFolder folder;
    if (!output_folder_open(&folder, settings->save_capture, "scan", error) ||
        !output_folder_close(&folder, scan(job, &setup, settings, folder.aside.text, error), error)) {
        return false;
    }
    report_line(job->report, "Wrote %s", settings->save_capture);
    return true;
}

const Operation scan_operation = {
    .name = "scan",
    .topic = TOPIC_SCANNING,
    .summary = "Take a scan with cameras and a projector.",
    .details =
        "SETUP is a scanner's set-up file, or the word simulator. The cloud is as reconstruct gives it. A "
        "scan "
        "that is spoilt by a lost, late or repeated frame, or by motion, is taken again, and at last "
        "refused.\n\n"
        "JSON: simulated; frames of each camera; exposures_ms; retries; lost_frames; unused_frames; with "
        "--exposures auto, well_exposed, a share of the lit view; and with a cloud, reconstruct's fields.",
    .example = "scan scanner.yaml -o part.ply",
    .input = INPUT_PATH,
    .input_name = "SETUP",
    .output = OUTPUT_CLOUD_OPTIONAL,
    .parameters = parameters,
    DEFAULTS(defaults),
    .check = check,
    .run = run,
};
