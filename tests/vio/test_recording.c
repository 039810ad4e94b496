#include "base/quaternion.h"
#include "tests/support/spoil.h"
#include "tests/support/testing.h"
#include "vio/recording/imu_file.h"
#include "vio/recording/recorder.h"
#include "vio/recording/recording.h"
#include "vio/recording/sensor_file.h"
#include "vio/recording/trajectory.h"

#include <inttypes.h>

enum {
    SAMPLES = 401,
    FRAMES = 21,
};

static const int64_t START_NS = 1403636579763555584;
static const int64_t SAMPLE_NS = 5000000;
static const int64_t FRAME_NS = 100000000;
static const char IMU_TABLE[] = "mav0/imu0/data.csv";
static const char FRAME_TABLE[] = "mav0/cam0/data.csv";
static const char CAMERA_FILE[] = "mav0/cam0/sensor.yaml";
static const char IMU_FILE[] = "mav0/imu0/sensor.yaml";
static const char KALIBR_CAMERA[] = "cam0:\n"
                                    "  T_cam_imu:\n"
                                    "  - [0.0, 1.0, 0.0, 0.0625]\n"
                                    "  - [-1.0, 0.0, 0.0, 0.03125]\n"
                                    "  - [0.0, 0.0, 1.0, 0.0]\n"
                                    "  - [0.0, 0.0, 0.0, 1.0]\n"
                                    "  camera_model: pinhole\n"
                                    "  distortion_coeffs: [0.01, 0.002,\n    -0.003, 0.0004]\n"
                                    "  distortion_model: equidistant\n"
                                    "  intrinsics: [20.5, 20.25, 15.5, 11.5]\n"
                                    "  resolution: [32, 24]\n"
                                    "  timeshift_cam_imu: -0.004\n"
                                    "cam1:\n"
                                    "  resolution: [8, 8]\n";
static const char KALIBR_IMU[] = "imu0:\n"
                                 "  accelerometer_noise_density: 0.002\n"
                                 "  accelerometer_random_walk: 3.0e-03\n"
                                 "  gyroscope_noise_density: 0.00017\n"
                                 "  gyroscope_random_walk: 2e-05\n";
static const SensorRig RIG = {
    .lens = {32, 24, 20.5, 20.25, 15.5, 11.5, DISTORTION_RADIAL_TANGENTIAL, {-0.25, 0.07, 0.001, 0.002}},
    .imu_noise = {1.5e-4, 2e-5, 0.002, 0.003},
    .imu_from_camera = {{{{0, -1, 0}, {1, 0, 0}, {0, 0, 1}}}, {0.03125, -0.0625, 0}},
};

static Path folder;
static Warnings warnings;
static Error error;

static Path inside(const char *name) {
    return path_join(folder.text, name);
}

/* It rocks gently about x: by under 6 degrees a second. */
static double tilt_at(int64_t time_ns) {
    return 0.03 * sin(PI * seconds_between(START_NS, time_ns));
}

static ImuSample sample_number(int i) {
    const int64_t time_ns = START_NS + i * SAMPLE_NS;
    const double rate = 0.03 * PI * cos(PI * seconds_between(START_NS, time_ns));
    return (ImuSample){
        time_ns, {rate, 0, 0}, {0, 9.81 * sin(tilt_at(time_ns)), 9.81 * cos(tilt_at(time_ns))}};
}

static Pose pose_at(int64_t time_ns) {
    return (Pose){mat3d_rotation(vec3d(tilt_at(time_ns), 0, 0)), {seconds_between(START_NS, time_ns), 2, 3}};
}

static int record(void **state) {
    (void)state;
    folder = test_path("recording");
    file_remove_tree(folder.text);
    platform_create_folder(folder.text);
    Recorder recorder;
    assert_succeeds(
        recorder_open(&recorder, folder.text, &(RecorderSettings){RIG, 10, 200, NULL, true}, &error), error);
    for (int i = 0; i < FRAMES; i++) {
        uint8_t pixels[32 * 24] = {(uint8_t)i};
        const Image image = {32, 24, 1, SAMPLE_U8, pixels};
        assert_succeeds(recorder_add_frame(&recorder, START_NS + i * FRAME_NS, &image, &error), error);
    }
    for (int i = 0; i < SAMPLES; i++) {
        const ImuSample sample = sample_number(i);
        recorder_add_sample(&recorder, &sample);
        recorder_add_truth(&recorder,
                           &(Motion){.time_ns = sample.time_ns, .world_from_imu = pose_at(sample.time_ns)});
    }
    assert_succeeds(recorder_close(&recorder, true, &error), error);
    return 0;
}

static void put(const char *name, const char *text) {
    assert_succeeds(file_write(inside(name).text, text, strlen(text), &error), error);
}

static void replace(const char *name, const char *old, const char *new) {
    Bytes bytes;
    assert_succeeds(file_read(inside(name).text, 1 << 20, &bytes, &error), error);
    const char *text = (char *)bytes.data;
    const char *found = strstr(text, old);
    CHECK(found, "%s lacks %s", name, old);
    FILE *stream = platform_open(inside(name).text, "wb");
    fprintf(stream, "%.*s%s%s", (int)(found - text), text, new, found + strlen(old));
    fclose(stream);
    free(bytes.data);
}

/* Another way to write the IMU's table. Zeros stand for the usual. */
typedef struct {
    const char *header, *line_end, *tail;
    double stamp_scale, gyro_scale, accel_scale;
    bool accel_first;
    int (*order)(int row); /* The sample that each row holds, or -1. */
    int64_t shift_ns;
} Spelling;

static void respell(Spelling spelling) {
    FILE *stream = platform_open(inside(IMU_TABLE).text, "wb");
    const char *line_end = spelling.line_end ? spelling.line_end : "\n";
    fprintf(stream, "%s%s", spelling.header ? spelling.header : "#timestamp [ns],wx,wy,wz,ax,ay,az",
            line_end);
    for (int row = 0; row < SAMPLES; row++) {
        const int number = spelling.order ? spelling.order(row) : row;
        const ImuSample sample = sample_number(number);
        const Vec3d gyro =
            vec3d_scale(sample.gyro_rad_s, spelling.gyro_scale != 0.0 ? spelling.gyro_scale : 1);
        const Vec3d accel =
            vec3d_scale(sample.accel_m_s2, spelling.accel_scale != 0.0 ? spelling.accel_scale : 1);
        if (number < 0) {
            continue;
        }
        if (spelling.stamp_scale != 0.0) {
            fprintf(stream, "%.14E", (double)sample.time_ns * spelling.stamp_scale);
        } else {
            fprintf(stream, "%" PRId64, sample.time_ns + spelling.shift_ns);
        }
        row_put_vector(stream, ',', spelling.accel_first ? accel : gyro);
        row_put_vector(stream, ',', spelling.accel_first ? gyro : accel);
        fputs(line_end, stream);
    }
    fputs(spelling.tail ? spelling.tail : "", stream);
    fclose(stream);
}

static bool open_with(const RecordingOptions *options, Feed *feed) {
    warnings.count = 0;
    return recording_open(folder.text, options, feed, NULL, &warnings, &error);
}

static bool opens(void) {
    Feed feed;
    const bool opened = open_with(&(RecordingOptions){0}, &feed);
    feed_close(&feed);
    return opened;
}

/* Every frame, and `sample_count` of the true samples in their order. */
static SensorRig assert_reads(int sample_count, int64_t stamp_tolerance_ns) {
    Feed feed;
    assert_succeeds(open_with(&(RecordingOptions){0}, &feed), error);
    assert_int_equal(feed.frame_count, FRAMES);
    int64_t time_ns;
    Image image;
    for (int i = 0; i < FRAMES; i++) {
        assert_int_equal(feed.next_frame(feed.context, &time_ns, &image, &error), FEED_GIVEN);
        assert_true(time_ns == START_NS + i * FRAME_NS && *(uint8_t *)image.pixels == i);
        image_free(&image);
    }
    assert_int_equal(feed.next_frame(feed.context, &time_ns, &image, &error), FEED_ENDED);
    int count = 0;
    ImuSample sample;
    for (int before = -1; feed.next_sample(feed.context, &sample, &error) == FEED_GIVEN; count++) {
        const int number = (int)((sample.time_ns - START_NS + SAMPLE_NS / 2) / SAMPLE_NS);
        const ImuSample truth = sample_number(number);
        assert_true(number > before && llabs(sample.time_ns - truth.time_ns) <= stamp_tolerance_ns);
        assert_near(vec3d_length(vec3d_sub(sample.gyro_rad_s, truth.gyro_rad_s)), 0, 1e-12);
        assert_near(vec3d_length(vec3d_sub(sample.accel_m_s2, truth.accel_m_s2)), 0, 1e-12);
        before = number;
    }
    assert_int_equal(count, sample_count);
    const SensorRig rig = feed.rig;
    feed_close(&feed);
    return rig;
}

static void assert_same_pose(Pose found, Pose expected, double tolerance) {
    const Pose difference = pose_multiply(pose_inverse(found), expected);
    assert_near(vec3d_length(difference.translation), 0, tolerance);
    assert_near(vec3d_length(mat3d_axis_angle(difference.rotation)), 0, tolerance);
}

static void reads_what_it_wrote(void **state) {
    (void)state;
    const SensorRig rig = assert_reads(SAMPLES, 0);
    assert_int_equal(warnings.count, 0);
    assert_true(rig.lens.fy == 20.25 && rig.lens.terms[3] == 0.002 && rig.imu_noise.gyro_walk == 2e-5);
    assert_same_pose(rig.imu_from_camera, RIG.imu_from_camera, 1e-15);

    Feed feed;
    folder = inside("mav0");
    assert_succeeds(open_with(&(RecordingOptions){.start_s = 0.5, .end_s = 1.5, .every = 2}, &feed), error);
    assert_true(feed.frame_count == 6 && feed.first_frame_ns == START_NS + 5 * FRAME_NS);
    Pose pose;
    assert_false(feed.true_pose(feed.context, START_NS - 1, &pose));
    assert_true(feed.true_pose(feed.context, START_NS + 123456789, &pose));
    assert_same_pose(pose, pose_at(START_NS + 123456789), 1e-6);
    assert_false(feed.true_pose(feed.context, START_NS + SAMPLES * SAMPLE_NS, &pose));
    feed_close(&feed);
    assert_fails_with(open_with(&(RecordingOptions){.start_s = 3}, &feed), error, "is 2.00 s long");
}

static void reads_the_folders_of_tum_vi_and_kalibr(void **state) {
    (void)state;
    platform_remove(inside(CAMERA_FILE).text);
    platform_remove(inside(IMU_FILE).text);
    assert_fails_with(opens(), error, "no cam0/sensor.yaml");
    platform_create_folder(inside("dso").text);
    put("dso/camchain.yaml", KALIBR_CAMERA);
    put("dso/imu_config.yaml", KALIBR_IMU);
    const SensorRig rig = assert_reads(SAMPLES, 0);
    assert_true(rig.lens.distortion == DISTORTION_EQUIDISTANT && rig.time_offset_s == -0.004);
    assert_same_pose(rig.imu_from_camera, RIG.imu_from_camera, 1e-15);

    respell((Spelling){.header = "timestamp,omega_x,omega_y,omega_z,alpha_x,alpha_y,alpha_z"});
    assert_true(platform_rename(inside("mav0/cam0/data").text, inside("cam0").text));
    assert_true(platform_rename(inside(IMU_TABLE).text, inside("imu0.csv").text));
    file_remove_tree(inside("mav0").text);
    file_remove_tree(inside("dso").text);
    put("walk-camchain.yaml", "cam0: {}");
    put("walk-camchain-imucam.yaml", KALIBR_CAMERA);
    put("walk-imu.yaml", KALIBR_IMU);
    assert_reads(SAMPLES, 0);
    put("run-imu.yaml", KALIBR_IMU);
    assert_fails_with(opens(), error, "both run-imu.yaml and walk-imu.yaml");
}

static int swapped(int row) {
    return row == 100 ? 101 : row == 101 ? 100 : row;
}

static int repeated(int row) {
    return row == 101 ? 100 : row;
}

static int with_gap(int row) {
    return row > 100 && row < 130 ? -1 : row;
}

static int ending_early(int row) {
    return row > 300 ? -1 : row;
}

static int restarting(int row) {
    return row % 200;
}

static void carries_on_past_flaws_and_says_so(void **state) {
    (void)state;
    const struct {
        Spelling spelling;
        int samples;
        const char *warning;
    } cases[] = {
        {{.order = swapped}, SAMPLES, "1 row was out of order"},
        {{.order = repeated}, SAMPLES - 1, "1 row was repeated"},
        {{.order = with_gap}, SAMPLES - 29, "1 gap in the samples, of 150 ms at 0.50 s"},
        {{.order = ending_early}, 301, "the IMU ends 0.50 s before the last frame"},
        {{.tail = "1403636581768555584,0.1,0"}, SAMPLES, "1 row was incomplete"},
        {{.tail = "1403636581768555584,nan,0,0,0,,9\n\n"}, SAMPLES, "1 row was incomplete"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        respell(cases[i].spelling);
        assert_reads(cases[i].samples, 0);
        assert_int_equal(warnings.count, 1);
        assert_contains(warnings.messages[0], cases[i].warning);
    }
}

static void finds_the_stamps_of_a_list_of_frames(void **state) {
    (void)state;
    put(FRAME_TABLE,
        "filename;#timestamp [ns]\n1403636579763555584.png;1403636579763555584\nb.png;1403636579863555584\n");
    assert_succeeds(opens(), error);
    assert_int_equal(warnings.count, 0);
    put(FRAME_TABLE, "1403636579763555584\n1403636579863555584\n");
    assert_succeeds(opens(), error);
    put(FRAME_TABLE,
        "#timestamp "
        "[ns],filename\nn/a,a.png\n1403636579863555584,1403636579863555584.png\n1403636579963555584,c.png\n");
    assert_succeeds(opens(), error);
    assert_contains(warnings.messages[0], "1 row was incomplete");
}

static void reads_other_spellings_alike(void **state) {
    (void)state;
    replace(FRAME_TABLE, "#timestamp [ns],filename\n1403636579763555584,",
            "\xEF\xBB\xBF#timestamp [ns],filename\r\n1.40363657976356E+018,");
    const Spelling spellings[] = {
        {.header = "\xEF\xBB\xBF#timestamp [ns],wx,wy,wz,ax,ay,az", .line_end = "\r\n", .stamp_scale = 1},
        {.header = ""},
        {.header = "Time,AX,AY,AZ,GX,GY,GZ", .accel_first = true},
        {.header = "t (s),wx [deg/s],wy,wz,ax [g],ay,az",
         .stamp_scale = 1e-9,
         .gyro_scale = 180 / PI,
         .accel_scale = 1 / 9.80665},
    };
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        respell(spellings[i]);
        assert_reads(SAMPLES, spellings[i].stamp_scale != 0.0 ? 6000 : 0);
        assert_int_equal(warnings.count, 0);
    }
}

static void names_wrong_units_and_clocks(void **state) {
    (void)state;
    const struct {
        Spelling spelling;
        const char *cause;
    } cases[] = {
        {{.gyro_scale = 180 / PI}, "degrees a second"},
        {{.accel_scale = 1 / 9.81}, "in g, not m/s^2"},
        {{.accel_scale = 0.01}, "include gravity"},
        {{.header = "", .accel_first = true}, "look like the accelerometer's"},
        {{.stamp_scale = 1e-9}, "in seconds, not nanoseconds"},
        {{.stamp_scale = 1e-6}, "in milliseconds"},
        {{.stamp_scale = 1e-3}, "in microseconds"},
        {{.shift_ns = -3600000000000}, "do not overlap"},
        {{.order = restarting}, "go back in time"},
        {{.tail = "1403636581768555584,1e30,0,0,0,0,9\n"}, "which no IMU measures"},
        {{.tail = "soon,0,0,0,0,0,9\n"}, "line 403 has \"soon\" where a stamp"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        respell(cases[i].spelling);
        assert_fails_with(opens(), error, cases[i].cause);
        assert_contains(error.message, "data.csv");
    }
    put(FRAME_TABLE, "1403636579.76,a.png\n1403636579.81,b.png\n");
    assert_fails_with(opens(), error, "in seconds");
    put(FRAME_TABLE, "1.4E+18,a.png\n1.4E+18,b.png\n1.4E+18,c.png\n");
    assert_fails_with(opens(), error, "lost digits");
    put(FRAME_TABLE, "1403636579763555584,a.png\n1403636579863555584,b.png\n");
    respell((Spelling){0});
    assert_fails_with(opens(), error, "a.png");
}

static void names_an_implausible_sensor_file(void **state) {
    (void)state;
    const char *const cases[][4] = {
        {CAMERA_FILE, "[32, 24]", "[30, 24]", "is 32x24, but"},
        {CAMERA_FILE, "[32, 24]", "[64, 48]", "another resolution"},
        {CAMERA_FILE, "20.5, 20.25", "0.64, 0.84", "in pixels"},
        {CAMERA_FILE, "pinhole", "omni", "\"omni\" is not supported"},
        {CAMERA_FILE, "radial-tangential", "fov", "\"fov\" is not supported"},
        {CAMERA_FILE, "0.001, 0.002]", "0.001]", "list of 4 numbers"},
        {CAMERA_FILE, "0.001, 0.002]", "-0.09, 0.002]", "may be equidistant"},
        {CAMERA_FILE, "-0.25,", "-2.5,", "folds back"},
        {CAMERA_FILE, "-0.0625", "-62.5", "millimetres"},
        {CAMERA_FILE, "-1.0,", "-0.8,", "not rigid"},
        {CAMERA_FILE, "-1.0,", "+1.0,", "mirror"},
        {CAMERA_FILE, "0.0, 0.0, 0.0, 1.0]", "0.1, 0.0, 0.0, 1.0]", "row by row"},
        {CAMERA_FILE, "T_BS", "T_SB", "needs T_BS"},
        {CAMERA_FILE, "rate_hz", "timeshift_cam_imu", "in seconds"},
        {CAMERA_FILE, "rate_hz", "intrinsics", "given twice"},
        {IMU_FILE, "density: 0.002", "density: 0", "accelerometer_noise_density is 0"},
        {IMU_FILE, "gyroscope_random_walk", "walk", "needs \"gyroscope_random_walk\""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        replace(cases[i][0], cases[i][1], cases[i][2]);
        assert_fails_with(opens(), error, cases[i][3]);
        assert_contains(error.message, "sensor.yaml");
        assert_true(
            sensor_files_write(inside(CAMERA_FILE).text, inside(IMU_FILE).text, &RIG, 10, 200, &error));
    }
}

static void stamps_keep_every_digit(void **state) {
    (void)state;
    Random random = {1};
    int64_t read;
    for (int i = 0; i < 2000; i++) {
        const int64_t time_ns =
            (int64_t)(random_bits(&random) >> (3 + random_below(&random, 60))) * (i % 2 * 2 - 1);
        assert_true(stamp_parse(stamp_in_seconds(time_ns).text, STAMP_SECONDS, &read) && read == time_ns);
    }
    assert_true(stamp_parse("1,40363657976356E+018", STAMP_NANOSECONDS, &read) &&
                read == 1403636579763560000);
    assert_true(stamp_parse("25e-4", STAMP_MICROSECONDS, &read) && read == 3);
    const char *const wrong[] = {"", ".", "1e", "1e9999", "9e18", "12 3", "nan", "0x10", "1.2.3"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        assert_false(stamp_parse(wrong[i], STAMP_NANOSECONDS, &read));
    }
}

static void trajectories_read_back(void **state) {
    (void)state;
    Random random = {2};
    Pose poses[200];
    FILE *stream = platform_open(test_path("poses.tum").text, "wb");
    for (int i = 0; i < 200; i++) {
        const Vec3d axis = vec3d(random_normal(&random), random_normal(&random), random_normal(&random));
        const Vec3d turn = vec3d_scale(vec3d_normalized(axis), (PI - 1e-9) * i / 199);
        poses[i] = (Pose){mat3d_rotation(turn), axis};
        assert_near(vec3d_length(vec3d_sub(mat3d_axis_angle(poses[i].rotation), turn)), 0, 1e-12);
        trajectory_put_pose(stream, START_NS + i * FRAME_NS, poses[i]);
    }
    fclose(stream);
    PoseStream read;
    assert_succeeds(pose_stream_open(&read, test_path("poses.tum").text, &error), error);
    for (int i = 0; i < 200; i++) {
        StampedPose pose;
        assert_true(pose_stream_next(&read, &pose) && pose.time_ns == START_NS + i * FRAME_NS);
        assert_same_pose(pose.pose, poses[i], 1e-8);
    }
    pose_stream_close(&read);
}

static int first_rows(int row) {
    return row < 12 ? row : -1;
}

static void damaged_files_give_sound_data_or_an_error(void **state) {
    (void)state;
    respell((Spelling){.order = first_rows});
    Bytes table;
    assert_succeeds(file_read(inside(IMU_TABLE).text, 1 << 20, &table, &error), error);
    Random random = {3};
    for (int i = 0; i < 300; i++) {
        const Bytes text = spoil(KALIBR_CAMERA, sizeof KALIBR_CAMERA - 1, &random);
        SensorRig rig;
        if (sensor_parse_camera(text, (Pose){.rotation = mat3d_identity()}, &rig, &error)) {
            assert_near(mat3d_determinant(rig.imu_from_camera.rotation), 1, 1e-12);
            assert_true(rig.lens.fx > 0 && rig.lens.cx < rig.lens.width);
        }
        const Bytes rows = spoil(table.data, table.size, &random);
        ImuFile file;
        ImuSample sample;
        const bool is_open =
            imu_file_open(&file, test_write("imu.csv", rows.data, rows.size).text, NULL, &error);
        for (int64_t before_ns = INT64_MIN; is_open && imu_file_next(&file, &sample);
             before_ns = sample.time_ns) {
            assert_true(sample.time_ns > before_ns &&
                        isfinite(vec3d_dot(sample.gyro_rad_s, sample.accel_m_s2)));
        }
        assert_true(is_open || strstr(error.message, "imu.csv"));
        imu_file_close(&file);
        free(text.data);
        free(rows.data);
    }
    free(table.data);
}

static void opens_a_real_recording_without_a_warning(void **state) {
    (void)state;
    folder = test_data("motion/mh01_handheld");
    Feed feed;
    assert_succeeds(open_with(&(RecordingOptions){0}, &feed), error);
    assert_true(feed.frame_count == 321 && feed.true_pose && warnings.count == 0);
    feed_close(&feed);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(reads_what_it_wrote, record),
        cmocka_unit_test_setup(reads_the_folders_of_tum_vi_and_kalibr, record),
        cmocka_unit_test_setup(carries_on_past_flaws_and_says_so, record),
        cmocka_unit_test_setup(finds_the_stamps_of_a_list_of_frames, record),
        cmocka_unit_test_setup(reads_other_spellings_alike, record),
        cmocka_unit_test_setup(names_wrong_units_and_clocks, record),
        cmocka_unit_test_setup(names_an_implausible_sensor_file, record),
        cmocka_unit_test(stamps_keep_every_digit),
        cmocka_unit_test(trajectories_read_back),
        cmocka_unit_test_setup(damaged_files_give_sound_data_or_an_error, record),
        cmocka_unit_test(opens_a_real_recording_without_a_warning),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
