#include "app/studio/measuring.h"
#include "base/random.h"
#include "pointcloud/formats/cloud_file.h"
#include "tests/support/known_meshes.h"
#include "tests/support/sitting.h"

static Path save_box(const char *name, Vec3 size) {
    Cloud box = box_mesh(size, 2);
    const Path path = test_path(name);
    Error error;
    assert_succeeds(cloud_write(path.text, &box, ENCODING_BINARY, NULL, &error), error);
    cloud_free(&box);
    return path;
}

static void features_follow_their_scan_through_moves_undo_and_the_project(void **state) {
    Studio *studio = sitting_open_with(*state ? "gpu-features" : "features", sitting_choice(state));
    studio_open_path(studio, save_box("box.stl", vec3(20, 30, 40)).text);
    studio_fit_feature(studio, 1, (FeatureRequest){FEATURE_ANY, true, {5, 5, 40}});
    studio_fit_feature(studio, 1, (FeatureRequest){FEATURE_PLANE, true, {15, 20, 40}});
    studio_fit_feature(studio, 1, (FeatureRequest){FEATURE_POINT, true, {0, 0, 0}});
    studio_keep_pair(studio, (KeptPair){1, 2}, true);
    studio_move(studio, ONE_SCAN(1), (Pose){mat3d_identity(), {0, 0, 100}});
    studio_show_measures(studio, 1);
    studio_set_section(studio, (SectionChoice){2, 110}, false);
    studio_save(studio, test_path("p.nonius").text);
    studio_new_project(studio);
    assert_int_equal(settled()->measurements->feature_count, 0);

    studio_open_path(studio, test_path("p.nonius").text);
    const StudioState *now = settled();
    const Measurements *kept = now->measurements;
    assert_true(kept->feature_count == 2 && kept->pair_count == 1 && !kept->features[0].is_stale);
    assert_near(kept->features[0].feature.center.z, 140, 1e-6);
    assert_near(features_relate(&kept->features[0].feature, &kept->features[1].feature).distance, 40, 1e-6);
    assert_near(now->measured->size.volume, 24000, 1e-3);
    assert_near(now->measured->section.area, 600, 1e-3);

    select_box(ONE_SCAN(1), vec2(15, -1), vec2(21, 31), SELECT_REPLACE);
    studio_fit_feature(studio, 1, (FeatureRequest){.kind = FEATURE_PLANE});
    assert_near(settled()->measurements->features[2].feature.center.x, 20, 1e-6);
    studio_delete_selected(studio, ONE_SCAN(1));
    now = settled();
    assert_true(now->measurements->features[0].is_stale && !now->measured->size.is_closed);
    studio_remove_feature(studio, 2);
    assert_int_equal(settled()->measurements->pair_count, 0);
    studio_remove(studio, ONE_SCAN(1));
    assert_int_equal(settled()->measurements->feature_count, 0);
    for (int i = 0; i < 3; i++) {
        studio_undo(studio);
    }
    kept = settled()->measurements;
    assert_true(kept->feature_count == 3 && kept->pair_count == 1 && !kept->features[0].is_stale);
}

static void a_comparison_is_one_step_and_survives_a_restart(void **state) {
    const char *home = *state ? "gpu-comparison" : "comparison";
    Studio *studio = sitting_open_with(home, sitting_choice(state));
    studio_open_path(studio, save_box("tall.stl", vec3(20, 30, 40.5f)).text);
    const ComparisonSettings settings = {.tolerance = 0.1, .range = NAN, .max_distance = INFINITY};
    studio_compare(studio, 1, 0, test_path("gone.stl").text, &settings);
    assert_int_equal(settled_with_error("gone.stl")->scan_count, 1);
    studio_compare(studio, 1, 0, save_box("box.stl", vec3(20, 30, 40)).text, &settings);
    studio_undo(studio);
    const StudioState *now = settled();
    assert_true(now->scan_count == 1 && !now->scans[0].is_hidden && now->measurements->comparison_count == 0);
    studio_redo(studio);
    sitting_close();

    studio = sitting_open_with(home, sitting_choice(state));
    studio_show_measures(studio, 2);
    now = settled();
    assert_true(now->scans[0].is_hidden && now->measured->is_compared);
    assert_string_equal(now->measurements->comparisons[0].reference_name, "box.stl");
    assert_int_equal(now->measured->deviations.above, 9);
    assert_near(now->measured->deviations.max, 0.5, 0);
}

static void spoilt_measurements_are_refused_or_sound(void **state) {
    (void)state;
    static const char SOUND[] =
        "{\"features\":[{\"kind\":\"plane\",\"center\":[1,2,3],\"normal\":[0,0,1],\"number\":1,\"scan\":1},"
        "{\"kind\":\"sphere\",\"center\":[1,2,9],\"diameter\":4,\"number\":2,\"scan\":1}],\"pairs\":[{"
        "\"first\":1,\"second\":2}],"
        "\"comparisons\":[{\"scan\":2,\"tolerance\":0.1,\"range\":0.5,\"scan_unit\":\"mm\"}],\"section\":{"
        "\"axis\":\"z\",\"position\":3}}";
    Random random = {5};
    int read = 0;
    for (int round = 0; round < 3000; round++) {
        char text[sizeof SOUND];
        memcpy(text, SOUND, sizeof text);
        text[random_below(&random, sizeof text - 1)] = "0-9e\"x,"[random_below(&random, 7)];
        cJSON *json = cJSON_Parse(text);
        Measurements kept = NO_MEASUREMENTS;
        if (json && measurements_from_json(json, &kept, &(Error){0})) {
            read++;
            assert_true(kept.pair_count == 0 || measurements_feature(&kept, kept.pairs[0].second));
            assert_true(kept.feature_count == 0 ||
                        fabs(vec3d_length(kept.features[0].feature.axis) - 1) < 1e-6);
            assert_between(kept.section.axis, NO_SECTION, 2);
        }
        cJSON_Delete(json);
    }
    assert_between(read, 100, 2900);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SITTING_ON_BOTH(features_follow_their_scan_through_moves_undo_and_the_project),
        SITTING_ON_BOTH(a_comparison_is_one_step_and_survives_a_restart),
        cmocka_unit_test(spoilt_measurements_are_refused_or_sound),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
