#include "tests/support/cloud_files.h"

#define TEXT "ply\nformat ascii 1.0\n"
#define XYZ "property float x\nproperty float y\nproperty float z\n"
#define SQUARE "0 0 0\n1 0 0\n0 1 0\n1 1 0\n"
#define COLORS(type)                                                                               \
    TEXT "element vertex 1\n" XYZ "property " type " red\nproperty " type " green\nproperty " type \
         " blue\nend_header\n"

static void any_types_order_and_byte_order_are_read(void **state) {
    (void)state;
    static const char FILE_BYTES[] =
        "ply\r\nformat binary_big_endian 1.0\r\nMade by hand\r\nelement vertex 1\r\n"
        "property int16 z\r\nproperty uint8 blue\r\nproperty float64 X\r\nproperty int label\r\nproperty "
        "uchar red\r\n"
        "property float y\r\nproperty uchar green\r\nelement face 1\r\nproperty list ushort ushort "
        "vertex_index\r\nend_header\r\n"
        "\xFF\xFE"
        "\x03"
        "\x3F\xF8\0\0\0\0\0\0"
        "\xFF\xFF\xFF\xFF"
        "\x01"
        "\x40\x20\0\0"
        "\x02"
        "\0\x03\0\0\0\0\0\0";
    const Cloud *cloud = &load_file(test_write("a.ply", FILE_BYTES, sizeof FILE_BYTES - 1).text)->cloud;
    assert_position(cloud, 0, 1.5, 2.5, -2);
    assert_color(cloud, 0, (Color){1, 2, 3, 255});
    assert_int_equal(*(const uint32_t *)column_of(cloud, "label", SCALAR_U32, 1), UINT32_MAX);
    assert_triangle(cloud, 0, 0, 0, 0);
}

static void colors_of_any_range_become_bytes(void **state) {
    (void)state;
    const char *const texts[] = {COLORS("float") "0 0 0 1 0.2 0", COLORS("float") "0 0 0 255 51 0",
                                 COLORS("ushort") "0 0 0 65535 13107 0", COLORS("ushort") "0 0 0 255 51 0",
                                 COLORS("uchar") "0 0 0 255.0 51.0 0.0"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        assert_color(&load_text("a.ply", texts[i])->cloud, 0, (Color){255, 51, 0, 255});
    }
}

static void polygons_and_strips_become_triangles(void **state) {
    (void)state;
    const Cloud *cloud =
        &load_text("a.ply",
                   TEXT "element face 2\nproperty uchar flags\nproperty list uchar int vertex_indices\n"
                        "element vertex 4\n" XYZ "end_header\n9 4 0 1 3 2\n9 0\n" SQUARE)
             ->cloud;
    assert_int_equal(cloud->triangle_count, 2);
    assert_triangle(cloud, 1, 0, 3, 2);

    cloud = &load_text("a.ply",
                       TEXT "element vertex 4\n" XYZ
                            "element tristrips 1\nproperty list int int vertex_indices\nend_header\n" SQUARE
                            "9 0 1 2 3 0 -1 3 2 1\n")
                 ->cloud;
    assert_int_equal(cloud->triangle_count, 4);
    assert_triangle(cloud, 0, 0, 1, 2);
    assert_triangle(cloud, 1, 2, 1, 3);
    assert_triangle(cloud, 2, 2, 3, 0);
    assert_triangle(cloud, 3, 3, 2, 1);
}

static void even_lists_are_columns_and_uneven_ones_are_named(void **state) {
    (void)state;
    const Loaded *loaded = load_text(
        "a.ply", TEXT "element vertex 2\nproperty list uchar int views\nproperty list uint float fpfh\n" XYZ
                      "end_header\n1 7 2 0.5 1.5 1 2 3\n3 7 8 9 2 2.5 3.5 4 5 6\n");
    assert_position(&loaded->cloud, 1, 4, 5, 6);
    assert_true(((const float *)column_of(&loaded->cloud, "fpfh", SCALAR_F32, 2))[3] == 3.5f);
    assert_int_equal(loaded->cloud.column_count, 2);
    assert_warns(loaded, "\"views\" are left out");
}

static void values_that_ply_lacks_are_named(void **state) {
    (void)state;
    static const char PCD[] =
        "FIELDS x y z stamp\nSIZE 4 4 4 8\nTYPE F F F U\nPOINTS 1\nDATA ascii\n1 2 inf 1403636579763555584\n";
    assert_warns(load_written(&load_text("a.pcd", PCD)->cloud, "a.ply", ENCODING_BINARY),
                 "\"stamp\" loses digits");
    const Loaded *loaded = load_written(&load_text("a.pcd", PCD)->cloud, "a.ply", ENCODING_ASCII);
    assert_warns(loaded, "infinite values are written as nan");
    assert_true(isnan(cloud_positions(&loaded->cloud)->z));
}

static void faults_are_named(void **state) {
    (void)state;
    const char *const cases[][2] = {
        {"", "is empty"},
        {"solid\n", "not a PLY file"},
        {TEXT "element vertex -1\n", "line 3: \"-1\" is not a count"},
        {TEXT "element vertex 1\nproperty real x\n", "line 4: \"real\" is not a PLY type"},
        {TEXT "element vertex 1\n" XYZ "property\xC2\xA0 float sigma\nend_header\n1 2 3 4\n",
         "line 7: its keyword has a no-break space"},
        {TEXT "element vertex 1\n" XYZ, "no \"end_header\""},
        {TEXT "element vertex 1\nproperty float x\nend_header\n1\n", "no x, y and z"},
        {TEXT "element vertex 5\n" XYZ "end_header\n" SQUARE "\n\n", "ends after 4 of its 5 points"},
        {TEXT "element vertex 1\n" XYZ "end_header\n1 2 3 4\n", "line 8 has more than the 3 values"},
        {TEXT "element vertex 1\n" XYZ "end_header\n1.5 2.5\n", "line 8 has too few values"},
        {COLORS("uchar") "0 0 0 256 0 0\n", "line 11 has \"256\""},
        {TEXT "element vertex 4\n" XYZ
              "element face 1\nproperty list uchar int vertex_indices\nend_header\n" SQUARE "3 1 2 4\n",
         "uses vertex 4, but there are 4"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_text_refused("a.ply", cases[i][0], cases[i][1]);
    }
    assert_warns(load_text("a.ply", TEXT "element vertex 3\n" XYZ "end_header\n" SQUARE),
                 "more than its header declares");
}

static void decimal_commas_are_read(void **state) {
    (void)state;
    assert_position(&load_text("a.ply", TEXT "element vertex 1\n" XYZ "end_header\n1,5 2,5 3,5\n")->cloud, 0,
                    1.5, 2.5, 3.5);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_types_order_and_byte_order_are_read),
        cmocka_unit_test(colors_of_any_range_become_bytes),
        cmocka_unit_test(polygons_and_strips_become_triangles),
        cmocka_unit_test(even_lists_are_columns_and_uneven_ones_are_named),
        cmocka_unit_test(values_that_ply_lacks_are_named),
        cmocka_unit_test(faults_are_named),
        cmocka_unit_test(decimal_commas_are_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
