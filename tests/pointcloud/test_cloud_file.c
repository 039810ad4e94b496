/* What holds for all formats. */
#include "tests/support/cloud_files.h"
#include "tests/support/commas.h"

#include "base/number.h"
#include "base/random.h"
#include "base/table.h"

#include <locale.h>

typedef struct {
    const char *name;
    Encoding encoding;
} Target;

/* The first COMPLETE keep every column and its type. */
enum {
    COMPLETE = 5
};
static const Target TARGETS[] = {{"a.ply", ENCODING_BINARY},     {"a.ply", ENCODING_ASCII},
                                 {"a.pcd", ENCODING_BINARY},     {"a.pcd", ENCODING_ASCII},
                                 {"a.PCD", ENCODING_COMPRESSED}, {"a.csv", ENCODING_BINARY},
                                 {"a.xyz", ENCODING_BINARY},     {"a.obj", ENCODING_BINARY},
                                 {"a.stl", ENCODING_ASCII},      {"a.stl", ENCODING_BINARY}};
static const size_t POINT_TARGETS = COUNT_OF(TARGETS) - 2;

static double expected_value(Table *table, const char *name, int step) {
    double value;
    Error error;
    assert_succeeds(table_number(table, table_find(table, name) + step, &value, &error), error);
    return value;
}

static void assert_axis_matches(const Cloud *cloud, Table *table, int axis) {
    const Color *colors = cloud_column(cloud, &COLOR_COLUMN);
    double low = INFINITY;
    double high = -INFINITY;
    double sum = 0.0;
    double color_sum = 0.0;
    uint32_t finite = 0;
    for (uint32_t i = 0; i < cloud->count; i++) {
        const Vec3d point = true_position(cloud, i);
        const double value = axis == 0 ? point.x : axis == 1 ? point.y : point.z;
        if (vec3_is_finite(cloud_positions(cloud)[i])) {
            low = MIN(low, value);
            high = MAX(high, value);
            sum += value;
            color_sum += colors ? ((const uint8_t *)&colors[i])[axis] : 0;
            finite++;
        }
    }
    assert_int_equal(finite, expected_value(table, "finite", 0));
    if (finite > 0) {
        const double tolerance = 1e-7 * (high - low) + 1e-9 * fabs(high) + 1e-7;
        assert_near(sum / finite, expected_value(table, "cx", axis), tolerance);
        assert_near(low, expected_value(table, "minx", axis), tolerance);
        assert_near(high, expected_value(table, "maxx", axis), tolerance);
    }
    if (colors) {
        assert_near(color_sum / finite, expected_value(table, "mean_r", axis), 0.001);
    }
}

static void files_of_other_programs_give_their_known_figures(void **state) {
    (void)state;
    static Table table;
    Reader reader;
    Error error;
    int files = 0;
    assert_succeeds(reader_open(&reader, test_data("formats/expected.tsv").text, &error), error);
    assert_succeeds(table_start(&table, &reader, (const char *[]){"file", "points", NULL}, &error), error);
    for (; table_next_row(&table, &error) && !table.ended; files++) {
        const Loaded *loaded = load_file(path_join(test_data("formats").text, table.cells[0]).text);
        const Cloud *cloud = &loaded->cloud;
        assert_warns(loaded, NULL);
        assert_int_equal(cloud->count, expected_value(&table, "points", 0));
        assert_int_equal(cloud_column(cloud, &COLOR_COLUMN) != NULL, expected_value(&table, "has_colour", 0));
        assert_int_equal(cloud_column(cloud, &NORMAL_COLUMN) != NULL,
                         expected_value(&table, "has_normals", 0));
        for (int axis = 0; axis < 3; axis++) {
            assert_axis_matches(cloud, &table, axis);
        }
    }
    reader_close(&reader);
    assert_true(table.ended && files > 0);
}

static void every_column_comes_back_bit_for_bit(void **state) {
    (void)state;
    const uint32_t counts[] = {0, 1, 3001};
    for (size_t k = 0; k < COUNT_OF(counts); k++) {
        Cloud cloud = random_file_cloud(counts[k], 0, k);
        for (size_t i = 0; i < POINT_TARGETS; i++) {
            const Loaded *loaded = load_written(&cloud, TARGETS[i].name, TARGETS[i].encoding);
            assert_int_equal(loaded->cloud.count, cloud.count);
            assert_memory_equal(cloud_positions(&loaded->cloud), cloud_positions(&cloud),
                                cloud.count * sizeof(Vec3));
            if (i < COMPLETE) {
                assert_same_columns(&loaded->cloud, &cloud);
                assert_warns(loaded, NULL);
            }
        }
        cloud_free(&cloud);
    }
}

static void the_grid_its_gaps_and_the_viewpoint_are_kept(void **state) {
    (void)state;
    Cloud cloud = random_file_cloud(12, 0, 1);
    cloud.width = 4;
    cloud.height = 3;
    cloud_positions(&cloud)[5] = vec3(NAN, NAN, NAN);
    const Vec3d turns[] = {{0.3, -0.2, 0.1}, {PI, 0, 0}, {0.1, 3, 0.2}, {0.2, 0.1, -3}};
    for (size_t k = 0; k < COMPLETE * COUNT_OF(turns); k++) {
        cloud.cloud_from_sensor = (Pose){mat3d_rotation(turns[k / COMPLETE]), {1.5, -2, 3}};
        const Cloud *read =
            &load_written(&cloud, TARGETS[k % COMPLETE].name, TARGETS[k % COMPLETE].encoding)->cloud;
        assert_same_columns(read, &cloud);
        assert_true(read->width == 4 && read->height == 3);
        const Vec3d moved = pose_apply(cloud.cloud_from_sensor, vec3d(1, 2, 3));
        assert_near(vec3d_length(vec3d_sub(pose_apply(read->cloud_from_sensor, vec3d(1, 2, 3)), moved)), 0.0,
                    1e-6);
    }
    cloud_free(&cloud);
}

static void assert_file_holds(const char *name, const char *text) {
    Bytes bytes;
    Error error;
    assert_succeeds(file_read(test_path(name).text, UINT32_MAX, &bytes, &error), error);
    assert_string_equal((const char *)bytes.data, text);
    free(bytes.data);
}

static void survey_coordinates_keep_their_digits(void **state) {
    (void)state;
    static const char SURVEY[] =
        "494428.611 4877455.582 131.573\nnan nan nan\n494501.007 4877399.999 128.25\n";
    Cloud cloud;
    Error error;
    assert_succeeds(cloud_copy(&cloud, &load_text("survey.xyz", SURVEY)->cloud, test_cpu(), &error), error);
    for (size_t i = 0; i < POINT_TARGETS; i++) {
        const Loaded *loaded = load_written(&cloud, TARGETS[i].name, TARGETS[i].encoding);
        assert_warns(loaded, path_has_extension(TARGETS[i].name, ".pcd") ? "Open3D misreads doubles" : NULL);
        assert_position(&loaded->cloud, 2, 494501.007, 4877399.999, 128.25);
        load_written(&loaded->cloud, "back.xyz", ENCODING_ASCII);
        assert_file_holds("back.xyz", SURVEY);
    }
    cloud_free(&cloud);
}

static void only_wide_and_far_coordinates_get_an_origin(void **state) {
    (void)state;
    assert_true(vec3d_length(load_text("a.xyz", "0.123456789012 1 2\n-3 4 5\n")->cloud.origin) == 0.0);
    assert_true(
        vec3d_length(load_text("a.xyz", "513247.66 5403655.5 1\n513248.63 5403656.5 2\n")->cloud.origin) ==
        0.0);
    assert_near(true_position(&load_text("a.xyz", "100.00012345 0 0\n100.00112345 0 0\n")->cloud, 1).x,
                100.00112345, 1e-9);
    assert_warns(load_text("a.xyz", "0 0 0\n4877455.582 0 0\n"), "coordinates are rounded by up to 0.082");

    char text[1024] = "0 0 0\n"; /* A stray point must not cost the others their digits. */
    for (int i = 10; i < 30; i++) {
        snprintf(text + strlen(text), sizeof text - strlen(text), "4944%d.611 4877455.582 1\n", i);
    }
    assert_position(&load_text("a.xyz", text)->cloud, 1, 494410.611, 4877455.582, 1);
}

static void names_cannot_break_a_header_or_start_a_formula(void **state) {
    (void)state;
    const ColumnType types[] = {{"=cmd|' /C calc'!A0", SCALAR_U8, 1},
                                {"a b\nend_header", SCALAR_U8, 1},
                                {"-1+1", SCALAR_U8, 1},
                                {"@a,\"b", SCALAR_U8, 1},
                                {"x", SCALAR_U8, 1},
                                {"_", SCALAR_U8, 1},
                                {"rgb", SCALAR_U8, 1},
                                {"v", SCALAR_U8, 2},
                                {"v_1", SCALAR_U8, 1},
                                {"强度", SCALAR_U8, 1}};
    Cloud cloud;
    Error error;
    assert_succeeds(cloud_copy(&cloud, &load_text("a.xyz", "1 2 3")->cloud, test_cpu(), &error), error);
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        assert_succeeds(cloud_add_column(&cloud, &types[i], &error), error);
        memset(cloud_column(&cloud, &types[i]), 7, types[i].components);
    }
    for (size_t i = 0; i <= COMPLETE; i++) {
        const Loaded *loaded = load_written(&cloud, TARGETS[i].name, TARGETS[i].encoding);
        assert_int_equal(loaded->cloud.column_count, cloud.column_count);
        assert_position(&loaded->cloud, 0, 1, 2, 3);
        assert_warns(loaded, "\"-1+1\" is written as \"_1_1\"");
    }
    assert_file_holds("a.csv", "x,y,z,_cmd___/"
                               "C_calc__A0,a_b_end_header,_1_1,_a__b,x.5,_.6,rgb.7,v_0,v_1,v_1.9,强度\n1,2,3,"
                               "7,7,7,7,7,7,7,7,7,7,7\n");
    cloud_free(&cloud);
}

static void what_a_format_cannot_hold_is_named(void **state) {
    (void)state;
    Cloud cloud = random_file_cloud(4, 2, 1);
    cloud.width = cloud.height = 2;
    assert_warns(load_written(&cloud, "a.ply", ENCODING_BINARY), NULL);
    assert_warns(load_written(&cloud, "a.pcd", ENCODING_BINARY), "cannot hold the faces;");
    assert_warns(load_written(&cloud, "a.obj", ENCODING_BINARY), "cannot hold the pixel grid, sigma, label");
    assert_warns(load_written(&cloud, "a.xyz", ENCODING_BINARY), "the pixel grid, normal, color, sigma");
    cloud_free(&cloud);
}

static void huge_claims_are_refused_before_allocating(void **state) {
    (void)state;
    static const char *const COUNTS[] = {"900000000", "4000000000", "4611686018427387904"};
    static const char *const HEADERS[][3] = {
        {"a.ply", "ply\nformat ascii 1.0\nelement vertex ",
         "\nproperty float x\nproperty float y\nproperty float z\nend_header\n"},
        {"a.ply", "ply\nformat binary_big_endian 1.0\nelement face ",
         "\nproperty list uchar int vertex_indices\nelement vertex 3\nend_header\n"},
        {"a.pcd", "FIELDS x y z\nPOINTS ", "\nDATA ascii\n"},
        {"a.pcd", "FIELDS x y z\nWIDTH ", "\nDATA binary\n"},
        {"a.pcd", "FIELDS x y z\nPOINTS ", "\nDATA binary_compressed\n"},
        {"a.stl", "solid, but binary: its count is in the padding",
         "........................................"},
    };
    device_trim(test_cpu());
    const size_t before = device_memory(test_cpu()).held_bytes;
    for (size_t i = 0; i < COUNT_OF(HEADERS) * COUNT_OF(COUNTS); i++) {
        const char *const *header = HEADERS[i / COUNT_OF(COUNTS)];
        char file[1024] = "";
        snprintf(file, sizeof file, "%s%s%s", header[1], COUNTS[i % COUNT_OF(COUNTS)], header[2]);
        assert_bytes_refused(header[0], file, sizeof file, "the header claims");
    }
    assert_between(device_memory(test_cpu()).peak_held_bytes - before, 0, 1024);
}

/* Whether it was read. Either way nothing may be out of range. */
static bool read_damaged(const char *name, const uint8_t *data, size_t size) {
    Cloud cloud;
    Error error;
    if (!cloud_read(test_write(name, data, size).text, test_cpu(), &cloud, NULL, &error)) {
        assert_contains(error.message, name);
        return false;
    }
    assert_true(cloud.count <= size);
    for (uint32_t i = 0; i < 3 * cloud.triangle_count; i++) {
        assert_true(cloud.triangles[i / 3].corners[i % 3] < cloud.count);
    }
    cloud_free(&cloud);
    return true;
}

static void damaged_files_are_read_or_refused(void **state) {
    (void)state;
    Cloud cloud = random_file_cloud(5, 4, 2);
    cloud_remove_column(&cloud, "fpfh");
    Random random = {4};
    for (size_t i = 0; i < COUNT_OF(TARGETS); i++) {
        const char *name = TARGETS[i].name;
        Bytes bytes;
        Error error;
        load_written(&cloud, name, TARGETS[i].encoding);
        assert_succeeds(file_read(test_path(name).text, UINT32_MAX, &bytes, &error), error);
        for (int trial = 0; trial < 50; trial++) {
            /* Text that is cut within its last number cannot be told from whole text. */
            const size_t cut = random_below(&random, (uint32_t)bytes.size - NUMBER_CAPACITY);
            const bool states_its_length = i < COMPLETE || i >= POINT_TARGETS;
            CHECK(!read_damaged(name, bytes.data, cut) || !states_its_length, "%s was read from %d bytes",
                  name, (int)cut);
            const uint8_t kept = bytes.data[cut];
            bytes.data[cut] = trial % 2 ? (uint8_t)random_bits(&random)
                                        : bytes.data[random_below(&random, (uint32_t)bytes.size)];
            read_damaged(name, bytes.data, bytes.size);
            bytes.data[cut] = kept;
        }
        free(bytes.data);
    }
    cloud_free(&cloud);
}

static void a_decimal_comma_locale_changes_no_file(void **state) {
    (void)state;
    use_decimal_commas();
    Cloud cloud = random_file_cloud(50, 20, 3);
    cloud.cloud_from_sensor = (Pose){mat3d_rotation(vec3d(0.1, 0.2, 0.3)), {0.5, 1.5, 2.5}};
    for (size_t i = 0; i < COUNT_OF(TARGETS); i++) {
        Bytes files[2];
        Vec3d points[2];
        for (int german = 2; german-- > 0;) {
            Error error;
            char locale[64];
            snprintf(locale, sizeof locale, "%s", setlocale(LC_NUMERIC, NULL));
            setlocale(LC_NUMERIC, german ? locale : "C");
            points[german] =
                true_position(&load_written(&cloud, TARGETS[i].name, TARGETS[i].encoding)->cloud, 7);
            setlocale(LC_NUMERIC, locale);
            assert_succeeds(file_read(test_path(TARGETS[i].name).text, UINT32_MAX, &files[german], &error),
                            error);
        }
        assert_memory_equal(&points[0], &points[1], sizeof points[0]);
        assert_int_equal(files[0].size, files[1].size);
        assert_memory_equal(files[0].data, files[1].data, files[0].size);
        free(files[0].data);
        free(files[1].data);
    }
    setlocale(LC_NUMERIC, "C");
    cloud_free(&cloud);
}

static void convert_writes_the_file_or_keeps_the_older_one(void **state) {
    (void)state;
    const Path input = test_write_text("点 cloud.xyz", "1,5 2,5 3,5\n");
    Run run = NONIUS("convert", input.text, "-o", test_path("out.csv").text, "--json");
    assert_ran(run);
    assert_int_equal(json_number(run.json, "points"), 1);
    assert_file_holds("out.csv", "x,y,z\n1.5,2.5,3.5\n");

    run = NONIUS("convert", input.text, "-o", test_write_text("out.stl", "older").text);
    assert_int_equal(run.status, 1);
    assert_contains(run.messages, "STL holds only triangles");
    assert_file_holds("out.stl", "older");

    assert_int_equal(NONIUS("convert", input.text, "-o", test_path("out.las").text).status, 2);
    assert_int_equal(
        NONIUS("convert", input.text, "-o", test_path("out.ply").text, "--encoding", "compressed").status, 2);
    assert_text_refused("a.las", "LASF", "unknown kind of file");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(files_of_other_programs_give_their_known_figures),
        cmocka_unit_test(every_column_comes_back_bit_for_bit),
        cmocka_unit_test(the_grid_its_gaps_and_the_viewpoint_are_kept),
        cmocka_unit_test(survey_coordinates_keep_their_digits),
        cmocka_unit_test(only_wide_and_far_coordinates_get_an_origin),
        cmocka_unit_test(names_cannot_break_a_header_or_start_a_formula),
        cmocka_unit_test(what_a_format_cannot_hold_is_named),
        cmocka_unit_test(huge_claims_are_refused_before_allocating),
        cmocka_unit_test(damaged_files_are_read_or_refused),
        cmocka_unit_test(a_decimal_comma_locale_changes_no_file),
        cmocka_unit_test(convert_writes_the_file_or_keeps_the_older_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
