#include "app/tracking/walk.h"
#include "base/quaternion.h"
#include "tests/support/testing.h"
#include "vio/recording/recording.h"

static Error error;

static double distance(Vec3d a, Vec3d b) {
    return vec3d_length(vec3d_sub(a, b));
}

static void assert_derivatives(const Route *route) {
    const double h = 1e-5;
    for (int i = 0; i < 40; i++) {
        const double time_s = -0.0512 + i * (route->duration_s + 0.1) / 39;
        const Kinematics now = route->at(route, time_s);
        const Kinematics before = route->at(route, time_s - h);
        const Kinematics after = route->at(route, time_s + h);
        const Vec3d step = vec3d_sub(after.world_from_imu.translation, before.world_from_imu.translation);
        const Mat3d turn = pose_multiply(pose_inverse(before.world_from_imu), after.world_from_imu).rotation;
        assert_near(distance(now.velocity, vec3d_scale(step, 0.5 / h)), 0, 1e-6);
        assert_near(
            distance(now.acceleration, vec3d_scale(vec3d_sub(after.velocity, before.velocity), 0.5 / h)), 0,
            1e-4);
        assert_near(distance(now.rate, vec3d_scale(mat3d_axis_angle(turn), 0.5 / h)), 0, 1e-6);
    }
}

static void routes_have_exact_derivatives(void **state) {
    (void)state;
    for (RouteKind kind = 0; ROUTE_NAMES[kind]; kind++) {
        const Route route = route_of_kind(kind, 6.0);
        assert_derivatives(&route);
        assert_true((vec3d_length(route.at(&route, 1.0).velocity) > 0) ==
                    (kind == ROUTE_HANDHELD || kind == ROUTE_STOP));
        assert_true((vec3d_length(route.at(&route, 4.0).rate) == 0) ==
                    (kind == ROUTE_STILL || kind == ROUTE_STOP));
    }
    const Route waved = route_of_kind(ROUTE_HANDHELD, 3.0);
    Pose poses[301];
    for (size_t i = 0; i < COUNT_OF(poses); i++) {
        poses[i] = waved.at(&waved, 0.01 * (double)i).world_from_imu;
    }
    const SampledPoses samples = {poses, COUNT_OF(poses), 0.01};
    const Route sampled = route_through(&samples);
    assert_derivatives(&sampled);
    assert_near(distance(sampled.at(&sampled, 1.234).acceleration, waved.at(&waved, 1.234).acceleration), 0,
                0.005);
    assert_near(distance(sampled.at(&sampled, 1.234).rate, waved.at(&waved, 1.234).rate), 0, 0.001);
}

static void the_imu_has_the_noise_that_it_states(void **state) {
    (void)state;
    const Route still = route_of_kind(ROUTE_STILL, 1.0);
    const Kinematics rest = still.at(&still, 0.0);
    SimulatedImu imu = simulated_imu(5);
    const int count = 4000;
    double squares[3] = {0};
    for (int i = 0; i < count; i++) {
        const Vec3d bias_before = imu.accel_bias;
        const ImuReading reading = simulated_imu_read(&imu, &rest);
        const Vec3d force =
            mat3d_apply(rest.world_from_imu.rotation, vec3d_sub(reading.accel, imu.accel_bias));
        squares[0] += pow(distance(reading.gyro, imu.gyro_bias), 2) / (3 * count);
        squares[1] += pow(distance(force, vec3d(0, 0, 9.81)), 2) / (3 * count);
        squares[2] += pow(distance(imu.accel_bias, bias_before), 2) / (3 * count);
    }
    assert_near(sqrt(squares[0] / 200) / 1.6968e-4, 1, 0.03);
    assert_near(sqrt(squares[1] / 200) / 2e-3, 1, 0.03);
    assert_near(sqrt(squares[2] * 200) / 3e-3, 1, 0.03);
}

static double level_at(const Image *image, Vec2 pixel) {
    const uint8_t *at = (uint8_t *)image->pixels + (size_t)pixel.y * image->width + (size_t)pixel.x;
    const double right = pixel.x - floorf(pixel.x);
    const double down = pixel.y - floorf(pixel.y);
    return (1 - down) * ((1 - right) * at[0] + right * at[1]) +
           down * ((1 - right) * at[image->width] + right * at[image->width + 1]);
}

/* A landmark keeps its grey level from frame to frame, and does not if it is read a pixel aside. */
static void frames_show_what_features_follow(void **state) {
    (void)state;
    static Landmarks landmarks;
    static FeatureFrame features[2];
    for (int is_equidistant = 0; is_equidistant < 2; is_equidistant++) {
        WalkSettings settings = walk_settings(ROUTE_HANDHELD, 1.0, 240, 160);
        settings.lens = wide_lens(240, 160, is_equidistant);
        settings.noise = 0;
        landmarks = (Landmarks){.count = 400};
        Feed feed;
        Image images[2];
        int64_t time_ns;
        assert_succeeds(walk_feed(&settings, &feed, &error), error);
        for (int i = 0; i < 2; i++) {
            assert_int_equal(feed.next_frame(feed.context, &time_ns, &images[i], &error), FEED_GIVEN);
            walk_features(&settings, (uint64_t)i, &landmarks, &features[i]);
        }
        double on = 0;
        double aside = 0;
        for (const Feature *feature = features[1].features; feature->age > 0; feature++) {
            const double level = level_at(&images[0], features[0].features[feature->id - 1].pixel);
            on += fabs(level_at(&images[1], feature->pixel) - level);
            aside += fabs(level_at(&images[1], vec2(fabsf(feature->pixel.x - 1), feature->pixel.y)) - level);
        }
        assert_between(on / aside, 0.01, 0.45);
        image_free(&images[0]);
        image_free(&images[1]);
        feed_close(&feed);
    }
}

static void the_command_writes_a_recording(void **state) {
    (void)state;
    const Path first = test_path("first");
    const Path second = test_path("second");
    Run run = NONIUS("simulate", "--motion", "handheld", "--seconds", "0.5", "--size", "64x48", "--lens",
                     "equidistant", "--fringe-every", "3", "-o", first.text, "--json");
    assert_ran(run);
    assert_int_equal(json_number(run.json, "frames"), 11);
    const Path truth = path_join(first.text, "mav0/state_groundtruth_estimate0/data.csv");
    run = NONIUS("simulate", "--motion", truth.text, "--size", "64x48", "-o", second.text);
    assert_ran(run);

    Feed feed;
    Warnings warnings = {0};
    assert_succeeds(recording_open(second.text, &(RecordingOptions){0}, &feed, NULL, &warnings, &error),
                    error);
    assert_true(feed.frame_count == 15 && warnings.count == 0);
    const WalkSettings settings = walk_settings(ROUTE_HANDHELD, 0.5, 64, 48);
    const int64_t time_ns = settings.start_ns + 250000000;
    Pose pose;
    assert_true(feed.true_pose(feed.context, time_ns, &pose));
    assert_near(distance(pose.translation, walk_truth(&settings, time_ns).world_from_imu.translation), 0,
                1e-4);
    feed_close(&feed);

    assert_contains(NONIUS("simulate", "--seconds", "3", "-o", second.text).messages, "add --motion");
    assert_contains(NONIUS("simulate", "--motion", "dance", "-o", second.text).messages,
                    "no motion \"dance\"");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(routes_have_exact_derivatives),
        cmocka_unit_test(the_imu_has_the_noise_that_it_states),
        cmocka_unit_test(frames_show_what_features_follow),
        cmocka_unit_test(the_command_writes_a_recording),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
