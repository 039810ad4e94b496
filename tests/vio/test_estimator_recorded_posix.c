/* The estimator on EuRoC's real IMU samples: with real tracks, and with features simulated along the true
 * path. It prints the figures of docs/performance.md. The variable NONIUS_SEED chooses other features. */
#include "app/tracking/feature_walk.h"
#include "tests/support/testing.h"
#include "vio/recording/imu_file.h"
#include "vio/recording/sensor_file.h"
#include "vio/recording/trajectory.h"
#include "vio/replay/path_error.h"

typedef struct {
    SensorRig rig;
    Estimator *estimator;
    ImuFile imu;
    int64_t imu_ns;
    Path truth_path;
    PoseStream truth;
    PathSums sums;
    int frames;
    Motion last;
} Flight;

static FeatureFrame frame;

static Path unpack(const char *folder, const char *name) {
    char text[3 * sizeof(Path)];
    snprintf(text, sizeof text, "motion/%s/%s.xz", folder, name);
    const Path packed = test_data(text);
    const Path unpacked = test_path(name);
    snprintf(text, sizeof text, "xz -dc '%s' >'%s'", packed.text, unpacked.text);
    CHECK(system(text) == 0, "%s failed", text);
    return unpacked;
}

static void take_off(Flight *flight, Device *device, const char *folder) {
    Error error;
    *flight = (Flight){.truth_path = unpack(folder, "groundtruth.csv")};
    assert_succeeds(sensor_files_read(test_data("motion/mh01_handheld/mav0/cam0/sensor.yaml").text,
                                      test_data("motion/mh01_handheld/mav0/imu0/sensor.yaml").text,
                                      &flight->rig, NULL, &error) &&
                        imu_file_open(&flight->imu, unpack(folder, "imu0.csv").text, NULL, &error) &&
                        pose_stream_open(&flight->truth, flight->truth_path.text, &error),
                    error);
    flight->estimator = estimator_create(device, &flight->rig, &DEFAULT_ESTIMATOR, &error);
    assert_succeeds(flight->estimator, error);
}

static void add_frame(Flight *flight) {
    ImuSample sample;
    while (flight->imu_ns < frame.time_ns && imu_file_next(&flight->imu, &sample)) {
        estimator_add_imu(flight->estimator, &sample);
        flight->imu_ns = sample.time_ns;
    }
    Error error;
    Pose truth;
    assert_succeeds(estimator_add_frame(flight->estimator, &frame, &flight->last, &error), error);
    if (motion_has_pose(&flight->last) && pose_stream_at(&flight->truth, flight->last.time_ns, &truth)) {
        path_sums_add(&flight->sums, flight->last.world_from_imu.translation, truth.translation);
    }
    flight->frames++;
}

static void land(Flight *flight, double ate_m, double scale_tolerance) {
    estimator_destroy(flight->estimator);
    imu_file_close(&flight->imu);
    pose_stream_close(&flight->truth);
    const PathError error = path_error(&flight->sums);
    printf("ATE %.4f m, scale %.3f, poses for %d of %d frames\n", error.ate_m, error.scale,
           (int)flight->sums.count, flight->frames);
    assert_between(error.ate_m, 0.0, ate_m);
    assert_near(error.scale, 1.0, scale_tolerance);
    assert_between(flight->sums.count, 0.85 * flight->frames, flight->frames);
    assert_int_equal(flight->last.restarts, 0);
}

static void mh05_with_simulated_features(void **state) {
    test_skip_if_sanitised();
    Flight flight;
    take_off(&flight, test_device(state), "mh05_imu_gt");
    WalkSettings settings = walk_settings(ROUTE_STILL, 0.0, 752, 480);
    settings.imu_from_camera = flight.rig.imu_from_camera;
    const TrackingLens *lens = &flight.rig.lens;
    settings.lens = (WideLens){lens->width, lens->height, lens->fx, lens->fy, lens->cx, lens->cy, false, {0}};
    memcpy(settings.lens.terms, lens->terms, sizeof lens->terms);
    const char *seed = getenv("NONIUS_SEED");
    settings.seed = seed ? (uint32_t)strtoul(seed, NULL, 10) : 1;
    SampledPoses poses;
    Error error;
    assert_succeeds(walk_follow_file(&settings, flight.truth_path.text, &poses, &error), error);
    static FeatureWalk walk;
    feature_walk_begin(&walk, &settings, 200, 1.0);
    for (uint64_t i = 0; i < walk_frame_count(&settings); i++) {
        walk_features(&settings, i, &walk.landmarks, &frame);
        add_frame(&flight);
    }
    walk_free_poses(&poses);
    land(&flight, 0.15, 0.02);
}

/* Half of it is at rest, and it has as few as 13 tracks. */
static void v101_with_real_tracks(void **state) {
    Flight flight;
    take_off(&flight, test_device(state), "v101_tracks_10s");
    FILE *tracks = fopen(unpack("v101_tracks_10s", "tracks.csv").text, "r");
    assert_non_null(tracks);
    frame.count = 0;
    for (char line[256]; fgets(line, sizeof line, tracks);) {
        char *rest = line;
        const int64_t time_ns = strtoll(line, &rest, 10);
        if (rest == line) {
            continue;
        }
        if (frame.count > 0 && time_ns != frame.time_ns) {
            add_frame(&flight);
            frame.count = 0;
        }
        frame.time_ns = time_ns;
        Feature *feature = &frame.features[frame.count++];
        feature->id = (uint32_t)strtoul(rest + 1, &rest, 10);
        feature->ray.x = strtof(rest + 1, &rest);
        feature->ray.y = strtof(rest + 1, &rest);
    }
    fclose(tracks);
    add_frame(&flight);
    land(&flight, 0.015, 0.04);
}

int main(void) {
    const struct CMUnitTest tests[] = {ON_BOTH_DEVICES(mh05_with_simulated_features),
                                       ON_BOTH_DEVICES(v101_with_real_tracks)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
