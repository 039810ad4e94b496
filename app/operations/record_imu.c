#include "app/handheld/hardware.h"
#include "app/handheld/sensor_recording.h"
#include "app/scanner_job.h"
#include "base/output_folder.h"

typedef struct {
    double seconds;
} RecordSettings;

static const RecordSettings defaults = {.seconds = 30.0};

static const Parameter parameters[] = {
    {"seconds", FIELD(RecordSettings, seconds), .unit = "s", .min = 0.1, .max = 600,
     .help = "How long to record."},
    {0},
};

static bool record(Job *job, const ScannerSetup *setup, const char *folder, double seconds,
                   SensorCount *count, Error *error) {
    HandheldSource source;
    if (!handheld_connect_sensors(job->device, setup, &source, &job->report->warnings, error)) {
        return false;
    }
    report_set(job->report, "simulated", cJSON_CreateBool(source.is_simulated));
    if (source.is_simulated) {
        report_line(job->report, "The camera is simulated");
    }
    const bool done = record_sensors(&source, folder, &(SensorPlan){.seconds = seconds}, count, error);
    handheld_source_close(&source);
    return done;
}

static bool run(Job *job, const void *untyped, Error *error) {
    const RecordSettings *settings = untyped;
    ScannerSetup setup;
    OutputFolder folder;
    if (!job_read_setup(job, &setup, error) || !job_choose_device(job, 0.0, 0.0, error) ||
        !output_folder_open_precious(&folder, job->request->output, "record-imu", error)) {
        return false;
    }
    SensorCount count = {0};
    if (!output_folder_close(
            &folder, record(job, &setup, folder.aside.text, settings->seconds, &count, error), error)) {
        return false;
    }
    report_number(job->report, "frames", count.frames);
    report_number(job->report, "samples", count.samples);
    report_line(job->report, "Wrote %u frames and %u samples to %s", count.frames, count.samples,
                job->request->output);
    return true;
}

const Operation record_imu_operation = {
    .name = "record-imu",
    .topic = TOPIC_TRACKING,
    .summary = "Record a handheld scanner's tracking camera and IMU, for calibrate-imu.",
    .details =
        "The set-up needs a `handheld` section, but no rig yet. Keep a fixed board in view, and turn the "
        "scanner to and fro about all three axes while you move it.\n\n"
        "JSON: frames; samples; simulated.",
    .example = "record-imu scanner.yaml --seconds 30 -o waved",
    .input = INPUT_PATH,
    .input_name = "SETUP",
    .output = OUTPUT_OWN,
    .output_name = "FOLDER",
    .parameters = parameters,
    DEFAULTS(defaults),
    .run = run,
};
