/* Every test names its own producers, none of which has a network, so nothing here broadcasts. */
#include "scanner/camera/backends.h"
#include "tests/support/cameras.h"
#include "tests/support/descriptions.h"
#include "tests/support/fake_producer/fake_producer.h"

#define SEARCH_PATH "GENICAM_GENTL64_PATH"
#define NAME "gentl:F0042"

static FakeCamera *fake;
static uint16_t pixels[640 * 480];

/* As another program left it: cropped, all automatic, waiting for a burst, and still running. */
static int plug_in(void **state) {
    (void)state;
    test_set_environment(SEARCH_PATH, path_folder(FAKE_PRODUCER_PATH).text);
    fake = platform_find_symbol(platform_load_library(FAKE_PRODUCER_PATH), "fake_camera");
    CHECK(fake, "the fake producer does not load");
    const Bytes description = fake_description(true);
    *fake = (FakeCamera){
        .description = description.data,
        .description_bytes = description.size,
        .registers = {16, 8, 40, 30, 0x010C0047, 800, float_bits(2),
                      0x0ABC0055, [FAKE_BURST_MODE] = 1, [FAKE_RUN] = 1},
        .number = 65534,
    };
    return 0;
}

static int nothing_stays_open(void **state) {
    (void)state;
    free((void *)fake->description);
    return fake->open_handles;
}

static void expect_picture(const Camera *camera, uint64_t number) {
    const CameraRegion region = camera->mode.region;
    for (uint32_t i = 0; i < region.width * region.height; i++) {
        const uint32_t value =
            fake_camera_value(region.x + i % region.width, region.y + i / region.width, number);
        if (camera->mode.type == SAMPLE_U8) {
            assert_int_equal(((uint8_t *)pixels)[i], value >> 4);
        } else {
            assert_int_equal(pixels[i] >> 4, value);
        }
    }
}

static void defaults_undo_what_another_program_left(void **state) {
    (void)state;
    Camera *camera = open_test_camera(NAME);
    assert_string_equal(camera->info.model, "Nonius Fake");
    restart_camera(camera, (CameraSettings){0});
    assert_int_equal(camera_frame_bytes(camera), 64 * 48);
    assert_int_equal(fake->registers[FAKE_SWITCHES], 0x0ABC0020);
    assert_near(camera->mode.exposure_us, 10000, 0);
    assert_near(camera->mode.gain_db, 0, 0);
    for (uint64_t id = 0; id < 40; id++) {
        const CameraFrame frame = take_frame(camera, pixels);
        assert_true(frame.id == id && !frame.incomplete);
        assert_int_equal(frame.timestamp_ns, (65534 + id) * 10000000);
        expect_picture(camera, 65534 + id);
    }
    camera_close(camera);
}

static void settings_reach_the_registers(void **state) {
    (void)state;
    Camera *camera = open_test_camera(NAME);
    restart_camera(camera,
                   (CameraSettings){16666.7, 20, {10, 6, 52, 40}, "mono12p", .trigger = TRIGGER_SOFTWARE});
    assert_int_equal(fake->registers[FAKE_EXPOSURE], 1333);
    assert_near(camera->mode.exposure_us, 16662.5, 0);
    assert_near(camera->mode.max_exposure_us, 1e6, 0);
    assert_near(float_from_bits(fake->registers[FAKE_GAIN]), 10, 1e-6);
    assert_int_equal(camera->mode.bits, 12);

    Error error;
    CameraFrame frame;
    assert_int_equal(camera_grab(camera, pixels, 0, &frame, &error), CAMERA_TIMED_OUT);
    take_frame(camera, pixels);
    expect_picture(camera, 65534);
    assert_camera(camera_set_exposure(camera, 1, &error), error);
    assert_near(camera->mode.exposure_us, 25, 0);

    restart_camera(camera, (CameraSettings){.trigger = TRIGGER_HARDWARE, .trigger_line = "Line2"});
    assert_true(fake->registers[FAKE_TRIGGER_MODE] == 1 && fake->registers[FAKE_TRIGGER_SOURCE] == 2);
    assert_int_equal(camera_trigger(camera, &error), CAMERA_FAILED);
    assert_int_equal(camera_grab(camera, pixels, 0, &frame, &error), CAMERA_TIMED_OUT);
    assert_contains(error.message, "check the trigger's cable");
    fake->triggers++;
    assert_int_equal(take_frame(camera, pixels).id, 0);
    camera_close(camera);
}

static void what_it_cannot_do_is_refused_with_what_it_can(void **state) {
    (void)state;
    Camera *camera = open_test_camera(NAME);
    expect_refused_settings(camera, (CameraSettings){.pixel_format = "Mono16"},
                            NAME ": PixelFormat cannot be Mono16; the camera offers Mono8, Mono12p");
    expect_refused_settings(camera, (CameraSettings){.region = {0, 0, 30, 8}},
                            "Width cannot be 30; the camera takes 8 to 64 in steps of 4");
    expect_refused_settings(camera, (CameraSettings){.region = {40, 0, 32, 8}}, "OffsetX cannot be 40");
    expect_refused_settings(camera, (CameraSettings){.trigger = TRIGGER_HARDWARE, .trigger_line = "Line7"},
                            "offers Software, Line1, Line2");
    expect_refused_settings(camera, (CameraSettings){.exposure_us = NAN}, "must be numbers");
    Error error;
    assert_int_equal(camera_start(camera, &error), CAMERA_FAILED);
    camera_close(camera);
}

static void lost_and_partial_frames_show(void **state) {
    (void)state;
    Camera *camera = open_test_camera(NAME);
    restart_camera(camera, (CameraSettings){0});
    take_frame(camera, pixels);
    fake->spoils_next = true;
    assert_true(take_frame(camera, pixels).incomplete);
    fake->cuts_next = true;
    assert_true(take_frame(camera, pixels).incomplete);
    fake->number += 2;
    const CameraFrame frame = take_frame(camera, pixels);
    assert_true(frame.id == 5 && !frame.incomplete);
    camera_close(camera);
}

static void borrowed_frames_stay_in_our_memory_and_outlive_the_camera(void **state) {
    (void)state;
    for (int refuses = 0; refuses <= 1; refuses++) {
        fake->refuses_memory = refuses;
        CameraFrame frames[STREAM_BUFFERS + 4];
        FrameBuffers buffers = {test_cpu(), .most_lent = COUNT_OF(frames)};
        Camera *camera = open_test_camera(NAME);
        camera_use_buffers(camera, &buffers);
        restart_camera(camera, (CameraSettings){.pixel_format = "Mono12p"});
        const uint64_t first = fake->number;
        Error error;
        for (size_t i = 0; i < COUNT_OF(frames); i++) {
            assert_camera(camera_borrow(camera, NULL, PATIENT_MS, &frames[i], &error), error);
            assert_ptr_equal(frames[i].raw.data, frames[i].buffer->memory);
            assert_int_equal(frames[i].raw.data == fake->last_filled, !refuses);
        }
        restart_camera(camera, (CameraSettings){.pixel_format = "Mono12p"});
        for (int i = 0; i < 3 * STREAM_BUFFERS; i++) {
            take_frame(camera, pixels);
        }
        const Camera closed = *camera;
        camera_close(camera);
        for (size_t i = 0; i < COUNT_OF(frames); i++) {
            camera_frame_unpack(&frames[i], pixels);
            expect_picture(&closed, first + i);
        }
        frame_buffers_free(&buffers);
    }
}

static void an_unplugged_camera_is_told_from_a_slow_one(void **state) {
    (void)state;
    Camera *camera = open_test_camera(NAME);
    restart_camera(camera, (CameraSettings){.trigger = TRIGGER_SOFTWARE});
    fake->is_unplugged = true;
    Error error;
    CameraFrame frame;
    CameraResult result = CAMERA_TIMED_OUT;
    for (const double start_ms = platform_clock_ms();
         result == CAMERA_TIMED_OUT && platform_clock_ms() < start_ms + PATIENT_MS;) {
        result = camera_grab(camera, pixels, 10, &frame, &error);
    }
    assert_int_equal(result, CAMERA_UNPLUGGED);
    assert_int_equal(camera_trigger(camera, &error), CAMERA_UNPLUGGED);
    assert_contains(error.message, NAME ": the camera no longer answers");
    camera_close(camera);
    expect_no_camera(NAME, "no camera with this serial number");

    fake->is_unplugged = false;
    camera = open_test_camera(NAME);
    restart_camera(camera, (CameraSettings){.trigger = TRIGGER_SOFTWARE});
    assert_false(take_frame(camera, pixels).incomplete);
    camera_close(camera);
}

static void failures_to_open_are_named(void **state) {
    (void)state;
    expect_no_camera("F0042", "give gentl:SERIAL");
    expect_no_camera("gentl:", "names no camera");
    fake->is_taken = true;
    expect_no_camera(NAME, "in use");
    fake->is_taken = false;
    fake->description_bytes -= 30;
    expect_no_camera(NAME, "the camera's description: the ZIP archive is cut short");
    test_set_environment(SEARCH_PATH, NULL);
    expect_no_camera(NAME, "install the camera maker's GenTL producer");
}

static void a_broken_or_repeated_producer_hides_no_camera(void **state) {
    (void)state;
    const Path broken = path_folder(test_write_text("broken.CTI", "not a library").text);
    const Path good = path_folder(FAKE_PRODUCER_PATH);
    const char separator = path_is_separator('\\') ? ';' : ':';
    char text[4 * sizeof(Path)];
    snprintf(text, sizeof text, "%cabsent%c%s%c%s%c%s", separator, separator, broken.text, separator,
             good.text, separator, good.text);
    test_set_environment(SEARCH_PATH, text);
    CameraList list = {0};
    Error error;
    assert_fails_with(gentl_backend.list(&list, &error), error, "broken.CTI: it cannot be loaded");
    assert_int_equal(list.count, 1);
    assert_string_equal(list.items[0].name, NAME);

    char url[2 * sizeof(Path)];
    snprintf(url, sizeof url, "file:%s", test_source("scanner/camera/camera.xml").text);
    fake->url = url;
    camera_close(open_test_camera(NAME));
}

static void devices_asks_no_producer_unless_told_to(void **state) {
    (void)state;
    const Run run = NONIUS("devices", "--device", "cpu");
    assert_ran(run);
    assert_null(strstr(run.out, NAME));
    assert_contains(run.out, "Add --cameras");
}

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>

/* EMVA's simulator frees its arrays with the wrong `delete`. */
const char *__asan_default_options(void) {
    return "alloc_dealloc_mismatch=0:new_delete_type_mismatch=0";
}
#endif

static void the_standards_own_simulator_gives_frames(void **state) {
    (void)state;
    const Path folder = platform_path_variable("NONIUS_GENICAM");
    if (platform_file_status(path_join(folder.text, "TLSimu.cti").text).kind != FILE_REGULAR) {
        test_skip("EMVA's genicam package is absent; scripts/test fetches it");
    }
    test_set_environment(SEARCH_PATH, folder.text);
    CameraList list = {0};
    Error error;
    assert_succeeds(gentl_backend.list(&list, &error), error);
    assert_int_equal(list.count, 4);
    assert_string_equal(list.items[0].name, "gentl:SN_InterfaceA_0");
    Camera *cameras[] = {open_test_camera(list.items[0].name), open_test_camera(list.items[2].name)};
    for (CameraTrigger trigger = TRIGGER_FREE_RUNNING; trigger <= TRIGGER_SOFTWARE; trigger++) {
        for (int i = 0; i < 2; i++) {
            restart_camera(cameras[i], (CameraSettings){.region = {0, 0, 320, 240}, .trigger = trigger});
        }
        for (uint64_t i = 0; i < 6; i++) {
            memset(pixels, 0, sizeof pixels);
            const CameraFrame frame = take_frame(cameras[i % 2], pixels);
            assert_true(!frame.incomplete && frame.id >= i / 2 && frame.timestamp_ns > 0);
            const uint8_t *grey = (const uint8_t *)pixels;
            for (uint32_t at = 0; at < 320 * 240; at++) {
                assert_int_equal(grey[at], (uint8_t)(grey[0] + at % 320 + at / 320));
            }
        }
    }
    /* So it has taken our memory. */
    assert_non_null(frame_buffers_find(cameras[0]->buffers, BUFFER_QUEUED));
    assert_int_equal(camera_grab(cameras[0], pixels, 300, &(CameraFrame){0}, &error), CAMERA_TIMED_OUT);
    expect_refused_settings(cameras[0], (CameraSettings){.exposure_us = 100}, "no exposure time");
    camera_close(cameras[0]);
    camera_close(cameras[1]);
}

#define WITH_FAKE(test) cmocka_unit_test_setup_teardown(test, plug_in, nothing_stays_open)

int main(void) {
    const struct CMUnitTest tests[] = {
        WITH_FAKE(defaults_undo_what_another_program_left),
        WITH_FAKE(settings_reach_the_registers),
        WITH_FAKE(what_it_cannot_do_is_refused_with_what_it_can),
        WITH_FAKE(lost_and_partial_frames_show),
        WITH_FAKE(borrowed_frames_stay_in_our_memory_and_outlive_the_camera),
        WITH_FAKE(an_unplugged_camera_is_told_from_a_slow_one),
        WITH_FAKE(failures_to_open_are_named),
        WITH_FAKE(a_broken_or_repeated_producer_hides_no_camera),
        WITH_FAKE(devices_asks_no_producer_unless_told_to),
        cmocka_unit_test(the_standards_own_simulator_gives_frames),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
