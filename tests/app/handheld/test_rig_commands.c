#include "app/handheld/kalibr.h"
#include "app/handheld/rig_file.h"
#include "scanner/calibration_file.h"
#include "tests/support/spoil.h"
#include "tests/support/testing.h"
#include "tests/support/waving.h"
#include "vio/recording/recorder.h"

/* In Kalibr's layout: sorted keys, rows that are not indented, and long lists folded. */
#define CAMERA(name, shift, model, distortion, timeshift)                                                   \
    name ":\n  T_cam_imu:\n  - [0.0, -1.0, 0.0, " shift "]\n  - [1.0, 0.0, 0.0, 0.02]\n"                    \
         "  - [0.0, 0.0, 1.0, -0.03]\n  - [0.0, 0.0, 0.0, 1.0]\n  cam_overlaps: []\n  camera_model: " model \
         "\n  distortion_coeffs: [-0.02, 0.01, 0.0001,\n    -2.5e-05]\n  distortion_model: " distortion     \
         "\n  intrinsics: [400.5, 401.0, 320.0, 240.0]\n  resolution: [640, 480]\n  rostopic: /" name       \
         "/image_raw\n  timeshift_cam_imu: " timeshift "\n"

static const char CHAIN[] = CAMERA("cam0", "0.01", "pinhole", "radtan", "-0.004")
    CAMERA("cam1", "0.11", "pinhole", "equidistant", "-0.02")
        CAMERA("cam2", "0.21", "omni", "radtan", "0.001") CAMERA("cam3", "0.0", "pinhole", "fov", "0.0");
static const char NOISE[] =
    "imu0:\n  accelerometer_noise_density: 0.002\n  accelerometer_random_walk: 0.003\n"
    "  gyroscope_noise_density: 0.00017\n  gyroscope_random_walk: 2.0e-05\n  model: calibrated\n"
    "  rostopic: /imu0\n  time_offset: 0.0\n  update_rate: 200.0\n";

static HandheldRig read_result(void) {
    HandheldRig rig;
    Error error;
    assert_succeeds(handheld_rig_read(test_path("handheld.yaml").text, &rig, &error), error);
    return rig;
}

static Run import(const char *chain, const char *tracking, const char *scanner) {
    return NONIUS("import-kalibr", test_write_text("chain.yaml", chain).text, "--imu",
                  test_write_text("imu.yaml", NOISE).text, "--tracking-camera", tracking, "--scanner-camera",
                  scanner, "-o", test_path("handheld.yaml").text);
}

static void kalibrs_cameras_take_their_roles(void **state) {
    (void)state;
    Run run = import(CHAIN, "0", "0");
    assert_ran(run);
    HandheldRig rig = read_result();
    assert_true(rig.shares_camera);
    assert_near(rig.sensors.imu_from_camera.translation.y, 0.01, 1e-12);
    assert_near(rig.sensors.imu_noise.gyro_walk, 2e-5, 0.0);
    assert_near(rig.sensors.lens.terms[3], -2.5e-5, 0.0);

    run = import(CHAIN, "1", "2");
    assert_ran(run);
    rig = read_result();
    assert_true(!rig.shares_camera && rig.sensors.lens.distortion == DISTORTION_EQUIDISTANT);
    assert_near(rig.sensors.time_offset_s, -0.02, 0.0);
    assert_near(rig.shot_offset_s, 0.001, 0.0);
    assert_poses_near(pose_multiply(rig.scanner_from_imu, rig.sensors.imu_from_camera),
                      (Pose){mat3d_identity(), {0.1, 0, 0}}, 1e-9, 1e-9);

    assert_contains(import(CHAIN, "2", "0").messages, "\"omni\" is not supported");
    assert_contains(import(CHAIN, "3", "0").messages, "\"fov\" is not supported");
    assert_contains(import(CHAIN, "0", "4").messages, "no cam4");
    assert_contains(import("cam0:\n  camera_model: pinhole\n", "0", "0").messages, "not the camchain.yaml");
    assert_contains(import(NOISE, "0", "0").messages, "no cam0");
}

static void a_damaged_chain_gives_a_rigid_rig_or_a_message(void **state) {
    (void)state;
    Random random = random_stream(1, 0);
    for (int i = 0; i < 500; i++) {
        const Bytes text = spoil(CHAIN, sizeof CHAIN - 1, &random);
        HandheldRig rig;
        Error error = {0};
        const bool is_read = kalibr_parse_chain(text, 0, 1, &rig, &error);
        free(text.data);
        CHECK(is_read ? fabs(mat3d_determinant(rig.scanner_from_imu.rotation) - 1.0) < 1e-9
                      : error.message[0] != '\0',
              "trial %d", i);
    }
}

static void record_waving(WavedRig *rig, const char *folder, int64_t offset_ns) {
    Recorder recorder;
    Error error;
    assert_true(platform_create_folder(folder));
    assert_succeeds(recorder_open(&recorder, folder, &(RecorderSettings){.extension = ".pgm"}, &error),
                    error);
    for (int64_t i = 0; i < 1400; i++) {
        ImuSample sample = waved_rig_sample(rig, 0.005 * (double)i);
        sample.time_ns = 5000000 * (i + 20000);
        recorder_add_sample(&recorder, &sample);
        if (i % 20 == 0) {
            Image image = waved_rig_picture(rig, 0.005 * (double)i);
            assert_succeeds(recorder_add_frame(&recorder, sample.time_ns - offset_ns, &image, &error), error);
            image_free(&image);
        }
    }
    assert_succeeds(recorder_close(&recorder, true, &error), error);
}

static void pictures_of_a_board_give_the_whole_rig(void **state) {
    (void)state;
    WavedRig truth = waved_rig(3, "chess:7x4:36", 376, 280);
    const Path folder = test_path("waved");
    record_waving(&truth, folder.text, -37000000);
    const WideLens *wide = &truth.lens;
    Lens lens = {wide->fx, wide->fy, wide->cx, wide->cy, .width = wide->width, .height = wide->height};
    memcpy(lens.distortion, wide->terms, sizeof wide->terms);
    const Pose camera_from_scanner = {mat3d_rotation(vec3d(0, 0.1, 0)), {-70, 5, 2}};
    const Path pair = test_path("pair.yaml");
    Error error;
    assert_succeeds(calibration_write(pair.text, &(Rig){RIG_STEREO, lens, lens, camera_from_scanner}, &error),
                    error);

    const Path output = test_path("handheld.yaml");
    const Run run = NONIUS("calibrate-imu", folder.text, "--board", "chess:7x4:36", "--pair", pair.text,
                           "--imu", test_write_text("imu.yaml", NOISE).text, "-o", output.text, "--json");
    assert_ran(run);
    assert_true(cJSON_IsTrue(json_at(run.json, "determined")));
    const HandheldRig rig = read_result();
    assert_poses_near(rig.sensors.imu_from_camera, truth.imu_from_camera, 0.15, 2.0);
    assert_near(rig.sensors.time_offset_s, -0.037, 3e-4);
    assert_poses_near(pose_inverse(rig.scanner_from_imu),
                      pose_multiply(truth.imu_from_camera, pose_in_metres(camera_from_scanner)), 0.15, 2.0);
    assert_contains(
        NONIUS("calibrate-imu", folder.text, "--board", "chess:7x4:36", "-o", output.text).messages,
        "one of --scanner");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(kalibrs_cameras_take_their_roles),
        cmocka_unit_test(a_damaged_chain_gives_a_rigid_rig_or_a_message),
        cmocka_unit_test(pictures_of_a_board_give_the_whole_rig),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
