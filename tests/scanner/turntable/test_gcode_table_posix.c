#include "scanner/live/tuning.h"
#include "scanner/turntable/gcode.h"
#include "scanner/turntable/turntable.h"
#include "tests/support/fake_table.h"
#include "tests/support/live.h"
#include "tests/support/testing.h"

static FakeTable fake;
static Error error;

static int stop_fake(void **state) {
    (void)state;
    fake_table_stop(&fake);
    return 0;
}

static TableDrive start_fake(const FakeTable *model) {
    memcpy(&fake, model, sizeof fake);
    fake_table_start(&fake);
    TableDrive drive = {
        DRIVE_GCODE,     .baud = 115200, .motor = 1, .units_per_degree = 1, .degrees_per_second = 3600,
        .timeout_s = 0.4};
    memcpy(drive.port, fake.terminal.port.text, sizeof drive.port - 1);
    return drive;
}

static bool turn_once(const TableDrive *drive) {
    GcodeTable *table = gcode_open(drive, NULL, NULL, &error);
    const bool turned = table && gcode_turn(table, 30.0, &error);
    gcode_close(table);
    return turned;
}

static void a_turn_ends_when_the_table_stands(void **state) {
    (void)state;
    TableDrive drive = start_fake(&(FakeTable){.is_booting = true, .move_ms = 20});
    drive.units_per_degree = -0.1;
    GcodeTable *table = gcode_open(&drive, NULL, NULL, &error);
    assert_succeeds(table, error);
    for (int stop = 1; stop <= 7; stop++) {
        assert_succeeds(gcode_turn(table, 360.0 / 7, &error), error);
        assert_near(fake.units, -36.0 * stop / 7, 6e-5);
    }
    assert_near(fake.feed, 3600 * 60 * 0.1, 1e-9);
    gcode_close(table);
}

static void a_busy_marlin_is_waited_for_and_its_refusals_are_heard(void **state) {
    (void)state;
    TableDrive drive = start_fake(&(FakeTable){.is_marlin = true, .is_booting = true, .move_ms = 600});
    assert_succeeds(turn_once(&drive), error);
    assert_near(fake.units, 30, 0);
    drive.motor = 6;
    assert_fails_with(turn_once(&drive), error, "put M302 S0 among the start commands");
}

static void a_locked_grbl_is_unlocked_only_on_request(void **state) {
    (void)state;
    TableDrive drive = start_fake(&(FakeTable){.is_booting = true, .is_locked = true});
    assert_fails_with(turn_once(&drive), error, "\"error:9\" to G91; GRBL is locked");
    snprintf(drive.start, sizeof drive.start, " $X; G91;");
    drive.motor = 3;
    assert_fails_with(turn_once(&drive), error, "check the motor's letter");
}

static bool says_stop(void *context) {
    (void)context;
    return true;
}

static void each_fault_is_named(void **state) {
    static const struct {
        TableFault fault;
        int move;
        const char *message;
    } cases[] = {
        {TABLE_FALLS_SILENT, 1, "has not answered G4"},
        {TABLE_ALARMS, 1, "stopped with \"ALARM:1\""},
        {TABLE_RESTARTS, 1, "has restarted"},
        {TABLE_IS_UNPLUGGED, 1, "the table is disconnected"},
        {TABLE_FALLS_SILENT, 0, "no G-code table answers"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const TableDrive drive =
            start_fake(&(FakeTable){.fault = cases[i].fault, .faulty_move = cases[i].move});
        assert_fails_with(turn_once(&drive), error, cases[i].message);
        stop_fake(state);
    }
    const TableDrive drive = start_fake(&(FakeTable){0});
    assert_fails_with(gcode_open(&drive, says_stop, NULL, &error), error, "cancelled");
}

/* Its gears give 1.1 degrees for a unit. */
static void the_board_shows_how_far_the_table_really_turns(void **state) {
    (void)state;
    const TableDrive drive = start_fake(&(FakeTable){.move_ms = 20});
    ScannerSetup setup = live_setup(2);
    setup.simulated.scene = SCENE_PLANE;
    Scanner *scanner = scanner_open(&setup, test_cpu(), &error);
    GcodeTable *table = gcode_open(&drive, NULL, NULL, &error);
    assert_succeeds(scanner && table, error);
    const PrintedBoard print = {{BOARD_CHESS, 5, 4, 22.0}, .ink = 0.15f};
    AxisStop stops[3] = {0};
    for (int stop = 0; stop < 3; stop++) {
        stops[stop].commanded_degrees = 25.0 * (stop - 1);
        assert_succeeds(gcode_turn(table, stop ? 25.0 : -25.0, &error), error);
        const TurntableScene scene = {1.1 * fake.units, .print = &print};
        assert_succeeds(
            simulated_show_turntable(scanner_simulated(scanner), &scene, &error) &&
                scanner_sight_board(scanner, &print.board, test_cpu(), stops[stop].sightings, NULL, &error),
            error);
    }
    AxisFit fit;
    assert_succeeds(axis_fit(&scanner_capture(scanner)->rig, &print.board, stops, 3, &fit, NULL, &error),
                    error);
    assert_near(fit.scale, 1.1, 0.004);
    for (int i = 0; i < 3 * MAX_CAMERAS; i++) {
        sighting_free(&stops[i / MAX_CAMERAS].sightings[i % MAX_CAMERAS]);
    }
    gcode_close(table);
    scanner_close(scanner);
}

static void an_alarm_loses_none_of_the_views_before_it(void **state) {
    (void)state;
    const TableDrive drive = start_fake(&(FakeTable){.fault = TABLE_ALARMS, .faulty_move = 2});
    const Path setup = test_path("scanner.yaml");
    const ScannerSetup small = live_setup(2);
    assert_succeeds(setup_write(setup.text, &small, &error), error);
    const Path output = test_path("part.ply");
    const Run run = NONIUS("turntable", setup.text, "--port", drive.port, "--motor", "y", "--settle", "0",
                           "--timeout", "0.4", "-o", output.text);
    assert_int_equal(run.status, 1);
    assert_contains(run.messages, "stop 3 of 12: the table has stopped with \"ALARM:1\"");
    assert_contains(run.messages, "2 views are kept in");
    assert_near(fake.units, 30, 0);
    assert_int_equal(platform_file_status(output.text).kind, FILE_MISSING);
    const Run fused = NONIUS("fuse", test_path("part-views/view-001.ply").text,
                             test_path("part-views/view-002.ply").text, "--align", "-o", output.text);
    assert_ran(fused);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(a_turn_ends_when_the_table_stands, stop_fake),
        cmocka_unit_test_teardown(a_busy_marlin_is_waited_for_and_its_refusals_are_heard, stop_fake),
        cmocka_unit_test_teardown(a_locked_grbl_is_unlocked_only_on_request, stop_fake),
        cmocka_unit_test_teardown(each_fault_is_named, stop_fake),
        cmocka_unit_test_teardown(the_board_shows_how_far_the_table_really_turns, stop_fake),
        cmocka_unit_test_teardown(an_alarm_loses_none_of_the_views_before_it, stop_fake),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
