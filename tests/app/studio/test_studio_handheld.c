#include "app/studio/roaming.h"
#include "base/platform.h"
#include "tests/support/sitting.h"

static bool shows_a_shot(const StudioState *state) {
    return state->handheld.model.cloud && state->handheld.status.unseen_revision > 0;
}

static bool has_replayed(const StudioState *state) {
    return state->scan_count == 2 && !state->handheld.is_running;
}

static void a_run_grows_joins_the_list_and_is_replayed(void **state) {
    Studio *studio = sitting_open_with(*state ? "gpu-run" : "run", sitting_choice(state));
    const Path folder = test_path(*state ? "gpu-pass" : "pass");
    studio_start_handheld(studio, &(HandheldChoice){.kind = SOURCE_SIMULATOR, .record_to = folder});
    const StudioState *now = await_state(shows_a_shot);
    assert_true(now->handheld.is_recorded && now->handheld.status.has_pose && now->scan_count == 0);
    assert_true(now->handheld.model.cloud->count > 1000 && now->timing.stage_count > 3);
    studio_scan(studio);
    assert_true(settled_with_error("stop the handheld run first")->handheld.is_running);

    studio_stop_handheld(studio);
    now = settled();
    assert_true(!now->handheld.is_running && !now->handheld.model.cloud && now->scan_count == 1);
    assert_true(now->scans[0].is_simulated && now->scans[0].is_in_mm && now->scans[0].points > 1000);
    const uint64_t fingerprint = scan_fingerprint(&now->scans[0]);

    studio_start_handheld(studio, &(HandheldChoice){.kind = SOURCE_RECORDING, .recording = folder});
    await_state(has_replayed);
    now = settled();
    assert_true(now->scans[0].is_hidden && scan_fingerprint(&now->scans[1]) == fingerprint);
}

static void a_run_without_a_source_leaves_nothing(void **state) {
    (void)state;
    Studio *studio = sitting_open("nothing");
    const HandheldChoice choice = {
        .kind = SOURCE_RECORDING, .recording = test_path("gone"), .record_to = test_path("copy")};
    studio_start_handheld(studio, &choice);
    assert_false(settled_with_error("gone")->handheld.is_running);
    assert_int_equal(platform_file_status(choice.record_to.text).kind, FILE_MISSING);
    studio_start_handheld(studio, &(HandheldChoice){.kind = SOURCE_SCANNER});
    assert_false(settled_with_error("Cannot start the run")->handheld.is_running);
    studio_scan(studio);
    assert_int_equal(settled()->scan_count, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SITTING_ON_BOTH(a_run_grows_joins_the_list_and_is_replayed),
        SITTING_TEST(a_run_without_a_source_leaves_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
