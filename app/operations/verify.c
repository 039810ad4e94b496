#include "app/job.h"
#include "app/reconstruct_settings.h"
#include "app/verification_report.h"
#include "base/platform.h"
#include "scanner/verification/html_report.h"

enum {
    MAX_VERIFIED_SCANS = 1000
};

typedef struct {
    VerificationSettings test;
    const char *calibration;
    const char *title;
    const char *note;
} Settings;

static const Settings defaults = {.test = VERIFICATION_DEFAULTS};

#define LENGTH(member) FIELD(Settings, test.member), .unit = "MM", .min = 1e-6, .max = 1e6

static const Parameter parameters[] = {
    {"diameter", LENGTH(diameter_mm), .help = "The spheres' calibrated diameter. Others are passed over."},
    {"length", LENGTH(length_mm), .help = "The calibrated distance between the centres of a ball bar."},
    {"bar-diameter", LENGTH(bar_diameter_mm), .help = "That of the bar's spheres, if it is not --diameter."},
    {"max-form", LENGTH(limits_mm[PROBING_FORM]), .help = "The limit on the probing error of form."},
    {"max-size", LENGTH(limits_mm[PROBING_SIZE]), .help = "The limit on the probing error of size."},
    {"max-spacing", LENGTH(limits_mm[SPHERE_SPACING]), .help = "The limit on the sphere-spacing error."},
    {"max-flatness", LENGTH(limits_mm[FLATNESS]), .help = "The limit on the flatness error."},
    {"artefact", FIELD(Settings, test.artefact), .choices = ARTEFACT_NAMES,
     .help = "What every scan shows. auto takes a bar, or else spheres, or else a flat."},
    {"fixed-radius", FIELD(Settings, test.fixed_radius),
     .help = "Take a bar's centres from spheres of the calibrated diameter, not of the fitted one."},
    {"max-angle", FIELD(Settings, test.max_angle_deg), .unit = "DEGREES", .min = 30, .max = 180,
     .help = "Use a sphere's points only this far from their middle. The report says so."},
    {"calibration", FIELD(Settings, calibration), .unit = "FILE",
     .help = "For captures: use this calibration, not the one that they name."},
    {"title", FIELD(Settings, title), .unit = "TEXT", .help = "The report's heading."},
    {"note", FIELD(Settings, note), .unit = "TEXT",
     .help = "Shown below it: the operator, serial numbers, the temperature."},
    {0},
};

static bool check(const void *settings, Error *error) {
    const VerificationSettings *test = &((const Settings *)settings)->test;
    const bool has_diameter = !isnan(test->diameter_mm) || !isnan(test->bar_diameter_mm);
    if (!has_diameter && (!isnan(test->limits_mm[PROBING_SIZE]) || test->fixed_radius)) {
        return FAIL_USAGE(error, "--%s needs the calibrated --diameter",
                          test->fixed_radius ? "fixed-radius" : "max-size");
    }
    return isnan(test->limits_mm[SPHERE_SPACING]) || !isnan(test->length_mm) ||
           FAIL_USAGE(error, "--max-spacing needs the bar's calibrated --length");
}

static bool is_capture(const char *path) {
    return platform_file_status(path).kind == FILE_FOLDER || path_has_extension(path, ".yaml") ||
           path_has_extension(path, ".yml");
}

/* With the defaults of reconstruct, into job->cloud. Of what that reports, only warnings and times are kept.
 */
static bool reconstruct_capture(Job *job, const char *path, const char *calibration, Error *error) {
    ReconstructSettings settings = *(const ReconstructSettings *)reconstruct_operation.defaults;
    settings.calibration = calibration;
    const Request request = {
        .steps = {{&reconstruct_operation, &settings}}, .step_count = 1, .inputs = &path, .input_count = 1};
    Report report = {0};
    Job own = {.request = &request,
               .cpu = job->cpu,
               .device = job->device,
               .report = &report,
               .choice = job->choice};
    const bool done = job_run_step(&own, &request.steps[0], error);
    job->device = own.device;
    job->cloud = own.cloud;
    for (int i = 0; i < report.warnings.count; i++) {
        warnings_add(&job->report->warnings, "%s: %s", path, report.warnings.messages[i]);
    }
    for (int i = 0; i < report.timeline.count; i++) {
        timeline_add(&job->report->timeline, report.timeline.stages[i]);
    }
    report_free(&report);
    return done || (!strstr(error->message, path) && FAIL_IN(error, "%s", path));
}

/* What tells an input from the others: its path without the folders that all have in common. */
static const char *short_name(const Request *request, int input) {
    if (request->input_names) {
        return request->input_names[input];
    }
    const char *path = request->inputs[input];
    const char *name = path;
    for (const char *at = path; *at; at++) {
        for (int i = 0; i < request->input_count; i++) {
            if (strncmp(request->inputs[i], path, (size_t)(at - path) + 1) != 0) {
                return name;
            }
        }
        if (path_is_separator(*at) && at[1] && strcmp(at + 1, "capture.yaml") != 0) {
            name = at + 1;
        }
    }
    return name;
}

/* The fits are sums over a few thousand to a million points, in doubles, so they stay on the CPU. */
static bool measure_cloud(Job *job, const char *name, Verification *verification, Error *error) {
    if (job->device) {
        device_stage(job->device, NULL);
    }
    const double start_ms = platform_clock_ms();
    const bool done =
        cloud_move(&job->cloud, job->cpu, error) && verification_add(verification, &job->cloud, name, error);
    timeline_add_since(&job->report->timeline, "measure", start_ms);
    return done;
}

static bool measure_inputs(Job *job, const Settings *settings, Verification *verification, Error *error) {
    const Request *request = job->request;
    if (job->cloud.device) {
        if (settings->calibration) {
            return FAIL_USAGE(error, "this scan is reconstructed already, so --calibration comes too late");
        }
        const char *name = request->input_count > 0 ? short_name(request, 0) : "the scan";
        return measure_cloud(job, name, verification, error);
    }
    if (request->input_count > MAX_VERIFIED_SCANS) {
        return FAIL_USAGE(error, "verify takes up to %d scans, not %d", MAX_VERIFIED_SCANS,
                          request->input_count);
    }
    bool done = true;
    for (int i = 0; done && i < request->input_count; i++) {
        const char *path = request->inputs[i];
        cloud_free(&job->cloud);
        if (is_capture(path)) {
            done = reconstruct_capture(job, path, settings->calibration, error);
        } else if (settings->calibration) {
            done = FAIL_USAGE(error, "%s is no capture, so --calibration cannot apply to it", path);
        } else {
            done = job_read_cloud(job, path, &job->cloud, error);
        }
        done = done && measure_cloud(job, short_name(request, i), verification, error);
    }
    return done;
}

static bool write_page(Job *job, const Settings *settings, const Verification *verification, Error *error) {
    const ReportHeading heading = {settings->title, settings->note, "Nonius " NONIUS_VERSION, time(NULL),
                                   &job->report->warnings};
    const double start_ms = platform_clock_ms();
    const bool written = html_report_write(job->request->output, verification, &heading, error);
    timeline_add_since(&job->report->timeline, "write", start_ms);
    return written;
}

static bool run(Job *job, const void *untyped, Error *error) {
    const Settings *settings = untyped;
    const char *output = job->request->output;
    Verification verification = {.settings = settings->test};
    const bool done = measure_inputs(job, settings, &verification, error) &&
                      verification_check_complete(&verification, error) &&
                      (!output || write_page(job, settings, &verification, error));
    if (done) {
        report_verification(job->report, &verification);
    }
    if (done && output) {
        report_line(job->report, "Wrote %s", output);
    }
    verification_free(&verification);
    return done;
}

const Operation verify_operation = {
    .name = "verify",
    .topic = TOPIC_SCANNING,
    .summary = "Measure the scanner's errors on spheres, ball bars and flats.",
    .details =
        "After VDI/VDE 2634 part 2. Each SCAN is a cloud in millimetres or a capture, and shows an artefact "
        "in "
        "one position. If an error exceeds its limit, the report is still written, and the exit status is "
        "3.\n\n"
        "JSON: verdict, which is pass, fail, or none without limits; probing_form, probing_size, "
        "sphere_spacing and flatness, each with worst_mm, limit_mm, positions and verdict; artefacts, with "
        "each one's own figures.",
    .example = "verify bar1 bar2 bar3 -o report.html --diameter 40 --length 150 --max-spacing 0.015",
    .input = INPUT_CLOUDS,
    .input_name = "SCAN",
    .output = OUTPUT_OWN,
    .output_is_optional = true,
    .output_name = "REPORT.html",
    .own_formats = (const char *const[]){".html", ".htm", NULL},
    .parameters = parameters,
    DEFAULTS(defaults),
    .check = check,
    .run = run,
};
