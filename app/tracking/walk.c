#include "app/tracking/walk.h"

#include "vio/recording/recorder.h"
#include "vio/recording/stamp.h"

#include <stdlib.h>

/* The IMU runs from this long before the first frame to as long after the last. */
static const double IMU_MARGIN_S = 0.1;
static const double EXPOSURE_HOLD_S = 1.3;

typedef struct {
    WalkSettings settings; /* Its IMU is advanced. */
    RoomCamera *camera;
    uint64_t frames_taken, samples_taken;
} Walk;

WalkSettings walk_settings(RouteKind route, double duration_s, uint32_t width, uint32_t height) {
    const Mat3d upright = mat3d_rotation(vec3d(0, 0, PI / 2));
    return (WalkSettings){
        .route = route_of_kind(route, duration_s),
        .room = room_furnished(),
        .lens = wide_lens(width, height, false),
        .imu_from_camera = {mat3d_multiply(upright, mat3d_rotation(vec3d(0.01, 0.025, -0.015))),
                            {-0.02, -0.06, 0.01}},
        .imu = simulated_imu(1),
        .start_ns = INT64_C(1700000000000000000),
        .frame_rate_hz = 20.0,
        .noise = 1.5f,
        .seed = 1,
    };
}

SensorRig walk_rig(const WalkSettings *settings) {
    const WideLens *lens = &settings->lens;
    const SimulatedImu *imu = &settings->imu;
    const Distortion distortion =
        lens->is_equidistant ? DISTORTION_EQUIDISTANT : DISTORTION_RADIAL_TANGENTIAL;
    SensorRig rig = {
        .lens = {lens->width, lens->height, lens->fx, lens->fy, lens->cx, lens->cy, distortion, {0}},
        .imu_noise = {imu->gyro_noise, imu->gyro_walk, imu->accel_noise, imu->accel_walk},
        .imu_from_camera = settings->imu_from_camera,
    };
    memcpy(rig.lens.terms, lens->terms, sizeof rig.lens.terms);
    return rig;
}

uint64_t walk_frame_count(const WalkSettings *settings) {
    return 1 + (uint64_t)(settings->route.duration_s * settings->frame_rate_hz + 1e-6);
}

static int64_t frame_stamp(const WalkSettings *settings, uint64_t frame) {
    return settings->start_ns +
           llround(1e9 * ((double)frame / settings->frame_rate_hz + settings->stamp_delay_s));
}

static Pose camera_pose(const WalkSettings *settings, uint64_t frame) {
    const Kinematics kinematics =
        settings->route.at(&settings->route, (double)frame / settings->frame_rate_hz);
    return pose_multiply(kinematics.world_from_imu, settings->imu_from_camera);
}

Motion walk_truth(const WalkSettings *settings, int64_t time_ns) {
    const Kinematics kinematics =
        settings->route.at(&settings->route, seconds_between(settings->start_ns, time_ns));
    return (Motion){.time_ns = time_ns,
                    .state = TRACKING_GOOD,
                    .world_from_imu = kinematics.world_from_imu,
                    .velocity_m_s = kinematics.velocity};
}

/* Half is a slow drift, and half the steps of an automatic exposure. */
static float exposure_at(const WalkSettings *settings, double time_s) {
    Random step = random_stream(settings->seed, (uint64_t)(time_s / EXPOSURE_HOLD_S));
    return (float)(1.0 + settings->exposure_swing * (0.5 * sin(1.9 * time_s) + random_uniform(&step) - 0.5));
}

static FeedOutcome next_frame(void *context, int64_t *time_ns, Image *image, Error *error) {
    Walk *walk = context;
    const WalkSettings *settings = &walk->settings;
    if (walk->frames_taken == walk_frame_count(settings)) {
        return FEED_ENDED;
    }
    const uint64_t frame = walk->frames_taken++;
    RoomShot shot = {.world_from_camera = camera_pose(settings, frame),
                     .exposure = exposure_at(settings, (double)frame / settings->frame_rate_hz),
                     .noise = settings->noise,
                     .seed = (uint64_t)settings->seed << 32 | frame};
    if (settings->fringe_every > 0 && (frame + 1) % settings->fringe_every == 0) {
        const uint64_t pattern = frame / settings->fringe_every;
        const float counts[] = {35.0f, 32.0f, 29.0f};
        shot.fringe_count = counts[pattern / 4 % COUNT_OF(counts)];
        shot.fringe_phase = 0.5f * PI_F * (float)(pattern % 4);
    }
    if (settings->adjust_shot) {
        settings->adjust_shot(settings->adjust_context, frame, &shot);
    }
    *time_ns = frame_stamp(settings, frame);
    return room_camera_shoot(walk->camera, &shot, image, error) ? FEED_GIVEN : FEED_FAILED;
}

static FeedOutcome next_sample(void *context, ImuSample *sample, Error *error) {
    (void)error;
    Walk *walk = context;
    WalkSettings *settings = &walk->settings;
    const double time_s = (double)walk->samples_taken / settings->imu.rate_hz - IMU_MARGIN_S;
    if (time_s > settings->route.duration_s + IMU_MARGIN_S) {
        return FEED_ENDED;
    }
    walk->samples_taken++;
    const Kinematics kinematics = settings->route.at(&settings->route, time_s);
    const ImuReading reading = simulated_imu_read(&settings->imu, &kinematics);
    *sample = (ImuSample){settings->start_ns + llround(1e9 * time_s), reading.gyro, reading.accel};
    return FEED_GIVEN;
}

static bool true_pose(void *context, int64_t time_ns, Pose *world_from_imu) {
    const Walk *walk = context;
    *world_from_imu = walk_truth(&walk->settings, time_ns).world_from_imu;
    return true;
}

static void close_walk(void *context) {
    Walk *walk = context;
    room_camera_destroy(walk->camera);
    free(walk);
}

bool walk_feed(const WalkSettings *settings, Feed *feed, Error *error) {
    *feed = (Feed){0};
    Walk *walk = calloc(1, sizeof *walk);
    if (!walk) {
        return FAIL_MEMORY(error);
    }
    walk->settings = *settings;
    walk->camera = room_camera_create(&settings->room, &settings->lens, error);
    if (!walk->camera) {
        free(walk);
        return false;
    }
    const uint64_t count = walk_frame_count(settings);
    *feed = (Feed){.rig = walk_rig(settings),
                   .frame_count = count,
                   .first_frame_ns = frame_stamp(settings, 0),
                   .last_frame_ns = frame_stamp(settings, count - 1),
                   .context = walk,
                   .next_frame = next_frame,
                   .next_sample = next_sample,
                   .true_pose = true_pose,
                   .close = close_walk};
    return true;
}

static bool record_all(Walk *walk, Recorder *recorder, Error *error) {
    for (ImuSample sample; next_sample(walk, &sample, error) == FEED_GIVEN;) {
        Motion truth = walk_truth(&walk->settings, sample.time_ns);
        truth.gyro_bias_rad_s = walk->settings.imu.gyro_bias;
        truth.accel_bias_m_s2 = walk->settings.imu.accel_bias;
        recorder_add_sample(recorder, &sample);
        recorder_add_truth(recorder, &truth);
    }
    int64_t time_ns;
    Image image;
    FeedOutcome outcome;
    while ((outcome = next_frame(walk, &time_ns, &image, error)) == FEED_GIVEN) {
        const bool written = recorder_add_frame(recorder, time_ns, &image, error);
        image_free(&image);
        if (!written) {
            return false;
        }
    }
    return outcome == FEED_ENDED;
}

bool walk_record(const WalkSettings *settings, const char *folder, Error *error) {
    Feed feed;
    if (!walk_feed(settings, &feed, error)) {
        return false;
    }
    Recorder recorder;
    const RecorderSettings described = {feed.rig, settings->frame_rate_hz, settings->imu.rate_hz, NULL, true};
    const bool written =
        recorder_open(&recorder, folder, &described, error) && record_all(feed.context, &recorder, error);
    feed_close(&feed);
    return recorder_close(&recorder, written, error);
}

void walk_features(const WalkSettings *settings, uint64_t frame, Landmarks *landmarks,
                   FeatureFrame *features) {
    static_assert((int)MAX_LANDMARKS <= (int)MAX_FEATURES, "every landmark becomes a feature");
    landmarks_observe(landmarks, &settings->room, &settings->lens, camera_pose(settings, frame));
    features->time_ns = frame_stamp(settings, frame);
    features->count = landmarks->count;
    for (uint32_t i = 0; i < landmarks->count; i++) {
        const Landmark *seen = &landmarks->seen[i];
        features->features[i] =
            (Feature){seen->id,
                      seen->age,
                      {(float)seen->pixel.x, (float)seen->pixel.y},
                      {(float)(seen->ray.x / seen->ray.z), (float)(seen->ray.y / seen->ray.z)}};
    }
}
