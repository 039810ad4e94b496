/* The estimator on simulated walks: its accuracy, its honesty, and what it does when a sensor fails. */
#include "app/tracking/feature_walk.h"
#include "tests/support/testing.h"
#include "vio/estimator/dense.h"
#include "vio/estimator/state.h"
#include "vio/recording/stamp.h"

typedef struct {
    WalkSettings walk;
    SensorRig rig;
    EstimatorSettings estimator;
    uint32_t features;
    double noise_px;
    double start_within_s;
    double imu_gap_s[2];
    /* May change a frame. False drops it. */
    bool (*spoil)(FeatureFrame *frame, double time_s);
} Trial;

/* Against the truth, with the heading and the place matched at each start. */
typedef struct {
    double first_pose_s;
    double worst_m, worst_tilt_rad;
    double last_step_m; /* The longest from one frame to the next, in the last second. */
    double nees;        /* Of the last pose: 6 on average, if its covariance is right. */
    double coasting_sigma_m;
    int counts[TRACKING_LOST + 1];
    Motion last;
    SensorRig rig;
} Outcome;

static FeatureWalk walk;

static Trial trial_of(RouteKind route, double duration_s) {
    Trial trial = {walk_settings(route, duration_s, 752, 480), .estimator = DEFAULT_ESTIMATOR, .features = 50,
                   .noise_px = 0.5, .start_within_s = 2.0};
    trial.rig = walk_rig(&trial.walk);
    return trial;
}

static Pose match_worlds(Pose estimated, Pose truth) {
    const Mat3d turn = mat3d_multiply(estimated.rotation, mat3d_transpose(truth.rotation));
    const double heading = atan2(turn.rows[1].x - turn.rows[0].y, turn.rows[0].x + turn.rows[1].y);
    const Mat3d rotation = mat3d_rotation(vec3d(0, 0, heading));
    return (Pose){rotation, vec3d_sub(estimated.translation, mat3d_apply(rotation, truth.translation))};
}

static void score(Outcome *outcome, const Motion *motion, Pose truth) {
    const Vec3d shift = vec3d_sub(truth.translation, motion->world_from_imu.translation);
    const Vec3d turn =
        mat3d_axis_angle(mat3d_multiply(truth.rotation, mat3d_transpose(motion->world_from_imu.rotation)));
    outcome->worst_m = fmax(outcome->worst_m, vec3d_length(shift));
    outcome->worst_tilt_rad = fmax(outcome->worst_tilt_rad, hypot(turn.x, turn.y));
    double errors[6];
    vec3d_store(errors, shift);
    vec3d_store(errors + 3, turn);
    double system[6][DENSE_ALIGNMENT] = {{0}};
    for (int i = 0; i < 6; i++) {
        memcpy(system[i], motion->covariance[i], sizeof motion->covariance[i]);
        system[i][6] = errors[i];
    }
    assert_true(dense_eliminate((Dense){system[0], 6, DENSE_ALIGNMENT}, 6));
    outcome->nees = 0.0;
    for (int i = 0; i < 6; i++) {
        outcome->nees += system[i][6] * system[i][6];
    }
    if (motion->state == TRACKING_COASTING) {
        outcome->coasting_sigma_m = sqrt(motion->covariance[0][0]);
    }
}

static Estimator *begin(Device *device, const Trial *trial) {
    Error error;
    Estimator *estimator = estimator_create(device, &trial->rig, &trial->estimator, &error);
    assert_succeeds(estimator, error);
    feature_walk_begin(&walk, &trial->walk, trial->features, trial->noise_px);
    memcpy(walk.imu_gap_s, trial->imu_gap_s, sizeof walk.imu_gap_s);
    return estimator;
}

static Outcome follow(Estimator *estimator, const Trial *trial) {
    Outcome outcome = {.first_pose_s = INFINITY};
    Pose matched = {0};
    while (feature_walk_advance(&walk, estimator)) {
        const double time_s = seconds_between(trial->walk.start_ns, walk.frame.time_ns);
        if (trial->spoil && !trial->spoil(&walk.frame, time_s)) {
            continue;
        }
        Error error;
        Motion motion;
        assert_succeeds(estimator_add_frame(estimator, &walk.frame, &motion, &error), error);
        outcome.counts[motion.state]++;
        if (motion_has_pose(&motion)) {
            const Pose truth = walk_truth(&trial->walk, motion.time_ns).world_from_imu;
            if (!motion_has_pose(&outcome.last)) {
                matched = match_worlds(motion.world_from_imu, truth);
                outcome.first_pose_s = fmin(outcome.first_pose_s, time_s);
            }
            score(&outcome, &motion, pose_multiply(matched, truth));
        }
        if (time_s > trial->walk.route.duration_s - 1.0) {
            const Vec3d step =
                vec3d_sub(motion.world_from_imu.translation, outcome.last.world_from_imu.translation);
            outcome.last_step_m = fmax(outcome.last_step_m, vec3d_length(step));
        }
        outcome.last = motion;
    }
    outcome.rig = estimator_rig(estimator);
    return outcome;
}

static Outcome run_on(Device *device, const Trial *trial) {
    Estimator *estimator = begin(device, trial);
    const Outcome outcome = follow(estimator, trial);
    estimator_destroy(estimator);
    device_take_stages(device, NULL);
    return outcome;
}

static Outcome assert_tracks(const Trial *trial, double within_m) {
    const Outcome outcome = run_on(test_cpu(), trial);
    assert_between(outcome.first_pose_s, 0.0, trial->start_within_s);
    assert_between(outcome.worst_m, 0.0, within_m);
    assert_between(outcome.worst_tilt_rad, 0.0, 0.03);
    assert_int_equal(outcome.last.state, TRACKING_GOOD);
    return outcome;
}

static void it_starts_in_motion_and_repeats_itself(void **state) {
    const Trial trial = trial_of(ROUTE_HANDHELD, 5.0);
    Device *device = test_device(state);
    Estimator *estimator = begin(device, &trial);
    const uint64_t allocations = device_memory(device).allocations;
    const Outcome outcome = follow(estimator, &trial);
    assert_int_equal(device_memory(device).allocations, allocations);
    estimator_destroy(estimator);
    assert_between(outcome.first_pose_s, 0.0, 2.0);
    assert_between(outcome.worst_m, 0.0, 0.015);
    assert_between(vec3d_length(vec3d_sub(outcome.last.gyro_bias_rad_s, walk.settings.imu.gyro_bias)), 0,
                   5e-4);
    assert_between(vec3d_length(vec3d_sub(outcome.last.accel_bias_m_s2, walk.settings.imu.accel_bias)), 0,
                   0.05);
    const Outcome again = run_on(device, &trial);
    assert_memory_equal(&outcome.last.world_from_imu, &again.last.world_from_imu, sizeof(Pose));
}

static void other_rates_lenses_and_windows_track(void **state) {
    (void)state;
    Trial trial = trial_of(ROUTE_HANDHELD, 4.0);
    trial.walk.frame_rate_hz = 10.0;
    trial.walk.lens = wide_lens(752, 480, true);
    trial.rig = walk_rig(&trial.walk);
    assert_tracks(&trial, 0.02);
    trial.walk.route.duration_s = 7.0;
    trial.estimator.window = 20;
    assert_tracks(&trial, 0.02);
    trial.estimator.window = 2;
    assert_tracks(&trial, 0.03);
}

static void it_invents_no_motion(void **state) {
    (void)state;
    Trial trial = trial_of(ROUTE_STILL, 8.0);
    trial.walk.frame_rate_hz = 10.0;
    trial.features = 100;
    assert_near(assert_tracks(&trial, 0.004).rig.time_offset_s, 0.0, 1e-4);
    trial.walk.route = route_of_kind(ROUTE_TURN, 6.0);
    trial.start_within_s = 3.0; /* The camera swings about the IMU, too little for a scale. */
    assert_tracks(&trial, 0.01);
    trial.walk.route = route_of_kind(ROUTE_STOP, 18.0);
    assert_between(assert_tracks(&trial, 0.015).last_step_m, 0.0, 0.003);
}

/* With so few tracks, a far scene and a drifting camera fit nearly as well. */
static void a_long_rest_does_not_push_the_scene_away(void **state) {
    (void)state;
    Trial trial = trial_of(ROUTE_STILL, 60.0);
    trial.walk.frame_rate_hz = 10.0;
    trial.features = 20;
    trial.start_within_s = 3.0;
    assert_tracks(&trial, 0.01);
}

static void it_starts_from_rest(void **state) {
    (void)state;
    const Trial trial = trial_of(ROUTE_START, 6.0);
    assert_tracks(&trial, 0.02);
}

static void late_stamps_are_measured(void **state) {
    (void)state;
    const RouteKind routes[] = {ROUTE_HANDHELD, ROUTE_HANDHELD, ROUTE_START};
    for (size_t i = 0; i < COUNT_OF(routes); i++) {
        Trial trial = trial_of(routes[i], routes[i] == ROUTE_START ? 6.0 : 3.0);
        trial.walk.stamp_delay_s = i == 1 ? -0.03 : 0.03;
        assert_near(assert_tracks(&trial, 0.025).rig.time_offset_s, -trial.walk.stamp_delay_s, 0.001);
    }
}

static void extrinsics_are_refined_on_request(void **state) {
    (void)state;
    Trial trial = trial_of(ROUTE_HANDHELD, 8.0);
    trial.walk.frame_rate_hz = 10.0;
    trial.estimator.estimates_extrinsics = true;
    trial.rig.imu_from_camera =
        pose_plus(trial.rig.imu_from_camera, (double[]){0.02, -0.02, 0.02, 0.01, 0.015, -0.01});
    double left[POSE_SIZE];
    pose_minus(assert_tracks(&trial, 0.04).rig.imu_from_camera, trial.walk.imu_from_camera, left);
    assert_between(vec3d_length(vec3d_load(left + TURN)), 0.0, 0.004);
    assert_between(vec3d_length(vec3d_load(left + SHIFT)), 0.0, 0.008);
}

static bool blank_and_drop(FeatureFrame *frame, double time_s) {
    frame->count = time_s > 2.01 && time_s < 2.51 ? 0 : frame->count;
    for (uint32_t i = 0; i < frame->count && time_s > 2.51; i++) {
        frame->features[i].id += 1000000; /* No track outlives the darkness. */
    }
    return time_s < 3.01 || time_s > 3.26;
}

static void it_coasts_through_blank_frames_and_gaps(void **state) {
    (void)state;
    Trial trial = trial_of(ROUTE_HANDHELD, 5.0);
    trial.spoil = blank_and_drop;
    trial.imu_gap_s[0] = 3.8;
    trial.imu_gap_s[1] = 3.95;
    const Outcome outcome = assert_tracks(&trial, 0.025);
    assert_between(outcome.counts[TRACKING_COASTING], 10, 11);
    assert_between(outcome.coasting_sigma_m, 0.002, 0.05);
    assert_int_equal(outcome.last.restarts, 0);
}

static bool cut_into_bursts(FeatureFrame *frame, double time_s) {
    const uint32_t index = (uint32_t)lround(fmax(time_s - 2.0, 0.0) * 20.0);
    frame->count = index % 4 == 3 ? 0 : frame->count;
    for (uint32_t i = 0; i < frame->count; i++) {
        frame->features[i].id += index / 4 * 100000;
    }
    return true;
}

/* No track lasts from one regular keyframe to the next. */
static void short_bursts_of_tracks_hold_the_pose(void **state) {
    (void)state;
    Trial trial = trial_of(ROUTE_HANDHELD, 8.1);
    trial.spoil = cut_into_bursts;
    assert_int_equal(assert_tracks(&trial, 0.06).last.restarts, 0);
}

static void it_carries_on_when_the_imu_ends(void **state) {
    (void)state;
    Trial trial = trial_of(ROUTE_HANDHELD, 6.0);
    trial.imu_gap_s[0] = 3.0;
    trial.imu_gap_s[1] = INFINITY;
    assert_int_equal(assert_tracks(&trial, 0.02).last.restarts, 0);
}

static bool blank_for_long(FeatureFrame *frame, double time_s) {
    frame->count = time_s > 2.5 && time_s < 6.5 ? 0 : frame->count;
    return true;
}

static void it_restarts_by_itself(void **state) {
    (void)state;
    Trial trial = trial_of(ROUTE_HANDHELD, 9.0);
    trial.spoil = blank_for_long;
    const Outcome outcome = assert_tracks(&trial, 0.3);
    assert_between(outcome.counts[TRACKING_LOST], 20, 60);
    assert_int_equal(outcome.last.restarts, 1);
}

/* A tenth of the tracks slide away, a tenth jump about, and one is no number. */
static bool add_outliers(FeatureFrame *frame, double time_s) {
    for (uint32_t i = 0; i < frame->count; i++) {
        Feature *feature = &frame->features[i];
        Random random = random_stream(feature->id, feature->age);
        feature->ray.x += feature->id % 10 == 0 ? 0.002f * (float)feature->age : 0.0f;
        feature->ray.y += feature->id % 10 == 5 ? (float)(0.05 * random_normal(&random)) : 0.0f;
    }
    frame->features[7].ray.x = time_s > 2.0 ? NAN : frame->features[7].ray.x;
    return true;
}

static void stray_tracks_are_dropped(void **state) {
    (void)state;
    Trial trial = trial_of(ROUTE_HANDHELD, 5.0);
    trial.spoil = add_outliers;
    assert_tracks(&trial, 0.025);
}

/* A hand that tries to hold still above the table. */
static Kinematics tremble(const Route *route, double time_s) {
    (void)route;
    return kinematics_of_aim(&(Aim){
        .x = jet_add(jet_constant(-0.25), jet_wave(time_s, 0.002, 0.7, 0.0)),
        .y = jet_wave(time_s, 0.002, 1.1, 1.0),
        .z = jet_add(jet_constant(TABLE_HEIGHT_M + 0.3), jet_wave(time_s, 0.001, 1.7, 2.0)),
        .yaw = jet_wave(time_s, 0.005, 0.9, 0.5),
        .pitch = jet_add(jet_constant(0.9), jet_wave(time_s, 0.004, 1.3, 0.0)),
    });
}

static bool project_patterns(FeatureFrame *frame, double time_s) {
    frame->count = fmod(time_s, 0.5) > 0.1 ? 0 : frame->count;
    return true;
}

static void a_fast_camera_may_be_mostly_blind(void **state) {
    (void)state;
    Trial trial = trial_of(ROUTE_STILL, 6.05);
    trial.walk.route.at = tremble;
    trial.walk.frame_rate_hz = 120.0;
    trial.spoil = project_patterns;
    const Outcome outcome = run_on(test_cpu(), &trial);
    assert_between(outcome.first_pose_s, 0.0, 3.1);
    assert_between(outcome.worst_m, 0.0, 0.01);
    assert_int_equal(outcome.last.state, TRACKING_GOOD);
    assert_int_equal(outcome.last.restarts, 0);
}

static void poses_come_at_the_imus_rate(void **state) {
    (void)state;
    const Trial trial = trial_of(ROUTE_HANDHELD, 3.0);
    Estimator *estimator = begin(test_cpu(), &trial);
    assert_int_equal(estimator_predict(estimator, trial.walk.start_ns).state, TRACKING_STARTING);
    const Motion last = follow(estimator, &trial).last;
    walk.settings.route.duration_s += 0.1;
    while (feature_walk_advance(&walk, estimator)) {
    }
    const Motion later = estimator_predict(estimator, INT64_MAX);
    assert_int_equal(later.time_ns, walk.frame.time_ns);
    const Pose from = walk_truth(&trial.walk, last.time_ns).world_from_imu;
    const Pose to = walk_truth(&trial.walk, later.time_ns).world_from_imu;
    const Pose moved = pose_multiply(pose_inverse(from), to);
    const Pose expected = pose_multiply(last.world_from_imu, moved);
    assert_between(vec3d_length(vec3d_sub(later.world_from_imu.translation, expected.translation)), 0.0,
                   0.001);
    assert_true(later.covariance[5][5] > last.covariance[5][5]);
    estimator_destroy(estimator);
}

/* It allows the IMU more noise than this ideal one has, so it may err on the careful side. */
static void the_covariance_matches_monte_carlo(void **state) {
    (void)state;
    const int runs = 12;
    double mean = 0.0;
    for (int run = 0; run < runs; run++) {
        Trial trial = trial_of(ROUTE_HANDHELD, 5.0);
        trial.walk.frame_rate_hz = 10.0;
        trial.walk.imu = simulated_imu(run);
        trial.walk.seed = run;
        trial.features = 32;
        mean += run_on(test_cpu(), &trial).nees / runs;
    }
    printf("mean NEES %.1f\n", mean);
    assert_between(mean, 2.0, 8.5);
}

static void unusable_settings_are_named(void **state) {
    (void)state;
    Trial trial = trial_of(ROUTE_STILL, 1.0);
    Error error;
    assert_fails_with(estimator_create(test_cpu(), &trial.rig, &(EstimatorSettings){.window = 21}, &error),
                      error, "2 to 20 keyframes");
    trial.rig.imu_noise.gyro_walk = 0.0;
    assert_fails_with(estimator_create(test_cpu(), &trial.rig, &trial.estimator, &error), error,
                      "above zero");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_BOTH_DEVICES(it_starts_in_motion_and_repeats_itself),
        cmocka_unit_test(other_rates_lenses_and_windows_track),
        cmocka_unit_test(it_invents_no_motion),
        cmocka_unit_test(a_long_rest_does_not_push_the_scene_away),
        cmocka_unit_test(it_starts_from_rest),
        cmocka_unit_test(short_bursts_of_tracks_hold_the_pose),
        cmocka_unit_test(late_stamps_are_measured),
        cmocka_unit_test(extrinsics_are_refined_on_request),
        cmocka_unit_test(it_coasts_through_blank_frames_and_gaps),
        cmocka_unit_test(it_carries_on_when_the_imu_ends),
        cmocka_unit_test(it_restarts_by_itself),
        cmocka_unit_test(stray_tracks_are_dropped),
        cmocka_unit_test(a_fast_camera_may_be_mostly_blind),
        cmocka_unit_test(poses_come_at_the_imus_rate),
        cmocka_unit_test(the_covariance_matches_monte_carlo),
        cmocka_unit_test(unusable_settings_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
