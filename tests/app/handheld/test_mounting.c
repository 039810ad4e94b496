#include "app/handheld/board_view.h"
#include "base/quaternion.h"
#include "scanner/calibration/homography.h"
#include "tests/support/testing.h"
#include "tests/support/waving.h"

enum {
    SECONDS = 10,
    FRAME_HZ = 20,
    IMU_HZ = 200,
};

static const double NOISE_PX = 0.15;

typedef struct {
    WavedRig rig;
    double offset_s;
    BoardView views[SECONDS * FRAME_HZ];
    ImuSample samples[SECONDS * IMU_HZ];
    Waving waving;
    Mounting found;
    Warnings warnings;
    Error error;
} Trial;

static Trial trial;

static void choose_rig(uint32_t seed) {
    trial.rig = waved_rig(seed, "circles:7x5:30", 752, 480);
    trial.rig.lens = wide_lens(752, 480, seed % 2);
    trial.offset_s = 0.3 * sin(seed + 1.0);
}

/* Every third frame is numbered from the board's other end, as a detector may. */
static bool see_points(int frame, Random *random, Spot *points) {
    const WavedRig *rig = &trial.rig;
    const Pose pose = waved_rig_camera_from_board(rig, (double)frame / FRAME_HZ);
    const int count = board_point_count(&rig->board);
    for (int i = 0; i < count; i++) {
        Pair pixel;
        if (!wide_lens_project(&rig->lens, pose_apply(pose, vec3d_scale(centred_point(&rig->board, i), 1e-3)),
                               &pixel)) {
            return false;
        }
        pixel.x += NOISE_PX * random_normal(random);
        pixel.y += NOISE_PX * random_normal(random);
        points[frame % 3 ? i : count - 1 - i] = (Spot){pixel.x, pixel.y};
    }
    return true;
}

static void wave(void) {
    const SimulatedImu *imu = &trial.rig.imu;
    const TrackingLens lens = waved_rig_lens(&trial.rig);
    for (size_t i = 0; i < COUNT_OF(trial.samples); i++) {
        trial.samples[i] = waved_rig_sample(&trial.rig, (double)i / IMU_HZ);
        trial.samples[i].time_ns = (int64_t)i * 1000000000 / IMU_HZ;
    }
    size_t count = 0;
    for (int frame = 0; frame < SECONDS * FRAME_HZ; frame++) {
        Spot points[64];
        double rms_px;
        BoardView *view = &trial.views[count];
        view->time_ns = llround(1e9 * ((double)frame / FRAME_HZ - trial.offset_s));
        count += see_points(frame, &trial.rig.imu.random, points) &&
                 board_view_fit(&trial.rig.board, &lens, points, count ? view - 1 : NULL, view, &rms_px);
    }
    trial.waving = (Waving){trial.views,
                            count,
                            trial.samples,
                            COUNT_OF(trial.samples),
                            {imu->gyro_noise, imu->gyro_walk, imu->accel_noise, imu->accel_walk}};
}

static bool solve(void) {
    trial.warnings = (Warnings){0};
    return mounting_calibrate(&trial.waving, &trial.found, &trial.warnings, &trial.error);
}

static double in_sigmas_squared(Vec3d miss, Vec3d sigma) {
    const Vec3d ratio = vec3d(miss.x / sigma.x, miss.y / sigma.y, miss.z / sigma.z);
    return vec3d_dot(ratio, ratio) / 3.0;
}

static void any_mounting_is_found_within_its_stated_uncertainty(void **state) {
    (void)state;
    const uint32_t trials = 12;
    Vec3d squares = {0}; /* Of the rotation, the translation and the time, */
    Vec3d ratios = {0};  /* and the same in their standard deviations. */
    for (uint32_t seed = 0; seed < trials; seed++) {
        choose_rig(seed);
        wave();
        assert_succeeds(solve(), trial.error);
        const Mounting *found = &trial.found;
        const Pose truth = trial.rig.imu_from_camera;
        CHECK(found->is_determined && trial.warnings.count == 0, "%s", trial.warnings.messages[0]);
        assert_between(found->misfit, 0.85, 1.25);
        assert_poses_near(found->imu_from_camera, truth, 0.1, 2.0);
        const Vec3d turn = mat3d_axis_angle(
            mat3d_multiply(found->imu_from_camera.rotation, mat3d_transpose(truth.rotation)));
        const Vec3d shift = vec3d_sub(found->imu_from_camera.translation, truth.translation);
        const double late_s = found->time_offset_s - trial.offset_s;
        assert_near(late_s, 0.0, 2e-4);
        squares = vec3d_add_scaled(
            squares, vec3d(vec3d_dot(turn, turn), vec3d_dot(shift, shift), late_s * late_s), 1.0 / trials);
        ratios = vec3d_add_scaled(ratios,
                                  vec3d(in_sigmas_squared(turn, found->rotation_sigma_rad),
                                        in_sigmas_squared(shift, found->translation_sigma_m),
                                        pow(late_s / found->time_sigma_s, 2.0)),
                                  1.0 / trials);
    }
    print_message("RMS errors: %.3f degrees, %.2f mm, %.3f ms; in stated sigmas: %.2f, %.2f, %.2f\n",
                  sqrt(squares.x) * 180.0 / PI, 1e3 * sqrt(squares.y), 1e3 * sqrt(squares.z), sqrt(ratios.x),
                  sqrt(ratios.y), sqrt(ratios.z));
    assert_between(sqrt(ratios.x), 0.5, 1.6);
    assert_between(sqrt(ratios.y), 0.5, 1.6);
    assert_between(sqrt(ratios.z), 0.5, 1.6);
}

static void poor_motion_is_named(void **state) {
    (void)state;
    choose_rig(2);
    trial.rig.turning = vec3d(0, 0, 0.5);
    wave();
    assert_succeeds(solve(), trial.error);
    assert_false(trial.found.is_determined);
    assert_contains(trial.warnings.messages[0], "in doubt");

    trial.rig.turning = vec3d(0, 0, 0);
    wave();
    assert_fails_with(solve(), trial.error, "hardly turned");
    trial.waving.view_count = 10;
    assert_fails_with(solve(), trial.error, "in 10 frames");
}

static void wrong_views_and_gaps_do_no_harm(void **state) {
    (void)state;
    choose_rig(4);
    wave();
    for (size_t i = 5; i < trial.waving.view_count; i += 23) {
        Mat3d *rotation = &trial.views[i].camera_from_board.rotation;
        *rotation = mat3d_multiply(*rotation, mat3d_rotation(vec3d(0.3, 0.1, 0)));
    }
    trial.waving.view_count -= 30;
    memmove(trial.views + 60, trial.views + 90, (trial.waving.view_count - 60) * sizeof *trial.views);
    assert_succeeds(solve(), trial.error);
    assert_poses_near(trial.found.imu_from_camera, trial.rig.imu_from_camera, 0.1, 2.0);
    assert_near(trial.found.time_offset_s, trial.offset_s, 2e-4);
}

static void wave_with(Vec3d gyro_scales, double accel_scale) {
    choose_rig(6);
    wave();
    for (ImuSample *sample = trial.samples; sample < trial.samples + COUNT_OF(trial.samples); sample++) {
        const Vec3d rate = sample->gyro_rad_s;
        sample->gyro_rad_s = vec3d(gyro_scales.x * rate.x, gyro_scales.y * rate.y, gyro_scales.z * rate.z);
        sample->accel_m_s2 = vec3d_scale(sample->accel_m_s2, accel_scale);
    }
}

static void mistakes_in_the_sensors_and_the_board_are_named(void **state) {
    (void)state;
    wave_with(vec3d(1, -1, 1), 1.0);
    assert_fails_with(solve(), trial.error, "left-handed");
    wave_with(vec3d(2, 2, 2), 1.0);
    assert_fails_with(solve(), trial.error, "times the camera's turns");
    wave_with(vec3d(1, 1, 1), 0.5);
    assert_fails_with(solve(), trial.error, "gravity of 4.");
    wave_with(vec3d(1.1, 1, 0.9), 1.0);
    assert_succeeds(solve(), trial.error);
    assert_contains(trial.warnings.messages[MAX(trial.warnings.count - 1, 0)], "disagree");

    wave_with(vec3d(1, 1, 1), 1.0);
    for (size_t i = 0; i < trial.waving.view_count; i++) {
        Vec3d *place = &trial.views[i].camera_from_board.translation;
        *place = vec3d_scale(*place, 1.0 / 0.9);
    }
    assert_succeeds(solve(), trial.error);
    assert_contains(trial.warnings.messages[0], "90% of its stated size");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_mounting_is_found_within_its_stated_uncertainty),
        cmocka_unit_test(poor_motion_is_named),
        cmocka_unit_test(wrong_views_and_gaps_do_no_harm),
        cmocka_unit_test(mistakes_in_the_sensors_and_the_board_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
