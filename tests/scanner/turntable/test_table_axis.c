/* The axis from points that are projected here, and the table's file. */
#include "base/optics.h"
#include "scanner/simulator/simulator.h"
#include "scanner/turntable/axis.h"
#include "tests/support/spoil.h"
#include "tests/support/testing.h"

enum {
    STOPS = 7,
    POINTS = 36,
};

static const Board BOARD = {BOARD_CHESS, 6, 6, 15.0};

typedef struct {
    Rig rig;
    TableAxis axis;
    Spot spots[STOPS][MAX_CAMERAS][POINTS];
    AxisStop stops[STOPS];
    AxisFit fit;
    Warnings warnings;
    Error error;
} Trial;

static Trial trial;

static void see_board(int stop, double degrees, Vec3d slip, double noise_px, Random *random) {
    const Pose turn = table_unturn(trial.axis, -degrees);
    const Pose first_from_board = {mat3d_rotation(vec3d(-0.2, 0.1, 0)),
                                   vec3d_add(vec3d(-30, -50, 440), slip)};
    for (int lens = 0; lens < MAX_CAMERAS; lens++) {
        const Lens *model = lens ? &trial.rig.second : &trial.rig.first;
        const Optics optics = optics_from_lens(model, model->width, model->height);
        for (int i = 0; i < POINTS; i++) {
            Vec3d point = pose_apply(turn, pose_apply(first_from_board, board_point(&BOARD, i)));
            point = lens ? pose_apply(trial.rig.second_from_first, point) : point;
            const Vec2 pixel =
                optics_project(&optics, vec2((float)(point.x / point.z), (float)(point.y / point.z)));
            trial.spots[stop][lens][i] = (Spot){pixel.x + noise_px * random_normal(random),
                                                pixel.y + noise_px * random_normal(random)};
        }
        trial.stops[stop].sightings[lens] =
            (Sighting){model->width, model->height, .points = trial.spots[stop][lens]};
    }
}

/* Each stop is commanded 15 degrees after the one before. */
static void turn_board(RigKind kind, double step_degrees, double noise_px, uint64_t seed) {
    Random random = {seed};
    trial = (Trial){.rig = simulator_rig(kind, LAYOUT_SIDE_BY_SIDE, 1280, 1024),
                    .axis = {{4, 10, 460}, vec3d_normalized(vec3d(0.05, 0.8, 0.6))}};
    for (int stop = 0; stop < STOPS; stop++) {
        trial.stops[stop].commanded_degrees = 15.0 * stop;
        see_board(stop, step_degrees * (stop - 3), vec3d(0, 0, 0), noise_px, &random);
    }
}

static bool fit(void) {
    return axis_fit(&trial.rig, &BOARD, trial.stops, STOPS, &trial.fit, &trial.warnings, &trial.error);
}

static double miss_mm(void) {
    return vec3d_length(vec3d_cross(trial.axis.direction, vec3d_sub(trial.fit.axis.point, trial.axis.point)));
}

static double miss_degrees(double sign) {
    return vec3d_length(vec3d_sub(trial.fit.axis.direction, vec3d_scale(trial.axis.direction, sign))) *
           180.0 / PI;
}

static void either_rig_finds_the_axis_its_sense_and_the_scale(void **state) {
    (void)state;
    for (int sign = -1; sign <= 1; sign += 2) {
        turn_board(sign > 0 ? RIG_STEREO : RIG_MONO, sign * 15.3, 0.0, 1);
        trial.spots[2][1][7] = NO_SPOT;
        assert_succeeds(fit(), trial.error);
        assert_between(miss_mm(), 0, 0.002);
        assert_between(miss_degrees(sign), 0, 0.002);
        assert_near(trial.fit.scale, 1.02, 1e-4);
        assert_near(trial.fit.measured_degrees[6], 91.8, 0.01);
        assert_int_equal(trial.warnings.count, 0);
    }
}

static void the_uncertainty_is_the_scatter_of_many_trials(void **state) {
    (void)state;
    const int trials = 30;
    double mm = 0.0;
    double degrees = 0.0;
    for (int seed = 0; seed < trials; seed++) {
        turn_board(RIG_STEREO, 15.0, 0.2, (uint64_t)seed);
        assert_succeeds(fit(), trial.error);
        mm += pow(miss_mm() / trial.fit.sigma_mm, 2);
        degrees += pow(miss_degrees(1) / trial.fit.sigma_degrees, 2);
    }
    assert_between(sqrt(mm / trials), 0.7, 1.4);
    assert_between(sqrt(degrees / trials), 0.7, 1.4);
}

static void renumber(int stop, int lens, int quarter_turns) {
    Spot before[POINTS];
    memcpy(before, trial.spots[stop][lens], sizeof before);
    for (int i = 0; i < POINTS; i++) {
        trial.spots[stop][lens][i] = before[board_turned_point(&BOARD, i, quarter_turns)];
    }
}

static void a_board_may_be_found_any_way_round_at_unknown_angles(void **state) {
    (void)state;
    turn_board(RIG_STEREO, 15.0, 0.05, 1);
    for (int stop = 0; stop < STOPS; stop++) {
        trial.stops[stop].commanded_degrees = NAN;
        renumber(stop, 0, stop % 4);
        renumber(stop, 1, stop / 2);
    }
    assert_succeeds(fit(), trial.error);
    assert_int_equal(trial.fit.stops_used, STOPS);
    assert_between(miss_mm(), 0, 0.02);
    assert_true(isnan(trial.fit.scale));
}

static void bad_stops_are_named_and_left_out(void **state) {
    (void)state;
    turn_board(RIG_STEREO, 15.0, 0.05, 1);
    trial.stops[1].sightings[1].points = NULL;
    see_board(4, 15.0, vec3d(0, 2, 0), 0.05, &(Random){2});
    assert_succeeds(fit(), trial.error);
    assert_contains(trial.warnings.messages[0], "stop 2 is left out");
    assert_contains(trial.warnings.messages[1], "stop 5 is left out");
    assert_between(miss_mm(), 0, 0.03);
}

static void what_cannot_fix_an_axis_is_named(void **state) {
    (void)state;
    turn_board(RIG_STEREO, 2.0, 0.05, 1);
    assert_fails_with(fit(), trial.error, "an arc of only 12.0 degrees");
    turn_board(RIG_STEREO, 0.0, 0.05, 1);
    assert_fails_with(fit(), trial.error, "too small");
    turn_board(RIG_STEREO, 5.0, 0.05, 1);
    assert_succeeds(fit(), trial.error);
    assert_contains(trial.warnings.messages[0], "an arc of 30 degrees is small");
    for (int stop = 0; stop < STOPS; stop++) {
        see_board(stop, 15.0 * (stop - 3), vec3d(0, 6 * (stop % 2), 0), 0.05, &(Random){2});
    }
    assert_fails_with(fit(), trial.error, "does not turn about one axis");
    for (int stop = 2; stop < STOPS; stop++) {
        trial.stops[stop].sightings[0].points = NULL;
    }
    assert_fails_with(fit(), trial.error, "found at 2 of the stops");
}

static const char TABLE_TEXT[] =
    "format: 1\n"
    "drive: {port: COM4, motor: a, units_per_degree: -0.5, start: \"$X; G21\"}\n"
    "axis: {point_mm: [1, 2, 450], up: [0, -4, -3], clockwise: true, floor_mm: 0}\n";

static void the_file_reads_back_and_survives_damage(void **state) {
    (void)state;
    TableSetup table;
    Error error;
    const Path path = test_write_text("table.yaml", TABLE_TEXT);
    for (int pass = 0; pass < 2; pass++) {
        assert_succeeds(table_setup_read(path.text, &table, &error) &&
                            table_setup_write(path.text, &table, &error),
                        error);
        assert_int_equal(table.drive.kind, DRIVE_GCODE);
        assert_string_equal(MOTOR_NAMES[table.drive.motor], "A");
        assert_string_equal(table.drive.start, "$X; G21");
        assert_near(table.drive.units_per_degree, -0.5, 0);
        assert_near(table.axis.direction.y, 0.8, 1e-12);
        assert_true(table.is_calibrated && table.space.floor_mm == 0 && isinf(table.space.radius_mm));
    }
    assert_fails_with(table_setup_check_scanner(&table, true, &error), error,
                      "calibrated with a real scanner");
    assert_fails_with(table_setup_read(test_write_text("new.yaml", "format: 2").text, &table, &error), error,
                      "format");
    Random random = {1};
    for (int i = 0; i < 2000; i++) {
        const Bytes text = spoil(TABLE_TEXT, strlen(TABLE_TEXT), &random);
        if (table_setup_parse(text, &table, &error)) {
            assert_succeeds(table_drive_check(&table.drive, &error), error);
            assert_near(vec3d_length(table.axis.direction), table.is_calibrated, 1e-9);
        }
        free(text.data);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(either_rig_finds_the_axis_its_sense_and_the_scale),
        cmocka_unit_test(the_uncertainty_is_the_scatter_of_many_trials),
        cmocka_unit_test(a_board_may_be_found_any_way_round_at_unknown_angles),
        cmocka_unit_test(bad_stops_are_named_and_left_out),
        cmocka_unit_test(what_cannot_fix_an_axis_is_named),
        cmocka_unit_test(the_file_reads_back_and_survives_damage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
