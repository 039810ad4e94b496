/* Mistakes in a capture or its calibration are named, and sound captures draw no complaint. */
#include "scanner/diagnosis/diagnosis.h"
#include "tests/support/simulation.h"
#include "tests/support/testing.h"

static const char *const HETERODYNE = "70/64/59:4";

/* The error or else the warnings, valid until the next call. */
static const char *complaint(Device *device, const Capture *capture) {
    static Error error;
    static Warnings warnings;
    const ScanSettings settings = SCAN_DEFAULTS;
    warnings.count = 0;
    Reconstructor *reconstructor = reconstructor_create(device, capture, &error);
    if (!reconstructor) {
        return error.message;
    }
    reconstructor_put_capture(reconstructor, capture);
    Cloud cloud;
    Diagnosis diagnosis;
    assert_succeeds(reconstructor_run(reconstructor, &settings, &cloud, &error), error);
    const bool is_sound = diagnose_scan(capture, reconstructor, &cloud, &diagnosis, &warnings, &error);
    cloud_free(&cloud);
    reconstructor_free(reconstructor);
    device_take_stages(device, NULL);
    error.message[is_sound ? 0 : MESSAGE_CAPACITY - 1] = '\0';
    for (int i = 0; i < warnings.count; i++) {
        strncat(error.message, warnings.messages[i], MESSAGE_CAPACITY - 1 - strlen(error.message));
    }
    return error.message;
}

static void assert_named(const Capture *capture, const char *cause, const char *culprit) {
    const char *message = complaint(test_cpu(), capture);
    assert_contains(message, cause);
    assert_contains(message, culprit);
}

static Simulation *simulate_spheres(RigKind kind, const char *patterns) {
    const SimulatorSettings settings = simulation_settings(SCENE_SPHERES, kind, 400, 320);
    return simulation_run(test_cpu(), &settings, patterns, AXIS_X);
}

/* A copy to spoil, which shares the pixels. */
static Capture *copy_of(const Capture *capture) {
    static Capture copy;
    copy = *capture;
    return &copy;
}

static Capture *with_pixels(const Capture *capture, int camera, uint32_t frame, void *pixels) {
    Capture *copy = copy_of(capture);
    copy->frames[camera][frame].image.pixels = pixels;
    return copy;
}

static Capture *with_swap(const Capture *capture, int camera, uint32_t one, uint32_t other) {
    Capture *copy = with_pixels(capture, camera, one, capture->frames[camera][other].image.pixels);
    copy->frames[camera][other].image.pixels = capture->frames[camera][one].image.pixels;
    return copy;
}

static Capture *with_shifts_reversed(const Capture *capture) {
    Capture *copy = copy_of(capture);
    for (int i = 0; i < copy->sequence.group_count; i++) {
        copy->sequence.groups[i].shift *= -1;
    }
    return copy;
}

static const char *first_of_group(const Capture *capture, int camera, uint32_t frame) {
    return capture->frames[camera][sequence_group_of(&capture->sequence, frame)->first_frame].name;
}

static uint32_t first_frame_of(const Capture *capture, GroupType type) {
    const PatternGroup *group = capture->sequence.groups;
    while (group->type != type) {
        group++;
    }
    return group->first_frame;
}

static void sound_scans_draw_no_complaint(void **state) {
    Device *device = test_device(state);
    const char *const sets[] = {HETERODYNE,   "70/64/59:3", "1/8/48:4", "21/20:6",
                                "gray5+32:4", "gray6+32:3", "gray8"};
    const SceneKind scenes[] = {SCENE_BALLBAR, SCENE_SPHERES, SCENE_RODS, SCENE_PLANE};
    for (uint32_t i = 0; i < 2 * COUNT_OF(sets); i++) {
        SimulatorSettings settings =
            simulation_settings(scenes[i / 2 % 4], i % 2 ? RIG_MONO : RIG_STEREO, 320, 256);
        settings.gamma = i % 3 ? 2.2f : 1.0f;
        settings.flicker = 0.02f;
        settings.glare = 1.0f;
        settings.color = i % 5 == 0;
        Simulation *simulation = simulation_run(test_cpu(), &settings, sets[i / 2], AXIS_X);
        const char *message = complaint(device, &simulation->capture);
        CHECK(*message == '\0', "scan %u: %s", i, message);
        simulation_free(simulation);
    }
}

static void black_and_repeated_frames_are_named(void **state) {
    (void)state;
    const char *const sets[] = {HETERODYNE, "1/8/48:3", "gray6+64:4"};
    static uint8_t black[400 * 320];
    for (size_t i = 0; i < COUNT_OF(sets); i++) {
        Simulation *simulation = simulate_spheres(RIG_STEREO, sets[i]);
        const Capture *capture = &simulation->capture;
        for (uint32_t frame = 1; frame < capture->sequence.frame_count; frame++) {
            const int camera = (int)frame % 2;
            const Frame *frames = capture->frames[camera];
            assert_named(with_pixels(capture, camera, frame, black), "is black", frames[frame].name);
            if (sequence_group_of(&capture->sequence, frame)->type ==
                sequence_group_of(&capture->sequence, frame - 1)->type) {
                assert_named(with_pixels(capture, camera, frame, frames[frame - 1].image.pixels), "repeat",
                             frames[frame].name);
            }
        }
        simulation_free(simulation);
    }
}

static void swapped_frames_are_named_with_their_group(void **state) {
    (void)state;
    const uint32_t swaps[][2] = {{0, 1}, {1, 3}, {4, 6}, {5, 6}, {9, 11}, {3, 4}, {2, 10}};
    Simulation *simulation = simulate_spheres(RIG_STEREO, HETERODYNE);
    const Capture *capture = &simulation->capture;
    for (size_t i = 0; i < COUNT_OF(swaps); i++) {
        assert_named(with_swap(capture, 1, swaps[i][0], swaps[i][1]), "swapped",
                     first_of_group(capture, 1, swaps[i][0]));
    }
    simulation_free(simulation);

    simulation = simulate_spheres(RIG_MONO, "70/64/59:3");
    capture = &simulation->capture;
    assert_named(with_swap(capture, 0, 4, 5), "swapped", first_of_group(capture, 0, 4));
    simulation_free(simulation);
}

static void a_gray_code_out_of_step_is_named(void **state) {
    (void)state;
    Simulation *simulation = simulate_spheres(RIG_STEREO, "gray6+64:4");
    const Capture *capture = &simulation->capture;
    const uint32_t gray = first_frame_of(capture, GROUP_GRAY);
    const uint32_t phase = first_frame_of(capture, GROUP_PHASE);
    const ptrdiff_t fringes = sequence_group_of(&capture->sequence, phase) - capture->sequence.groups;
    assert_named(with_swap(capture, 0, gray + 3, gray + 4), "swapped", capture->frames[0][gray + 4].name);
    assert_named(with_swap(capture, 0, phase, phase + 1), "swapped", capture->frames[0][phase].name);
    assert_named(with_shifts_reversed(capture), "run against the Gray code", "`shift`");
    Capture *copy = copy_of(capture);
    copy->sequence.groups[fringes].offset_degrees = -120.0;
    assert_named(copy, "degrees from the Gray code", "are about 1");
    copy = copy_of(capture);
    copy->sequence.groups[fringes].period_px *= 1.2;
    assert_named(copy, "do not keep step", "`period`");
    simulation_free(simulation);
}

static void any_two_gray_frames_swapped_are_named(void **state) {
    (void)state;
    Simulation *simulation = simulate_spheres(RIG_MONO, "gray6+32:4");
    const Capture *capture = &simulation->capture;
    const uint32_t gray = first_frame_of(capture, GROUP_GRAY);
    for (uint32_t frame = gray; frame < gray + 5; frame++) {
        assert_contains(complaint(test_cpu(), with_swap(capture, 0, frame, frame + 1)), "swapped");
    }
    const Frame *last = &capture->frames[0][gray + 5];
    assert_named(with_pixels(capture, 0, gray + 6, last->image.pixels), "repeats", last->name);
    simulation_free(simulation);
}

static void a_black_frame_in_place_of_the_white_is_named(void **state) {
    (void)state;
    static uint8_t black[400 * 320];
    Simulation *simulation = simulate_spheres(RIG_MONO, "gray8");
    Capture *copy = copy_of(&simulation->capture);
    const uint32_t white = copy->sequence.frame_count++;
    PatternGroup *group = &copy->sequence.groups[copy->sequence.group_count++];
    *group = (PatternGroup){.type = GROUP_WHITE, .first_frame = white};
    copy->frames[0][white] = copy->frames[0][0];
    copy->frames[0][white].image.pixels = black;
    assert_named(copy, "should be white", copy->frames[0][white].name);
    simulation_free(simulation);
}

static void a_wrong_inverse_is_named(void **state) {
    (void)state;
    Simulation *simulation = simulate_spheres(RIG_MONO, "gray8");
    const Capture *capture = &simulation->capture;
    const uint32_t gray = first_frame_of(capture, GROUP_GRAY);
    for (uint32_t frame = gray + 1; frame < gray + 8; frame += 2) {
        const Frame *frames = capture->frames[0];
        assert_named(with_pixels(capture, 0, frame, frames[frame - 1].image.pixels), "not the inverse",
                     frames[frame].name);
    }
    simulation_free(simulation);
}

static void nearly_square_fringes_draw_no_complaint(void **state) {
    (void)state;
    const SimulatorSettings settings = simulation_settings(SCENE_PLANE, RIG_MONO, 400, 320);
    Simulation *simulation = simulation_run(test_cpu(), &settings, "70/64/59:3", AXIS_X);
    const Capture *capture = &simulation->capture;
    const PatternGroup *group = capture->sequence.groups;
    for (; group < capture->sequence.groups + capture->sequence.group_count; group++) {
        const Frame *frames = &capture->frames[0][group->first_frame];
        for (uint32_t pixel = 0; group->type == GROUP_PHASE && pixel < 400 * 320; pixel++) {
            uint8_t *samples[3];
            for (int k = 0; k < 3; k++) {
                samples[k] = (uint8_t *)frames[k].image.pixels + pixel;
            }
            const double mean = (*samples[0] + *samples[1] + *samples[2]) / 3.0;
            for (int k = 0; k < 3; k++) {
                *samples[k] = (uint8_t)(128.0 + 100.0 * tanh((*samples[k] - mean) / 35.0));
            }
        }
    }
    assert_string_equal(complaint(test_cpu(), capture), "");
    simulation_free(simulation);
}

static void gray_stripes_blurred_to_grey_draw_no_complaint(void **state) {
    (void)state;
    Simulation *simulation = simulate_spheres(RIG_MONO, "gray8");
    const Capture *capture = &simulation->capture;
    const Frame *last_two_bits = &capture->frames[0][first_frame_of(capture, GROUP_GRAY) + 12];
    for (uint32_t pixel = 0; pixel < 400 * 320; pixel++) {
        const int white = ((uint8_t *)last_two_bits[0].image.pixels)[pixel] +
                          ((uint8_t *)last_two_bits[1].image.pixels)[pixel];
        /* What is left of the coarser bit beats slowly with the camera's pixels. */
        const double beat = 0.15 * sin(0.1 * (pixel % 400));
        const double levels[] = {0.5 + beat, 0.5 - beat, 0.5, 0.5};
        for (int i = 0; i < 4; i++) {
            ((uint8_t *)last_two_bits[i].image.pixels)[pixel] = (uint8_t)(levels[i] * white);
        }
    }
    assert_string_equal(complaint(test_cpu(), capture), "");
    simulation_free(simulation);
}

static void a_mono_rig_knows_which_way_the_fringes_run(void **state) {
    (void)state;
    Simulation *simulation = simulate_spheres(RIG_MONO, HETERODYNE);
    assert_named(with_shifts_reversed(&simulation->capture), "wrong sign", "`shift`");
    simulation_free(simulation);
}

static void wrong_calibrations_are_named(void **state) {
    Device *device = test_device(state);
    Simulation *simulation = simulate_spheres(RIG_STEREO, HETERODYNE);
    Capture *copy = copy_of(&simulation->capture);
    Pose *pose = &copy->rig.second_from_first;
    pose->translation = vec3d_scale(pose->translation, 1e-3);
    assert_named(copy, "metres", "translation");

    Lens *lens = &copy_of(&simulation->capture)->rig.first;
    *lens = (Lens){2 * lens->fx, 2 * lens->fy, 2 * lens->cx, 2 * lens->cy, .width = 0};
    assert_named(copy, "another image size", "400x320");

    copy_of(&simulation->capture);
    pose->rotation = mat3d_multiply(mat3d_rotation(vec3d(0.012, 0.0, 0.0)), pose->rotation);
    assert_contains(complaint(device, copy), "another rig");
    simulation_free(simulation);
}

static void few_points_get_their_likely_cause(void **state) {
    (void)state;
    SimulatorSettings settings = simulation_settings(SCENE_PLANE, RIG_STEREO, 160, 128);
    settings.amplitude = 1.0f;
    Simulation *simulation = simulation_run(test_cpu(), &settings, "21/20:4", AXIS_X);
    assert_named(&simulation->capture, "no points", "show no fringes");
    simulation_free(simulation);

    settings.amplitude = 100.0f;
    simulation = simulation_run(test_cpu(), &settings, "21/20:4", AXIS_Y);
    assert_named(&simulation->capture, "points", "cross the line between");
    simulation_free(simulation);

    settings.ambient = 400.0f;
    simulation = simulation_run(test_cpu(), &settings, "21/20:4", AXIS_X);
    assert_named(&simulation->capture, "points", "overexposed");
    simulation_free(simulation);
}

static Capture *read_real(const char *name, const char *calibration) {
    static Capture capture;
    Error error;
    capture_free(&capture);
    assert_succeeds(capture_read(test_data(name).text, calibration, &capture, NULL, &error), error);
    return &capture;
}

static void real_captures_draw_no_complaint(void **state) {
    (void)state;
    const char *const names[] = {"scans/het-ball", "scans/het-ball/mono.yaml", "scans/gray-mono-eye",
                                 "scans/gray-stereo-bust", "scans/procam-boards/calseq6"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        assert_string_equal(complaint(test_cpu(), read_real(names[i], NULL)), "");
    }
}

static void a_real_capture_described_wrongly_is_named(void **state) {
    test_skip_if_sanitised();
    (void)state;
    const Capture *capture = read_real("scans/het-ball", NULL);
    assert_named(with_shifts_reversed(capture), "columns outside the projector", "`shift`");
    assert_named(with_swap(capture, 1, 5, 6), "swapped", first_of_group(capture, 1, 5));
    Capture *copy = copy_of(capture);
    const double counts[] = {70, 64, 59};
    for (int i = 0; i < 3; i++) {
        copy->sequence.groups[i].period_px = 1280.0 / counts[i];
    }
    assert_named(copy, "large residuals", "`count` or `period`");
    capture = read_real("scans/het-ball", test_data("scans/gray-stereo-bust/opencv_derived.yml").text);
    assert_named(capture, "rig", "calibration");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_BOTH_DEVICES(sound_scans_draw_no_complaint),
        cmocka_unit_test(black_and_repeated_frames_are_named),
        cmocka_unit_test(swapped_frames_are_named_with_their_group),
        cmocka_unit_test(a_gray_code_out_of_step_is_named),
        cmocka_unit_test(any_two_gray_frames_swapped_are_named),
        cmocka_unit_test(a_black_frame_in_place_of_the_white_is_named),
        cmocka_unit_test(a_wrong_inverse_is_named),
        cmocka_unit_test(nearly_square_fringes_draw_no_complaint),
        cmocka_unit_test(gray_stripes_blurred_to_grey_draw_no_complaint),
        cmocka_unit_test(a_mono_rig_knows_which_way_the_fringes_run),
        ON_BOTH_DEVICES(wrong_calibrations_are_named),
        cmocka_unit_test(few_points_get_their_likely_cause),
        cmocka_unit_test(real_captures_draw_no_complaint),
        cmocka_unit_test(a_real_capture_described_wrongly_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
