/* From an uncalibrated rig to a scan, through Studio and real camera back ends. Software cameras serve the
 * frames of a simulated scanner, which stands for the world: Studio never sees it. */
#include "scanner/live/simulated.h"
#include "tests/support/descriptions.h"
#include "tests/support/fake_gige.h"
#include "tests/support/fake_producer/fake_producer.h"
#include "tests/support/sitting.h"

#define BOARD "chess:7x5:19"

enum {
    WIDTH = 280,
    HEIGHT = 224,
    POSES = 4,
};

typedef struct {
    void (*serve)(const Capture *capture); /* Has the cameras send these frames next. */
    void (*set_plugged)(bool is_plugged);
} Cameras;

static Scanner *world;

static ScannerSetup world_setup(int camera_count) {
    ScannerSetup setup = setup_simulated(camera_count);
    setup.simulated.scene = SCENE_SPHERES;
    setup.simulated.width = WIDTH;
    setup.simulated.height = HEIGHT;
    setup.projector = (ProjectorSettings){
        .kind = PROJECTOR_STORED, .width = SIMULATOR_PROJECTOR_WIDTH, .height = SIMULATOR_PROJECTOR_HEIGHT};
    setup.trigger = TRIGGER_SOFTWARE;
    setup.checks_motion = false;
    setup.timeout_s = 30.0;
    strcpy(setup.patterns, "1/6/36:4");
    return setup;
}

static void stage(const Cameras *cameras, const ScannerSetup *setup) {
    Error error;
    assert_succeeds(world ? scanner_change(world, setup, &error)
                          : (world = scanner_open(setup, test_cpu(), &error)) != NULL,
                    error);
    assert_succeeds(scanner_take(world, NULL, NULL, &error), error);
    cameras->serve(scanner_capture(world));
}

static void calibrate(Studio *studio, const Cameras *cameras, ScannerSetup scene) {
    strcpy(scene.simulated.board, BOARD);
    scene.axes = scene.camera_count == 1 ? CODE_BOTH : CODE_COLUMNS;
    studio_begin_calibration(studio, BOARD);
    for (scene.simulated.pose = 0; scene.simulated.pose < POSES; scene.simulated.pose++) {
        stage(cameras, &scene);
        studio_capture_pose(studio);
        settled();
    }
    studio_solve_calibration(studio, false);
    assert_between(settled()->scanner.calibration.rms_px, 0.0, 0.5);
    studio_end_calibration(studio, test_path("rig.yaml").text);
    settled();
}

static void expect_the_scene(const StudioScan *scan) {
    Error error;
    Truth truth;
    assert_succeeds(simulated_truth(scanner_simulated(world), &truth, &error), error);
    Cloud cloud = scan_on_host(scan);
    const Vec3 *positions = cloud_positions(&cloud);
    uint32_t near = 0;
    for (uint32_t i = 0; i < cloud.count; i++) {
        /* Four poses of so coarse an image give the scale to about a percent. */
        near += fabsf(positions[i].z - truth.pixels[i].point.z) < 0.02f * positions[i].z;
    }
    assert_between(near, 0.5 * WIDTH * HEIGHT, INFINITY);
    assert_between(near, 0.99 * scan->points, scan->points);
    assert_false(scan->is_simulated);
    cloud_free(&cloud);
    truth_free(&truth);
}

static bool has_live_frame(const StudioState *state) {
    return state->scanner.frame != NULL;
}

static void go_from_unpacking_to_a_scan(const Cameras *cameras, const SourceSettings *source) {
    const ScannerSetup scene = world_setup(source->scanner.camera_count);
    const char *home = source->scanner.camera_count == 1 ? "mono" : "stereo";
    Studio *studio = sitting_open_with(home, (StudioOptions){.source = source});
    studio_scan(studio);
    settled_with_error("no calibration");
    calibrate(studio, cameras, scene);

    stage(cameras, &scene);
    studio_scan(studio);
    expect_the_scene(&settled()->scans[0]);
    const uint64_t fingerprint = scan_fingerprint(&settled()->scans[0]);

    /* The live view takes its frames from the same buffers. */
    studio_show_live(studio, (LiveChoice){.is_on = true});
    assert_int_equal(await_state(has_live_frame)->scanner.frame->images[0].width, WIDTH);
    studio_show_live(studio, (LiveChoice){0});
    settled();

    if (cameras->set_plugged) {
        cameras->set_plugged(false);
        studio_scan(studio);
        settled_with_error("no longer answers");
        cameras->set_plugged(true);
    }
    cameras->serve(scanner_capture(world));
    studio_scan(studio);
    assert_true(settled()->scan_count == 2 && scan_fingerprint(&settled()->scans[1]) == fingerprint);

    /* The stored frames give the same cloud. */
    const Path project = test_path(source->scanner.camera_count == 1 ? "mono.nonius" : "stereo.nonius");
    studio_save(studio, project.text);
    settled();
    studio_open_path(sitting_open("later"), project.text);
    assert_true(scan_fingerprint(&settled()->scans[0]) == fingerprint);
}

static SourceSettings source_of(const char *first, const char *second) {
    SourceSettings source = small_source();
    source.kind = SOURCE_SCANNER;
    source.scanner = world_setup(second ? 2 : 1);
    snprintf(source.scanner.cameras[0].name, CAMERA_TEXT_CAPACITY, "%s", first);
    snprintf(source.scanner.cameras[1].name, CAMERA_TEXT_CAPACITY, "%s", second ? second : "");
    return source;
}

static FakeCamera *fake;

static void serve_by_gentl(const Capture *capture) {
    fake->picture_count = capture_frame_count(capture);
    fake->pictures_sent = 0;
    for (uint32_t i = 0; i < fake->picture_count; i++) {
        fake->pictures[i] = capture->frames[0][i].image.pixels;
    }
}

static void plug_gentl(bool is_plugged) {
    fake->is_unplugged = !is_plugged;
}

/* The description has a sensor of 64x48, in formulas such as "64 - SIZE". */
static void widen_sensor(char *description, const char *side, int new_side) {
    char digits[8];
    snprintf(digits, sizeof digits, "%3d", new_side);
    for (char *at = description; (at = strstr(at, side));) {
        memcpy(at + 1, digits, 3);
    }
}

static void a_packed_gentl_camera_and_a_projector(void **state) {
    (void)state;
    test_set_environment("GENICAM_GENTL64_PATH", path_folder(FAKE_PRODUCER_PATH).text);
    fake = platform_find_symbol(platform_load_library(FAKE_PRODUCER_PATH), "fake_camera");
    CHECK(fake, "the fake producer does not load");
    const Bytes description = fake_description(false);
    widen_sensor((char *)description.data, ">64 -", WIDTH);
    widen_sensor((char *)description.data, ">48 -", HEIGHT);
    *fake = (FakeCamera){.description = description.data,
                         .description_bytes = description.size,
                         .registers = {16, 8, 0, 0, 0x01080001, 800, float_bits(1)}};
    SourceSettings source = source_of("gentl:F0042", NULL);
    strcpy(source.scanner.cameras[0].pixel_format, "Mono12p");
    go_from_unpacking_to_a_scan(&(Cameras){serve_by_gentl, plug_gentl}, &source);
    sitting_close();
    assert_int_equal(fake->open_handles, 0);
    free(description.data);
}

#ifndef _WIN32
static Image served[MAX_CAMERAS][MAX_FRAMES];
static FakeGige fakes[MAX_CAMERAS];

static void serve_by_gige(const Capture *capture) {
    for (int camera = 0; camera < MAX_CAMERAS; camera++) {
        (void)atomic_load(&fakes[camera].sent); /* The camera's thread is done with the older frames. */
        for (uint32_t i = 0; i < capture_frame_count(capture); i++) {
            served[camera][i] = capture->frames[camera][i].image;
        }
        fakes[camera].frame_count = capture_frame_count(capture);
        fakes[camera].sent = 0;
    }
}

static void two_gige_cameras(void **state) {
    (void)state;
    for (int camera = 0; camera < MAX_CAMERAS; camera++) {
        served[camera][0] = (Image){.width = WIDTH, .height = HEIGHT};
        fakes[camera] = (FakeGige){.number = camera + 1, .frames = served[camera]};
        fake_gige_start(&fakes[camera]);
    }
    const SourceSettings source = source_of("aravis:127.0.0.1", "aravis:127.0.0.2");
    go_from_unpacking_to_a_scan(&(Cameras){.serve = serve_by_gige}, &source);
}
#endif

static int pack_up(void **state) {
    const int status = sitting_teardown(state);
#ifndef _WIN32
    fake_gige_stop(&fakes[0]);
    fake_gige_stop(&fakes[1]);
#endif
    scanner_close(world);
    world = NULL;
    return status;
}

int main(void) {
#ifndef _WIN32
    fake_gige_isolate();
#endif
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(a_packed_gentl_camera_and_a_projector, pack_up),
#ifndef _WIN32
        cmocka_unit_test_teardown(two_gige_cameras, pack_up),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
