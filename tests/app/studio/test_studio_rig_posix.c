/* From Kalibr's files, through waving, to a run on hardware. The tracking camera is the fake producer's, and
 * the IMU a thread behind a pseudo-terminal; both follow one simulated motion, in real time. */
#include "app/handheld/rig_file.h"
#include "app/studio/rigging.h"
#include "app/studio/roaming.h"
#include "tests/support/descriptions.h"
#include "tests/support/fake_producer/fake_producer.h"
#include "tests/support/live.h"
#include "tests/support/sitting.h"
#include "tests/support/terminal.h"
#include "tests/support/waving.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

static const double SAMPLE_MS = 5.0;
static const double FRAME_MS = 100.0;

static WavedRig truth;
static double start_ms;
static FakeCamera *fake;
static Image picture;
static Terminal terminal;
static pthread_t imu_thread;
static atomic_bool is_plugged;

static void *play_imu(void *copy) {
    for (uint32_t sent = 0; atomic_load(&is_plugged); usleep(2000)) {
        for (; SAMPLE_MS * sent < platform_clock_ms() - start_ms; sent++) {
            const ImuSample sample = waved_rig_sample(copy, 1e-3 * SAMPLE_MS * sent);
            const Vec3d gyro = sample.gyro_rad_s;
            const Vec3d accel = sample.accel_m_s2;
            dprintf(terminal.file, "%.0f,%f,%f,%f,%f,%f,%f\n", 1e3 * SAMPLE_MS * sent, gyro.x, gyro.y, gyro.z,
                    accel.x, accel.y, accel.z);
        }
    }
    return NULL;
}

static uint64_t await_frame(void) {
    const double exposed_ms = FRAME_MS * ceil((platform_clock_ms() - start_ms) / FRAME_MS);
    image_free(&picture);
    picture = waved_rig_picture(&truth, 1e-3 * exposed_ms);
    fake->pictures[0] = picture.pixels;
    sleep_ms(MAX(start_ms + exposed_ms + 20.0 - platform_clock_ms(), 0.0));
    return (uint64_t)(125000.0 * exposed_ms);
}

/* The fake's sensor has 64x48 pixels, which show no board. */
static Bytes larger_description(void) {
    const Bytes xml = fake_description(false);
    const char *const changes[][2] = {{">64 - ", ">376- "}, {">48 - ", ">280- "}};
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        for (char *at; (at = strstr((char *)xml.data, changes[i][0]));) {
            memcpy(at, changes[i][1], strlen(changes[i][1]));
        }
    }
    return xml;
}

static int plug_in(void **state) {
    (void)state;
    static WavedRig imus_copy;
    imus_copy = truth = waved_rig(3, "chess:7x4:36", 376, 280);
    test_set_environment("GENICAM_GENTL64_PATH", path_folder(FAKE_PRODUCER_PATH).text);
    fake = platform_find_symbol(platform_load_library(FAKE_PRODUCER_PATH), "fake_camera");
    CHECK(fake, "the fake producer does not load");
    const Bytes description = larger_description();
    *fake = (FakeCamera){description.data, description.size, .registers = {16, 8, 0, 0, 0x01080001, 800},
                         .picture_count = 1, .await_frame = await_frame};
    terminal = terminal_open();
    fcntl(terminal.file, F_SETFL, O_NONBLOCK);
    start_ms = platform_clock_ms();
    atomic_store(&is_plugged, true);
    return pthread_create(&imu_thread, NULL, play_imu, &imus_copy);
}

static int unplug(void **state) {
    sitting_teardown(state);
    atomic_store(&is_plugged, false);
    pthread_join(imu_thread, NULL);
    close(terminal.file);
    image_free(&picture);
    free((void *)fake->description);
    return fake->open_handles;
}

/* The lens is right, and the mounting is not. */
static KalibrChoice write_kalibrs_files(void) {
    const WideLens *lens = &truth.lens;
    char chain[1024];
    snprintf(chain, sizeof chain,
             "cam0:\n  T_cam_imu: [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]\n"
             "  camera_model: pinhole\n  distortion_model: radtan\n  resolution: [376, 280]\n"
             "  intrinsics: [%f, %f, %f, %f]\n  distortion_coeffs: [%f, %f, %f, %f]\n"
             "cam1:\n  T_cam_imu: [[1, 0, 0, 0.1], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]\n",
             lens->fx, lens->fy, lens->cx, lens->cy, lens->terms[0], lens->terms[1], lens->terms[2],
             lens->terms[3]);
    const char *noise = "accelerometer_noise_density: 0.002\naccelerometer_random_walk: 0.003\n"
                        "gyroscope_noise_density: 0.00017\ngyroscope_random_walk: 2.0e-05\n";
    return (KalibrChoice){test_write_text("chain.yaml", chain), test_write_text("imu.yaml", noise),
                          .scanner_camera = 1};
}

static bool sees_the_board(const StudioState *state) {
    const LiveFrame *frame = state->scanner.frame;
    return state->scanner.rig.is_calibrating && frame && frame->images[0].board.points;
}

static bool has_run_a_while(const StudioState *state) {
    return state->handheld.status.seconds > 0.3;
}

static void a_rig_is_imported_calibrated_and_carried(void **state) {
    (void)state;
    Studio *studio = sitting_open("rig");
    SourceSettings source = {.kind = SOURCE_SCANNER, .scanner = live_setup(1)};
    HandheldSetup *sensors = &source.scanner.handheld;
    snprintf(sensors->imu_port, sizeof sensors->imu_port, "%.100s", terminal.port.text);
    snprintf(sensors->camera.name, sizeof sensors->camera.name, "gentl:F0042");
    studio_set_source(studio, &source);
    studio_start_handheld(studio, &(HandheldChoice){.kind = SOURCE_SCANNER});
    settled_with_error("IMU and rig first");

    const Path imported = test_path("imported.yaml");
    const Path waved = test_path("waved.yaml");
    WavingPlan plan = {truth.board, .seconds = 6.0};
    studio_calibrate_rig(studio, &plan, waved.text);
    settled_with_error("choose a stereo calibration");
    const KalibrChoice kalibr = write_kalibrs_files();
    studio_import_kalibr(studio, &kalibr, imported.text);
    assert_string_equal(settled()->source.scanner.handheld.rig.text, imported.text);

    plan.keeps_lens = true;
    studio_calibrate_rig(studio, &plan, waved.text);
    await_state(sees_the_board);
    studio_cancel(studio);
    assert_string_equal(settled()->source.scanner.handheld.rig.text, imported.text);

    studio_calibrate_rig(studio, &plan, waved.text);
    const StudioState *now = settled();
    assert_string_equal(now->source.scanner.handheld.rig.text, waved.text);
    assert_contains(now->scanner.rig.figures, "Standard deviations");
    HandheldRig rig;
    Error error;
    assert_succeeds(handheld_rig_read(waved.text, &rig, &error), error);
    /* Loosely, since the stamps are as good as this machine's load allows. */
    assert_poses_near(rig.sensors.imu_from_camera, truth.imu_from_camera, 2.0, 20.0);
    assert_poses_near(pose_multiply(rig.scanner_from_imu, rig.sensors.imu_from_camera),
                      (Pose){mat3d_identity(), {0.1, 0, 0}}, 1e-4, 1e-4);

    studio_start_handheld(studio, &(HandheldChoice){.kind = SOURCE_SCANNER});
    await_state(has_run_a_while);
    studio_stop_handheld(studio);
    settled_with_error("The run gave no model");
    studio_scan(studio);
    assert_int_equal(settled()->scan_count, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_rig_is_imported_calibrated_and_carried, plug_in, unplug),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
