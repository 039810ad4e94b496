/* The scan loop, on the simulated scanner and its faults. */
#include "scanner/live/content.h"
#include "tests/support/live.h"
#include "tests/support/testing.h"

typedef struct {
    ProjectorKind kind;
    CameraTrigger trigger;
} Wiring;

static const Wiring DISPLAY = {PROJECTOR_DISPLAY, TRIGGER_SOFTWARE};
static const Wiring WEBCAMS = {PROJECTOR_DISPLAY, TRIGGER_FREE_RUNNING};
static const Wiring TRIGGERING = {PROJECTOR_STORED, TRIGGER_HARDWARE};
static const Wiring STEPPED = {PROJECTOR_STORED, TRIGGER_SOFTWARE};

static ScannerSetup wired(Wiring wiring, int camera_count) {
    ScannerSetup setup = live_setup(camera_count);
    setup.trigger = wiring.trigger;
    setup.projector.kind = wiring.kind;
    setup.projector.width = SIMULATOR_PROJECTOR_WIDTH;
    setup.projector.height = SIMULATOR_PROJECTOR_HEIGHT;
    setup.projector.refresh_hz = 60.0;
    return setup;
}

static void inject(Live *live, Fault fault) {
    simulated_inject(scanner_simulated(live->scanner), fault);
}

static Score scan_well(Live *live) {
    Score score;
    assert_succeeds(live_scan(live, &score), live->error);
    assert_between(score.kept, 0.9, 1.0);
    assert_between(score.wrong, 0.0, 2e-3 * score.points); /* At edges, since the pixels are coarse. */
    assert_between(score.rms_mm, 0.0, 0.25);
    return score;
}

static void assert_retried_for(Live *live, Fault fault, const char *cause) {
    const uint64_t retries = scanner_counts(live->scanner).retries;
    inject(live, fault);
    scan_well(live);
    CHECK(scanner_counts(live->scanner).retries == retries + 1, "fault %d at frame %u went unseen",
          fault.kind, fault.frame);
    assert_contains(live->warnings.messages[0], cause);
}

static void every_wiring_measures_the_scene(void **state) {
    const Wiring wirings[] = {DISPLAY, WEBCAMS, TRIGGERING, STEPPED};
    for (int cameras = 1; cameras <= MAX_CAMERAS; cameras++) {
        ScannerSetup setup = wired(DISPLAY, cameras);
        Live *live = live_open(test_device(state), &setup);
        for (size_t i = 0; i < COUNT_OF(wirings); i++) {
            setup = wired(wirings[i], cameras);
            live_change(live, &setup);
            scan_well(live);
            scan_well(live);
            assert_int_equal(live->warnings.count, 0);
        }
        assert_int_equal(scanner_counts(live->scanner).retries, 0);
        live_close(live);
    }
}

static void a_spoilt_scan_is_taken_again(void **state) {
    const ScannerSetup setup = wired(DISPLAY, 2);
    Live *live = live_open(test_device(state), &setup);
    assert_retried_for(live, (Fault){FAULT_LOST, 1, .frame = 11}, "no frame came from simulator:2");
    assert_retried_for(live, (Fault){FAULT_INCOMPLETE, 0, .frame = 0}, "simulator:1 lost part of a frame");
    assert_int_equal(scanner_counts(live->scanner).lost_frames, 2);
    assert_retried_for(live, (Fault){FAULT_REPEATED, 1, .frame = 5}, "sent an old frame again");
    assert_retried_for(live, (Fault){FAULT_LATE, 0, 6, .amount = 1.0},
                       "frame 6 still shows the pattern before");
    for (uint32_t frame = 1; frame < 13; frame++) {
        assert_retried_for(live, (Fault){FAULT_LATE, (int)frame % 2, frame, .amount = 0.35}, "came late");
    }
    live_close(live);
}

static void a_triggering_projector_is_held_to_its_pace(void **state) {
    (void)state;
    ScannerSetup setup = wired(TRIGGERING, 2);
    Live *live = live_open(test_cpu(), &setup);
    assert_retried_for(live, (Fault){FAULT_LOST, 0, .frame = 4}, "simulator:1 dropped 1 of its frames");
    assert_retried_for(live, (Fault){FAULT_MISSED_TRIGGER, 1, .frame = 4}, "missed a trigger");
    assert_retried_for(live, (Fault){FAULT_STRAY_TRIGGER, 0, 4, .amount = 1}, "trigger line is noisy");
    assert_retried_for(live, (Fault){FAULT_MISSED_TRIGGER, 0, .frame = 0}, "taken again");
    assert_retried_for(live, (Fault){FAULT_LOST, 1, .frame = 12}, "check the trigger's cable");
    setup = wired(STEPPED, 2);
    live_change(live, &setup);
    assert_retried_for(live, (Fault){FAULT_INCOMPLETE, 1, .frame = 3}, "lost part of a frame");
    live_close(live);
}

static void a_part_that_moves_is_noticed(void **state) {
    (void)state;
    ScannerSetup setup = wired(DISPLAY, 2);
    Live *live = live_open(test_cpu(), &setup);
    /* Between two groups, every group still holds even steps. */
    assert_retried_for(live, (Fault){FAULT_MOTION, 0, 4, .amount = 1.0}, "the part moved");
    assert_retried_for(live, (Fault){FAULT_MOTION, 0, 10, .amount = -1.0}, "the part moved");
    snprintf(setup.patterns, sizeof setup.patterns, "gray6+32:4");
    live_change(live, &setup);
    assert_retried_for(live, (Fault){FAULT_MOTION, 0, 3, .amount = 1.0}, "the part moved");
    setup = wired(DISPLAY, 2);
    setup.exposure_count = 2;
    setup.exposures_ms[1] = 40.0;
    live_change(live, &setup);
    assert_retried_for(live, (Fault){FAULT_MOTION, 0, 13, .amount = 2.0}, "between two exposures");
    live_close(live);
}

static void a_lasting_fault_is_refused(void **state) {
    (void)state;
    ScannerSetup setup = wired(DISPLAY, 1);
    Live *live = live_open(test_cpu(), &setup);
    Score score;
    inject(live, (Fault){FAULT_INCOMPLETE, 0, 7, .recurs = true});
    assert_fails_with(live_scan(live, &score), live->error, "3 scans in a row were spoilt: simulator:1 lost");
    inject(live, (Fault){.kind = FAULT_NONE});
    scan_well(live);
    const double too_late_ms[] = {3.0, 10.0, 100.0};
    for (size_t i = 0; i < COUNT_OF(too_late_ms); i++) {
        setup.simulated.latency_ms = setup.latency_ms + too_late_ms[i];
        live_change(live, &setup);
        assert_fails_with(live_scan(live, &score), live->error, "spoilt");
    }
    live_close(live);
}

/* The loop or the diagnosis must object, unless the cloud is right all the same. */
static void no_late_frame_of_a_gray_code_makes_a_wrong_cloud(void **state) {
    (void)state;
    ScannerSetup setup = wired(DISPLAY, 1);
    snprintf(setup.patterns, sizeof setup.patterns, "gray6+32:4");
    setup.retries = 0;
    Live *live = live_open(test_cpu(), &setup);
    for (uint32_t frame = 1; frame < 11; frame++) {
        Score score;
        inject(live, (Fault){FAULT_LATE, 0, frame, .amount = 1.0});
        CHECK(!live_scan(live, &score) || score.wrong == 0, "step %u: %u wrong points", frame, score.wrong);
    }
    live_close(live);
}

static void an_unplugged_camera_costs_one_scan(void **state) {
    const ScannerSetup setup = wired(DISPLAY, 2);
    Live *live = live_open(test_device(state), &setup);
    Score score;
    inject(live, (Fault){FAULT_UNPLUGGED, 1, .frame = 6});
    assert_fails_with(live_scan(live, &score), live->error, "simulator:2: it is not connected");
    scan_well(live);
    inject(live, (Fault){FAULT_UNPLUGGED, 0, 11, .amount = 1});
    assert_false(live_scan(live, &score));
    assert_fails_with(live_scan(live, &score), live->error, "simulator:1: it is not connected");
    scan_well(live);
    assert_int_equal(scanner_counts(live->scanner).reconnections, 2);
    live_close(live);
}

static void frames_that_nobody_uses_are_counted(void **state) {
    (void)state;
    const ScannerSetup setup = wired(DISPLAY, 2);
    Live *live = live_open(test_cpu(), &setup);
    /* More than the camera's queue holds. */
    inject(live, (Fault){FAULT_STRAY_TRIGGER, 1, 3, .amount = 50});
    scan_well(live);
    const ScannerCounts counts = scanner_counts(live->scanner);
    assert_int_equal(counts.unused_frames, 50);
    assert_int_equal(counts.retries, 0);
    live_close(live);
}

static void a_thousand_scans_take_no_more_memory_and_raise_no_alarm(void **state) {
    test_skip_if_sanitised();
    ScannerSetup setup = live_setup(2);
    setup.projector.width = setup.projector.height = 64;
    setup.simulated.width = 32;
    setup.simulated.height = 24;
    setup.simulated.shot_noise = 3.0;
    snprintf(setup.patterns, sizeof setup.patterns, "1:3");
    Device *device = test_device(state);
    Live *live = live_open(device, &setup);
    const ScanSettings settings = SCAN_DEFAULTS;
    DeviceMemory warm = {0};
    for (int scan = 0; scan < 1000; scan++) {
        Cloud cloud;
        assert_succeeds(
            scanner_scan(live->scanner, live->reconstructor, &settings, &cloud, NULL, NULL, &live->error),
            live->error);
        cloud_free(&cloud);
        device_take_stages(device, NULL);
        warm = scan == 1 ? device_memory(device) : warm;
    }
    assert_int_equal(device_memory(device).allocations, warm.allocations);
    assert_int_equal(scanner_counts(live->scanner).scans, 1000);
    assert_int_equal(scanner_counts(live->scanner).retries, 0);
    live_close(live);
}

static void hard_scenes_raise_no_alarm(void **state) {
    (void)state;
    const char *const patterns[] = {"40/36/33:3", "40/36/33:4", "gray6+32:4", "gray7"};
    ScannerSetup setup = live_setup(2);
    setup.simulated.scene = SCENE_PART;
    setup.simulated.gamma = 2.2;
    setup.simulated.glare = 6.0;
    setup.simulated.texture = 0.98;
    setup.simulated.shot_noise = 4.0;
    setup.retries = 0;
    setup.exposure_count = 4;
    memcpy(setup.exposures_ms, (double[]){1.0, 16.0, 100.0, 900.0}, 4 * sizeof(double));
    Live *live = live_open(test_cpu(), &setup);
    for (size_t i = 0; i < COUNT_OF(patterns); i++) {
        snprintf(setup.patterns, sizeof setup.patterns, "%s", patterns[i]);
        live_change(live, &setup);
        assert_succeeds(scanner_take(live->scanner, NULL, NULL, &live->error), live->error);
    }
    live_close(live);
}

static void real_captures_raise_no_alarm(void **state) {
    (void)state;
    const char *const names[] = {"scans/het-ball", "scans/gray-mono-eye", "scans/procam-boards/calseq3"};
    static Capture capture;
    static Glance glances[MAX_FRAMES];
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        Error error;
        assert_succeeds(capture_read_uncalibrated(test_data(names[i]).text, &capture, &error), error);
        for (uint32_t frame = 0; frame < capture.sequence.frame_count; frame++) {
            const Image *image = &capture.frames[0][frame].image;
            if (image->pixels) {
                assert_int_equal(image->channels, 1);
                glance_take(image, &glances[frame]);
                CHECK(content_check_frame(&capture.sequence, frame, glances, true, &error), "%s: %s",
                      names[i], error.message);
            }
        }
        capture_free(&capture);
    }
}

static bool stop_at_zero(void *context) {
    return --*(int *)context == 0;
}

static void a_scan_can_be_cancelled(void **state) {
    (void)state;
    const ScannerSetup setup = wired(DISPLAY, 2);
    Live *live = live_open(test_cpu(), &setup);
    int questions = 20;
    Score score;
    scanner_watch(live->scanner, stop_at_zero, &questions);
    assert_fails_with(live_scan(live, &score), live->error, "cancelled");
    scan_well(live);
    live_close(live);
}

/* The caller frees it. */
static Cloud on_host(Live *live, Cloud cloud) {
    assert_succeeds(cloud_move(&cloud, test_cpu(), &live->error), live->error);
    return cloud;
}

static void raw_frames_give_the_cloud_that_their_record_gives(void **state) {
    static const char *const formats[] = {"Mono10p", "Mono12Packed", "BayerRG8", "BayerGB12p"};
    const ScanSettings settings = SCAN_DEFAULTS;
    ScannerSetup setup = live_setup(2);
    Live *live = live_open(test_device(state), &setup);
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        for (int camera = 0; camera < MAX_CAMERAS; camera++) {
            snprintf(setup.cameras[camera].pixel_format, SETUP_WORD_CAPACITY, "%s", formats[i]);
        }
        live_change(live, &setup);
        inject(live, (Fault){FAULT_LATE, .camera = 1, .frame = 6, .amount = 1.0});
        Cloud cloud;
        Diagnosis diagnosis;
        assert_succeeds(scanner_scan(live->scanner, live->reconstructor, &settings, &cloud, &diagnosis,
                                     &live->warnings, &live->error),
                        live->error);
        assert_int_equal(scanner_counts(live->scanner).retries, i + 1);
        assert_between(diagnosis.pixels_by_reason[0], 0.5 * cloud.count, cloud.count);
        Cloud scanned = on_host(live, cloud);

        const Capture *capture = scanner_capture(live->scanner);
        assert_non_null(capture->frames[1][11].raw.data);
        scanner_unpack(live->scanner);
        assert_null(capture->frames[1][11].raw.data);
        reconstructor_put_capture(live->reconstructor, capture);
        assert_succeeds(reconstructor_run(live->reconstructor, &settings, &cloud, &live->error), live->error);
        Cloud again = on_host(live, cloud);
        assert_memory_equal(cloud_positions(&scanned), cloud_positions(&again), scanned.count * sizeof(Vec3));
        cloud_free(&scanned);
        cloud_free(&again);
    }
    live_close(live);
}

static void a_change_that_fails_keeps_the_scanner_working(void **state) {
    (void)state;
    ScannerSetup setup = live_setup(2);
    Live *live = live_open(test_cpu(), &setup);
    setup.cameras[1].region = (CameraRegion){150, 0, 100, 100};
    assert_fails_with(scanner_change(live->scanner, &setup, &live->error), live->error, "leaves its sensor");
    scan_well(live);

    setup.cameras[1].region = (CameraRegion){4, 2, 192, 156};
    for (int camera = 0; camera < MAX_CAMERAS; camera++) {
        snprintf(setup.cameras[camera].pixel_format, SETUP_WORD_CAPACITY, "Mono16");
        setup.cameras[camera].gain_db = 12.0;
    }
    setup.exposures_ms[0] /= 4.0;
    live_change(live, &setup);
    scan_well(live);
    live_close(live);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_BOTH_DEVICES(every_wiring_measures_the_scene),
        ON_BOTH_DEVICES(raw_frames_give_the_cloud_that_their_record_gives),
        ON_BOTH_DEVICES(a_spoilt_scan_is_taken_again),
        cmocka_unit_test(a_triggering_projector_is_held_to_its_pace),
        cmocka_unit_test(a_part_that_moves_is_noticed),
        cmocka_unit_test(a_lasting_fault_is_refused),
        cmocka_unit_test(no_late_frame_of_a_gray_code_makes_a_wrong_cloud),
        ON_BOTH_DEVICES(an_unplugged_camera_costs_one_scan),
        cmocka_unit_test(frames_that_nobody_uses_are_counted),
        ON_BOTH_DEVICES(a_thousand_scans_take_no_more_memory_and_raise_no_alarm),
        cmocka_unit_test(hard_scenes_raise_no_alarm),
        cmocka_unit_test(real_captures_raise_no_alarm),
        cmocka_unit_test(a_scan_can_be_cancelled),
        cmocka_unit_test(a_change_that_fails_keeps_the_scanner_working),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
