#include "app/studio/folders.h"
#include "tests/support/sitting.h"
#include "tests/support/spoil.h"

#define SAMPLE test_source("samples/project-1-by-hand.nonius").text

static Path copy_of_sample(const char *name) {
    const Path path = test_path(name);
    Error error;
    assert_succeeds(tree_copy(SAMPLE, path.text, &error), error);
    return path;
}

static size_t count_data(Path project) {
    return count_entries(path_join(project.text, "data"));
}

static void do_some_work(Studio *studio) {
    ScanSettings settings = SCAN_DEFAULTS;
    settings.smoothing_mm = 10.0f / 3.0f;
    studio_set_settings(studio, NO_SCANS, &settings, false);
    studio_scan(studio);
    studio_open_path(studio, write_lattice("lattice.pcd", 10, 0).text);
    studio_rename(studio, 2, "=\"格子\" \\");
    studio_move(studio, ONE_SCAN(1), (Pose){mat3d_rotation(vec3d(0.1, 0.2, 0.3)), vec3d(1, 2, 3)});
    RUN_TOOL(ONE_SCAN(1), "cluster", "tolerance", "4");
    select_label(1, SELECT_REPLACE);
    studio_delete_selected(studio, VISIBLE_SCANS);
    select_box(ONE_SCAN(2), vec2(-1, -1), vec2(2.5f, 2.5f), SELECT_REPLACE);
    studio_move(studio, ONE_SCAN(2), (Pose){mat3d_identity(), vec3d(0.1, 0, 0)});
    studio_set_hidden(studio, ONE_SCAN(2), true);
}

static void check_that_work(const StudioState *now, uint64_t fingerprint) {
    assert_int_equal(now->scan_count, 2);
    assert_true(scan_fingerprint(&now->scans[0]) == fingerprint && now->scans[0].is_simulated);
    assert_near(now->settings.smoothing_mm, 3.33333, 1e-6);
    const StudioScan *lattice = &now->scans[1];
    assert_string_equal(lattice->name, "=\"格子\" \\");
    assert_true(lattice->is_hidden && lattice->selected == 9 &&
                lattice->world_from_cloud.translation.x == 0.1);
}

static void a_project_reopens_as_it_was_saved_wherever_it_is_moved(void **state) {
    Studio *studio = sitting_open_with("home", sitting_choice(state));
    do_some_work(studio);
    const uint64_t fingerprint = scan_fingerprint(&settled()->scans[0]);
    studio_save(studio, NULL);
    assert_true(settled_with_error("choose a folder")->has_unsaved_work);
    const Path project = test_path("零件 1.nonius");
    studio_save(studio, project.text);
    assert_false(settled()->has_unsaved_work);
    studio_undo(studio);
    assert_true(settled()->has_unsaved_work);
    studio_redo(studio);
    assert_false(settled()->has_unsaved_work);
    sitting_close();
    assert_int_equal(count_entries(test_path("home/unsaved")), 0);

    const Path moved = test_path("moved");
    file_remove_tree(moved.text);
    assert_true(platform_rename(project.text, moved.text) && platform_remove(test_path("lattice.pcd").text));
    studio = sitting_open_with("home", sitting_choice(state));
    studio_open_path(studio, path_join(moved.text, PROJECT_FILE_NAME).text);
    check_that_work(settled(), fingerprint);
    assert_true(!settled()->has_unsaved_work && !settled()->undo_label[0]);
    studio_scan(studio);
    assert_string_equal(settled()->scans[2].name, "Scan 3");
}

static void unsaved_work_comes_back_until_it_is_discarded(void **state) {
    (void)state;
    do_some_work(sitting_open("unsaved"));
    const uint64_t fingerprint = scan_fingerprint(&settled()->scans[0]);
    Studio *studio = NULL;
    for (int start = 0; start < 2; start++) {
        studio = sitting_open("unsaved");
        check_that_work(settled(), fingerprint);
        assert_true(settled()->has_unsaved_work && count_messages(settled(), "Recovered") == 1);
    }
    /* Opening a project only puts it aside. */
    studio_open_path(studio, copy_of_sample("other").text);
    assert_false(settled()->has_unsaved_work);
    studio = sitting_open("unsaved");
    check_that_work(settled(), fingerprint);
    studio_new_project(studio);
    sitting_open("unsaved");
    assert_int_equal(settled()->scan_count, 0);
    assert_int_equal(count_entries(test_path("unsaved/unsaved")), 0);
}

static void unsaved_work_on_a_project_comes_back_with_that_project(void **state) {
    (void)state;
    const Path first = copy_of_sample("first");
    Studio *studio = sitting_open("two");
    studio_open_path(studio, first.text);
    studio_scan(studio);
    studio_open_path(studio, copy_of_sample("second").text);
    assert_int_equal(settled()->scan_count, 3);
    studio_open_path(studio, first.text);
    assert_true(settled()->scan_count == 4 && settled()->has_unsaved_work && count_data(first) == 3);
    studio_save(studio, NULL);
    assert_true(!settled()->has_unsaved_work && count_data(first) == 4);
}

static void saving_drops_removed_scans_yet_undo_brings_them_back(void **state) {
    (void)state;
    const Path project = copy_of_sample("shrinking");
    test_write_text("shrinking/data/notes.txt", "mine");
    Studio *studio = sitting_open_with("home", (StudioOptions){.undo_bytes = 1});
    studio_open_path(studio, project.text);
    const uint64_t fingerprint = scan_fingerprint(&settled()->scans[0]);
    studio_remove(studio, ONE_SCAN(1));
    studio_save(studio, NULL);
    settled();
    assert_int_equal(count_data(project), 2 + 1);
    studio_undo(studio);
    assert_true(scan_fingerprint(&settled()->scans[0]) == fingerprint);
    studio_save(studio, test_path("copy").text);
    settled();
    assert_true(count_data(project) == 3 && count_data(test_path("copy")) == 3);
}

static void the_stored_sample_keeps_opening_and_is_left_untouched(void **state) {
    Studio *studio = sitting_open_with("home", sitting_choice(state));
    studio_open_path(studio, SAMPLE);
    const StudioState *now = settled();
    assert_true(now->scan_count == 3 && count_entries(path_join("", SAMPLE)) == 2);
    const StudioScan *scans = now->scans;
    assert_true(scans[0].kind == SCAN_OF_FRAMES && scans[0].frame_count == 12 &&
                scans[0].settings.max_sigma_mm == 5.0f);
    /* Half of a plane of 40x32 pixels; reconstruction may come to treat its rim differently. */
    assert_between(scans[0].points, 350, 660);
    assert_true(scans[1].kind == SCAN_OF_CLOUD && scans[1].points == 4 && scans[1].selected == 1);
    assert_true(scans[1].edit_count == 7 && scans[1].world_from_cloud.translation.y == 20.0);
    assert_true(scans[2].kind == SCAN_OF_MAP && scans[2].points == 7 && scans[2].is_hidden);

    /* Raw frames are a capture like any other. */
    assert_ran(NONIUS("reconstruct", path_join(SAMPLE, "data/00000000000000a1").text, "-o",
                      test_path("plane.ply").text));
}

static Path sample_with(const char *name, const char *old, const char *new) {
    const Path project = copy_of_sample(name);
    const Path file = path_join(project.text, PROJECT_FILE_NAME);
    Bytes text;
    Error error;
    assert_succeeds(file_read(file.text, 1 << 20, &text, &error), error);
    const char *start = (const char *)text.data;
    const char *found = strstr(start, old);
    CHECK(found, "the sample lacks %s", old);
    char changed[8192];
    snprintf(changed, sizeof changed, "%.*s%s%s", (int)(found - start), start, new, found + strlen(old));
    free(text.data);
    assert_succeeds(file_write(file.text, changed, strlen(changed), &error), error);
    return project;
}

static void newer_and_damaged_projects_are_refused_and_cost_no_work(void **state) {
    (void)state;
    Studio *studio = sitting_open("home");
    studio_open_path(studio, write_lattice("lattice.ply", 3, 0).text);
    const char *const cases[][3] = {
        {"\"format\": 1", "\"format\": 2", "from a newer Nonius"},
        {"\"format\": 1", "\"formt\": 1", "states no format"},
        {"\"scans\": [", "\"scans\": [[", "is damaged: line"},
        {"00000000000000a1", "../../elsewhere", "not a name that its data could have"},
        {"\"id\": 2", "\"id\": 1", "scan 2: an earlier scan"},
        {"\"pose\": [1,", "\"pose\": [3,", "a rotation and a shift"},
        {"\"max-sigma\": \"5\"", "\"max-sigma\": \"-5\"", "max-sigma must be"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const Path project = sample_with("bad", cases[i][0], cases[i][1]);
        studio_open_path(studio, project.text);
        settled_with_error(cases[i][2]);
        studio_save(studio, project.text);
        const StudioState *now = settled_with_error(cases[i][2]);
        assert_true(now->scan_count == 1 && now->has_unsaved_work && count_data(project) == 3);
    }
    studio_save(studio, test_path("").text);
    settled_with_error("holds other files");
    studio_save(studio, test_path("lattice.ply").text);
    settled_with_error("a file has that name");
    studio_open_path(studio, test_path("absent.nonius").text);
    settled_with_error("does not exist");
}

static void one_broken_scan_leaves_the_rest_usable_and_is_not_dropped(void **state) {
    (void)state;
    const Path project = sample_with("partly", "\"cluster\"", "\"polish\"");
    Studio *studio = sitting_open("home");
    studio_open_path(studio, project.text);
    const StudioState *now = settled_with_error("no tool \"polish\"");
    assert_true(now->scans[0].cloud && !now->scans[1].cloud);
    select_box(VISIBLE_SCANS, vec2(-500, -500), vec2(500, 500), SELECT_REPLACE);
    studio_delete_selected(studio, VISIBLE_SCANS);
    studio_save(studio, NULL);
    assert_true(settled()->scans[1].edit_count == 7 && settled()->scans[0].points == 0);

    const Path holed = copy_of_sample("holed");
    assert_true(platform_remove(path_join(holed.text, "data/00000000000000a1/camera/03.png").text));
    studio_open_path(studio, holed.text);
    now = settled_with_error("Cannot show Plane");
    assert_true(!now->scans[0].cloud && now->scans[1].cloud);
}

static void two_studios_leave_each_others_work_alone(void **state) {
    (void)state;
    const Path project = copy_of_sample("shared");
    const Path home = test_path("both");
    const SourceSettings source = small_source();
    Error error;
    Studio *other = studio_open(&(StudioOptions){CHOOSE_CPU, &source, .home = home.text}, &error);
    assert_succeeds(other, error);
    studio_open_path(other, project.text);
    studio_scan(other);
    studio_wait(other);
    Studio *studio = sitting_open("both");
    studio_open_path(studio, project.text);
    assert_int_equal(settled_with_error("another Nonius Studio")->scan_count, 0);
    studio_save(studio, project.text);
    settled_with_error("another Nonius Studio");
    studio_close(other);
    studio_open_path(studio, project.text);
    assert_int_equal(settled()->scan_count, 4);
}

static bool is_ready(const StudioState *state) {
    return state->is_source_ready;
}

static void preferences_and_recent_files_are_remembered(void **state) {
    (void)state;
    Studio *studio = sitting_open("remembering");
    await_state(is_ready);
    studio_set_preference(studio, "scale", 1.5);
    for (int i = 0; i < MAX_RECENT_FILES + 3; i++) {
        char name[32];
        snprintf(name, sizeof name, "%d.ply", i == MAX_RECENT_FILES + 2 ? 5 : i);
        studio_open_path(studio, write_lattice(name, 2, 0).text);
        settled();
    }
    studio_new_project(studio);
    sitting_close();

    Error error;
    test_set_environment("NONIUS_HOME", test_path("remembering").text);
    studio = studio_open(&(StudioOptions){.device = CHOOSE_CPU}, &error);
    assert_succeeds(studio, error);
    const StudioState *now = studio_wait(studio);
    assert_true(now->source.size.width == SITTING_WIDTH && now->source.scene == SCENE_SPHERES);
    assert_true(studio_preference(studio, "scale", 1) == 1.5 && studio_preference(studio, "other", 7) == 7);
    assert_int_equal(now->recent_file_count, MAX_RECENT_FILES);
    assert_string_equal(path_name(now->recent_files[0].text), "5.ply");
    assert_string_equal(path_name(now->recent_files[MAX_RECENT_FILES - 1].text), "2.ply");
    studio_close(studio);

    const Path newer = test_write_text("newer.json", "{\"format\": 9}");
    const Path file = test_write_text("remembering/preferences.json", "{\"format\": 9}");
    sitting_open("remembering");
    assert_int_equal(count_messages(settled(), "newer Nonius"), 1);
    sitting_close();
    assert_true(same_file_content(file, newer));
}

static void damaged_project_files_are_read_or_refused_in_words(void **state) {
    (void)state;
    Bytes sample;
    Error error;
    assert_succeeds(file_read(path_join(SAMPLE, PROJECT_FILE_NAME).text, 1 << 20, &sample, &error), error);
    const Path project = copy_of_sample("spoilt");
    Studio *studio = sitting_open("home");
    Random random = random_stream(4, 0);
    int opened = 0;
    for (int round = 0; round < 300; round++) {
        const Bytes text = spoil(sample.data, sample.size, &random);
        test_write("spoilt/" PROJECT_FILE_NAME, text.data, text.size);
        free(text.data);
        const uint64_t errors = studio_wait(studio)->error_count;
        studio_new_project(studio);
        studio_open_path(studio, project.text);
        const StudioState *now = studio_wait(studio);
        bool is_whole = now->project.text[0];
        for (int i = 0; i < now->scan_count; i++) {
            is_whole &= now->scans[i].cloud != NULL;
        }
        assert_int_equal(is_whole, now->error_count == errors);
        opened += is_whole;
    }
    free(sample.data);
    assert_between(opened, 1, 299);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SITTING_ON_BOTH(a_project_reopens_as_it_was_saved_wherever_it_is_moved),
        SITTING_TEST(unsaved_work_comes_back_until_it_is_discarded),
        SITTING_TEST(unsaved_work_on_a_project_comes_back_with_that_project),
        SITTING_TEST(saving_drops_removed_scans_yet_undo_brings_them_back),
        SITTING_ON_BOTH(the_stored_sample_keeps_opening_and_is_left_untouched),
        SITTING_TEST(newer_and_damaged_projects_are_refused_and_cost_no_work),
        SITTING_TEST(one_broken_scan_leaves_the_rest_usable_and_is_not_dropped),
        SITTING_TEST(two_studios_leave_each_others_work_alone),
        SITTING_TEST(preferences_and_recent_files_are_remembered),
        SITTING_TEST(damaged_project_files_are_read_or_refused_in_words),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
