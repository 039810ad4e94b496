#include "app/job.h"
#include "app/tracking/track_report.h"
#include "base/file.h"
#include "vio/recording/trajectory.h"

typedef struct {
    bool at_imu_rate;
    const char *states;
    RecordingOptions recording;
    uint32_t features;
    uint32_t window;
    bool estimates_extrinsics;
    bool uses_cuda_libraries;
    double time_offset_ms;
    bool trusts_sensors;
} TrackSettings;

static const TrackSettings defaults = {
    .recording = {.end_s = NAN, .every = 1},
    .features = 200,
    .window = 10,
    .time_offset_ms = NAN,
};

#define RECORDING(member) FIELD(TrackSettings, recording.member)

static const Parameter parameters[] = {
    {"imu-rate", FIELD(TrackSettings, at_imu_rate),
     .help = "Write a pose for each IMU sample, not each frame."},
    {"states", FIELD(TrackSettings, states), .unit = "FILE.csv",
     .help = "Also write each frame's state, pose, velocity, biases and covariance."},
    {"start", RECORDING(start_s), .unit = "S", .max = 1e9, .help = "Begin so long after the first frame."},
    {"end", RECORDING(end_s), .unit = "S", .min = 1e-3, .max = 1e9,
     .help = "Stop so long after the first frame."},
    {"every", RECORDING(every), .unit = "N", .min = 1, .max = 1000, .help = "Take one frame in this many."},
    {"features", FIELD(TrackSettings, features), .unit = "N", .min = 30, .max = MAX_FEATURES,
     .help = "Tracked at once. More are steadier, and slower."},
    {"window", FIELD(TrackSettings, window), .unit = "N", .min = 4, .max = 20,
     .help = "Keyframes that are solved together. More are steadier, and slower."},
    {"estimate-extrinsics", FIELD(TrackSettings, estimates_extrinsics),
     .help = "Refine where the camera is on the IMU, rather than take the sensor file as exact."},
    {"cuda-libraries", FIELD(TrackSettings, uses_cuda_libraries),
     .help = "On a GPU that has them, solve with cuBLAS and cuSOLVER rather than the quicker built-in code."},
    {"time-offset", FIELD(TrackSettings, time_offset_ms), .unit = "MS", .min = -1e12, .max = 1e12,
     .help =
         "Added to a frame's stamp, it gives the IMU's time. The estimate starts from it, rather than from "
         "the sensor file's."},
    {"camera-file", RECORDING(camera_file), .unit = "FILE",
     .help = "A sensor.yaml or Kalibr's camchain-imucam.yaml, in place of the recording's own."},
    {"imu-file", RECORDING(imu_file), .unit = "FILE", .help = "Likewise a sensor.yaml or Kalibr's imu.yaml."},
    {"trust-sensors", FIELD(TrackSettings, trusts_sensors),
     .help = "Track on, though another lens model or rotation fits the frames better."},
    {"truth", RECORDING(truth_file), .unit = "FILE",
     .help = "Poses to compare with, in TUM's or EuRoC's form, in place of the recording's own."},
    {0},
};

/* Collecting stages waits for the device, so it is done only as often as the device's room for them asks. */
static const uint64_t FRAMES_PER_TIMING = 4;
static const double CPU_MS_PER_FRAME = 10.0;

typedef struct {
    Output trajectory, states;
} Outputs;

static bool check(const void *untyped, Error *error) {
    const TrackSettings *settings = untyped;
    if (settings->recording.end_s <= settings->recording.start_s) {
        return FAIL_USAGE(error, "--end must be later than --start");
    }
    return !settings->states || path_has_extension(settings->states, ".csv") ||
           FAIL_USAGE(error, "--states writes a table, so its name must end in .csv");
}

static void write_pose(void *context, const Motion *motion) {
    const Outputs *outputs = context;
    trajectory_put_pose(outputs->trajectory.stream, motion->time_ns, motion->world_from_imu);
}

static void write_state(void *context, const FeatureFrame *frame, const Motion *motion) {
    const Outputs *outputs = context;
    states_put_row(outputs->states.stream, frame, motion);
}

/* One stage of each name, so that a long run does not fill the timeline. */
static void add_up_stages(Device *device, Timeline *totals) {
    Timeline recent = {0};
    device_take_stages(device, &recent);
    for (const Stage *stage = recent.stages; stage < recent.stages + recent.count; stage++) {
        int index = 0;
        while (index < totals->count && strcmp(totals->stages[index].name, stage->name) != 0) {
            index++;
        }
        if (index < totals->count) {
            totals->stages[index].duration_ms += stage->duration_ms;
        } else {
            timeline_add(totals, *stage);
        }
    }
}

static bool track_feed(Job *job, const TrackSettings *settings, const Feed *feed, Outputs *outputs,
                       ReplaySummary *summary, Error *error) {
    ReplaySettings replaying = {DEFAULT_ODOMETRY, settings->at_imu_rate, settings->trusts_sensors,
                                write_pose};
    replaying.odometry.features = settings->features;
    replaying.odometry.estimator.window = settings->window;
    replaying.odometry.estimator.estimates_extrinsics = settings->estimates_extrinsics;
    replaying.odometry.estimator.uses_cuda_libraries = settings->uses_cuda_libraries;
    replaying.odometry.on_frame = settings->states ? write_state : NULL;
    replaying.odometry.context = outputs;

    Timeline *timeline = &job->report->timeline;
    const double start_ms = platform_clock_ms();
    Replay *replay = replay_open(job->device, feed, &replaying, &job->report->warnings, error);
    bool done = replay != NULL;
    for (uint64_t frame = 1; done && !replay_has_ended(replay); frame++) {
        done = replay_step(replay, error);
        if (frame % FRAMES_PER_TIMING == 0 || replay_has_ended(replay)) {
            add_up_stages(job->device, timeline);
        }
    }
    if (done) {
        *summary = replay_summary(replay);
        timeline_add(timeline, (Stage){"await_frames", 0, start_ms, summary->waited_ms});
        timeline_add_since(timeline, "track", start_ms);
    }
    replay_close(replay);
    return done;
}

static bool track_into_files(Job *job, const TrackSettings *settings, const Feed *feed,
                             ReplaySummary *summary, Error *error) {
    Outputs outputs = {0};
    if (!output_open(&outputs.trajectory, job->request->output, error)) {
        return false;
    }
    bool done = !settings->states || output_open(&outputs.states, settings->states, error);
    if (outputs.states.stream) {
        states_put_header(outputs.states.stream);
    }
    done = done && (track_feed(job, settings, feed, &outputs, summary, error) ||
                    FAIL_IN(error, "%s", job->request->inputs[0]));
    if (outputs.states.stream) {
        done = output_close(&outputs.states, done, error);
    }
    return output_close(&outputs.trajectory, done, error);
}

static bool run(Job *job, const void *untyped, Error *error) {
    const TrackSettings *settings = untyped;
    RecordingOptions options = settings->recording;
    options.replaces_time_offset = !isnan(settings->time_offset_ms);
    options.time_offset_s = 1e-3 * settings->time_offset_ms;
    if (job->device) {
        device_stage(job->device, NULL);
    }
    const double start_ms = platform_clock_ms();
    Feed feed;
    RecordingSurvey survey;
    if (!recording_open(job->request->inputs[0], &options, &feed, &survey, &job->report->warnings, error)) {
        return false;
    }
    timeline_add_since(&job->report->timeline, "read", start_ms);
    ReplaySummary summary = {0};
    const bool done = job_choose_device(job, CPU_MS_PER_FRAME * (double)feed.frame_count, 0.0, error) &&
                      track_into_files(job, settings, &feed, &summary, error);
    if (done) {
        track_report(job->report, job->request->output, &summary, &survey);
        if (feed.true_pose && summary.compared_poses == 0) {
            warnings_add(&job->report->warnings, "the ground truth does not cover the time of any pose");
        }
    }
    feed_close(&feed);
    return done;
}

const Operation track_operation = {
    .name = "track",
    .topic = TOPIC_TRACKING,
    .summary = "Follow a camera and an IMU through a recording, and write their path.",
    .details =
        "DATASET is a folder in EuRoC's layout, or as TUM-VI and Kalibr have it. Each line of OUT.tum is "
        "`seconds x y z qx qy qz qw`: the pose of the IMU's frame, in metres, with z up. Frames before "
        "tracking starts, and while it is lost, have no line.\n\n"
        "JSON: frames, poses, states (frames in each), restarts, first_pose_s, distance_m, mean_features, "
        "time_offset_ms, gyro_bias, accel_bias, imu_from_camera, passed_over, frame_gaps and imu_gaps; "
        "with ground truth also ate_m, scale and compared_poses.",
    .example = "track MH_01_easy -o path.tum --states states.csv",
    .input = INPUT_PATH,
    .input_name = "DATASET",
    .output = OUTPUT_OWN,
    .output_name = "OUT.tum",
    .own_formats = (const char *const[]){".tum", ".txt", NULL},
    .parameters = parameters,
    DEFAULTS(defaults),
    .check = check,
    .run = run,
};
