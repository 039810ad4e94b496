#include "pointcloud/formats/cloud_file.h"
#include "tests/support/simulation.h"
#include "tests/support/testing.h"

#define PLY_VERTICES \
    "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\nproperty float z\n"
#define PLY_POINTS "end_header\n0 0 0\n80 0 0\n0 60 0\n20 20 30\n"

static void the_folder_holds_the_capture_and_truth_of_the_library(void **state) {
    Device *device = test_device(state);
    const Path folder = test_path("scan");
    const Run run =
        NONIUS("simulate", "--scene", "Spheres", "--size", "64x48", "--bits", "12", "--seed", "7", "-o",
               folder.text, "--json", "--device", device_kind_name(device_info(device)->kind));
    assert_ran(run);
    SimulatorSettings settings = simulation_settings(SCENE_SPHERES, RIG_STEREO, 64, 48);
    settings.bits = 12;
    settings.seed = 7;
    Simulation *expected = simulation_run(device, &settings, "70/64/59:4", AXIS_X);
    assert_int_equal(json_number(run.json, "frames"), 12);
    assert_near(json_number(run.json, "visible_points"), simulation_share(expected, TRUTH_VISIBLE) * 64 * 48,
                0.1);

    Error error;
    Capture capture;
    assert_succeeds(capture_read(folder.text, NULL, &capture, NULL, &error), error);
    for (int i = 0; i < 24; i++) {
        const Image *image = &expected->capture.frames[i / 12][i % 12].image;
        assert_memory_equal(capture.frames[i / 12][i % 12].image.pixels, image->pixels, image_bytes(image));
    }
    Cloud truth;
    const Path truth_path = path_join(folder.text, "truth.pcd");
    assert_succeeds(cloud_read(truth_path.text, test_cpu(), &truth, NULL, &error), error);
    assert_int_equal(truth.width, 64);
    assert_memory_equal(&cloud_positions(&truth)[1000], &expected->truth.pixels[1000].point, sizeof(Vec3));
    cloud_free(&truth);
    capture_free(&capture);
    simulation_free(expected);
}

static void a_mesh_file_is_scanned(void **state) {
    (void)state;
    const Path mesh = test_write_text("roof.ply", PLY_VERTICES
                                      "element face 3\nproperty list uchar int vertex_indices\n" PLY_POINTS
                                      "3 0 1 3\n3 1 2 3\n3 2 0 3\n");
    const Path folder = test_path("roof");
    const Run run =
        NONIUS("simulate", "--scene", mesh.text, "--keep-size", "--size", "64x48", "-o", folder.text);
    assert_ran(run);
    Error error;
    Bytes text;
    const Path figures = path_join(folder.text, "truth.json");
    assert_succeeds(file_read(figures.text, 10000, &text, &error), error);
    cJSON *json = cJSON_Parse((const char *)text.data);
    const double middle[] = {40, 30, 15, 1};
    for (int row = 0; row < 3; row++) {
        double moved = 0.0;
        for (int column = 0; column < 4; column++) {
            moved += middle[column] *
                     cJSON_GetArrayItem(json_at(json, "camera_from_mesh"), 4 * row + column)->valuedouble;
        }
        assert_near(moved, row == 2 ? SIMULATOR_DISTANCE_MM : 0, 1e-9);
    }
    cJSON_Delete(json);
    free(text.data);
}

static void bad_requests_are_named_and_leave_nothing(void **state) {
    (void)state;
    const Path points = test_write_text("points.ply", PLY_VERTICES PLY_POINTS);
    const struct {
        const char *option, *value;
        int status;
        const char *reason;
    } cases[] = {
        {"--scene", "sphere", 2, "choose part, plane"},
        {"--scene", "absent.stl", 1, "absent.stl"},
        {"--scene", points.text, 1, "points.ply has no triangles"},
        {"--keep-size", "--color", 2, "is for a mesh"},
        {"--patterns", "64/56/48:4", 2, "patterns 64/56/48:4"},
        {"--size", "30000x30000", 2, "first camera is 30000x30000"},
    };
    const Path folder = test_path("refused");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const Run run = NONIUS("simulate", cases[i].option, cases[i].value, "-o", folder.text);
        assert_contains(run.messages, cases[i].reason);
        assert_int_equal(run.status, cases[i].status);
        assert_int_equal(platform_file_status(folder.text).kind, FILE_MISSING);
    }
}

static void the_casting_turns_over_and_loses_its_table(void **state) {
    (void)state;
    const Path folder = test_path("casting");
    const Run run = NONIUS("simulate", "--scene", "casting", "--size", "40x32", "--rotate", "180,0,90",
                           "--tilt", "0", "--no-table", "-o", folder.text, "--json");
    assert_ran(run);
    assert_between(json_number(run.json, "visible_points"), 0.1 * 40 * 32, 0.35 * 40 * 32);
    assert_int_not_equal(platform_file_status(path_join(folder.text, "casting.ply").text).kind, FILE_MISSING);
    Bytes text;
    Error error;
    assert_succeeds(file_read(path_join(folder.text, "truth.json").text, 1 << 20, &text, &error), error);
    cJSON *truth = cJSON_Parse((char *)text.data);
    /* Its length now runs down the picture, and its top points away from the camera. */
    assert_near(fabs(json_number(truth, "camera_from_mesh/4")), 1.0, 0.05);
    assert_near(json_number(truth, "camera_from_mesh/10"), 1.0, 0.05);
    cJSON_Delete(truth);
    free(text.data);
    assert_int_equal(NONIUS("simulate", "--scene", "plane", "--no-table", "-o", folder.text).status, 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_BOTH_DEVICES(the_folder_holds_the_capture_and_truth_of_the_library),
        cmocka_unit_test(a_mesh_file_is_scanned),
        cmocka_unit_test(the_casting_turns_over_and_loses_its_table),
        cmocka_unit_test(bad_requests_are_named_and_leave_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
