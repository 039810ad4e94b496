#include "app/handheld/kalibr.h"
#include "app/handheld/rig_report.h"
#include "app/job.h"

enum {
    LAST_CAMERA = 99
};

static const KalibrFiles defaults = {.scanner_camera = UINT32_MAX};

static const Parameter parameters[] = {
    {"imu", FIELD(KalibrFiles, imu), .unit = "FILE", .required = true,
     .help = "Kalibr's imu.yaml, with the noise densities."},
    {"tracking-camera", FIELD(KalibrFiles, tracking_camera), .unit = "N", .max = LAST_CAMERA,
     .help = "The chain's camN that tracks."},
    {"scanner-camera", FIELD(KalibrFiles, scanner_camera), .unit = "N", .max = LAST_CAMERA,
     .help = "The chain's camN that is the scanner's first camera. It may be the one that tracks."},
    {"pair", FIELD(KalibrFiles, pair), .unit = "FILE",
     .help = "If that is not in the chain: a stereo calibration of it with the tracking camera."},
    {0},
};

static bool check(const void *untyped, Error *error) {
    const KalibrFiles *files = untyped;
    return (files->scanner_camera <= LAST_CAMERA) != (files->pair != NULL) ||
           FAIL_USAGE(error, "say where the scanner is, by either --scanner-camera N (0 if cam0 is its first "
                             "camera) or --pair FILE");
}

static bool run(Job *job, const void *untyped, Error *error) {
    KalibrFiles files = *(const KalibrFiles *)untyped;
    files.chain = job->request->inputs[0];
    HandheldRig rig;
    if (!kalibr_import(&files, &rig, &job->report->warnings, error)) {
        return false;
    }
    warnings_add(
        &job->report->warnings,
        "Kalibr's time offset holds for the stamps of its own recording; for live scanning, measure it "
        "with `nonius record-imu` and `nonius calibrate-imu --rig`");
    return handheld_rig_deliver(job->request->output, &rig, job->report, error);
}

const Operation import_kalibr_operation = {
    .name = "import-kalibr",
    .topic = TOPIC_TRACKING,
    .summary = "Make a handheld rig from Kalibr's calibration of cameras and an IMU.",
    .details = "The tracking camera must be a pinhole with radtan or equidistant distortion.\n\n"
               "JSON: " RIG_REPORT_FIELDS ".",
    .example = "import-kalibr camchain-imucam.yaml --imu imu.yaml --scanner-camera 1 -o handheld.yaml",
    .input = INPUT_PATH,
    .input_name = "CAMCHAIN",
    .output = OUTPUT_OWN,
    .output_name = "HANDHELD.yaml",
    .own_formats = (const char *const[]){".yaml", ".yml", NULL},
    .parameters = parameters,
    DEFAULTS(defaults),
    .check = check,
    .run = run,
};
