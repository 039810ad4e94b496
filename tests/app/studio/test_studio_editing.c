#include "app/studio/history.h"
#include "app/viewer/view_camera.h"
#include "base/random.h"
#include "tests/support/sitting.h"

static const StudioScan *first_scan(void) {
    const StudioState *now = settled();
    CHECK(now->scan_count > 0, "there is no scan");
    return &now->scans[0];
}

static Pose shift_by(double x, double y, double z) {
    return (Pose){mat3d_identity(), vec3d(x, y, z)};
}

static void boxes_add_subtract_and_invert_and_points_are_kept_or_deleted(void **state) {
    Studio *studio = sitting_open_with("home", sitting_choice(state));
    studio_open_path(studio, write_lattice("lattice.ply", 10, 0).text);
    studio_delete_selected(studio, VISIBLE_SCANS);
    select_box(VISIBLE_SCANS, vec2(50, 50), vec2(60, 60), SELECT_REPLACE);
    assert_string_equal(settled()->undo_label, "Open");
    select_box(VISIBLE_SCANS, vec2(-0.5f, -0.5f), vec2(4.5f, 3.5f), SELECT_REPLACE);
    assert_int_equal(first_scan()->selected, 20);
    select_box(VISIBLE_SCANS, vec2(3.5f, -0.5f), vec2(6.5f, 0.5f), SELECT_ADD);
    assert_int_equal(first_scan()->selected, 22);
    select_box(VISIBLE_SCANS, vec2(-0.5f, -0.5f), vec2(0.5f, 20), SELECT_SUBTRACT);
    assert_int_equal(first_scan()->selected, 18);
    studio_invert_selection(studio, VISIBLE_SCANS);
    assert_int_equal(first_scan()->selected, 82);
    studio_keep_selected(studio, VISIBLE_SCANS);
    assert_true(first_scan()->points == 82 && !cloud_column(first_scan()->cloud, &SELECTED_COLUMN));
    studio_undo(studio);
    studio_delete_selected(studio, VISIBLE_SCANS);
    assert_int_equal(first_scan()->points, 18);
    studio_undo(studio);
    studio_clear_selection(studio, VISIBLE_SCANS);
    assert_true(first_scan()->points == 100 && first_scan()->selected == 0 && first_scan()->edit_count == 0);
}

/* A wavy ring's inside is known without any polygon test. */
static double lasso_radius(double angle) {
    return 150.0 + 60.0 * sin(7.0 * angle);
}

static void a_lasso_selects_what_the_camera_sees_inside_it(void **state) {
    Studio *studio = sitting_open_with("home", sitting_choice(state));
    studio_open_path(studio, write_lattice("lattice.ply", 201, -100).text);
    const Pose pose = {mat3d_rotation(vec3d(1.3, 0.1, 0.1)), vec3d(5, -25, -30)};
    studio_move(studio, VISIBLE_SCANS, pose);
    const ViewCamera camera = view_camera(800, 600);
    double matrix[12];
    view_matrix(&camera, matrix);
    static Vec2 lasso[3000];
    for (size_t i = 0; i < COUNT_OF(lasso); i++) {
        const double angle = 2.0 * PI * (double)i / 3000.0;
        lasso[i] = vec2((float)(400 + lasso_radius(angle) * cos(angle)),
                        (float)(400 + lasso_radius(angle) * sin(angle)));
    }
    studio_select_region(studio, VISIBLE_SCANS, matrix, lasso, COUNT_OF(lasso), SELECT_REPLACE);
    assert_true(first_scan()->selected > 500);
    Cloud cloud = scan_on_host(first_scan());
    const uint8_t *selected = cloud_column(&cloud, &SELECTED_COLUMN);
    uint32_t behind = 0;
    for (uint32_t i = 0; i < cloud.count; i++) {
        Vec2 pixel = {0};
        const bool is_ahead =
            view_project(&camera, pose_apply(pose, vec3_widen(cloud_positions(&cloud)[i])), &pixel);
        const double x = pixel.x - 400.0;
        const double y = pixel.y - 400.0;
        const double margin = is_ahead ? lasso_radius(atan2(y, x)) - hypot(x, y) : -1.0;
        assert_true(fabs(margin) < 0.05 || selected[i] == (margin > 0.0));
        behind += !is_ahead;
    }
    assert_true(behind > 1000);
    cloud_free(&cloud);
}

static void tools_give_what_the_command_line_gives_and_report(void **state) {
    Studio *studio = sitting_open_with("home", sitting_choice(state));
    const Path scan = test_path("scan.pcd");
    studio_scan(studio);
    studio_export(studio, VISIBLE_SCANS, scan.text, ENCODING_BINARY, false);
    RUN_TOOL(VISIBLE_SCANS, "segment", "model", "plane", "threshold", "2", "keep", "outliers");
    RUN_TOOL(VISIBLE_SCANS, "cluster", "tolerance", "5", "min-size", "20");
    studio_export(studio, VISIBLE_SCANS, test_path("studio.pcd").text, ENCODING_BINARY, false);
    const StudioState *now = settled();
    assert_string_equal(now->undo_label, "Cluster");
    assert_contains(now->report, "Clusters: ");
    assert_ran(NONIUS("segment", scan.text, "--model", "plane", "--threshold", "2", "--keep", "outliers",
                      "then", "cluster", "--tolerance", "5", "--min-size", "20", "-o",
                      test_path("command.pcd").text, "--device", device_kind_name(now->device.kind)));
    assert_true(same_file_content(test_path("studio.pcd"), test_path("command.pcd")));

    RUN_TOOL(VISIBLE_SCANS, "info");
    now = settled();
    assert_contains(now->report, "Centroid");
    assert_string_equal(now->undo_label, "Cluster");
    RUN_TOOL(VISIBLE_SCANS, "cluster");
    settled_with_error("\"tolerance\" needs a value");
    RUN_TOOL(NO_SCANS, "info");
    settled_with_error("needs a scan");
}

static double mean_x(const StudioScan *scan) {
    Cloud cloud = scan_on_host(scan);
    double sum = 0.0;
    for (uint32_t i = 0; i < cloud.count; i++) {
        sum += cloud_positions(&cloud)[i].x;
    }
    const double mean = sum / cloud.count;
    cloud_free(&cloud);
    return mean;
}

static void a_picked_cluster_is_found_again_when_its_label_changes(void **state) {
    Studio *studio = sitting_open_with("home", sitting_choice(state));
    studio_scan(studio);
    studio_select_cluster_at(studio, 1, 0, SELECT_REPLACE);
    settled_with_error("no clusters");
    RUN_TOOL(VISIBLE_SCANS, "cluster", "tolerance", "4", "min-size", "20");
    studio_select_cluster_at(studio, 1, 99999999, SELECT_REPLACE);
    settled_with_error("no point 99999999");
    select_label(1, SELECT_REPLACE);
    studio_keep_selected(studio, VISIBLE_SCANS);
    const double x = mean_x(first_scan());
    Cloud cloud = scan_on_host(first_scan());
    ScanSettings settings = SCAN_DEFAULTS;
    settings.max_depth_mm = 0.0f;
    for (uint32_t i = 0; i < cloud.count; i++) {
        settings.max_depth_mm = MAX(settings.max_depth_mm, cloud_positions(&cloud)[i].z);
    }
    settings.min_depth_mm = settings.max_depth_mm - 25.0f;
    settings.max_depth_mm -= 2.0f;
    cloud_free(&cloud);

    /* That cuts the board up, and with it the order of the clusters. */
    studio_set_settings(studio, VISIBLE_SCANS, &settings, false);
    assert_near(mean_x(first_scan()), x, 3.0);
    cloud = scan_on_host(first_scan());
    assert_int_not_equal(*(const uint32_t *)cloud_column(&cloud, &LABEL_COLUMN), 1);
    cloud_free(&cloud);
    settings.min_depth_mm = 0.0f;
    settings.max_depth_mm = 100.0f;
    studio_set_settings(studio, VISIBLE_SCANS, &settings, false);
    assert_int_equal(first_scan()->points, 0);
}

static void tools_and_exports_work_in_the_worlds_coordinates(void **state) {
    Studio *studio = sitting_open_with("home", sitting_choice(state));
    studio_open_path(studio, write_lattice("a.ply", 10, 0).text);
    studio_open_path(studio, test_write_text("b.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n").text);
    studio_move(studio, VISIBLE_SCANS, shift_by(100, 0, 7));
    RUN_TOOL(ONE_SCAN(1), "crop", "min", "102.5,-1,0", "max", "200,20,10");
    RUN_TOOL(ONE_SCAN(1), "normals", "neighbors", "8");
    studio_export(studio, VISIBLE_SCANS, test_path("both.ply").text, ENCODING_ASCII, false);
    assert_int_equal(count_messages(settled(), "\"normal\" is left out"), 1);
    Cloud cloud = read_export(test_path("both.ply"));
    assert_true(cloud.count == 73 && cloud.triangle_count == 1 && cloud.triangles[0].corners[0] == 70);
    assert_true(cloud_positions(&cloud)[0].x == 103.0f && cloud_positions(&cloud)[71].x == 101.0f &&
                cloud_positions(&cloud)[71].z == 7.0f);
    cloud_free(&cloud);
    studio_move(studio, VISIBLE_SCANS,
                (Pose){mat3d_from_rows(vec3d(2, 0, 0), vec3d(0, 1, 0), vec3d(0, 0, 1)), {0, 0, 0}});
    settled_with_error("only turns and shifts");
}

static void every_format_is_exported(void **state) {
    (void)state;
    Studio *studio = sitting_open("home");
    studio_scan(studio);
    select_box(VISIBLE_SCANS, vec2(0, 0), vec2(50, 50), SELECT_REPLACE);
    const uint32_t points = first_scan()->points;
    const char *const names[] = {"out.ply", "out.PCD", "out.xyz", "out.csv", "out.obj"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        studio_export(studio, VISIBLE_SCANS, test_path(names[i]).text,
                      i == 1 ? ENCODING_COMPRESSED : ENCODING_BINARY, false);
        settled();
        Cloud cloud = read_export(test_path(names[i]));
        assert_true(cloud.count == points && !cloud_column(&cloud, &SELECTED_COLUMN));
        cloud_free(&cloud);
    }
    studio_export(studio, VISIBLE_SCANS, test_path("grid.pcd").text, ENCODING_BINARY, true);
    studio_export(studio, VISIBLE_SCANS, test_path("depth.tif").text, ENCODING_BINARY, false);
    studio_export(studio, VISIBLE_SCANS, test_path("map.bt").text, ENCODING_BINARY, false);
    settled_with_error("occupancy map");
    Cloud grid = read_export(test_path("grid.pcd"));
    Image depth;
    Error error;
    assert_succeeds(image_read(test_path("depth.tif").text, 0, &depth, &error), error);
    const uint32_t middle = grid.count / 2 + SITTING_WIDTH / 2;
    assert_true(grid.width == SITTING_WIDTH &&
                cloud_positions(&grid)[middle].z == ((const float *)depth.pixels)[middle]);
    image_free(&depth);
    cloud_free(&grid);
    studio_export(studio, VISIBLE_SCANS, test_path("nowhere/out.ply").text, ENCODING_BINARY, false);
    settled_with_error("its folder does not exist");
}

static void scans_make_a_map_that_is_shown_cast_through_and_exported(void **state) {
    Studio *studio = sitting_open_with("home", sitting_choice(state));
    studio_open_path(studio, write_lattice("a.ply", 8, 0).text);
    studio_open_path(studio, write_lattice("b.ply", 8, 8).text);
    studio_move(studio, VISIBLE_SCANS, shift_by(0.5, 0.5, 0.5));
    RUN_TOOL(VISIBLE_SCANS, "map", "resolution", "1", "origin", "8,4,40");
    const StudioState *now = settled();
    assert_true(now->scan_count == 3 && now->scans[2].kind == SCAN_OF_MAP &&
                now->scans[2].voxel_size == 1.0f);
    assert_contains(now->report, "128 occupied");
    assert_null(strstr(now->report, "Wrote"));
    assert_int_equal(now->scans[2].points, 128);
    assert_near(mean_x(&now->scans[2]), 8.0, 1e-6);

    const Path rays = test_write_text("rays.csv", "ox,oy,oz,dx,dy,dz,ignore_unknown\n3.5,2.5,9.5,0,0,-1,1\n");
    RUN_TOOL(VISIBLE_SCANS, "raycast", "rays", rays.text);
    assert_contains(settled()->report, "1,3.5,2.5,0.5");
    studio_export(studio, ONE_SCAN(3), test_path("map.bt").text, ENCODING_BINARY, false);
    studio_open_path(studio, test_path("map.bt").text);
    assert_int_equal(settled()->scans[3].points, 128);
}

static void operations_on_files_run_too(void **state) {
    (void)state;
    Studio *studio = sitting_open("home");
    const Path capture = test_path("capture");
    run_tool(NO_SCANS, NULL, NULL, (const char *const[]){"simulate", NULL});
    settled_with_error("choose where its result goes");
    run_tool(
        NO_SCANS, NULL, capture.text,
        (const char *const[]){"simulate", "size", "96x80", "patterns", "1/4/16:4", "scene", "plane", NULL});
    run_tool(NO_SCANS, capture.text, NULL, (const char *const[]){"reconstruct", NULL});
    run_tool(VISIBLE_SCANS, NULL, test_path("converted.pcd").text, (const char *const[]){"convert", NULL});
    RUN_TOOL(NO_SCANS, "devices");
    assert_contains(settled()->report, "cpu");
    Cloud cloud = read_export(test_path("converted.pcd"));
    assert_true(cloud.count > 3000 && cloud.count == first_scan()->points);
    cloud_free(&cloud);
    studio_undo(studio);
    assert_int_equal(settled()->scan_count, 0);
}

static uint64_t list_fingerprint(void) {
    const StudioState *now = settled();
    uint64_t sum = (uint64_t)now->scan_count;
    for (const StudioScan *scan = now->scans; scan < now->scans + now->scan_count; scan++) {
        sum = 31 * sum + scan_fingerprint(scan) + scan->is_hidden + 2ULL * scan->tint.red +
              strlen(scan->name) + (uint64_t)(1e3 * fabs(scan->world_from_cloud.translation.x));
    }
    return sum;
}

static void take_step(Studio *studio, int step) {
    ScanSettings settings = SCAN_DEFAULTS;
    settings.min_depth_mm = 430.0f;
    switch (step) {
    case 0:
        studio_scan(studio);
        break;
    case 1:
        studio_open_path(studio, write_lattice("lattice.ply", 30, 0).text);
        break;
    case 2:
        studio_rename(studio, 1, "first");
        break;
    case 3:
        studio_set_tint(studio, 2, (Color){1, 2, 3, 4}, false);
        break;
    case 4:
        studio_move(studio, VISIBLE_SCANS, shift_by(3, 2, 1));
        break;
    case 5:
        select_box(VISIBLE_SCANS, vec2(10, 10), vec2(60, 60), SELECT_REPLACE);
        break;
    case 6:
        studio_delete_selected(studio, VISIBLE_SCANS);
        break;
    case 7:
        RUN_TOOL(VISIBLE_SCANS, "cluster", "tolerance", "4");
        break;
    case 8:
        studio_set_settings(studio, VISIBLE_SCANS, &settings, false);
        break;
    case 9:
        studio_set_hidden(studio, ONE_SCAN(2), true);
        break;
    default:
        studio_remove(studio, VISIBLE_SCANS);
    }
}

static void everything_is_undone_and_redone_also_with_no_memory_for_it(void **state) {
    enum {
        STEPS = 11
    };
    for (size_t undo_bytes = 0; undo_bytes <= 1; undo_bytes++) {
        StudioOptions options = sitting_choice(state);
        options.undo_bytes = undo_bytes;
        Studio *studio = sitting_open_with("home", options);
        uint64_t fingerprints[STEPS + 1] = {list_fingerprint()};
        for (int step = 0; step < STEPS; step++) {
            take_step(studio, step);
            fingerprints[step + 1] = list_fingerprint();
            assert_true(fingerprints[step + 1] != fingerprints[step]);
        }
        platform_remove(test_path("lattice.ply").text);
        for (int step = STEPS - 1; step >= -1; step--) {
            studio_undo(studio);
            assert_true(list_fingerprint() == fingerprints[MAX(step, 0)]);
        }
        assert_false(settled()->has_unsaved_work);
        for (int step = 1; step <= STEPS + 1; step++) {
            studio_redo(studio);
            assert_true(list_fingerprint() == fingerprints[MIN(step, STEPS)]);
        }
        studio_new_project(studio);
    }
}

static void history_is_bounded_in_memory_and_in_steps(void **state) {
    (void)state;
    const size_t cloud_bytes = sizeof(Vec3) * 100 * 100;
    SourceSettings source = small_source();
    source.size = (Size){16, 16};
    Studio *studio =
        sitting_open_with("home", (StudioOptions){.source = &source, .undo_bytes = 3 * cloud_bytes});
    studio_open_path(studio, write_lattice("lattice.ply", 100, 0).text);
    for (int i = 0; i < 40; i++) {
        RUN_TOOL(VISIBLE_SCANS, "transform", "translate", "1,0,0");
    }
    assert_between((double)settled()->timing.peak_held_bytes, 4.0 * cloud_bytes, 10.0 * cloud_bytes);
    for (int i = 0; i < MAX_UNDO_STEPS - 10; i++) {
        studio_set_hidden(studio, ONE_SCAN(1), i % 2 == 0);
    }
    for (int i = 0; i < MAX_UNDO_STEPS + 10; i++) {
        studio_undo(studio);
    }
    assert_near(mean_x(first_scan()), 49.5 + 30.0, 1e-6);
    assert_string_equal(settled()->undo_label, "");
}

static bool is_running_a_tool(const StudioState *state) {
    return strstr(state->activity, "tool") != NULL;
}

static void a_tool_can_be_cancelled_at_any_moment(void **state) {
    Studio *studio = sitting_open_with("home", sitting_choice(state));
    studio_open_path(studio, write_lattice("lattice.ply", 300, 0).text);
    const uint64_t fingerprint = scan_fingerprint(first_scan());
    if (settled()->device.kind == DEVICE_CPU) {
        RUN_TOOL(VISIBLE_SCANS, "normals", "neighbors", "200");
        await_state(is_running_a_tool);
        studio_cancel(studio);
        assert_int_equal(count_messages(settled(), "Cancelled"), 1);
    }
    Random random = random_stream(1, 0);
    for (int i = 0; i < 12; i++) {
        RUN_TOOL(VISIBLE_SCANS, "cluster", "tolerance", "1.5");
        sleep_ms(i * random_uniform(&random));
        studio_cancel(studio);
        if (first_scan()->edit_count > 0) {
            assert_contains(settled()->report, "Clusters: 1\n");
            studio_undo(studio);
        }
        assert_true(scan_fingerprint(first_scan()) == fingerprint);
    }
}

static void broken_files_and_odd_names_cost_nothing(void **state) {
    (void)state;
    Studio *studio = sitting_open("home");
    studio_open_path(studio, write_lattice("点 cloud.PLY", 3, 0).text);
    const char *const names[] = {"cut.ply", "cut.bt", "capture.yaml", "notes.docx", "bare"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        studio_open_path(studio, test_write_text(names[i], "ply\nformat ascii 1.0\nelement vertex 5\n").text);
        assert_int_equal(settled_with_error(names[i])->scan_count, 1);
    }
    studio_open_path(studio, test_path("absent.pcd").text);
    settled_with_error("absent.pcd");
    assert_string_equal(first_scan()->name, "点 cloud.PLY");
    char name[3 * LABEL_CAPACITY + 1] = "";
    for (size_t i = 0; i < LABEL_CAPACITY; i++) {
        memcpy(name + 3 * i, "点", sizeof "点");
    }
    studio_rename(studio, 1, name);
    studio_rename(studio, 77, "no such scan");
    assert_int_equal(strlen(first_scan()->name), 126);
    studio_rename(studio, 1, " \n");
    settled_with_error("needs a name");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SITTING_ON_BOTH(boxes_add_subtract_and_invert_and_points_are_kept_or_deleted),
        SITTING_ON_BOTH(a_lasso_selects_what_the_camera_sees_inside_it),
        SITTING_ON_BOTH(tools_give_what_the_command_line_gives_and_report),
        SITTING_ON_BOTH(a_picked_cluster_is_found_again_when_its_label_changes),
        SITTING_ON_BOTH(tools_and_exports_work_in_the_worlds_coordinates),
        SITTING_TEST(every_format_is_exported),
        SITTING_ON_BOTH(scans_make_a_map_that_is_shown_cast_through_and_exported),
        SITTING_TEST(operations_on_files_run_too),
        SITTING_ON_BOTH(everything_is_undone_and_redone_also_with_no_memory_for_it),
        SITTING_TEST(history_is_bounded_in_memory_and_in_steps),
        SITTING_ON_BOTH(a_tool_can_be_cancelled_at_any_moment),
        SITTING_TEST(broken_files_and_odd_names_cost_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
