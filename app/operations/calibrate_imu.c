#include "app/handheld/kalibr.h"
#include "app/handheld/rig_file.h"
#include "app/handheld/rig_report.h"
#include "app/handheld/tracking_camera.h"
#include "app/handheld/waved.h"
#include "app/job.h"
#include "vio/recording/recording.h"

typedef struct {
    const char *board;
    const char *scanner, *pair, *rig;
    const char *imu;
    double shot_offset_ms;
} CalibrateImuSettings;

static const CalibrateImuSettings defaults = {.shot_offset_ms = NAN};

/* A few times a cheap MEMS sensor's data sheet, which leaves room for its errors of scale. */
static const ImuNoise CONSUMER_NOISE = {
    .gyro_noise = 5e-4, .gyro_walk = 5e-5, .accel_noise = 6e-3, .accel_walk = 3e-3};

static const Parameter parameters[] = {
    {"board", FIELD(CalibrateImuSettings, board), .unit = "KIND:COLSxROWS:MM", .required = true,
     .help = "As for calibrate."},
    {"scanner", FIELD(CalibrateImuSettings, scanner), .unit = "FILE",
     .help = "If the scanner's first camera tracks: the scanner's calibration."},
    {"pair", FIELD(CalibrateImuSettings, pair), .unit = "FILE",
     .help = "If a separate camera does: a stereo calibration of the scanner's first camera with that one."},
    {"rig", FIELD(CalibrateImuSettings, rig), .unit = "FILE",
     .help = "Or a handheld rig, whose lens, noise and place of the scanner beside the camera are kept."},
    {"imu", FIELD(CalibrateImuSettings, imu), .unit = "FILE",
     .help = "The IMU's noise, as Kalibr's imu.yaml; otherwise that of a cheap sensor."},
    {"shot-offset", FIELD(CalibrateImuSettings, shot_offset_ms), .unit = "ms", .min = -1000, .max = 1000,
     .help =
         "Beside a separate camera: the time offset of the scanner's own; otherwise they count as alike."},
    {0},
};

static bool check(const void *untyped, Error *error) {
    const CalibrateImuSettings *settings = untyped;
    Board board;
    if (!!settings->scanner + !!settings->pair + !!settings->rig != 1) {
        return FAIL_USAGE(error, "give the tracking camera's lens by one of --scanner, --pair and --rig");
    }
    return board_parse(settings->board, &board, error);
}

static bool read_known(const CalibrateImuSettings *settings, TrackingCamera *camera, SensorRig *sensors,
                       Warnings *warnings, Error *error) {
    HandheldRig rig = {.sensors.imu_noise = CONSUMER_NOISE};
    if (!(settings->scanner ? tracking_camera_of_scanner(settings->scanner, camera, error)
          : settings->pair  ? tracking_camera_of_pair(settings->pair, camera, error)
                            : handheld_rig_read(settings->rig, &rig, error))) {
        return false;
    }
    *camera = settings->rig ? tracking_camera_of_rig(&rig) : *camera;
    *sensors = (SensorRig){camera->lens, rig.sensors.imu_noise, .imu_from_camera.rotation = mat3d_identity()};
    if (camera->is_scanners && !isnan(settings->shot_offset_ms)) {
        return FAIL_USAGE(error, "--shot-offset is for a separate tracking camera");
    }
    return !settings->imu || imu_noise_read(settings->imu, &sensors->imu_noise, warnings, error);
}

static void report_mounting(Report *report, const Mounting *mounting, const Waved *waved, uint64_t frames) {
    const Vec3d turn = vec3d_scale(mounting->rotation_sigma_rad, 180.0 / PI);
    const Vec3d shift = vec3d_scale(mounting->translation_sigma_m, MM_PER_M);
    report_set(report, "rotation_sigma_degrees", json_vector(turn));
    report_set(report, "translation_sigma_mm", json_vector(shift));
    report_number(report, "time_offset_sigma_ms", 1e3 * mounting->time_sigma_s);
    report_set(report, "determined", cJSON_CreateBool(mounting->is_determined));
    report_number(report, "frames", (double)frames);
    report_number(report, "views_used", (double)mounting->views_used);
    report_number(report, "rms_px", waved->rms_px);
    report_number(report, "misfit", mounting->misfit);
    report_number(report, "board_scale", mounting->board_scale);
    report_set(report, "gyro_bias_rad_s", json_vector(mounting->gyro_bias));
    report_set(report, "accel_bias_m_s2", json_vector(mounting->accel_bias));
    report_line(report, "Used %zu of %zu frames, at %.2f px RMS; the misfit is %.2f times the noise",
                mounting->views_used, (size_t)frames, waved->rms_px, mounting->misfit);
    report_line(report, "Standard deviations: %.1f, %.1f, %.1f mm; %.3f, %.3f, %.3f degrees; %.2f ms",
                shift.x, shift.y, shift.z, turn.x, turn.y, turn.z, 1e3 * mounting->time_sigma_s);
}

static bool calibrate(Job *job, const CalibrateImuSettings *settings, const Feed *feed, Mounting *mounting,
                      Error *error) {
    const Request *request = job->request;
    Report *report = job->report;
    Board board;
    Waved waved = {0};
    double start_ms = platform_clock_ms();
    bool done = board_parse(settings->board, &board, error) &&
                waved_read(feed, &board, &waved, &report->warnings, error);
    timeline_add_since(&report->timeline, "detect", start_ms);
    start_ms = platform_clock_ms();
    const Waving waving = {waved.views, waved.view_count, waved.samples, waved.sample_count,
                           feed->rig.imu_noise};
    done = done && mounting_calibrate(&waving, mounting, &report->warnings, error);
    timeline_add_since(&report->timeline, "solve", start_ms);
    if (done) {
        report_mounting(report, mounting, &waved, feed->frame_count);
    }
    waved_free(&waved);
    return done || FAIL_IN(error, "%s", request->input_names ? request->input_names[0] : request->inputs[0]);
}

static bool run(Job *job, const void *untyped, Error *error) {
    const CalibrateImuSettings *settings = untyped;
    Warnings *warnings = &job->report->warnings;
    TrackingCamera camera = {0};
    SensorRig sensors;
    const RecordingOptions options = {.rig = &sensors,
                                      .camera_file = settings->scanner ? settings->scanner
                                                     : settings->pair  ? settings->pair
                                                                       : settings->rig};
    Feed feed;
    if (!read_known(settings, &camera, &sensors, warnings, error) ||
        !recording_open(job->request->inputs[0], &options, &feed, NULL, warnings, error)) {
        return false;
    }
    Mounting mounting;
    const bool done = calibrate(job, settings, &feed, &mounting, error);
    feed_close(&feed);
    if (!done) {
        return false;
    }
    sensors.imu_from_camera = mounting.imu_from_camera;
    sensors.time_offset_s = mounting.time_offset_s;
    HandheldRig rig = tracking_camera_rig(&camera, &sensors);
    rig.shot_offset_s = isnan(settings->shot_offset_ms) ? rig.shot_offset_s : 1e-3 * settings->shot_offset_ms;
    return handheld_rig_deliver(job->request->output, &rig, job->report, error);
}

const Operation calibrate_imu_operation = {
    .name = "calibrate-imu",
    .topic = TOPIC_TRACKING,
    .summary = "Calibrate a handheld scanner's tracking camera against its IMU, from a recording of a board.",
    .details =
        "Finds where the camera sits on the IMU and how late its stamps are, with no starting guess. The "
        "recording comes from record-imu, or is any in EuRoC's layout.\n\n"
        "JSON: " RIG_REPORT_FIELDS "; rotation_sigma_degrees and translation_sigma_mm, along the IMU's axes; "
        "time_offset_sigma_ms; determined, false if the motion leaves them in doubt; frames; views_used; "
        "rms_px; "
        "misfit, about 1 if the noise explains the residuals; board_scale; gyro_bias_rad_s; accel_bias_m_s2.",
    .example = "calibrate-imu waved --board chess:11x8:15 --scanner rig.yaml -o handheld.yaml",
    .input = INPUT_PATH,
    .input_name = "RECORDING",
    .output = OUTPUT_OWN,
    .output_name = "HANDHELD.yaml",
    .own_formats = (const char *const[]){".yaml", ".yml", NULL},
    .parameters = parameters,
    DEFAULTS(defaults),
    .check = check,
    .run = run,
};
