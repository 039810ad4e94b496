/* Both commands on the simulated scanner and table, against the truth. */
#include "pointcloud/formats/cloud_file.h"
#include "pointcloud/transform.h"
#include "scanner/simulator/casting.h"
#include "scanner/turntable/table_setup.h"
#include "tests/support/live.h"
#include "tests/support/testing.h"

#define BOARD "chess:5x4:22"

static Error error;

static Path write_setup(int camera_count) {
    const Path path = test_path("scanner.yaml");
    const ScannerSetup setup = live_setup(camera_count);
    assert_succeeds(setup_write(path.text, &setup, &error), error);
    return path;
}

/* Writes the casting as it lies at the first stop, and returns the table's frame. */
static Pose write_truth(int camera_count, const char *path) {
    const ScannerSetup setup = live_setup(camera_count);
    SimulatedScanner *simulated = simulated_open(&setup, test_cpu(), &error);
    Cloud part = {0};
    Truth truth = {0};
    assert_succeeds(simulated && casting_create(&part, test_cpu(), &error) &&
                        simulated_show_turntable(simulated, &(TurntableScene){.part = &part}, &error) &&
                        simulated_truth(simulated, &truth, &error),
                    error);
    const Figures figures = truth.figures;
    const Affine placing = {figures.first_from_mesh.rotation, figures.first_from_mesh.translation};
    assert_succeeds(cloud_transform(&part, &placing, &error) &&
                        cloud_write(path, &part, ENCODING_BINARY, NULL, &error),
                    error);
    cloud_free(&part);
    truth_free(&truth);
    simulated_close(simulated);
    return figures.first_from_board;
}

static void check_axis(const char *path, Pose first_from_table) {
    TableSetup table;
    assert_succeeds(table_setup_read(path, &table, &error), error);
    assert_true(table.is_simulated && table_turns_clockwise(&table));
    assert_between(vec3d_length(vec3d_sub(table.axis.point, first_from_table.translation)), 0, 0.3);
    assert_between(
        vec3d_length(vec3d_sub(table.space.up, mat3d_apply(first_from_table.rotation, vec3d(0, 0, 1)))), 0,
        0.005);
    assert_between(table.space.radius_mm, 105, 117); /* The post's near side is 117 mm from the axis. */
}

static void type_in(const char *text) {
    /* Windows cannot replace the file that stdin still holds. */
    static int turn;
    assert_non_null(
        freopen(test_write_text(turn++ % 2 ? "typed.txt" : "retyped.txt", text).text, "r", stdin));
}

static void both_sides_become_one_true_mesh(void **state) {
    (void)state;
    const Path setup = write_setup(2);
    const Path table = test_path("table.yaml");
    const Path truth = test_path("truth.ply");
    const Path mesh = test_path("part.ply");
    Run run = NONIUS("turntable-axis", setup.text, "--board", BOARD, "--stops", "4", "--arc", "60", "-o",
                     table.text, "--json");
    assert_ran(run);
    assert_near(json_number(run.json, "scale"), 1, 0.005);
    check_axis(table.text, write_truth(2, truth.text));

    run = NONIUS("turntable", setup.text, "--table", table.text, "--stops", "4", "--turn-over",
                 "--watertight", "-o", mesh.text, "--json");
    assert_ran(run);
    assert_true(cJSON_IsTrue(json_at(run.json, "closed")) && cJSON_IsTrue(json_at(run.json, "simulated")));
    assert_near(json_number(run.json, "views"), 8, 0);
    assert_between(json_number(run.json, "filled_share"), 0, 0.05);
    const double volume = json_number(run.json, "volume");
    assert_near(volume / json_number(NONIUS("measure", truth.text, "--json").json, "volume"), 1, 0.01);
    /* A pixel is 1.25 mm wide here. */
    assert_between(json_number(NONIUS("compare", mesh.text, truth.text, "--json").json, "rms"), 0, 0.25);
}

static void views_that_belie_the_axis_are_aligned_without_it(void **state) {
    (void)state;
    const Pose frame = write_truth(2, test_path("truth.ply").text);
    const Vec3d up = mat3d_apply(frame.rotation, vec3d(0, 0, 1));
    TableSetup table = table_setup_defaults();
    table.drive.kind = DRIVE_SIMULATED;
    table.is_calibrated = table.is_simulated = true;
    table.axis = (TableAxis){frame.translation, up}; /* The wrong way round. */
    table.space = (TableSpace){frame.translation, up, 0.0, 110.0};
    const Path path = test_path("reversed.yaml");
    assert_succeeds(table_setup_write(path.text, &table, &error), error);
    const Run run = NONIUS("turntable", write_setup(2).text, "--table", path.text, "--stops", "4", "--views",
                           test_path("reversed").text, "--json");
    assert_ran(run);
    assert_contains(run.messages, "did not fit where the axis put them");
    assert_between(json_number(run.json, "rms_mm"), 0, 0.2);
}

static void a_camera_and_a_projector_calibrate_a_table_that_is_turned_by_hand(void **state) {
    (void)state;
    const Path table = test_path("by-hand.yaml");
    type_in("\n\r\nok\n\n");
    const Run run = NONIUS("turntable-axis", write_setup(1).text, "--board", BOARD, "--stops", "3", "--arc",
                           "60", "--by-hand", "-o", table.text, "--json");
    assert_ran(run);
    assert_true(cJSON_IsNull(json_at(run.json, "scale")));
    assert_int_equal(getchar(), EOF);
    check_axis(table.text, write_truth(1, test_path("truth.ply").text));
}

static void the_end_of_the_input_keeps_the_views_without_their_table(void **state) {
    (void)state;
    const Path setup = write_setup(2);
    const Path views = test_path("views");
    type_in("\n");
    Run run = NONIUS("turntable", setup.text, "--by-hand", "--views", views.text);
    assert_int_equal(run.status, 1);
    assert_contains(run.messages, "stop 3 of 12: the input ended while waiting for Enter");
    assert_contains(run.messages, "2 views are kept");

    const Path truth = test_path("truth.ply");
    write_truth(2, truth.text);
    run = NONIUS("compare", path_join(views.text, "view-001.ply").text, truth.text, "--json");
    /* Pixels on the outline count too, but any of the table or the post would give centimetres. */
    assert_between(json_number(run.json, "rms"), 0, 1.0);
    assert_contains(NONIUS("turntable", setup.text, "--views", views.text).messages,
                    "is not an empty folder");
}

static void mistakes_are_refused_before_any_scan(void **state) {
    (void)state;
    const Path out = test_path("refused.yaml");
    const struct {
        const char *words[10];
        const char *message;
    } cases[] = {
        {{"turntable", "simulator"}, "add -o part.stl, or --views"},
        {{"turntable", "simulator", "--by-hand", "--port", "none"}, "cannot go with --port"},
        {{"turntable", "simulator", "--motor", "Q"}, "--motor takes"},
        {{"turntable", "simulator", "--units-per-degree", "0"}, "units per degree"},
        {{"turntable", "simulator", "--cloud", "--watertight"}, "cannot go with --cloud"},
        {{"turntable-axis", "simulator", "--board", BOARD, "--arc", "10", "-o", out.text},
         "an arc of 10 degrees"},
        {{"turntable-axis", "simulator", "--board", BOARD, "--arc", "360", "-o", out.text}, "takes 10 stops"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const Run run = test_run(cases[i].words);
        assert_int_equal(run.status, 2);
        assert_contains(run.messages, cases[i].message);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_sides_become_one_true_mesh),
        cmocka_unit_test(views_that_belie_the_axis_are_aligned_without_it),
        cmocka_unit_test(a_camera_and_a_projector_calibrate_a_table_that_is_turned_by_hand),
        cmocka_unit_test(the_end_of_the_input_keeps_the_views_without_their_table),
        cmocka_unit_test(mistakes_are_refused_before_any_scan),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
