/* The whole of `nonius scan` over GigE Vision: two fake cameras serve the frames of a simulated capture. */
#include "scanner/capture/capture.h"
#include "tests/support/fake_gige.h"
#include "tests/support/testing.h"

static Capture capture;
static Image frames[MAX_CAMERAS][MAX_FRAMES];
static FakeGige fakes[MAX_CAMERAS];

static int unplug(void **state) {
    (void)state;
    fake_gige_stop(&fakes[0]);
    fake_gige_stop(&fakes[1]);
    capture_free(&capture);
    return 0;
}

/* Also writes the cloud that these frames give without cameras, and the set-up. */
static void plug_in(const char *size) {
    test_skip_if_sanitised();
    fake_gige_require();
    const Path folder = test_path("capture");
    Run run = NONIUS("simulate", "--scene", "plane", "--size", size, "-o", folder.text, "--device", "cpu");
    assert_ran(run);
    run = NONIUS("reconstruct", folder.text, "-o", test_path("expected.ply").text, "--device", "cpu");
    assert_ran(run);
    Error error;
    assert_succeeds(capture_read(folder.text, NULL, &capture, NULL, &error), error);
    const uint32_t count = capture.sequence.frame_count;
    for (int camera = 0; camera < MAX_CAMERAS; camera++) {
        for (uint32_t i = 0; i < count; i++) {
            frames[camera][i] = capture.frames[camera][i].image;
        }
        fakes[camera] = (FakeGige){.number = camera + 1, .frames = frames[camera], .frame_count = count};
        fake_gige_start(&fakes[camera]);
    }
    char setup[512];
    snprintf(setup, sizeof setup,
             "format: 1\ncameras: [\"aravis:FAKE1\", \"aravis:FAKE2\"]\ncalibration: capture/rig.yaml\n"
             "projector: {type: stored, width: %u, height: %u}\n"
             "trigger: software\nmotion_check: false\ntimeout_s: 30\n",
             capture.sequence.projector_width, capture.sequence.projector_height);
    test_write_text("scanner.yaml", setup);
}

static Run scan(void) {
    platform_remove(test_path("scanned.ply").text);
    return NONIUS("scan", test_path("scanner.yaml").text, "-o", test_path("scanned.ply").text, "--device",
                  "cpu", "--json");
}

static void expect_the_same_cloud(Run run) {
    assert_ran(run);
    assert_between(json_number(run.json, "points"), 0.1 * (double)image_bytes(frames[0]), INFINITY);
    Bytes expected = {0};
    Bytes scanned = {0};
    Error error;
    assert_succeeds(file_read(test_path("expected.ply").text, 1 << 30, &expected, &error), error);
    assert_succeeds(file_read(test_path("scanned.ply").text, 1 << 30, &scanned, &error), error);
    assert_true(scanned.size == expected.size && memcmp(scanned.data, expected.data, expected.size) == 0);
    free(expected.data);
    free(scanned.data);
}

static void scan_with_a_lossy_frame(void) {
    fakes[1].first_lossy = fakes[1].sent + 5;
    fakes[1].lossy_frames = 1;
    const Run run = scan();
    expect_the_same_cloud(run);
    assert_between(json_number(run.json, "retries"), 1, 2);
    assert_contains(run.out, "aravis:FAKE2 lost part of a frame");
}

static void a_scan_of_1_3_megapixels_is_exact_retried_or_refused(void **state) {
    (void)state;
    plug_in("1280x1024");
    expect_the_same_cloud(scan());
    scan_with_a_lossy_frame();

    /* The last frame of each of the three attempts. */
    fakes[1].first_lossy = fakes[1].sent + fakes[1].frame_count - 1;
    fakes[1].lossy_frames = 3;
    const Run run = scan();
    assert_int_equal(run.status, 1);
    assert_contains(run.messages, "3 scans in a row were spoilt");
    assert_int_equal(platform_file_status(test_path("scanned.ply").text).kind, FILE_MISSING);
}

static void a_scan_of_5_megapixels_is_exact_after_lost_packets(void **state) {
    (void)state;
    plug_in("2448x2048");
    scan_with_a_lossy_frame();
}

int main(void) {
    fake_gige_isolate();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(a_scan_of_1_3_megapixels_is_exact_retried_or_refused, unplug),
        cmocka_unit_test_teardown(a_scan_of_5_megapixels_is_exact_after_lost_packets, unplug),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
