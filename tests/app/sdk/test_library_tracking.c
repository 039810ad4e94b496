/* The shared library's tracker, through nonius.h, on a simulated recording. */
#include "tests/support/library.h"
#include "vio/recording/recording.h"

static Path recording_folder(void) {
    const Path folder = test_path("walk");
    if (platform_file_status(folder.text).kind == FILE_MISSING) {
        const Run run = NONIUS("simulate", "--motion", "handheld", "--seconds", "3.5", "--size", "320x240",
                               "-o", folder.text);
        assert_ran(run);
    }
    return folder;
}

static NoniusTrackerSettings load_settings(NoniusContext *context) {
    const Path folder = recording_folder();
    NoniusTrackerSettings settings = {.struct_size = sizeof settings};
    assert_ok(nonius_tracker_settings_load(context, path_join(folder.text, "mav0/cam0/sensor.yaml").text,
                                           path_join(folder.text, "mav0/imu0/sensor.yaml").text, &settings));
    return settings;
}

static Vec3d place_of(const NoniusPose *pose) {
    return vec3d(pose->world_from_imu[3], pose->world_from_imu[7], pose->world_from_imu[11]);
}

/* Up to the first sample after `until_ns`. */
static void add_samples(NoniusTracker *tracker, const Feed *feed, int64_t until_ns) {
    ImuSample sample = {0};
    Error error;
    while (sample.time_ns <= until_ns && feed->next_sample(feed->context, &sample, &error) == FEED_GIVEN) {
        assert_ok(nonius_tracker_add_imu(tracker, sample.time_ns, (double *)&sample.gyro_rad_s,
                                         (double *)&sample.accel_m_s2));
    }
}

static void poses_follow_the_true_path(void **state) {
    NoniusContext *context = library_context(state);
    const NoniusTrackerSettings settings = load_settings(context);
    NoniusTracker *tracker;
    assert_ok(nonius_tracker_create(context, &settings, &tracker));
    NoniusPose pose = {.struct_size = sizeof pose};
    assert_ok(nonius_tracker_predict(tracker, 0, &pose));
    assert_int_equal(pose.state, NONIUS_TRACKING_STARTING);

    Feed feed;
    Error error;
    assert_succeeds(
        recording_open(recording_folder().text, &(RecordingOptions){0}, &feed, NULL, NULL, &error), error);
    Vec3d places[2][2]; /* The tracked and the true one, when tracking starts and at the end. */
    int tracked = 0;
    int64_t time_ns;
    for (Image frame; feed.next_frame(feed.context, &time_ns, &frame, &error) == FEED_GIVEN;
         image_free(&frame)) {
        add_samples(tracker, &feed, time_ns);
        const NoniusImage image = {sizeof image, NONIUS_PIXEL_MONO8, frame.width, frame.height, 0,
                                   frame.pixels};
        assert_ok(nonius_tracker_add_frame(tracker, time_ns, &image, &pose));
        Pose truth;
        if (pose.state == NONIUS_TRACKING_GOOD && feed.true_pose(feed.context, time_ns, &truth)) {
            assert_near(pose.time_ns - time_ns, 0, 5e6);
            assert_near(pose.world_from_imu[8], truth.rotation.rows[2].x, 0.05); /* Both know where up is. */
            places[tracked > 0][0] = place_of(&pose);
            places[tracked > 0][1] = truth.translation;
            tracked++;
        }
    }
    CHECK(tracked >= 20, "only %d frames were tracked", tracked);
    const double true_m = vec3d_length(vec3d_sub(places[1][1], places[0][1]));
    assert_between(true_m, 0.05, 2.0);
    assert_near(vec3d_length(vec3d_sub(places[1][0], places[0][0])), true_m, 0.2 * true_m);

    NoniusPose later = {.struct_size = sizeof later};
    const double level[] = {0.0, 0.0, 9.81};
    assert_ok(nonius_tracker_add_imu(tracker, pose.time_ns + 30000000, (double[3]){0}, level));
    assert_ok(nonius_tracker_predict(tracker, pose.time_ns + 20000000, &later));
    assert_int_equal(later.time_ns, pose.time_ns + 20000000);
    assert_near(place_of(&later).x - place_of(&pose).x, 0.02 * pose.velocity_m_s[0], 0.004);
    feed_close(&feed);
    nonius_tracker_destroy(tracker);
    nonius_context_destroy(context);
}

static void wrong_settings_and_input_are_named(void **state) {
    NoniusContext *context = library_context(state);
    const NoniusTrackerSettings right = load_settings(context);
    NoniusTracker *tracker;
    NoniusTrackerSettings settings = right;
    settings.imu_from_camera[3] = 65.0;
    assert_refused(nonius_tracker_create(context, &settings, &tracker), NONIUS_ERROR_USAGE, "millimetres");
    settings = right;
    settings.gyro_walk = 0.0;
    assert_refused(nonius_tracker_create(context, &settings, &tracker), NONIUS_ERROR_USAGE, "gyro_walk");
    settings = right;
    settings.feature_count = 100000;
    assert_refused(nonius_tracker_create(context, &settings, &tracker), NONIUS_ERROR_USAGE,
                   "100000 features");
    assert_null(tracker);

    assert_ok(nonius_tracker_create(context, &right, &tracker));
    const double broken[] = {0.0, NAN, 0.0};
    assert_refused(nonius_tracker_add_imu(tracker, 1, broken, broken), NONIUS_ERROR_FAILED, "not finite");
    const NoniusImage image = {sizeof image, NONIUS_PIXEL_MONO8, 4, 2, 0, "8 bytes"};
    assert_refused(nonius_tracker_add_frame(tracker, 1, &image, NULL), NONIUS_ERROR_FAILED,
                   "calibrated at 320x240");
    nonius_tracker_destroy(tracker);
    nonius_context_destroy(context);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_BOTH_DEVICES(poses_follow_the_true_path),
        cmocka_unit_test(wrong_settings_and_input_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
