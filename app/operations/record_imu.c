#include "app/handheld/hardware.h"
#include "app/scanner_job.h"
#include "base/output_folder.h"
#include "vio/recording/recorder.h"
#include "vio/recording/stamp.h"

typedef struct {
    double seconds;
} RecordSettings;

static const RecordSettings defaults = {.seconds = 30.0};

static const Parameter parameters[] = {
    {"seconds", FIELD(RecordSettings, seconds), .unit = "s", .min = 0.1, .max = 600,
     .help = "How long to record."},
    {0},
};

typedef struct {
    uint32_t frames, samples;
    int64_t first_ns, last_ns; /* Of the frames. */
} Count;

/* Samples from before the first frame are kept: the time offset may need them. */
static bool copy_events(HandheldSource *source, Recorder *recorder, double seconds, Count *count,
                        Error *error) {
    while (seconds_between(count->first_ns, count->last_ns) < seconds) {
        SourceEvent event;
        if (!source->next(source->context, &event, error)) {
            return false;
        }
        if (event.kind == SOURCE_SAMPLE) {
            recorder_add_sample(recorder, &event.sample);
            count->samples++;
        } else if (event.kind == SOURCE_FRAME) {
            if (!recorder_add_frame(recorder, event.frame_ns, event.frame, error)) {
                return false;
            }
            count->first_ns = count->frames++ == 0 ? event.frame_ns : count->first_ns;
            count->last_ns = event.frame_ns;
        }
    }
    return true;
}

static bool record(Job *job, const ScannerSetup *setup, const char *folder, double seconds, Count *count,
                   Error *error) {
    HandheldSource source;
    if (!handheld_connect_sensors(job->device, setup, &source, &job->report->warnings, error)) {
        return false;
    }
    report_set(job->report, "simulated", cJSON_CreateBool(source.is_simulated));
    if (source.is_simulated) {
        report_line(job->report, "The camera is simulated");
    }
    /* Compressing would not keep up with a large camera. */
    const RecorderSettings settings = {.extension = ".pgm"};
    Recorder recorder;
    const bool copied = recorder_open(&recorder, folder, &settings, error) &&
                        copy_events(&source, &recorder, seconds, count, error);
    handheld_source_close(&source);
    return recorder_close(&recorder, copied, error);
}

static bool run(Job *job, const void *untyped, Error *error) {
    const RecordSettings *settings = untyped;
    ScannerSetup setup;
    OutputFolder folder;
    if (!job_read_setup(job, &setup, error) || !job_choose_device(job, 0.0, 0.0, error) ||
        !output_folder_open(&folder, job->request->output, "record-imu", error)) {
        return false;
    }
    Count count = {0};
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
