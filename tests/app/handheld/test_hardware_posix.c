/* The scanner is simulated, the tracking camera is the fake producer's, which has no network, and the IMU is
 * a thread behind a pseudo-terminal. The last two run in real time, each on a clock of its own. */
#include "app/handheld/hardware.h"
#include "app/handheld/rig_file.h"
#include "base/clock_map.h"
#include "tests/support/descriptions.h"
#include "tests/support/fake_producer/fake_producer.h"
#include "tests/support/live.h"
#include "tests/support/terminal.h"
#include "tests/support/testing.h"
#include "tests/support/waving.h"
#include "vio/recording/recording.h"
#include "vio/serial/serial_imu.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

#define AT_REST "%u,0.001,0,0,0,0,9.81\r\n"

static FakeCamera *fake;
static Terminal terminal;
static pthread_t imu_thread;
static _Atomic(const char *) imu_format; /* NULL unplugs it. */

static void *play_imu(void *unused) {
    const double start_ms = platform_clock_ms();
    uint32_t sent = 0;
    for (const char *format; (format = atomic_load(&imu_format)); usleep(8000)) {
        for (; 5.0 * sent < platform_clock_ms() - start_ms; sent++) {
            char line[128];
            const int length = snprintf(line, sizeof line, format, UINT32_MAX - 800000 + 5005 * sent);
            const ssize_t written = write(terminal.file, line, (size_t)length);
            (void)written; /* Nobody may be listening. */
        }
    }
    close(terminal.file);
    return unused;
}

static uint64_t await_frame(void) {
    const double exposed_ms = platform_clock_ms();
    usleep(10000);
    return (uint64_t)((exposed_ms + 7e6) * 125000.0);
}

static int plug_in(void **state) {
    (void)state;
    test_set_environment("GENICAM_GENTL64_PATH", path_folder(FAKE_PRODUCER_PATH).text);
    fake = platform_find_symbol(platform_load_library(FAKE_PRODUCER_PATH), "fake_camera");
    CHECK(fake, "the fake producer does not load");
    const Bytes description = fake_description(true);
    *fake = (FakeCamera){description.data, description.size, .registers = {16, 8, 0, 0, 0x01080001, 800},
                         .await_frame = await_frame};
    terminal = terminal_open();
    fcntl(terminal.file, F_SETFL, O_NONBLOCK);
    atomic_store(&imu_format, AT_REST);
    return pthread_create(&imu_thread, NULL, play_imu, NULL);
}

static int unplug(void **state) {
    (void)state;
    atomic_store(&imu_format, NULL);
    pthread_join(imu_thread, NULL);
    free((void *)fake->description);
    return fake->open_handles;
}

static SensorRig sensors_of(bool is_separate) {
    const WavedRig waved = waved_rig(1, "chess:7x4:30", is_separate ? 64 : 200, is_separate ? 48 : 160);
    return (SensorRig){
        waved_rig_lens(&waved), {1e-4, 1e-5, 1e-3, 1e-3}, waved.imu_from_camera, .time_offset_s = -0.005};
}

/* It passes through its file, "scanner.yaml". */
static ScannerSetup setup_of(bool is_separate) {
    ScannerSetup setup = live_setup(1);
    const SensorRig sensors = sensors_of(is_separate);
    HandheldRig rig = handheld_rig_sharing(&sensors);
    rig.shares_camera = !is_separate;
    HandheldSetup *handheld = &setup.handheld;
    handheld->rig = test_path("handheld.yaml");
    snprintf(handheld->imu_port, sizeof handheld->imu_port, "%.100s", terminal.port.text);
    snprintf(handheld->camera.name, sizeof handheld->camera.name, "%s", is_separate ? "gentl:F0042" : "");
    Error error;
    assert_succeeds(handheld_rig_write(handheld->rig.text, &rig, &error) &&
                        setup_write(test_path("scanner.yaml").text, &setup, &error) &&
                        setup_read(test_path("scanner.yaml").text, &setup, &error),
                    error);
    return setup;
}

typedef struct {
    int64_t sample_ns, shot_ns[2], frames_ns[4096];
    uint32_t frames, shots, frames_since_shot;
} Seen;

static void check_shot(const HandheldSource *source, const SourceEvent *event, Seen *seen) {
    const uint32_t last = capture_frame_count(source->model) - 1;
    for (uint32_t i = 0; i <= last; i++) {
        CHECK(event->stamps_ns[i] > (i ? event->stamps_ns[i - 1] : seen->shot_ns[1]),
              "stamp %u does not rise", i);
    }
    CHECK(event->stamps_ns[last] - 5000000 <= seen->sample_ns, "the shot came before its samples");
    assert_non_null(event->shot->frames[0][last].image.pixels);
    seen->shot_ns[0] = event->stamps_ns[0];
    seen->shot_ns[1] = event->stamps_ns[last];
    seen->shots++;
    seen->frames_since_shot = 0;
}

static void take_two_shots(HandheldSource *source) {
    Seen seen = {0};
    for (bool has_asked = false; seen.shots < 2 || seen.frames_since_shot < 5;) {
        SourceEvent event;
        Error error;
        assert_succeeds(source->next(source->context, &event, &error), error);
        CHECK(event.kind != SOURCE_SHOT_FAILED && seen.frames < COUNT_OF(seen.frames_ns), "no shot came");
        if (event.kind == SOURCE_SAMPLE) {
            CHECK(event.sample.time_ns > seen.sample_ns, "the samples' time does not rise");
            seen.sample_ns = event.sample.time_ns;
        } else if (event.kind == SOURCE_FRAME) {
            CHECK(event.frame_ns - 5000000 <= seen.sample_ns, "a frame came before its samples");
            CHECK(seen.frames == 0 || event.frame_ns > seen.frames_ns[seen.frames - 1],
                  "the frames' time does not rise");
            assert_int_equal(event.frame->width, source->rig.sensors.lens.width);
            seen.frames_ns[seen.frames++] = event.frame_ns;
            seen.frames_since_shot++;
        } else if (event.kind == SOURCE_SHOT) {
            check_shot(source, &event, &seen);
            has_asked = false;
        }
        if (!has_asked && seen.shots < 2 && seen.frames_since_shot >= 5) {
            source->request_shot(source->context);
            has_asked = true;
        }
    }
    for (uint32_t i = 0; i < seen.frames; i++) {
        CHECK(seen.frames_ns[i] < seen.shot_ns[0] || seen.frames_ns[i] > seen.shot_ns[1], "frame %u was lit",
              i);
    }
    assert_between(1e-9 * (double)(host_clock_ns() - seen.frames_ns[seen.frames - 1]), 0.0, 2.0);
}

static void expect_end(HandheldSource *source, const char *message) {
    SourceEvent event;
    Error error;
    while (source->next(source->context, &event, &error)) {
    }
    assert_contains(error.message, message);
    handheld_source_close(source);
}

static void a_separate_camera_tracks_between_shots_until_the_imu_is_unplugged(void **state) {
    (void)state;
    const ScannerSetup setup = setup_of(true);
    HandheldSource source;
    Error error;
    assert_succeeds(handheld_connect(test_cpu(), &setup, &source, NULL, &error), error);
    assert_true(source.is_simulated);
    take_two_shots(&source);
    atomic_store(&imu_format, NULL);
    expect_end(&source, "unplugged");
}

static void the_scanners_camera_tracks_between_shots_until_the_imu_falls_silent(void **state) {
    (void)state;
    ScannerSetup setup = setup_of(false);
    setup.projector = (ProjectorSettings){PROJECTOR_STORED, 1920, 1080, .refresh_hz = 60};
    setup.trigger = TRIGGER_HARDWARE;
    HandheldSource source;
    Error error;
    assert_succeeds(handheld_connect(test_cpu(), &setup, &source, NULL, &error), error);
    take_two_shots(&source);
    atomic_store(&imu_format, "I2C error\n");
    expect_end(&source, "its last line was \"I2C error\"");
}

static void commands_reach_the_hardware(void **state) {
    (void)state;
    setup_of(true);
    const Path setup = test_path("scanner.yaml");
    const Path waved = test_path("waved");
    const Run run = NONIUS("record-imu", setup.text, "--seconds", "1", "-o", waved.text, "--json");
    assert_ran(run);
    assert_between(json_number(run.json, "frames"), 5, 34);
    const SensorRig sensors = sensors_of(true);
    Feed feed;
    RecordingSurvey survey;
    Error error;
    assert_succeeds(recording_open(waved.text, &(RecordingOptions){.rig = &sensors, .camera_file = ""}, &feed,
                                   &survey, NULL, &error),
                    error);
    feed_close(&feed);
    assert_near(1e-9 * (double)(survey.samples.last_ns - survey.frames.last_ns), 0.0, 1.0);

    setup_of(false);
    assert_contains(NONIUS("handheld", setup.text).messages, "--seconds 60");
    const Run pass = NONIUS("handheld", setup.text, "--seconds", "1.5", "--no-vio", "--cloud", "--device",
                            "cpu", "--json");
    assert_ran(pass);
    assert_true(cJSON_IsTrue(json_at(pass.json, "simulated")));
}

static void what_is_missing_or_wrong_is_named(void **state) {
    (void)state;
    const ScannerSetup sound = setup_of(true);
    HandheldSource source;
    Error error;
    ScannerSetup setup = live_setup(1);
    assert_fails_with(handheld_connect(test_cpu(), &setup, &source, NULL, &error), error, "has no IMU");
    setup = sound;
    setup.handheld.camera.name[0] = '\0';
    assert_fails_with(handheld_connect(test_cpu(), &setup, &source, NULL, &error), error,
                      "a separate camera");
    setup = sound;
    setup.handheld.camera.region = (CameraRegion){0, 0, 32, 24};
    assert_fails_with(handheld_connect(test_cpu(), &setup, &source, NULL, &error), error, "has 32x24");
    fake->is_unplugged = true;
    assert_fails_with(handheld_connect(test_cpu(), &sound, &source, NULL, &error), error,
                      "the tracking camera");
    assert_fails_with(serial_imu_open(test_path("absent").text, 9600, 0.1, &error), error, "no such port");

    const char *const cases[][2] = {{"\xF8\x80\x98\xE0\n", "baud rate is probably not 9600"},
                                    {"", "no line came"},
                                    {"0.25,1,2\n", "it sends \"0.25,1,2\""},
                                    {"%u,0,0,0,0,0,1\n", "give g"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        atomic_store(&imu_format, cases[i][0]);
        usleep(100000);
        assert_fails_with(serial_imu_open(terminal.port.text, 9600, i < 3 ? 0.5 : 5.0, &error), error,
                          cases[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_separate_camera_tracks_between_shots_until_the_imu_is_unplugged,
                                        plug_in, unplug),
        cmocka_unit_test_setup_teardown(the_scanners_camera_tracks_between_shots_until_the_imu_falls_silent,
                                        plug_in, unplug),
        cmocka_unit_test_setup_teardown(commands_reach_the_hardware, plug_in, unplug),
        cmocka_unit_test_setup_teardown(what_is_missing_or_wrong_is_named, plug_in, unplug),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
