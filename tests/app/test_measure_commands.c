#include "app/measuring/measure_words.h"
#include "base/html.h"
#include "base/random.h"
#include "pointcloud/formats/cloud_file.h"
#include "pointcloud/measure/deviations.h"
#include "tests/support/known_meshes.h"
#include "tests/support/testing.h"

/* Frees the cloud. */
static Path save(const char *name, Cloud cloud) {
    const Path path = test_path(name);
    Error error;
    assert_succeeds(cloud_write(path.text, &cloud, ENCODING_BINARY, NULL, &error), error);
    cloud_free(&cloud);
    return path;
}

/* Valid until the next call. */
static const char *text_of(Path path) {
    static Bytes bytes;
    Error error;
    free(bytes.data);
    assert_succeeds(file_read(path.text, 1 << 26, &bytes, &error), error);
    return (const char *)bytes.data;
}

static void measure_needs_no_options(void **state) {
    (void)state;
    const Path box = save("box.stl", box_mesh(vec3(20, 30, 40), 1));
    Run run = NONIUS("measure", box.text, "--json");
    assert_ran(run);
    assert_near(json_number(run.json, "size/1"), 30, 0);
    assert_near(json_number(run.json, "volume"), 24000, 1e-6);
    assert_int_equal(cJSON_GetArraySize(json_at(run.json, "features")), 6);
    assert_near(fabs(json_number(run.json, "features/0/normal/0")), 1, 1e-9);
    assert_near(json_number(run.json, "relations/0/distance"), 20, 1e-6);

    Cloud open = box_mesh(vec3(20, 30, 40), 4);
    open.triangle_count--;
    fill_above(&open, 39);
    run = NONIUS("measure", save("open.ply", open).text, "--features", "0");
    assert_contains(run.out, "none, as it is open along 3 edges");
    assert_contains(run.out, "of the surface is filled");

    run = NONIUS("measure", test_write_text("two.xyz", "0 0 0\n1 2 3\n").text, "--features", "5", "--section",
                 "z", "--json");
    assert_ran(run);
    assert_true(cJSON_IsNull(json_at(run.json, "area")) &&
                cJSON_GetArraySize(json_at(run.json, "features")) == 0);
}

static void points_in_a_line_make_no_plane(void **state) {
    (void)state;
    Cloud line;
    Error error;
    assert_succeeds(cloud_create(&line, test_cpu(), 500, &error), error);
    for (uint32_t i = 0; i < line.count; i++) {
        cloud_positions(&line)[i] = vec3_scale(vec3(1, 2, 3), (float)i);
    }
    assert_contains(NONIUS("measure", save("line.ply", line).text).out,
                    "no plane, sphere or cylinder stands out");
}

static void measure_fits_at_places_and_writes_sections(void **state) {
    (void)state;
    const Path box = save("box.stl", box_mesh(vec3(20, 30, 40), 1));
    Run run = NONIUS("measure", box.text, "--fit", "Plane @ 5, 5, 0; point@1,2,-3", "--json");
    assert_near(json_number(run.json, "relations/0/distance"), 3, 1e-9);
    run = NONIUS("measure", box.text, "--fit", "cylinder@10,15,0");
    assert_int_equal(run.status, 1);
    assert_contains(run.messages, "no cylinder");

    const char *const files[][2] = {{"cut.SVG", "width=\"21.8mm\" height=\"31.8mm\""},
                                    {"cut.dxf", "VERTEX\n8\n0\n10\n20\n20\n30\n"},
                                    {"cut.csv", "\n20,30,12.5,0\n"}};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        run =
            NONIUS("measure", box.text, "--section", "Z = 12.5", "-o", test_path(files[i][0]).text, "--json");
        assert_near(json_number(run.json, "section/area"), 600, 1e-4);
        assert_contains(text_of(test_path(files[i][0])), files[i][1]);
    }
    assert_int_equal(NONIUS("measure", box.text, "--section", "z=99", "-o", test_path("cut.csv").text).status,
                     1);
    assert_contains(text_of(test_path("cut.csv")), "12.5");
    assert_int_equal(NONIUS("measure", box.text, "-o", test_path("cut.csv").text).status, 2);
    assert_int_equal(NONIUS("measure", box.text, "--section", "1,2,3,0,0,0").status, 2);
    assert_int_equal(NONIUS("measure", box.text, "--fit", "plane@1,2").status, 2);
}

static void typed_words_give_finite_values_or_a_usage_error(void **state) {
    (void)state;
    static const char *const PIECES[] = {"plane", "point", "@", ",", "1,2,3", "-4.5", "1e999",
                                         "nan",   " ",     ";", "z", "=",     "\xC3"};
    Random random = {3};
    int accepted = 0;
    for (int round = 0; round < 20000; round++) {
        char text[64] = "";
        for (uint32_t pieces = random_below(&random, 7); pieces > 0; pieces--) {
            snprintf(strchr(text, 0), 8, "%s", PIECES[random_below(&random, COUNT_OF(PIECES))]);
        }
        FeatureRequest requests[MAX_PART_FEATURES];
        CuttingPlane plane;
        int count;
        Error error;
        if (feature_requests_parse(text, requests, &count, &error)) {
            accepted++;
            assert_true(count > 0 && isfinite(vec3d_length(requests[count - 1].seed)));
        } else {
            assert_int_equal(error.kind, ERROR_USAGE);
        }
        assert_true(cutting_plane_parse(text, vec3d(0, 0, 0), &plane, &error)
                        ? isfinite(vec3d_dot(plane.point, plane.normal))
                        : error.kind == ERROR_USAGE);
    }
    assert_between(accepted, 100, 10000);
}

static void compare_judges_and_reports_even_without_opengl(void **state) {
    (void)state;
    const Path box = save("a&b.stl", box_mesh(vec3(20, 30, 40), 1));
    const Path scan =
        test_write_text("scan.xyz", "5 5 -0.25\n5 5 0.0625\nnan nan nan\n15 25 40.03125\n9 9 39.5\n");
    test_set_environment("NONIUS_GL_LIBRARY", test_path("none").text);
    Run run =
        NONIUS("compare", scan.text, box.text, "--tolerance", "0.1", "--min-share", "75", "--title", "<b>Lid",
               "-o", test_path("map.ply").text, "--report", test_path("r.html").text, "--json");
    test_set_environment("NONIUS_GL_LIBRARY", NULL);
    assert_int_equal(run.status, 3);
    assert_near(json_number(run.json, "share_within"), 0.5, 0);
    assert_near(json_number(run.json, "min"), -0.5, 0);
    const char *page = text_of(test_path("r.html"));
    assert_contains(page, "&#60;b&#62;Lid");
    assert_contains(page, "a&#38;b.stl");
    assert_contains(page, "Fail. 50.00% of the points");
    assert_contains(page, "the report has no pictures");

    Cloud map;
    Error error;
    assert_succeeds(cloud_read(test_path("map.ply").text, test_cpu(), &map, NULL, &error), error);
    const float *deviations = cloud_column(&map, &DEVIATION_COLUMN);
    assert_true(map.count == 5 && deviations[0] == 0.25f && isnan(deviations[2]));
    cloud_free(&map);

    run = NONIUS("transform", scan.text, "--translate", "0,0,-1", "then", "compare", "--reference", box.text,
                 "--json");
    assert_near(json_number(run.json, "max"), 1.25, 0);
    assert_int_equal(NONIUS("compare", scan.text).status, 2);
    assert_int_equal(NONIUS("compare", scan.text, box.text, "--tolerance", "1", "--range", "1").status, 2);
}

static void pictures_are_in_base64(void **state) {
    (void)state;
    Output output;
    Error error;
    assert_succeeds(output_open(&output, test_path("p.html").text, &error), error);
    for (size_t size = 4; size <= 6; size++) {
        html_picture(output.stream, (const uint8_t *)"foobar", size, "");
    }
    assert_succeeds(output_close(&output, true, &error), error);
    const char *text = text_of(test_path("p.html"));
    assert_true(strstr(text, ",Zm9vYg==\"") && strstr(text, ",Zm9vYmE=\"") && strstr(text, ",Zm9vYmFy\""));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(measure_needs_no_options),
        cmocka_unit_test(points_in_a_line_make_no_plane),
        cmocka_unit_test(measure_fits_at_places_and_writes_sections),
        cmocka_unit_test(typed_words_give_finite_values_or_a_usage_error),
        cmocka_unit_test(compare_judges_and_reports_even_without_opengl),
        cmocka_unit_test(pictures_are_in_base64),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
