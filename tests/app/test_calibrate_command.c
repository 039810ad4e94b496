#include "scanner/calibration_file.h"
#include "scanner/simulator/simulator.h"
#include "tests/support/testing.h"

#define BOARD "--board", "chess:9x6:15", "--device", "cpu"
#define STEREO "--images", test_path("stereo/left/*.png").text, "--images", test_path("stereo/right").text

static int simulate_stereo(void **state) {
    (void)state;
    return NONIUS("simulate", BOARD, "--poses", "6", "--size", "320x256", "-o", test_path("stereo").text)
        .status;
}

static void check_against_truth(Run run, const char *file, RigKind kind) {
    assert_ran(run);
    const Rig truth = simulator_rig(kind, LAYOUT_SIDE_BY_SIDE, 320, 256);
    Rig rig;
    Error error;
    assert_succeeds(calibration_read(&file, 1, kind, &rig, &error), error);
    assert_int_equal(cJSON_GetArraySize(json_at(run.json, "warnings")), 0);
    assert_between(json_number(run.json, "rms_px"), 0.0, 0.06);
    assert_between(json_number(run.json, "baseline_sigma_mm"), 0.0, 0.2);
    assert_near(json_number(run.json, "baseline_mm"), vec3d_length(truth.second_from_first.translation),
                4.0 * json_number(run.json, "baseline_sigma_mm"));
    assert_near(rig.first.fx, truth.first.fx, 4.0 * json_number(run.json, "lenses/0/sigma/fx"));
    assert_near(rig.second.cy, truth.second.cy, 4.0 * json_number(run.json, "lenses/1/sigma/cy"));
    assert_int_equal(rig.second.width, truth.second.width);
}

static void two_cameras_are_calibrated_from_images(void **state) {
    (void)state;
    const Path rig = test_path("stereo.yaml");
    check_against_truth(NONIUS("calibrate", BOARD, STEREO, "-o", rig.text, "--json"), rig.text, RIG_STEREO);
}

static void a_projector_is_calibrated_from_captures(void **state) {
    (void)state;
    const Path rig = test_path("mono.yaml");
    Run run = NONIUS("simulate", BOARD, "--rig", "mono", "--poses", "4", "--size", "320x256", "-o",
                     test_path("mono").text);
    assert_ran(run);
    assert_true(platform_remove(test_path("mono/pose01/rig.yaml").text));
    run = NONIUS("calibrate", BOARD, test_path("mono/pose01").text, test_path("mono/pose02").text,
                 test_path("mono/pose03").text, test_path("mono/pose04/capture.yaml").text, "-o", rig.text,
                 "--json");
    check_against_truth(run, rig.text, RIG_MONO);
}

/* `tune` chooses two for a board. */
static void scans_with_several_exposures_calibrate(void **state) {
    (void)state;
    static const char SETUP[] = "cameras: [simulator:1, simulator:2]\n"
                                "exposures_ms: [16.667, 100]\n"
                                "simulator: {board: \"chess:9x6:15\", width: 320, height: 256}\n";
    static const char *const POSES[] = {"1", "2", "3", "4"};
    const Path setup = test_write("scanner.yaml", SETUP, strlen(SETUP));
    for (size_t i = 0; i < COUNT_OF(POSES); i++) {
        const Run run = NONIUS("scan", setup.text, "--pose", POSES[i], "--device", "cpu", "--save-capture",
                               test_path(POSES[i]).text);
        assert_ran(run);
    }
    const Path rig = test_path("exposures.yaml");
    check_against_truth(NONIUS("calibrate", BOARD, test_path("1").text, test_path("2").text,
                               test_path("3").text, test_path("4").text, "-o", rig.text, "--json"),
                        rig.text, RIG_STEREO);
}

static void check_refusal(Run run, int status, const char *part) {
    assert_contains(run.messages, part);
    assert_int_equal(run.status, status);
    assert_int_equal(platform_file_status(test_path("none.yaml").text).kind, FILE_MISSING);
}

#define REFUSED(...) NONIUS("calibrate", "-o", test_path("none.yaml").text, __VA_ARGS__)

static void mistakes_are_named(void **state) {
    (void)state;
    check_refusal(REFUSED(BOARD), 2, "either --images");
    check_refusal(REFUSED(BOARD, STEREO, "--images", "third"), 2, "at most twice");
    check_refusal(REFUSED(BOARD, "--images", "1.png", "2.png"), 2, "in quotes");
    check_refusal(REFUSED(BOARD, "--images", test_path("*.tif").text), 1, "no images match");
    check_refusal(REFUSED(BOARD, "--images", test_path("stereo/left/01.png").text), 1, "add more poses");
    check_refusal(REFUSED("--board", "chess:10x7:15", STEREO), 1, "9x6 inner corners");
    const Path scan = test_path("scan");
    const Run run =
        NONIUS("simulate", "--scene", "plane", "--rig", "mono", "--size", "32x32", "-o", scan.text);
    assert_ran(run);
    check_refusal(REFUSED(BOARD, scan.text), 1, "both axes");
    assert_true(platform_remove(test_path("scan/camera/00.png").text));
    check_refusal(REFUSED(BOARD, scan.text), 1, "scan: \"camera/*.png\" matches 11 images");
    check_refusal(REFUSED(BOARD, "--images", test_path("s*/*/0?.png").text, "--images", "missing"), 1,
                  "missing");
}

static void a_missing_image_costs_one_view(void **state) {
    (void)state;
    assert_true(platform_remove(test_path("stereo/right/03.png").text));
    const Run run = NONIUS("calibrate", BOARD, STEREO, "-o", test_path("rig.yaml").text, "--json");
    assert_ran(run);
    assert_int_equal(json_number(run.json, "views_used"), 5);
    assert_contains(json_at(run.json, "views/3/partner")->valuestring, "04.png");
    assert_contains(json_at(run.json, "warnings/1")->valuestring, "03.png");
}

static void real_stereo_boards_fit_closer_than_opencv(void **state) {
    (void)state;
    const Path folder = test_data("scans/gray-stereo-bust/calib");
    const Run run = NONIUS(
        "calibrate", "--board", "chess:11x8:19", "--images", path_join(folder.text, "Left_*").text,
        "--images", path_join(folder.text, "Right_*").text, "-o", test_path("rig.yaml").text, "--json");
    assert_ran(run);
    assert_int_equal(json_number(run.json, "views_used"), 20);
    assert_between(json_number(run.json, "rms_px"), 0.0, 0.122);
    assert_near(json_number(run.json, "measured_pitch_mm"), 19.0, 0.01);
    assert_near(json_number(run.json, "baseline_mm"), 120.71, 0.5);
}

static void real_projector_boards_fit_closer_than_opencv(void **state) {
    (void)state;
    const Run run =
        NONIUS("calibrate", "--board", "chess:13x9:10", "--distortion", "k1k2", "--json",
               test_data("scans/procam-boards/calseq3").text, test_data("scans/procam-boards/calseq4").text,
               test_data("scans/procam-boards/calseq5").text, test_data("scans/procam-boards/calseq6").text,
               "-o", test_path("rig.yaml").text);
    assert_ran(run);
    assert_int_equal(json_number(run.json, "views_used"), 4);
    assert_between(json_number(run.json, "rms_px"), 0.0, 0.301);
    assert_near(json_number(run.json, "baseline_mm"), 164.5, 1.0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_cameras_are_calibrated_from_images),
        cmocka_unit_test(a_projector_is_calibrated_from_captures),
        cmocka_unit_test(scans_with_several_exposures_calibrate),
        cmocka_unit_test(mistakes_are_named),
        cmocka_unit_test(a_missing_image_costs_one_view),
        cmocka_unit_test(real_stereo_boards_fit_closer_than_opencv),
        cmocka_unit_test(real_projector_boards_fit_closer_than_opencv),
    };
    return cmocka_run_group_tests(tests, simulate_stereo, NULL);
}
