/* The simulated stereo rig, calibrated through the wizard, measures a ball bar. With the words `full cuda`
 * or `full cpu` it does so at 5 MP, in all positions. */
#include "tests/support/sitting.h"

static const double BAR_LENGTH_MM = 150.0;

typedef struct {
    uint32_t width, height;
    const char *board;
    uint32_t poses, bar_positions;
    double limit_share; /* Of the bar's length. */
} Trial;

/* Its pixels are eight times as wide, and it has half the poses. */
static const Trial SMALL = {320, 256, "chess:9x6:15", 6, 1, 1e-3};
static const Trial FULL = {2448, 2048, "chess:11x8:12", 12, BAR_POSITIONS, 1e-4};

static const Trial *trial = &SMALL;

static void the_wizards_calibration_measures_the_bar(void **state) {
    SourceSettings source = small_source();
    source.kind = SOURCE_SCANNER;
    source.scanner = setup_simulated(MAX_CAMERAS);
    source.scanner.simulated.scene = SCENE_BALLBAR;
    source.scanner.simulated.width = trial->width;
    source.scanner.simulated.height = trial->height;
    StudioOptions options = sitting_choice(state);
    options.source = &source;
    Studio *studio = sitting_open_with(*state ? "cuda" : "cpu", options);

    studio_begin_calibration(studio, trial->board);
    for (uint32_t pose = 0; pose < trial->poses; pose++) {
        studio_capture_pose(studio);
    }
    studio_solve_calibration(studio, false);
    print_message("%s", settled()->scanner.calibration.figures);
    const Path rig = test_path("rig.yaml");
    studio_end_calibration(studio, rig.text);
    source = settled()->source;
    assert_string_equal(source.scanner.calibration.text, rig.text);

    for (uint32_t position = 0; position < trial->bar_positions; position++) {
        source.scanner.simulated.pose = position;
        studio_set_source(studio, &source);
        studio_scan(studio);
        settled();
    }
    RUN_TOOL(VISIBLE_SCANS, "verify", "diameter", "40", "length", "150");
    const char *report = settled()->report;
    print_message("%s", report);
    uint32_t bars = 0;
    for (const char *at = report; (at = strstr(at, "ball bar of ")); bars++) {
        at += strlen("ball bar of ");
        assert_near(strtod(at, NULL), BAR_LENGTH_MM, trial->limit_share * BAR_LENGTH_MM);
    }
    assert_int_equal(bars, trial->bar_positions);
}

int main(int count, char **words) {
    const struct CMUnitTest tests[] = {SITTING_ON_BOTH(the_wizards_calibration_measures_the_bar)};
    if (count == 3) {
        trial = strcmp(words[1], "full") == 0 ? &FULL : &SMALL;
        cmocka_set_test_filter(strcmp(words[2], "cuda") == 0 ? "*(cuda)" : "*(cpu)");
    }
    return cmocka_run_group_tests(tests, NULL, NULL);
}
