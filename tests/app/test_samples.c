/* Files that earlier versions wrote must keep their meaning. See tests/samples/README.md. */
#include "app/handheld/log.h"
#include "app/handheld/rig_file.h"
#include "app/profile.h"
#include "app/studio/folders.h"
#include "app/studio/measuring.h"
#include "app/studio/preferences.h"
#include "app/studio/project_file.h"
#include "base/reader.h"
#include "pointcloud/align/poses_file.h"
#include "pointcloud/occupancy/bt_file.h"
#include "scanner/calibration_file.h"
#include "scanner/turntable/table_setup.h"
#include "tests/support/sitting.h"
#include "vio/recording/recording.h"
#include "vio/recording/trajectory.h"

#define assert_place(place, x, y, z, tolerance) \
    assert_between(vec3d_length(vec3d_sub(place, vec3d(x, y, z))), 0, tolerance)

static Path sample(const char *name) {
    return path_join(test_source("samples").text, name);
}

static Path copy_of_sample(const char *name, const char *copy_name) {
    const Path copy = test_path(copy_name);
    Error error;
    assert_succeeds(tree_copy(sample(name).text, copy.text, &error), error);
    return copy;
}

static void the_capture_gives_its_board(void **state) {
    (void)state;
    const Run run = NONIUS("reconstruct", sample("capture-1").text, "then", "segment", "--model", "plane",
                           "--threshold", "2", "--json");
    assert_ran(run);
    assert_between(json_number(run.json, "inliers"), 2000, 2600);
    /* As in its truth.json. */
    assert_near(fabs(json_number(run.json, "coefficients/0")), 0.2653, 0.002);
    assert_near(fabs(json_number(run.json, "coefficients/3")), 454.39, 0.3);
}

static void calibrations_keep_their_lenses(void **state) {
    (void)state;
    Rig rig;
    Error error;
    const Path stereo = sample("capture-1/rig.yaml");
    assert_succeeds(calibration_read((const char *[]){stereo.text}, 1, RIG_STEREO, &rig, &error), error);
    assert_true(rig.first.fy == 112.545 && rig.second.cx == 31.18 && rig.second.distortion[1] == 0.11);
    assert_true(rig.second.width == 64 && rig.second.height == 48);
    assert_place(rig.second_from_first.translation, -176.028832, -2.218646, 36.144928, 1e-5);
    assert_place(rig.second_from_first.rotation.rows[0], 0.920748, -0.008003, 0.390076, 1e-5);

    const Path mono = sample("calibration-1-projector/rig.yaml");
    assert_succeeds(calibration_read((const char *[]){mono.text}, 1, RIG_MONO, &rig, &error), error);
    assert_true(rig.second.cx == 955.66 && rig.second.distortion[3] == 0.0005 && rig.second.width == 1920);
}

static void the_setup_keeps_each_key(void **state) {
    (void)state;
    ScannerSetup setup;
    Error error;
    assert_succeeds(setup_read(sample("setup-1.yaml").text, &setup, &error), error);
    const CameraSetup *first = &setup.cameras[0];
    assert_true(setup.camera_count == 2 && first->gain_db == 1.5 && setup.trigger == TRIGGER_HARDWARE);
    assert_memory_equal(&first->region, (&(CameraRegion){8, 4, 1280, 1024}), sizeof first->region);
    assert_string_equal(first->pixel_format, "Mono12p");
    assert_string_equal(first->trigger_line, "Line2");
    assert_string_equal(setup.cameras[1].name, "gentl:40012346");

    const ProjectorSettings *projector = &setup.projector;
    assert_true(projector->kind == PROJECTOR_STORED && projector->width == 912 && projector->height == 1140);
    assert_true(projector->refresh_hz == 60 && projector->baud == 57600);
    assert_string_equal(projector->port, "COM3");
    assert_string_equal(projector->start, "RUN 1");

    assert_string_equal(setup.patterns, "gray6+32:4");
    assert_true(setup.axes == CODE_ROWS && setup.exposure_count == 2 && setup.exposures_ms[1] == 16);
    assert_true(setup.mains_hz == 50 && !setup.checks_motion && setup.retries == 4 && setup.timeout_s == 7.5);
    assert_true(same_file_content(setup.calibration, sample("capture-1/rig.yaml")));
}

static void the_handheld_setup_keeps_each_key(void **state) {
    (void)state;
    ScannerSetup setup;
    Error error;
    assert_succeeds(setup_read(sample("setup-1-handheld.yaml").text, &setup, &error), error);
    const HandheldSetup *handheld = &setup.handheld;
    assert_string_equal(handheld->imu_port, "COM4");
    assert_string_equal(handheld->camera.name, "gentl:40123456");
    assert_true(handheld->imu_baud == 921600 && handheld->camera.gain_db == 6 && handheld->has_light);
    assert_true(handheld->exposure_ms == 2.5 && handheld->rate_hz == 20);
    assert_true(same_file_content(handheld->rig, sample("handheld-rig-1.yaml")));
}

static void check_option(const Profile *profile, const char *command, const char *name,
                         const char *expected) {
    const Operation *operation = operation_find(command);
    const Parameter *parameter = parameter_find(operation->parameters, name);
    char text[64];
    parameter_format(parameter, profile_settings(profile, operation), text, sizeof text);
    assert_true(profile_has(profile, operation, parameter));
    assert_string_equal(text, expected);
}

static void profiles_keep_their_values(void **state) {
    (void)state;
    Error error;
    Profile *profile = profile_read(sample("profile-1.yaml").text, &error);
    assert_succeeds(profile, error);
    check_option(profile, "reconstruct", "smooth", "1.2");
    check_option(profile, "cluster", "keep", "largest");
    check_option(profile, "crop", "min", "-80,-80,380");
    check_option(profile, "crop", "invert", "true");
    check_option(profile, "render", "size", "800x600");
    check_option(profile, "compare", "title", "Gehäuse \"A\"");
    profile_free(profile);

    profile = profile_read(sample("profile-1-every-option.yaml").text, &error);
    assert_succeeds(profile, error);
    check_option(profile, "simulate", "size", "1280x1024");
    check_option(profile, "devices", "cameras", "true");
    profile_free(profile);
}

static void check_measurements(const Measurements *kept) {
    assert_true(kept->feature_count == 5 && kept->pair_count == 1 && kept->comparison_count == 1);
    const PartFeature *plane = &measurements_feature(kept, 2)->feature;
    assert_true(plane->kind == FEATURE_PLANE && plane->points == 15);
    assert_place(plane->axis, -0.00076, -0.00129, 1, 1e-5);
    assert_place(vec3d(plane->length, plane->width, plane->form), 70.3864, 44.1745, 0.1857, 1e-3);
    const PartFeature *cylinder = &measurements_feature(kept, 8)->feature;
    assert_true(cylinder->kind == FEATURE_CYLINDER);
    assert_near(cylinder->radius, 10.47, 1e-3);
    assert_place(measurements_feature(kept, 9)->feature.center, 0, 0, -24, 0);
    const KeptFeature *sphere = measurements_feature(kept, 10);
    assert_true(sphere->feature.kind == FEATURE_SPHERE && sphere->scan == 1 && sphere->is_stale);

    assert_int_equal(measurements_pair_index(kept, (KeptPair){1, 2}), 0);
    assert_true(kept->section.axis == 2 && kept->section.position == 5);
    const ComparisonSettings *compared = &measurements_comparison(kept, 4)->settings;
    assert_true(compared->tolerance == 0.25 && compared->range == 2 && compared->max_distance == 20);
    assert_true(compared->fits_first && compared->reference_unit == UNIT_MM);
}

static void the_project_replays_its_edits_and_keeps_its_measurements(void **state) {
    (void)state;
    Studio *studio = sitting_open("project-home");
    studio_open_path(studio, copy_of_sample("project-1.nonius", "project").text);
    studio_show_measures(studio, 4);
    const StudioState *now = settled();
    assert_true(now->scan_count == 5 && now->settings.max_sigma_mm == 3.0f);

    const StudioScan *scan = &now->scans[0];
    assert_string_equal(scan->name, "Kugeln 球");
    assert_true(scan->is_simulated && scan->edit_count == 11 && scan->settings.max_sigma_mm == 3.0f);
    /* A better reconstruction may move a few points. Each edit that deletes takes 200 or more. */
    assert_near(scan->points, 4155, 60);
    assert_near(scan->selected, 59, 5);

    assert_true(now->scans[1].is_hidden && now->scans[1].cloud->triangle_count == 1200);
    const StudioScan *map = &now->scans[4];
    assert_true(map->kind == SCAN_OF_MAP && map->points == 115 && map->tint.green == 20);
    assert_place(pose_apply(map->world_from_cloud, vec3d(1, 0, 0)), 1, 3, 3, 0);
    check_measurements(now->measurements);
    assert_true(now->measured->is_compared && now->measured->deviations.compared == 102);
}

static void studios_folder_gives_back_preferences_and_unsaved_work(void **state) {
    (void)state;
    Preferences preferences;
    Error error;
    assert_succeeds(preferences_open(&preferences, sample("home-1").text, &error), error);
    assert_succeeds(preferences_read_scanner(&preferences, &error), error);
    const SourceSettings *source = &preferences.source;
    assert_true(source->kind == SOURCE_SCANNER && source->rig == RIG_MONO && source->size.width == 96);
    assert_true(source->frame_rate == 90.0f && preferences_number(&preferences, "zoom", 1) == 1.25);
    assert_string_equal(source->patterns, "1/8:4");
    assert_string_equal(preferences.recent[0].text, "D:/Scans/零件.nonius");
    const ScannerSetup *setup = &source->scanner;
    assert_string_equal(setup->projector.display, "3");
    assert_true(setup->latency_ms == 48.5 && setup->gamma == 2.2 && setup->axes == CODE_BOTH);
    assert_true(setup->simulated.scene == SCENE_RODS && setup->simulated.pose == 2);
    preferences_close(&preferences);

    copy_of_sample("home-1", "home");
    sitting_open("home");
    const StudioState *now = settled();
    assert_true(now->has_unsaved_work && now->scan_count == 1 && now->scans[0].points == 58);
}

static void poses_are_found_by_name(void **state) {
    (void)state;
    Pose poses[2];
    Error error;
    const char *const files[] = {"scans/side.ply", "scans/front.ply"};
    assert_succeeds(poses_read(sample("poses-1.yaml").text, files, poses, 2, &error), error);
    assert_place(pose_apply(poses[0], vec3d(100, 0, 0)), 11.36139, -17.32587, -10.52017, 1e-4);
    assert_place(pose_apply(poses[1], vec3d(1, 2, 3)), 1, 2, 3, 0);
}

static void the_turntable_keeps_its_axis_and_its_space(void **state) {
    (void)state;
    TableSetup table;
    Error error;
    assert_succeeds(table_setup_read(sample("turntable-1.yaml").text, &table, &error), error);
    assert_true(table.drive.kind == DRIVE_SIMULATED && table.is_calibrated && table.is_simulated);
    assert_place(table.axis.point, 0.10439, 24.14843, 468.15488, 1e-4);
    assert_place(table.axis.direction, -0.10587, 0.76521, 0.63502, 1e-4);
    assert_true(table.space.floor_mm == 0 && table.space.radius_mm == 114.172);
}

static void check_tracking_sensors(const SensorRig *rig) {
    assert_true(rig->lens.width == 96 && rig->lens.fy == 58.38432 && rig->lens.terms[1] == 0.074);
    assert_true(rig->imu_noise.gyro_walk == 0.000019393 && rig->imu_noise.accel_noise == 0.002);
    assert_place(pose_apply(rig->imu_from_camera, vec3d(1, 0, 0)), -0.005127, 0.939575, -0.015071, 1e-5);
}

static void the_handheld_rig_keeps_both_mountings(void **state) {
    (void)state;
    HandheldRig rig;
    Error error;
    assert_succeeds(handheld_rig_read(sample("handheld-rig-1.yaml").text, &rig, &error), error);
    check_tracking_sensors(&rig.sensors);
    assert_true(!rig.shares_camera && rig.sensors.time_offset_s == 0.004 && rig.shot_offset_s == -0.0015);
    assert_place(pose_apply(rig.scanner_from_imu, vec3d(1, 0, 0)), 0.09, 1.03, -0.02, 1e-12);
}

static void the_handheld_log_keeps_its_rig_and_events(void **state) {
    (void)state;
    static LogLine lines[4];
    HandheldSource source = {0};
    Reader reader;
    Error error;
    assert_succeeds(reader_open(&reader, sample("handheld-1.log").text, &error), error);
    for (int i = 0; i < LOG_HEAD_LINES; i++) {
        assert_succeeds(log_parse_head(reader_line(&reader), i, &source, &error), error);
    }
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        assert_succeeds(log_parse_event(reader_line(&reader), &lines[i], &error), error);
        assert_int_equal(lines[i].event.kind, SOURCE_SAMPLE + i);
    }
    reader_close(&reader);
    assert_true(source.is_simulated && source.rig.sensors.lens.width == 752);
    assert_true(source.rig.sensors.imu_noise.accel_walk == 3e-3);
    assert_place(source.rig.sensors.imu_from_camera.translation, -0.02, -0.06, 0.01, 1e-12);
    assert_place(pose_apply(source.rig.scanner_from_imu, vec3d(0, -0.09, 0)), 0, 0, 0, 1e-12);
    assert_true(lines[0].event.sample.time_ns == 900000000 && lines[1].event.frame_ns == 1000000000);
    assert_true(lines[2].stamp_count == 12 && lines[2].stamps_ns[3] - lines[2].stamps_ns[0] == 25000000);
}

static void the_recording_and_the_path_keep_stamps_and_units(void **state) {
    (void)state;
    const int64_t start_ns = 1700000000000000000;
    Feed feed;
    Error error;
    Warnings warnings = {0};
    assert_succeeds(recording_open(sample("recording-euroc").text, &(RecordingOptions){0}, &feed, NULL,
                                   &warnings, &error),
                    error);
    check_tracking_sensors(&feed.rig);
    assert_true(feed.frame_count == 3 && feed.first_frame_ns == start_ns && warnings.count == 0);
    ImuSample imu;
    assert_int_equal(feed.next_sample(feed.context, &imu, &error), FEED_GIVEN);
    assert_true(imu.time_ns == start_ns - 100000000);
    assert_place(imu.accel_m_s2, 8.662532, 1.669359, -5.370521, 1e-5);
    Pose truth;
    assert_true(feed.true_pose(feed.context, start_ns, &truth));
    assert_place(truth.translation, -0.829897, 0.042074, 1.378473, 1e-5);
    feed_close(&feed);

    PoseStream path;
    StampedPose pose;
    assert_succeeds(pose_stream_open(&path, sample("path.tum").text, &error), error);
    assert_true(pose_stream_next(&path, &pose) && pose_stream_next(&path, &pose));
    assert_true(pose.time_ns == start_ns + 949833131);
    assert_place(pose.pose.translation, -0.002472, -0.010065, 0.012993, 1e-5);
    pose_stream_close(&path);
}

static void clouds_the_mesh_and_the_map_keep_their_shapes(void **state) {
    (void)state;
    for (int i = 0; i < 2; i++) {
        const Run run = NONIUS("info", sample(i ? "cloud.pcd" : "cloud.ply").text, "--json");
        assert_ran(run);
        assert_near(json_number(run.json, "centroid/2"), 465.56401, 1e-4);
        assert_near(json_number(run.json, "mean_color/0"), 65.68595, 1e-4);
        assert_true(cJSON_IsTrue(json_at(run.json, "has_normals")) && strstr(run.out, "\"sigma\""));
    }
    const Run run = NONIUS("measure", sample("mesh.ply").text, "--features", "0", "--json");
    assert_ran(run);
    assert_near(json_number(run.json, "volume"), 427220.8, 0.5);

    OccupancyMap map;
    Error error;
    assert_succeeds(bt_read(sample("map.bt").text, test_cpu(), &map, &error), error);
    assert_true(map.counters.occupied_voxels == 115 && map.counters.free_voxels == 1074 &&
                map.resolution == 20);
    occupancy_free(&map);
}

/* A copy whose version, the digit after `mark`, is 9. */
static Path from_the_future(const char *name, const char *mark) {
    Bytes file;
    Error error;
    assert_succeeds(file_read(sample(name).text, 1 << 20, &file, &error), error);
    char *found = strstr((char *)file.data, mark);
    CHECK(found, "%s states no version", name);
    found[strcspn(found, "1")] = '9';
    const Path path = test_write(path_name(name), file.data, file.size);
    free(file.data);
    return path;
}

#define assert_refused_as_newer(call, path)                                               \
    (assert_fails_with(call, error, "format 9"), assert_contains(error.message, "newer"), \
     assert_contains(error.message, path_name((path).text)))

static void a_newer_format_is_refused_by_its_file_and_number(void **state) {
    (void)state;
    static Capture capture;
    Error error;
    Path path = from_the_future("capture-1/capture.yaml", "format:");
    assert_refused_as_newer(capture_read_uncalibrated(path.text, &capture, &error), path);
    path = from_the_future("capture-1/rig.yaml", "nonius_calibration:");
    assert_refused_as_newer(calibration_read((const char *[]){path.text}, 1, RIG_STEREO, &(Rig){0}, &error),
                            path);
    path = from_the_future("setup-1.yaml", "format:");
    assert_refused_as_newer(setup_read(path.text, &(ScannerSetup){0}, &error), path);
    path = from_the_future("profile-1.yaml", "format:");
    assert_refused_as_newer(profile_read(path.text, &error), path);
    path = from_the_future("poses-1.yaml", "format:");
    assert_refused_as_newer(poses_read(path.text, NULL, (Pose[2]){0}, 2, &error), path);
    path = from_the_future("handheld-rig-1.yaml", "format:");
    assert_refused_as_newer(handheld_rig_read(path.text, &(HandheldRig){0}, &error), path);

    path = from_the_future("project-1.nonius/project.json", "\"format\"");
    ProjectFile project;
    assert_refused_as_newer(
        project_file_read(path_folder(path.text).text, false, &(Revisions){0}, &project, &error), path);
    path = from_the_future("home-1/preferences.json", "\"format\"");
    Preferences preferences;
    assert_refused_as_newer(preferences_open(&preferences, path_folder(path.text).text, &error), path);
    preferences_close(&preferences);
}

/* The list of what a command wrote is a stored format too: it says that nobody's work is in the folder. */
static void an_earlier_output_folder_can_be_replaced(void **state) {
    (void)state;
    const Path folder = copy_of_sample("recording-euroc", "recording");
    const Run run =
        NONIUS("simulate", "--size", "32x32", "--scene", "plane", "--patterns", "1:3", "-o", folder.text);
    assert_ran(run);
    assert_int_equal(platform_file_status(path_join(folder.text, "mav0").text).kind, FILE_MISSING);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_capture_gives_its_board),
        cmocka_unit_test(calibrations_keep_their_lenses),
        cmocka_unit_test(the_setup_keeps_each_key),
        cmocka_unit_test(the_handheld_setup_keeps_each_key),
        cmocka_unit_test(profiles_keep_their_values),
        SITTING_TEST(the_project_replays_its_edits_and_keeps_its_measurements),
        SITTING_TEST(studios_folder_gives_back_preferences_and_unsaved_work),
        cmocka_unit_test(poses_are_found_by_name),
        cmocka_unit_test(the_turntable_keeps_its_axis_and_its_space),
        cmocka_unit_test(the_handheld_rig_keeps_both_mountings),
        cmocka_unit_test(the_handheld_log_keeps_its_rig_and_events),
        cmocka_unit_test(the_recording_and_the_path_keep_stamps_and_units),
        cmocka_unit_test(clouds_the_mesh_and_the_map_keep_their_shapes),
        cmocka_unit_test(a_newer_format_is_refused_by_its_file_and_number),
        cmocka_unit_test(an_earlier_output_folder_can_be_replaced),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
