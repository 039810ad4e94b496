/* The shared library's clouds, commands and rules, through nonius.h. */
#include "app/sdk/values.h"
#include "tests/support/commas.h"
#include "tests/support/fake_gpu.h"
#include "tests/support/library.h"

#include <fenv.h>
#include <locale.h>
#include <pthread.h>

enum {
    SIDE = 20,
    POINTS = SIDE * SIDE,
};

/* Version 1's layout, which programs that are already built rely on. */
_Static_assert(sizeof(NoniusCloudInfo) >= FIRST_SIZE_OF_NoniusCloudInfo &&
                   offsetof(NoniusCloudInfo, cloud_from_sensor) == 48,
               "");
_Static_assert(sizeof(NoniusColumn) >= FIRST_SIZE_OF_NoniusColumn && offsetof(NoniusColumn, data) == 16, "");
_Static_assert(sizeof(NoniusImage) >= FIRST_SIZE_OF_NoniusImage && offsetof(NoniusImage, pixels) == 24, "");
_Static_assert(sizeof(NoniusPose) >= FIRST_SIZE_OF_NoniusPose && offsetof(NoniusPose, covariance) == 176, "");
_Static_assert(sizeof(NoniusTrackerSettings) >= FIRST_SIZE_OF_NoniusTrackerSettings &&
                   offsetof(NoniusTrackerSettings, refine_imu_from_camera) == 260,
               "");

/* A square of unit pitch at this height. */
static NoniusCloud *make_sheet(NoniusContext *context, float z) {
    float positions[SIDE][SIDE][3];
    for (int y = 0; y < SIDE; y++) {
        for (int x = 0; x < SIDE; x++) {
            memcpy(positions[y][x], (float[]){(float)x, (float)y, z}, sizeof positions[y][x]);
        }
    }
    const NoniusCloudInfo info = {sizeof info, POINTS, .width = SIDE, .height = SIDE};
    NoniusCloud *cloud;
    assert_ok(nonius_cloud_create(context, &info, positions[0][0], &cloud));
    return cloud;
}

static NoniusStatus run_on(NoniusContext *context, const char *const *words, NoniusCloud *cloud,
                           NoniusCloud **result) {
    return nonius_run(context, words, &cloud, 1, result);
}

static void a_chain_runs_on_arrays_and_leaves_its_input(void **state) {
    NoniusContext *context = library_context(state);
    NoniusCloud *sheet = make_sheet(context, 5.0f);
    int16_t tags[POINTS];
    for (int i = 0; i < POINTS; i++) {
        tags[i] = (int16_t)-i;
    }
    const NoniusColumn column = {sizeof column, NONIUS_TYPE_INT16, 1, NONIUS_MEMORY_HOST, tags};
    assert_ok(nonius_cloud_set_column(sheet, "tag", &column));

    NoniusCloud *result;
    assert_ok(run_on(context,
                     WORDS("transform", "--translate", "0,0,2.5", "then", "normals", "--radius", "1.5"),
                     sheet, &result));
    assert_near(((const Vec3 *)library_column(result, "position"))[7].z, 7.5, 0.0);
    assert_near(((const Vec3 *)library_column(result, "normal"))[7].z, -1.0, 1e-6);
    assert_memory_equal(library_column(result, "tag"), tags, sizeof tags);
    assert_near(((const Vec3 *)library_column(sheet, "position"))[7].z, 5.0, 0.0);
    assert_int_equal(library_info(sheet).column_count, 2);
    assert_int_equal(library_info(result).width, SIDE);
    const char *name;
    assert_ok(nonius_cloud_get_column_name(sheet, 1, &name));
    assert_string_equal(name, "tag");

    /* A column may be set from itself, and handles may outlive their context's. */
    nonius_context_destroy(context);
    NoniusColumn own = {.struct_size = sizeof own};
    assert_ok(nonius_cloud_get_column(result, "tag", NONIUS_MEMORY_HOST, &own));
    assert_ok(nonius_cloud_set_column(result, "tag", &own));
    assert_memory_equal(library_column(result, "tag"), tags, sizeof tags);
    nonius_cloud_destroy(sheet);
    nonius_cloud_destroy(result);
}

static void several_clouds_stand_for_inputs_and_options(void **state) {
    NoniusContext *context = library_context(state);
    NoniusCloud *sheets[] = {make_sheet(context, 5.5f), make_sheet(context, 8.5f)};
    assert_ok(nonius_run(context, WORDS("search", "--queries=@0", "--neighbors", "1"), sheets, 2, NULL));
    assert_near(library_reported(context, "distances/33/0"), 3.0, 1e-6);

    const Path map = test_path("two.bt");
    assert_ok(nonius_run(context, WORDS("map", "--resolution", "1", "-o", map.text), sheets, 2, NULL));
    assert_int_equal(library_reported(context, "occupied"), 2 * POINTS);
    assert_int_equal(platform_file_status(map.text).kind, FILE_REGULAR);
    nonius_cloud_destroy(sheets[0]);
    nonius_cloud_destroy(sheets[1]);
    nonius_context_destroy(context);
}

/* Bumps that fit together in one way only. */
static NoniusCloud *make_terrain(NoniusContext *context) {
    enum {
        WIDTH = 48
    };
    Vec3 points[WIDTH * WIDTH];
    for (int i = 0; i < WIDTH * WIDTH; i++) {
        const float x = (float)(i % WIDTH);
        const float y = (float)(int)(i / WIDTH);
        points[i] = vec3(x, y, 100.0f + 3.0f * sinf(0.005f * x * x) * cosf(0.2f * y) + 0.004f * x * y);
    }
    const NoniusCloudInfo info = {sizeof info, .point_count = WIDTH * WIDTH};
    NoniusCloud *cloud;
    assert_ok(nonius_cloud_create(context, &info, &points[0].x, &cloud));
    return cloud;
}

static void views_in_memory_are_aligned_meshed_and_measured(void **state) {
    NoniusContext *context = library_context(state);
    NoniusCloud *views[2] = {make_terrain(context)};
    assert_ok(run_on(context, WORDS("transform", "--translate", "30,0,0"), views[0], &views[1]));
    NoniusCloud *merged;
    assert_ok(nonius_run(context, WORDS("align"), views, 2, &merged));
    assert_near(library_reported(context, "transforms/1/3"), -30.0, 0.05);
    assert_int_equal(library_info(merged).point_count, 2 * library_info(views[0]).point_count);

    NoniusCloud *mesh;
    assert_ok(run_on(context, WORDS("mesh", "--voxel", "1.5"), merged, &mesh));
    assert_between(library_info(mesh).triangle_count, 1000, 10000);
    assert_ok(run_on(context, WORDS("measure"), mesh, NULL));
    assert_between(library_reported(context, "area"), 2000.0, 3000.0);
    nonius_cloud_destroy(mesh);
    nonius_cloud_destroy(merged);
    nonius_cloud_destroy(views[0]);
    nonius_cloud_destroy(views[1]);
    nonius_context_destroy(context);
}

static void a_mesh_keeps_its_triangles_and_origin_through_a_file(void **state) {
    NoniusContext *context = library_context(state);
    const NoniusCloudInfo info = {sizeof info, 4, .origin = {5e6, 0.0, 0.0}};
    const float positions[] = {0.125f, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1};
    const uint32_t corners[] = {0, 2, 1, 0, 1, 3, 0, 1, 4};
    NoniusCloud *mesh;
    assert_ok(nonius_cloud_create(context, &info, positions, &mesh));
    assert_ok(nonius_cloud_set_triangles(mesh, corners, 2));
    assert_refused(nonius_cloud_set_triangles(mesh, corners, 3), NONIUS_ERROR_USAGE,
                   "triangle 2 has the corner 4");
    const Path path = test_path("网格 1.ply");
    assert_ok(nonius_cloud_save(mesh, path.text));
    nonius_cloud_destroy(mesh);

    assert_ok(nonius_cloud_load(context, path.text, &mesh));
    const uint32_t *read;
    assert_ok(nonius_cloud_get_triangles(mesh, NONIUS_MEMORY_HOST, &read));
    assert_int_equal(library_info(mesh).triangle_count, 2);
    assert_memory_equal(read, corners, 6 * sizeof *corners);
    assert_near(library_info(mesh).origin[0] + *(const float *)library_column(mesh, "position"), 5000000.125,
                0.0);
    nonius_cloud_destroy(mesh);
    nonius_context_destroy(context);
}

/* The test's own device stands for a caller's CUDA code: it shares nothing but the primary context. */
static void device_pointers_serve_the_callers_cuda_code(void **state) {
    (void)state;
    Device *gpu = test_gpu();
    NoniusContext *context = library_context(&(void *){"cuda"});
    const Vec3 points[] = {{1, 2, 3}, {4, 5, 6}};
    void *own = device_alloc(gpu, sizeof points);
    device_upload(gpu, own, points, sizeof points);
    Error error;
    assert_succeeds(device_finish(gpu, &error), error);

    NoniusCloud *cloud;
    NoniusCloud *moved;
    NoniusColumn column = {sizeof column, NONIUS_TYPE_FLOAT32, 3, NONIUS_MEMORY_CUDA, own};
    assert_ok(nonius_cloud_create(context, &(NoniusCloudInfo){sizeof(NoniusCloudInfo), .point_count = 2},
                                  NULL, &cloud));
    assert_true(isnan(*(const float *)library_column(cloud, "position")));
    assert_ok(nonius_cloud_set_column(cloud, "position", &column));
    assert_memory_equal(library_column(cloud, "position"), points, sizeof points);
    assert_ok(run_on(context, WORDS("transform", "--translate", "10,0,0"), cloud, &moved));
    assert_ok(nonius_cloud_get_column(moved, "position", NONIUS_MEMORY_CUDA, &column));
    assert_int_equal(column.memory, NONIUS_MEMORY_CUDA);
    assert_ptr_not_equal(column.data, library_column(moved, "position"));

    Vec3 seen[2];
    device_copy(gpu, own, column.data, sizeof seen);
    device_download(gpu, seen, own, sizeof seen);
    assert_succeeds(device_check(gpu, &error), error);
    assert_memory_equal(seen, ((Vec3[]){{11, 2, 3}, {14, 5, 6}}), sizeof seen);
    device_free(gpu, own);
    nonius_cloud_destroy(moved);
    nonius_cloud_destroy(cloud);
    nonius_context_destroy(context);
}

static void a_missing_or_full_gpu_is_named(void **state) {
    (void)state;
    NoniusContext *context;
    fake_gpu_use("no-card");
    assert_refused(nonius_context_create(NONIUS_DEVICE_CUDA, &context), NONIUS_ERROR_GPU, "no GPU");
    assert_null(context);
    assert_ok(nonius_context_create(NONIUS_DEVICE_AUTO, &context));
    assert_int_equal(nonius_context_device(context), NONIUS_DEVICE_CPU);
    assert_contains(nonius_context_report(context), "no GPU");
    nonius_context_destroy(context);

    fake_gpu_use("memory=10000000");
    assert_ok(nonius_context_create(NONIUS_DEVICE_AUTO, &context));
    NoniusCloud *cloud;
    const NoniusCloudInfo large = {sizeof large, .point_count = 1000000};
    assert_refused(nonius_cloud_create(context, &large, NULL, &cloud), NONIUS_ERROR_GPU, "out of memory");
    cloud = make_sheet(context, 2.0f);
    assert_near(((const Vec3 *)library_column(cloud, "position"))[9].z, 2.0, 0.0);
    nonius_context_destroy(context);
    nonius_cloud_destroy(cloud);
    assert_int_equal(fake_gpu_counts().objects, 0);
}

static void wrong_commands_are_named(void **state) {
    NoniusContext *context = library_context(state);
    NoniusContext *other = library_context(state);
    NoniusCloud *sheet = make_sheet(context, 1.0f);
    NoniusCloud *result = sheet;
    const NoniusStatus usage = NONIUS_ERROR_USAGE;
    assert_refused(run_on(context, WORDS("polish"), sheet, &result), usage, "no command \"polish\"");
    assert_null(result);
    assert_contains(nonius_context_report(context), "\"error\":\"there is no command");
    assert_refused(run_on(context, WORDS(NULL), sheet, NULL), usage, "must begin with a command");
    assert_refused(run_on(context, WORDS("downsample"), sheet, &result), usage, "needs --voxel");
    assert_refused(run_on(context, WORDS("info"), sheet, &result), usage, "info gives no cloud");
    assert_refused(run_on(context, WORDS("devices"), sheet, NULL), usage, "devices takes no cloud");
    assert_refused(run_on(context, WORDS("info", "--device", "cuda"), sheet, NULL), usage, "--device");
    assert_refused(run_on(other, WORDS("info"), sheet, NULL), usage, "clouds[0] belongs to another context");
    assert_refused(run_on(context, WORDS("info"), NULL, NULL), usage, "clouds[0] is NULL");
    assert_refused(nonius_run(context, NULL, NULL, 0, NULL), usage, "nonius_run: `words` is NULL");
    assert_refused(nonius_cloud_load(context, "absent.ply", &result), NONIUS_ERROR_FAILED, "absent.ply");
    assert_refused(nonius_cloud_save(sheet, test_path("a.docx").text), usage, "a.docx");
    assert_ok(run_on(context, WORDS("info"), sheet, NULL));
    assert_int_equal(library_reported(context, "points"), POINTS);
    nonius_cloud_destroy(sheet);
    nonius_context_destroy(other);
    nonius_context_destroy(context);
}

static void wrong_arrays_are_named(void **state) {
    NoniusContext *context = library_context(state);
    NoniusCloud *sheet = make_sheet(context, 1.0f);
    const NoniusStatus usage = NONIUS_ERROR_USAGE;
    static const double values[POINTS][3];
    NoniusColumn column = {sizeof column, NONIUS_TYPE_FLOAT64, 3, NONIUS_MEMORY_HOST, values};
    assert_refused(nonius_cloud_set_column(sheet, "position", &column), usage, "3 NONIUS_TYPE_FLOAT32");
    assert_refused(nonius_cloud_set_column(sheet, "two words", &column), usage, "letters, digits");
    assert_refused(nonius_cloud_get_column(sheet, "position", NONIUS_MEMORY_CUDA, &column), usage,
                   "on the CPU");
    assert_refused(nonius_cloud_get_column(sheet, "sigma", NONIUS_MEMORY_HOST, &column), NONIUS_ERROR_FAILED,
                   "no column \"sigma\"");
    NoniusCloud *cloud;
    NoniusCloudInfo info = {sizeof info, 5, .width = 2, .height = 2};
    assert_refused(nonius_cloud_create(context, &info, NULL, &cloud), usage, "do not fill a grid of 2x2");
    info =
        (NoniusCloudInfo){sizeof info, .cloud_from_sensor = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 7, 8, 9, 1}};
    assert_refused(nonius_cloud_create(context, &info, NULL, &cloud), usage, "row by row");
    info = (NoniusCloudInfo){sizeof info, .point_count = 4000000000U};
    assert_refused(nonius_cloud_create(context, &info, NULL, &cloud), NONIUS_ERROR_FAILED, "too many");
    nonius_cloud_destroy(sheet);
    nonius_context_destroy(context);
}

static void structs_of_a_later_version_are_understood(void **state) {
    NoniusContext *context = library_context(state);
    struct {
        NoniusCloudInfo info;
        uint64_t later;
    } grown = {.info = {0, .point_count = 3}};
    NoniusCloud *cloud;
    assert_refused(nonius_cloud_create(context, &grown.info, NULL, &cloud), NONIUS_ERROR_USAGE,
                   "set it to sizeof(NoniusCloudInfo)");
    grown.info.struct_size = sizeof grown;
    grown.later = 1;
    assert_refused(nonius_cloud_create(context, &grown.info, NULL, &cloud), NONIUS_ERROR_USAGE,
                   "update Nonius");
    grown.later = 0;
    assert_ok(nonius_cloud_create(context, &grown.info, NULL, &cloud));
    grown.later = 1;
    assert_ok(nonius_cloud_get_info(cloud, &grown.info));
    assert_int_equal(grown.info.struct_size, sizeof grown);
    assert_int_equal(grown.later, 0);
    assert_near(grown.info.cloud_from_sensor[10], 1.0, 0.0);
    nonius_cloud_destroy(cloud);
    nonius_context_destroy(context);
}

static void the_callers_locale_and_rounding_change_nothing(void **state) {
    use_decimal_commas();
    fesetround(FE_UPWARD);
    NoniusContext *context = library_context(state);
    NoniusCloud *sheet = make_sheet(context, 1.0f);
    NoniusCloud *moved;
    assert_ok(run_on(context, WORDS("transform", "--translate", "0,0,1e-9"), sheet, &moved));
    assert_true(((const Vec3 *)library_column(moved, "position"))[0].z == 1.0f);
    assert_ok(run_on(context, WORDS("info"), sheet, NULL));
    assert_contains(nonius_context_report(context), "\"centroid\":[9.5,9.5,1]");
    assert_refused(nonius_run(context, WORDS("reconstruct", "--max-slope", "0.5"), NULL, 0, NULL),
                   NONIUS_ERROR_USAGE, "0.5");
    assert_string_equal(localeconv()->decimal_point, ",");
    assert_int_equal(fegetround(), FE_UPWARD);
    fesetround(FE_TONEAREST);
    setlocale(LC_NUMERIC, "C");
    nonius_cloud_destroy(moved);
    nonius_cloud_destroy(sheet);
    nonius_context_destroy(context);
}

typedef struct {
    NoniusContext *context;
    NoniusCloud *sheet;
    const char *command; /* That does not exist. */
    int mistakes;
} Caller;

static void *call_often(void *untyped) {
    Caller *caller = untyped;
    for (int i = 0; i < 25; i++) {
        NoniusCloud *coarse = NULL;
        NoniusCloudInfo info = {.struct_size = sizeof info};
        run_on(caller->context, WORDS(caller->command), caller->sheet, NULL);
        run_on(caller->context, WORDS("downsample", "--voxel", "2"), caller->sheet, &coarse);
        nonius_cloud_get_info(coarse, &info);
        nonius_cloud_destroy(coarse);
        caller->mistakes += info.point_count != POINTS / 4 || !strstr(nonius_last_error(), caller->command);
    }
    return NULL;
}

static void threads_share_a_context_but_not_their_errors(void **state) {
    NoniusContext *context = library_context(state);
    NoniusCloud *sheet = make_sheet(context, 1.0f);
    Caller callers[] = {{context, sheet, "first", 0}, {context, sheet, "second", 0}};
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, call_often, &callers[0]), 0);
    call_often(&callers[1]);
    pthread_join(thread, NULL);
    assert_int_equal(callers[0].mistakes + callers[1].mistakes, 0);
    nonius_cloud_destroy(sheet);
    nonius_context_destroy(context);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_BOTH_DEVICES(a_chain_runs_on_arrays_and_leaves_its_input),
        ON_BOTH_DEVICES(several_clouds_stand_for_inputs_and_options),
        ON_BOTH_DEVICES(views_in_memory_are_aligned_meshed_and_measured),
        ON_BOTH_DEVICES(a_mesh_keeps_its_triangles_and_origin_through_a_file),
        ON_BOTH_DEVICES(threads_share_a_context_but_not_their_errors),
        cmocka_unit_test(device_pointers_serve_the_callers_cuda_code),
        cmocka_unit_test_teardown(a_missing_or_full_gpu_is_named, fake_gpu_teardown),
        cmocka_unit_test(wrong_commands_are_named),
        cmocka_unit_test(wrong_arrays_are_named),
        cmocka_unit_test(structs_of_a_later_version_are_understood),
        cmocka_unit_test(the_callers_locale_and_rounding_change_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
