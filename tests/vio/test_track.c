/* From frames and samples to a trajectory, with the faults that recordings have. */
#include "app/tracking/walk.h"
#include "tests/support/testing.h"
#include "vio/recording/trajectory.h"
#include "vio/replay/replay.h"

static Error error;
static Warnings warnings;

/* A walk's feed, spoilt. Frames and samples are counted from 0. */
typedef struct {
    int first_black, black_count;
    int first_dropped, dropped_count;
    int repeated_frame;
    int first_missing_sample, missing_samples;

    Feed sound;
    int frame, sample;
    uint8_t earlier_pixels[256 * 192];
} Faults;

static bool is_among(int number, int first, int count) {
    return number >= first && number - first < count;
}

static FeedOutcome spoilt_frame(void *context, int64_t *time_ns, Image *image, Error *cause) {
    Faults *faults = context;
    FeedOutcome outcome;
    while ((outcome = faults->sound.next_frame(faults->sound.context, time_ns, image, cause)) == FEED_GIVEN) {
        const int frame = faults->frame++;
        if (is_among(frame, faults->first_black, faults->black_count)) {
            memset(image->pixels, 0, image_bytes(image));
        } else if (frame > 0 && frame == faults->repeated_frame) {
            memcpy(image->pixels, faults->earlier_pixels, image_bytes(image));
        }
        memcpy(faults->earlier_pixels, image->pixels, image_bytes(image));
        if (!is_among(frame, faults->first_dropped, faults->dropped_count)) {
            break;
        }
        image_free(image);
    }
    return outcome;
}

static FeedOutcome spoilt_sample(void *context, ImuSample *sample, Error *cause) {
    Faults *faults = context;
    FeedOutcome outcome;
    do {
        outcome = faults->sound.next_sample(faults->sound.context, sample, cause);
    } while (outcome == FEED_GIVEN &&
             is_among(faults->sample++, faults->first_missing_sample, faults->missing_samples));
    return outcome;
}

static bool sound_pose(void *context, int64_t time_ns, Pose *pose) {
    const Faults *faults = context;
    return faults->sound.true_pose(faults->sound.context, time_ns, pose);
}

static WalkSettings small_walk(RouteKind route, double seconds) {
    return walk_settings(route, seconds, 256, 192);
}

typedef struct {
    bool is_done;
    ReplaySummary summary;
    int64_t rest_ns;  /* From when, */
    Vec3d rest_place; /* where, */
    double wander_m;  /* and how far at most it then seemed to move. */
} Outcome;

static void watch_rest(void *context, const Motion *motion) {
    Outcome *outcome = context;
    const Vec3d place = motion->world_from_imu.translation;
    if (motion->time_ns < outcome->rest_ns || isnan(outcome->wander_m)) {
        outcome->rest_place = place;
        outcome->wander_m = 0;
    }
    outcome->wander_m = fmax(outcome->wander_m, vec3d_length(vec3d_sub(place, outcome->rest_place)));
}

/* `stated` is the rig as its sensor file would have it; NULL for the true one. */
static Outcome track_on(Device *device, const WalkSettings *walk, Faults faults, const SensorRig *stated) {
    assert_succeeds(walk_feed(walk, &faults.sound, &error), error);
    Feed feed = faults.sound;
    feed.context = &faults;
    feed.next_frame = spoilt_frame;
    feed.next_sample = spoilt_sample;
    feed.true_pose = sound_pose;
    feed.rig = stated ? *stated : feed.rig;

    const bool stops = walk->route.context == &ROUTE_NAMES[ROUTE_STOP];
    Outcome outcome = {.rest_ns = walk->start_ns + (stops ? llround(walk->route.duration_s * 2e9 / 3) : 0),
                       .wander_m = NAN};
    ReplaySettings settings = {.odometry = DEFAULT_ODOMETRY, .on_pose = watch_rest};
    settings.odometry.features = 80;
    settings.odometry.context = &outcome;
    warnings.count = 0;
    Replay *replay = replay_open(device, &feed, &settings, &warnings, &error);
    assert_succeeds(replay, error);
    while ((outcome.is_done = replay_step(replay, &error)) && !replay_has_ended(replay)) {
    }
    outcome.summary = replay_summary(replay);
    replay_close(replay);
    feed_close(&faults.sound);
    return outcome;
}

static Outcome track(const WalkSettings *walk, Faults faults) {
    const Outcome outcome = track_on(test_cpu(), walk, faults, NULL);
    assert_succeeds(outcome.is_done, error);
    assert_int_equal(outcome.summary.last_pose.restarts, 0);
    return outcome;
}

static void follows_a_fisheye_through_changes_of_exposure(void **state) {
    Device *device = test_device(state);
    WalkSettings walk = small_walk(ROUTE_HANDHELD, 3);
    walk.lens = wide_lens(256, 192, true);
    walk.exposure_swing = 0.5f;
    const Outcome outcome = track_on(device, &walk, (Faults){0}, NULL);
    assert_succeeds(outcome.is_done, error);
    assert_int_equal(warnings.count, 0);
    assert_between(outcome.summary.first_pose_s, 0, 2);
    assert_between(outcome.summary.error.ate_m, 0, 0.01);
}

static void estimates_late_stamps(void **state) {
    (void)state;
    test_skip_if_sanitised();
    WalkSettings walk = small_walk(ROUTE_HANDHELD, 3);
    walk.stamp_delay_s = 0.03;
    const ReplaySummary summary = track(&walk, (Faults){0}).summary;
    assert_near(summary.rig.time_offset_s, -0.03, 0.002);
    assert_between(summary.error.ate_m, 0, 0.01);
}

static void invents_no_motion(void **state) {
    (void)state;
    test_skip_if_sanitised();
    const WalkSettings still = small_walk(ROUTE_STILL, 3);
    assert_between(track(&still, (Faults){0}).wander_m, 0, 0.005);
    const WalkSettings stop = small_walk(ROUTE_STOP, 4.5);
    assert_between(track(&stop, (Faults){0}).wander_m, 0, 0.005);
    const WalkSettings turn = small_walk(ROUTE_TURN, 3);
    assert_between(track(&turn, (Faults){0}).wander_m, 0, 0.03);
}

static void coasts_through_black_dropped_and_repeated_frames(void **state) {
    (void)state;
    const WalkSettings walk = small_walk(ROUTE_HANDHELD, 4.5);
    const Faults faults = {
        .first_black = 40, .black_count = 10, .first_dropped = 65, .dropped_count = 5, .repeated_frame = 80};
    const ReplaySummary summary = track(&walk, faults).summary;
    assert_true(summary.passed_over.blank_frames == 10 && summary.passed_over.repeated_frames == 1);
    assert_between(summary.states[TRACKING_COASTING], 10, 16);
    assert_true(summary.states[TRACKING_LOST] == 0 && summary.last_pose.state == TRACKING_GOOD);
    assert_between(summary.error.ate_m, 0, 0.02);
    assert_contains(warnings.messages[0], "10 frames were black");
}

static void carries_on_through_a_gap_in_the_imu_and_past_its_end(void **state) {
    (void)state;
    test_skip_if_sanitised();
    const WalkSettings walk = small_walk(ROUTE_HANDHELD, 3);
    ReplaySummary summary =
        track(&walk, (Faults){.first_missing_sample = 400, .missing_samples = 29}).summary;
    assert_int_equal(summary.states[TRACKING_LOST], 0);
    assert_between(summary.error.ate_m, 0, 0.01);
    summary = track(&walk, (Faults){.first_missing_sample = 520, .missing_samples = 1000}).summary;
    assert_int_equal(summary.frames, 61);
    assert_between(summary.error.ate_m, 0, 0.02);
}

static void leaves_out_frames_with_fringes(void **state) {
    (void)state;
    WalkSettings walk = small_walk(ROUTE_HANDHELD, 3);
    walk.fringe_every = 6;
    const ReplaySummary summary = track(&walk, (Faults){0}).summary;
    assert_int_equal(summary.passed_over.pattern_frames, 10);
    assert_between(summary.error.ate_m, 0, 0.01);
    assert_contains(warnings.messages[0], "10 frames were lit by the projector's pattern");
}

static void names_a_rig_that_the_frames_contradict(void **state) {
    (void)state;
    const WalkSettings walk = small_walk(ROUTE_HANDHELD, 2);
    SensorRig rig = walk_rig(&walk);
    rig.imu_from_camera = pose_inverse(rig.imu_from_camera);
    assert_fails_with(track_on(test_cpu(), &walk, (Faults){0}, &rig).is_done, error, "its inverse fits");
    rig = walk_rig(&walk);
    rig.lens.distortion = DISTORTION_EQUIDISTANT;
    assert_fails_with(track_on(test_cpu(), &walk, (Faults){0}, &rig).is_done, error, "as radial-tangential");
    assert_fails_with(track_on(test_cpu(), &walk, (Faults){.black_count = 99}, NULL).is_done, error,
                      "never started: the frames have only 0 features");
}

static void measures_a_known_error(void **state) {
    (void)state;
    const Pose truth_from_estimate = {mat3d_rotation(vec3d(1, -2, 2)), {100, 5, -3}};
    PathSums sums = {0};
    for (int i = 0; i < 2000; i++) {
        const Vec3d place = vec3d(cos(i * PI / 100), sin(i * PI / 100), 0);
        path_sums_add(&sums, place, pose_apply(truth_from_estimate, vec3d_scale(place, 1.02)));
    }
    const PathError found = path_error(&sums);
    assert_near(found.ate_m, 0.02, 1e-9);
    assert_near(found.scale, 1.02, 1e-9);
    const Vec3d anywhere = vec3d(1, 2, 3);
    assert_near(vec3d_length(vec3d_sub(pose_apply(found.truth_from_estimate, anywhere),
                                       pose_apply(truth_from_estimate, anywhere))),
                0, 1e-9);
}

static char *read_text(Path path) {
    Bytes bytes;
    assert_succeeds(file_read(path.text, 1 << 24, &bytes, &error), error);
    return (char *)bytes.data;
}

static void the_command_writes_poses_and_states(void **state) {
    (void)state;
    const Path walk = test_path("walk");
    const Path poses = test_path("poses.tum");
    const Path states = test_path("states.csv");
    Run run =
        NONIUS("simulate", "--motion", "handheld", "--seconds", "2", "--size", "256x192", "-o", walk.text);
    assert_ran(run);
    platform_remove(path_join(walk.text, "mav0/cam0/data/1700000001500000000.png").text);
    run = NONIUS("track", walk.text, "-o", poses.text, "--states", states.text, "--imu-rate", "--features",
                 "80", "--device", "cpu", "--json");
    assert_ran(run);
    assert_true(json_number(run.json, "frames") == 40 &&
                json_number(run.json, "passed_over/unreadable_frames") == 1);
    assert_contains(json_at(run.json, "warnings/0")->valuestring, "1700000001500000000.png");
    assert_near(json_number(run.json, "poses"), 200 * (2 - json_number(run.json, "first_pose_s")), 3);
    assert_between(json_number(run.json, "ate_m"), 0, 0.01);
    assert_near(json_number(run.json, "gyro_bias/2"), 0.075, 0.005);

    PoseStream stream;
    assert_succeeds(pose_stream_open(&stream, poses.text, &error), error);
    assert_near(rows_tally(stream.rows)->period_ns, 5e6, 1e3);
    pose_stream_close(&stream);
    char *table = read_text(states);
    assert_contains(table, ",cov_rz_rz\n1700000000000000000,starting,0,");
    assert_contains(table, ",tracking,0,80,");
    free(table);

    char *before = read_text(poses);
    run = NONIUS("track", walk.text, "-o", poses.text, "--end", "0.2", "--device", "cpu");
    assert_int_equal(run.status, 1);
    assert_contains(run.messages, "never started");
    char *after = read_text(poses);
    assert_string_equal(before, after);
    free(before);
    free(after);
    assert_int_equal(NONIUS("track", walk.text, "-o", poses.text, "--start", "2", "--end", "1").status, 2);
}

static void tracks_a_real_recording(void **state) {
    test_skip_if_sanitised();
    const char *device = device_kind_name(device_info(test_device(state))->kind);
    const Path recording = test_data("motion/mh01_handheld");
    const Run run =
        NONIUS("track", recording.text, "-o", test_path("real.tum").text, "--device", device, "--json");
    assert_ran(run);
    assert_between(json_number(run.json, "ate_m"), 0, 0.010);
    assert_near(json_number(run.json, "scale"), 1, 0.02);
    assert_between(json_number(run.json, "poses"), 0.85 * 321, 321);
    assert_int_equal(cJSON_GetArraySize(json_at(run.json, "warnings")), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_BOTH_DEVICES(follows_a_fisheye_through_changes_of_exposure),
        cmocka_unit_test(estimates_late_stamps),
        cmocka_unit_test(invents_no_motion),
        cmocka_unit_test(coasts_through_black_dropped_and_repeated_frames),
        cmocka_unit_test(carries_on_through_a_gap_in_the_imu_and_past_its_end),
        cmocka_unit_test(leaves_out_frames_with_fringes),
        cmocka_unit_test(names_a_rig_that_the_frames_contradict),
        cmocka_unit_test(measures_a_known_error),
        cmocka_unit_test(the_command_writes_poses_and_states),
        ON_BOTH_DEVICES(tracks_a_real_recording),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
