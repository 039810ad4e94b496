/* The turntable under Studio's plain simulator. tests/gui/test_turntable.py has it under a scanner. */
#include "app/studio/turntable.h"
#include "tests/support/sitting.h"

static bool asks(const StudioState *state) {
    return state->turntable.request[0];
}

static bool asks_at_the_third_stop(const StudioState *state) {
    return asks(state) && strstr(state->activity, "stop 3");
}

static void a_round_needs_no_axis_and_is_aligned_in_one_step(void **state) {
    (void)state;
    SourceSettings source = small_source();
    source.size = (Size){200, 160};
    snprintf(source.patterns, sizeof source.patterns, "40/36/33:4");
    Studio *studio = sitting_open_with("round", (StudioOptions){.device = CHOOSE_CPU, .source = &source});
    studio_scan_round(studio, 4, true);
    settled_with_error("scan the part all round before turning it over");
    studio_scan_round(studio, 2, false);
    settled_with_error("at least 3 stops");

    studio_scan_round(studio, 4, false);
    const StudioState *now = settled();
    assert_int_equal(now->scan_count, 4);
    assert_string_equal(now->undo_label, "Align");
    const Mat3d *turn = &now->scans[1].world_from_cloud.rotation;
    assert_near(acos((turn->rows[0].x + turn->rows[1].y + turn->rows[2].z - 1) / 2) * 180 / PI, 90, 0.3);
    /* The table would fill the picture. */
    assert_between(now->scans[0].points, 0.1 * 200 * 160, 0.3 * 200 * 160);
}

static void closing_during_a_request_keeps_the_scans(void **state) {
    (void)state;
    Studio *studio = sitting_open("closing");
    const TableSetup by_hand = table_setup_defaults();
    studio_set_table(studio, &by_hand);
    studio_scan_round(studio, 12, false);
    assert_contains(await_state(asks)->turntable.request, "by 30 degrees, clockwise");
    studio_go_on(studio);
    await_state(asks_at_the_third_stop);
    sitting_close();

    sitting_open("closing");
    const StudioState *now = settled();
    assert_int_equal(now->scan_count, 2);
    assert_int_equal(now->scans[1].edit_count, 1);
    assert_int_equal(state_table(now)->drive.kind, DRIVE_HAND);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SITTING_TEST(a_round_needs_no_axis_and_is_aligned_in_one_step),
        SITTING_TEST(closing_during_a_request_keeps_the_scans),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
