/* Trimming a shot, placing shots of shapes that can slide, finding the next view, and a recording's log. */
#include "app/handheld/fused.h"
#include "app/handheld/guide.h"
#include "app/handheld/log.h"
#include "app/handheld/placing.h"
#include "app/handheld/trim.h"
#include "base/quaternion.h"
#include "base/random.h"
#include "pointcloud/summary.h"
#include "tests/support/cloud_files.h"
#include "tests/support/testing.h"

enum {
    SIDE = 70
};

static const double DEPTH_MM = 450.0;

/* Down the rows: a roof's two sides, a gap, and a wall whose first row has the normal of an outline. */
static void outlines_are_trimmed_and_edges_kept(void **state) {
    static const char NORMALS[] = "^^^^^^^vvvvv  ^------";
    static const char DROPPED[] = "..............xx.....";
    const uint32_t height = sizeof NORMALS - 1;
    Error error;
    Cloud scan;
    assert_succeeds(cloud_create(&scan, test_cpu(), (uint64_t)SIDE * height, &error), error);
    scan.width = SIDE;
    scan.height = height;
    Vec3 *normals = cloud_add_column(&scan, &NORMAL_COLUMN, &error);
    assert_succeeds(normals, error);
    for (uint32_t i = 0; i < scan.count; i++) {
        const char row = NORMALS[i / SIDE];
        const float slope = row == ' ' ? NAN : (float)((row == '^') - (row == 'v'));
        normals[i] = vec3_normalized(vec3(0, slope, -1));
        cloud_positions(&scan)[i] = vec3(0, 0, (float)DEPTH_MM);
    }
    assert_succeeds(cloud_move(&scan, test_device(state), &error), error);
    trim_outlines(&scan);
    assert_succeeds(cloud_move(&scan, test_cpu(), &error), error);
    for (uint32_t i = 0; i < scan.count; i++) {
        assert_int_equal(vec3_is_finite(cloud_positions(&scan)[i]), DROPPED[i / SIDE] != 'x');
    }
    cloud_free(&scan);
}

/* Heights over the model's (x, y), seen from above. */
static double plane(double x, double y) {
    (void)x, (void)y;
    return 0.0;
}

static double pipe_along_x(double x, double y) {
    (void)x;
    return sqrt(80.0 * 80.0 - y * y) - 80.0;
}

static Pose looking_down_at(double x) {
    return (Pose){mat3d_rotation(vec3d(PI, 0, 0)), {x, 0, DEPTH_MM}};
}

static Cloud shot_of(Device *device, double (*height)(double, double), Pose model_from_scanner) {
    Error error;
    Cloud cloud;
    Random random = random_stream(1, (uint64_t)model_from_scanner.translation.x);
    assert_succeeds(cloud_create(&cloud, test_cpu(), (uint64_t)SIDE * SIDE, &error), error);
    Vec3 *normals = cloud_add_column(&cloud, &NORMAL_COLUMN, &error);
    assert_succeeds(normals, error);
    const Pose back = pose_inverse(model_from_scanner);
    for (int i = 0; i < SIDE * SIDE; i++) {
        const int row = i / SIDE;
        const double x = model_from_scanner.translation.x + i % SIDE - 0.5 * SIDE;
        const double y = row - 0.5 * SIDE;
        const Vec3d normal = vec3d_normalized(vec3d(0, height(x, y - 0.5) - height(x, y + 0.5), 1));
        cloud_positions(&cloud)[i] =
            vec3d_narrow(pose_apply(back, vec3d(x, y, height(x, y) + 0.03 * random_normal(&random))));
        normals[i] = vec3d_narrow(mat3d_apply(back.rotation, normal));
    }
    assert_succeeds(cloud_move(&cloud, device, &error), error);
    return cloud;
}

static void assert_placed(Pose pose, double x) {
    const Vec3d middle = pose_apply(pose, vec3d(0, 0, DEPTH_MM));
    assert_near(middle.x, x, 0.05);
    assert_near(middle.y, 0.0, 0.1);
    assert_near(middle.z, 0.0, 0.03);
    assert_near(mat3d_apply(pose.rotation, vec3d(1, 0, 0)).y, 0.0, 2e-3);
}

/* Odometry is right along the surface, and a millimetre off across it. */
static void check_no_sliding(Device *device, double (*height)(double, double), int slides) {
    static FusedModel model;
    Error error;
    const double step_mm = 25.0;
    fused_start(&model, device, 0.0, true);
    for (int i = 0; i < 3; i++) {
        ShotRecord record = {.model_from_scanner = looking_down_at(i * step_mm)};
        Cloud shot = shot_of(device, height, record.model_from_scanner);
        AlignView *view = align_view_create(&shot, &(AlignViewSettings){.is_oriented = true}, &error);
        assert_succeeds(view, error);
        if (i > 0) {
            PoseGuess guess = {record.model_from_scanner, 2.0, 0.004, DEPTH_MM};
            guess.model_from_scanner.translation.z += 1.0;
            assert_succeeds(place_anywhere(model.view, view, vec3d(0, 0, -1), &record, &error), error);
            assert_int_equal(record.verdict, SHOT_NOT_FOUND);
            PoseGuess afar = guess;
            afar.model_from_scanner.translation.x += 200.0;
            assert_succeeds(place_near(model.view, view, &afar, &record, &error), error);
            assert_int_equal(record.verdict, SHOT_APART);
            assert_succeeds(place_near(model.view, view, &guess, &record, &error), error);
            assert_int_equal(record.verdict, SHOT_FUSED);
            assert_int_equal(record.slides, slides);
            assert_placed(record.model_from_scanner, i * step_mm);
        }
        assert_succeeds(fused_add(&model, &shot, &record, NULL, &error) &&
                            fused_settle(&model, &shot, view, record.model_from_scanner, NULL, &error),
                        error);
        cloud_free(&shot);
    }
    assert_succeeds(fused_refine(&model, NULL, &error), error);
    CloudSummary summary;
    assert_succeeds(cloud_summarize(&model.surface, &summary, &error), error);
    assert_near(summary.max.x - summary.min.x, SIDE + 2 * step_mm, model.volume.voxel);
    assert_int_equal(model.kept_count, 0);
    fused_free(&model);
}

static void a_plane_does_not_slide(void **state) {
    check_no_sliding(test_device(state), plane, 3);
}

static void a_pipe_does_not_slide(void **state) {
    check_no_sliding(test_device(state), pipe_along_x, 2);
}

/* A plate 20 mm above a table, seen from aside: its shadow lies towards +x. */
static Cloud shadowed_table(Device *device, Pose model_from_scanner) {
    const int side = 200;
    const Vec3d eye = model_from_scanner.translation;
    Error error;
    Cloud cloud;
    assert_succeeds(cloud_create(&cloud, test_cpu(), (uint64_t)side * side, &error), error);
    for (int i = 0; i < side * side; i++) {
        const int row = i / side;
        const Vec3d floor = vec3d(1.4 * (i % side - 0.5 * side), 1.4 * (row - 0.5 * side), -1.0);
        const Vec3d above = vec3d_add(floor, vec3d_scale(vec3d_sub(eye, floor), 20.0 / eye.z));
        const bool is_plate = fabs(above.x) < 20.0 && fabs(above.y) < 20.0;
        cloud_positions(&cloud)[i] =
            vec3d_narrow(pose_apply(pose_inverse(model_from_scanner), is_plate ? above : floor));
    }
    assert_succeeds(cloud_move(&cloud, device, &error), error);
    return cloud;
}

static Viewpoint view_from_aside(void) {
    const Pose tilt = {.rotation = mat3d_rotation(vec3d(0, -0.7, 0))};
    return (Viewpoint){pose_multiply(tilt, looking_down_at(0.0)), DEPTH_MM};
}

/* Its unseen voxels are on the CPU. */
static Guide guide_over_shadow(Device *device, NextView *next) {
    Error error;
    Guide guide = {{.first = {.fx = 1000, .cx = 280}, .second_from_first = {mat3d_identity(), {-100, 0, 0}}},
                   .new_view_degrees = 10.0};
    const Viewpoint view = view_from_aside();
    Cloud shot = shadowed_table(device, view.model_from_scanner);
    assert_true(guide_is_new(&guide, view));
    assert_succeeds(
        guide_add(&guide, &shot, view, next, &error) && cloud_move(&guide.unseen, test_cpu(), &error), error);
    cloud_free(&shot);
    return guide;
}

static void the_next_view_looks_into_the_shadow(void **state) {
    Error error;
    NextView next;
    const Viewpoint view = view_from_aside();
    Guide guide = guide_over_shadow(test_device(state), &next);
    assert_false(guide_is_new(&guide, view));
    assert_true(next.has_view && guide_is_new(&guide, (Viewpoint){next.model_from_scanner, DEPTH_MM}));
    assert_between(next.model_from_scanner.translation.x, 0.0, DEPTH_MM);
    assert_between(next.model_from_scanner.translation.z, 0.0, DEPTH_MM);

    const Vec3d on_and_under_the_table[] = {{60, 50, 0}, {60, 50, -40}};
    for (int i = 0; i < 2; i++) {
        const Vec3d point = pose_apply(pose_inverse(view.model_from_scanner), on_and_under_the_table[i]);
        double hidden = NAN;
        assert_succeeds(guide_hidden_share(&guide, &(LitPoint){vec3d_narrow(point), 0}, 1,
                                           view.model_from_scanner, &hidden, &error),
                        error);
        assert_true(hidden == i);
    }

    assert_between(guide.unseen.count, 20, 400);
    for (uint32_t i = 0; i < guide.unseen.count; i++) {
        assert_between(cloud_positions(&guide.unseen)[i].x, -25.0, 45.0);
        assert_between(cloud_positions(&guide.unseen)[i].y, -25.0, 25.0);
    }
    guide_free(&guide);
}

static void both_devices_find_the_same_unseen(void **state) {
    (void)state;
    NextView next[2];
    Guide on_gpu = guide_over_shadow(test_gpu(), &next[0]);
    Guide on_cpu = guide_over_shadow(test_cpu(), &next[1]);
    assert_same_columns(&on_gpu.unseen, &on_cpu.unseen);
    assert_memory_equal(&next[0].model_from_scanner, &next[1].model_from_scanner, sizeof(Pose));
    guide_free(&on_gpu);
    guide_free(&on_cpu);
}

static void log_lines_read_back_exactly_and_survive_damage(void **state) {
    (void)state;
    static LogLine parsed;
    Random random = random_stream(7, 0);
    Error error;
    FILE *stream = platform_open(test_path("log").text, "w+b");
    assert_non_null(stream);
    for (int round = 0; round < 500; round++) {
        const double x = random_normal(&random) * pow(10.0, random_below(&random, 12) - 8.0);
        const SourceEvent event = {SOURCE_SAMPLE,
                                   .sample = {(int64_t)(random_bits(&random) >> 3), {x, 1, 2}, {3, 4, -x}}};
        char line[256] = "";
        rewind(stream);
        log_put_event(stream, &event, 0);
        rewind(stream);
        assert_non_null(fgets(line, sizeof line, stream));
        const size_t length = strcspn(line, "\n");
        line[length] = '\0';
        assert_succeeds(log_parse_event(line, &parsed, &error), error);
        assert_memory_equal(&parsed.event.sample, &event.sample, sizeof event.sample);

        line[random_below(&random, (uint32_t)length)] = (char)random_below(&random, 256);
        error.message[0] = '\0';
        assert_true(log_parse_event(line, &parsed, &error) || error.message[0]);
        assert_false(log_parse_head(line, round % 2, &(HandheldSource){0}, &error));
    }
    fclose(stream);
    assert_fails_with(log_parse_head("nonius-handheld 2", 0, &(HandheldSource){0}, &error), error,
                      "format 2");
    assert_fails_with(log_parse_event("imu 5 1 2 3", &parsed, &error), error, "numbers");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_BOTH_DEVICES(outlines_are_trimmed_and_edges_kept),
        ON_BOTH_DEVICES(a_plane_does_not_slide),
        ON_BOTH_DEVICES(a_pipe_does_not_slide),
        ON_BOTH_DEVICES(the_next_view_looks_into_the_shadow),
        cmocka_unit_test(both_devices_find_the_same_unseen),
        cmocka_unit_test(log_lines_read_back_exactly_and_survive_damage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
