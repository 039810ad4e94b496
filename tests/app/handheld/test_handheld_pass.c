/* The first seconds of the simulated pass, at a small size. */
#include "app/handheld/recording.h"
#include "app/handheld/score.h"
#include "tests/support/known_meshes.h"
#include "tests/support/testing.h"

enum {
    STATES = HANDHELD_RECOVERING + 1
};

static HandheldSimulation small_pass(double seconds) {
    HandheldSimulation simulation = HANDHELD_SIMULATION_DEFAULTS;
    simulation.kind = RIG_MONO;
    simulation.width = 160;
    simulation.height = 128;
    simulation.tracking_width = 320;
    simulation.tracking_height = 240;
    simulation.seconds = seconds;
    return simulation;
}

/* `first_s` gets when each state was first entered. */
static Handheld *step_to_end(Device *device, HandheldSource *source, double first_s[STATES]) {
    Error error;
    Handheld *run = handheld_create(device, source, &DEFAULT_HANDHELD, &error);
    assert_succeeds(run, error);
    for (const HandheldStatus *status = handheld_status(run); !status->has_ended;) {
        assert_succeeds(handheld_step(run, NULL, &error), error);
        first_s[status->state] = first_s[status->state] > 0.0 ? first_s[status->state] : status->seconds;
    }
    return run;
}

static Handheld *run_to_end(Device *device, HandheldSource *source, double first_s[STATES]) {
    Error error;
    Handheld *run = step_to_end(device, source, first_s);
    assert_succeeds(handheld_finish(run, NULL, &error), error);
    return run;
}

static void lost_tracking_is_shown_and_recovered(void **state) {
    Device *device = test_device(state);
    HandheldSimulation simulation = small_pass(6.2);
    simulation.blind_from_s = 3.7;
    simulation.blind_until_s = 4.9;
    Error error;
    HandheldSource source;
    assert_succeeds(handheld_simulate(device, &simulation, &source, &error), error);
    double first_s[STATES] = {0};
    Handheld *run = run_to_end(device, &source, first_s);
    const HandheldStatus *status = handheld_status(run);
    assert_between(first_s[HANDHELD_COASTING], 3.7, 3.9);
    assert_between(first_s[HANDHELD_LOST], 4.5, 4.9);
    assert_between(first_s[HANDHELD_RECOVERING], 4.9, 5.9);
    assert_int_equal(status->state, HANDHELD_TRACKING);
    assert_int_equal(status->verdicts[SHOT_FUSED], status->shots);
    assert_true(status->losses == 1 && status->recoveries == 1);
    assert_true(status->next_view.has_view && handheld_unseen(run)->count > 0);

    HandheldScore score;
    assert_succeeds(handheld_score(&simulation, run, test_cpu(), &score, &error), error);
    assert_between(score.worst_shot_mm, 0.0, 0.4);
    assert_between(score.rms_mm, 0.0, 0.4); /* The voxel is 3 mm. */
    assert_between(score.coverage, 0.5, 1.0);
    handheld_destroy(run);
    handheld_source_close(&source);
}

/* The simulated clock starts at 1 s, so the camera stops 1.5 s in. */
static bool next_until_camera_stops(void *context, SourceEvent *event, Error *error) {
    const HandheldSource *simulated = context;
    const bool done = simulated->next(simulated->context, event, error);
    event->kind = event->kind == SOURCE_FRAME && event->frame_ns > 2500000000 ? SOURCE_IDLE : event->kind;
    return done;
}

static void a_camera_that_stops_is_noticed(void **state) {
    (void)state;
    const HandheldSimulation simulation = small_pass(2.3);
    Error error;
    HandheldSource simulated;
    assert_succeeds(handheld_simulate(test_cpu(), &simulation, &simulated, &error), error);
    HandheldSource source = {simulated.rig, simulated.model, true, &simulated,
                             .next = next_until_camera_stops};
    double first_s[STATES] = {0};
    handheld_destroy(step_to_end(test_cpu(), &source, first_s));
    assert_between(first_s[HANDHELD_COASTING], 1.8, 2.0);
    assert_between(first_s[HANDHELD_LOST], 2.0, 2.3);
    handheld_source_close(&simulated);
}

/* The scanner turns 45 degrees about its axis, and sees the same again. */
static void a_turned_part_does_not_slide(void **state) {
    test_skip_if_sanitised();
    Device *device = test_device(state);
    const Vec2 outline[] = {{0, 0}, {75, 0}, {75, 15}, {45, 20}, {25, 50}, {0, 50}};
    Cloud hub = turned_mesh(outline, COUNT_OF(outline), 90, 100.0f);
    HandheldSimulation simulation = small_pass(4.9);
    simulation.part = &hub;
    Error error;
    HandheldSource source;
    assert_succeeds(handheld_simulate(device, &simulation, &source, &error), error);
    Handheld *run = run_to_end(device, &source, (double[STATES]){0});
    assert_int_equal(handheld_status(run)->verdicts[SHOT_FUSED], 2);
    assert_int_equal(handheld_status(run)->last_shot.slides, 1);

    HandheldScore score;
    assert_succeeds(handheld_score(&simulation, run, test_cpu(), &score, &error), error);
    assert_between(score.worst_shot_degrees, 0.0, 0.5);
    handheld_destroy(run);
    handheld_source_close(&source);
    cloud_free(&hub);
}

static void a_run_with_a_shared_camera_replays_alike(void **state) {
    Device *device = test_device(state);
    HandheldSimulation simulation = small_pass(4.9);
    simulation.width = 200;
    simulation.height = 160;
    simulation.shares_camera = true;
    const Path folder = test_path(device_kind_name(device_info(device)->kind));
    assert_true(platform_create_folder(folder.text));
    Error error;
    Cloud models[2];
    for (int i = 0; i < 2; i++) {
        HandheldSource source;
        assert_succeeds(i == 0 ? handheld_simulate(device, &simulation, &source, &error) &&
                                     handheld_record(&source, folder.text, &error)
                               : handheld_replay(folder.text, &source, &error),
                        error);
        assert_true(source.is_simulated && source.rig.shares_camera);
        Handheld *run = run_to_end(device, &source, (double[STATES]){0});
        assert_between(handheld_status(run)->verdicts[SHOT_FUSED], 2, 4);
        assert_succeeds(cloud_copy(&models[i], handheld_model(run), test_cpu(), &error), error);
        handheld_destroy(run);
        handheld_source_close(&source);
    }
    assert_int_equal(models[0].count, models[1].count);
    assert_memory_equal(cloud_positions(&models[0]), cloud_positions(&models[1]),
                        models[0].count * sizeof(Vec3));
    cloud_free(&models[0]);
    cloud_free(&models[1]);

    assert_contains(NONIUS("handheld", folder.text, "--no-vio", "--max-speed", "1").messages,
                    "moved too far");
}

static void the_simulator_is_no_silent_stand_in(void **state) {
    (void)state;
    assert_int_equal(NONIUS("handheld").status, 2);
    assert_contains(NONIUS("handheld", "somewhere", "--drift", "5").messages, "for --simulate");
    const Path points = test_write_text("points.xyz", "1 2 3\n");
    assert_contains(NONIUS("handheld", "--simulate", "--scene", points.text).messages, "no triangles");
    assert_contains(NONIUS("handheld", test_path("missing").text).messages, "handheld.log");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_BOTH_DEVICES(lost_tracking_is_shown_and_recovered),
        cmocka_unit_test(a_camera_that_stops_is_noticed),
        ON_BOTH_DEVICES(a_turned_part_does_not_slide),
        ON_BOTH_DEVICES(a_run_with_a_shared_camera_replays_alike),
        cmocka_unit_test(the_simulator_is_no_silent_stand_in),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
