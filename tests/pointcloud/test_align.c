#include "base/random.h"
#include "pointcloud/align/align.h"
#include "pointcloud/align/poses_file.h"
#include "pointcloud/align/six.h"
#include "pointcloud/formats/cloud_file.h"
#include "pointcloud/transform.h"
#include "scanner/simulator/casting.h"
#include "tests/support/testing.h"

enum {
    POINTS = 2500
};

static const Pose IDENTITY = {{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}, {0, 0, 0}};
static const double NOISE_MM = 0.05;

static Cloud casting;

static int make_casting(void **state) {
    (void)state;
    Error error;
    return !casting_create(&casting, test_cpu(), &error);
}

static int free_casting(void **state) {
    (void)state;
    cloud_free(&casting);
    return 0;
}

static Vec3d random_vector(Random *random, double size) {
    const double x = random_normal(random);
    const double y = random_normal(random);
    return vec3d_scale(vec3d(x, y, random_normal(random)), size);
}

static Pose random_pose(uint64_t seed, double angle, double shift) {
    Random random = {seed};
    const Mat3d rotation = mat3d_rotation(random_vector(&random, angle));
    return (Pose){rotation, random_vector(&random, shift)};
}

/* Noisy points on the casting's faces that look towards an azimuth. */
static Cloud side_of_casting(double degrees) {
    const Vec3d towards = vec3d_normalized(vec3d(cos(degrees * PI / 180.0), sin(degrees * PI / 180.0), 0.4));
    Random random = {(uint64_t)degrees};
    Cloud cloud;
    Error error;
    assert_succeeds(cloud_create(&cloud, test_cpu(), POINTS, &error), error);
    for (uint32_t i = 0; i < POINTS;) {
        const uint32_t *corners = casting.triangles[random_below(&random, casting.triangle_count)].corners;
        const Vec3d a = vec3_widen(cloud_positions(&casting)[corners[0]]);
        const Vec3d b = vec3d_sub(vec3_widen(cloud_positions(&casting)[corners[1]]), a);
        const Vec3d normal = vec3d_cross(b, vec3d_sub(vec3_widen(cloud_positions(&casting)[corners[2]]), a));
        if (vec3d_dot(vec3d_normalized(normal), towards) > 0.15 &&
            3.0 * random_uniform(&random) < vec3d_length(normal)) {
            const Vec3d point = vec3d_add(a, vec3d_scale(b, random_uniform(&random)));
            cloud_positions(&cloud)[i++] = vec3d_narrow(vec3d_add(point, random_vector(&random, NOISE_MM)));
        }
    }
    return cloud;
}

/* 60 mm square, and bent about the x axis to this curvature. */
static Cloud sheet(double curvature, uint64_t seed) {
    Random random = {seed};
    Cloud cloud;
    Error error;
    assert_succeeds(cloud_create(&cloud, test_cpu(), POINTS, &error), error);
    for (uint32_t i = 0; i < POINTS; i++) {
        const double x = 60.0 * random_uniform(&random) - 30.0;
        const double angle = curvature * (60.0 * random_uniform(&random) - 30.0);
        const Vec3d point = vec3d(x, sin(angle) / curvature, (cos(angle) - 1.0) / curvature);
        cloud_positions(&cloud)[i] = vec3d_narrow(vec3d_add(point, random_vector(&random, NOISE_MM)));
    }
    return cloud;
}

static Cloud changed(Cloud cloud, Affine affine) {
    Error error;
    assert_succeeds(cloud_transform(&cloud, &affine, &error), error);
    return cloud;
}

static Cloud moved(Cloud cloud, Pose pose) {
    return changed(cloud, (Affine){pose.rotation, pose.translation});
}

static Cloud scaled(Cloud cloud, double x, double others) {
    return changed(cloud, (Affine){{{{x, 0, 0}, {0, others, 0}, {0, 0, others}}}, {0, 0, 0}});
}

/* Frees the cloud. */
static AlignView *view_of(Cloud cloud, Device *device) {
    Error error;
    assert_succeeds(cloud_move(&cloud, device, &error), error);
    AlignView *view = align_view_create(&cloud, NULL, &error);
    cloud_free(&cloud);
    assert_succeeds(view, error);
    return view;
}

static void free_views(AlignView **views, size_t count) {
    for (size_t i = 0; i < count; i++) {
        align_view_free(views[i]);
    }
}

/* How far a pose moves points that lie `radius` from zero, at most. */
static double displacement(Pose pose, double radius) {
    const Vec3d *r = pose.rotation.rows;
    return vec3d_length(pose.translation) + radius * sqrt(fabs(3.0 - r[0].x - r[1].y - r[2].z));
}

static IcpResult refine_nudged_sides(Device *device, Pose nudge) {
    AlignView *views[] = {view_of(side_of_casting(60), device),
                          view_of(moved(side_of_casting(100), nudge), device)};
    IcpResult result;
    Error error;
    assert_succeeds(align_icp(views[0], views[1], IDENTITY, NULL, &result, &error), error);
    free_views(views, 2);
    return result;
}

static void icp_undoes_a_nudge_alike_on_both_devices(void **state) {
    const Pose nudge = random_pose(1, 0.05, 2.0);
    const IcpResult result = refine_nudged_sides(test_device(state), nudge);
    assert_between(displacement(pose_multiply(result.fixed_from_moving, nudge), 50.0), 0.0, 0.1);
    assert_between(result.overlap, 0.6, 0.95);
    assert_between(result.rms, NOISE_MM, 4.0 * NOISE_MM);
    assert_int_equal(result.slide_count, 0);
    const IcpResult on_cpu = refine_nudged_sides(test_cpu(), nudge);
    assert_memory_equal(&result.fixed_from_moving, &on_cpu.fixed_from_moving, sizeof(Pose));
}

static void a_plane_slides_and_a_prior_holds_it(void **state) {
    Device *device = test_device(state);
    AlignView *views[] = {view_of(sheet(1e-6, 1), device), view_of(sheet(1e-6, 2), device)};
    const Pose start = {mat3d_identity(), {3.0, -2.0, 0.5}};
    IcpResult result;
    Error error;
    assert_succeeds(align_icp(views[0], views[1], start, NULL, &result, &error), error);
    assert_int_equal(result.slide_count, 3);
    for (int i = 0; i < 3; i++) {
        assert_near(fabs(result.slides[i].direction.z), result.slides[i].is_turn, 0.01);
    }
    assert_between(vec3d_length(vec3d_sub(result.fixed_from_moving.translation, vec3d(3, -2, 0))), 0.0, 0.01);
    assert_between(result.information.at[3][3], 0.0, 1e-4 * result.information.at[5][5]);

    /* A prior that is as sure of the height as the points are meets them half way. */
    const PoseInformation prior = {.at[5][5] = 1e5};
    const Pose raised = {mat3d_identity(), {0, 0, 0.04}};
    assert_succeeds(align_icp(views[0], views[1], raised, &(IcpSettings){.prior = &prior}, &result, &error),
                    error);
    assert_near(result.fixed_from_moving.translation.z, 0.04 * 1e5 / (1e5 + result.information.at[5][5]),
                0.004);

    assert_succeeds(
        align_icp(views[0], views[1], (Pose){mat3d_identity(), {0, 0, 99}}, NULL, &result, &error), error);
    assert_true(result.overlap == 0.0 && result.fixed_from_moving.translation.z == 99.0);
    free_views(views, 2);
}

static void a_cylinder_slides_along_and_about_its_axis(void **state) {
    Device *device = test_device(state);
    AlignView *views[] = {view_of(sheet(0.04, 1), device), view_of(sheet(0.04, 2), device)};
    Alignment alignment;
    Warnings warnings = {0};
    Error error;
    const AlignStart start = {.poses = (Pose[]){IDENTITY, IDENTITY}};
    assert_succeeds(align_views(views, 2, &start, &alignment, &error), error);
    const IcpResult *fit = &alignment.pairs[0].fit;
    assert_int_equal(fit->slide_count, 2);
    assert_true(fit->slides[0].is_turn != fit->slides[1].is_turn);
    assert_near(fabs(fit->slides[0].direction.x * fit->slides[1].direction.x), 1.0, 0.01);
    assert_near(fit->slides[fit->slides[1].is_turn].through.z, -25.0, 0.5);
    assert_succeeds(alignment_check(&alignment, (const char *[]){"a", "b"}, &warnings, &error), error);
    assert_contains(warnings.messages[0], "b can slide on a in 2 of 6 ways");
    alignment_free(&alignment);
    free_views(views, 2);
}

static void a_pair_in_metres_aligns_far_from_zero(void **state) {
    Device *device = test_device(state);
    const Pose poses[] = {random_pose(2, 2.0, 1e6), random_pose(3, 2.0, 1e6)};
    AlignView *views[2];
    for (int i = 0; i < 2; i++) {
        views[i] = view_of(moved(scaled(side_of_casting(60 + 70 * i), 1e-3, 1e-3), poses[i]), device);
    }
    AlignedPair pair;
    Error error;
    assert_succeeds(align_pair(views[0], views[1], &pair, &error), error);
    const Pose gap =
        pose_multiply(pose_inverse(poses[0]), pose_multiply(pair.fit.fixed_from_moving, poses[1]));
    assert_between(displacement(gap, 0.05), 0.0, 1.5e-4);
    assert_int_equal(pair.grade, GRADE_GOOD);
    free_views(views, 2);
}

static void check_poses(const Alignment *alignment, const Pose *view_from_part, int count) {
    for (int i = 0; i < count; i++) {
        const Pose placed = pose_multiply(alignment->poses[i], view_from_part[i]);
        assert_true(alignment->is_placed[i]);
        assert_between(displacement(pose_multiply(pose_inverse(view_from_part[0]), placed), 50.0), 0.0, 0.2);
    }
}

static void views_align_in_any_order_and_a_stranger_is_named(void **state) {
    Device *device = test_device(state);
    const double azimuths[] = {40, 160, 100};
    Pose poses[3];
    AlignView *views[4] = {[3] = view_of(scaled(side_of_casting(100), -1.0, 1.0), device)};
    for (int i = 0; i < 3; i++) {
        poses[i] = random_pose(i, 2.0, 300.0);
        views[i] = view_of(moved(side_of_casting(azimuths[i]), poses[i]), device);
    }
    Alignment alignment;
    Error error;
    assert_succeeds(align_views(views, 4, NULL, &alignment, &error), error);
    check_poses(&alignment, poses, 3);
    assert_fails_with(alignment_check(&alignment, (const char *[]){"a", "b", "c", "mirrored"}, NULL, &error),
                      error, "was found for mirrored,");
    alignment_free(&alignment);
    free_views(views, 4);
}

static void rough_poses_close_a_loop_and_rigid_sets_join(void **state) {
    enum {
        COUNT = 6
    };
    Device *device = test_device(state);
    Pose poses[COUNT];
    Pose starts[COUNT];
    AlignView *views[COUNT];
    for (int i = 0; i < COUNT; i++) {
        poses[i] = i ? random_pose(i, 0.03, 1.5) : IDENTITY;
        starts[i] = IDENTITY;
        views[i] = view_of(moved(side_of_casting(60 * i), poses[i]), device);
    }
    Alignment alignment;
    Error error;
    assert_succeeds(align_views(views, COUNT, &(AlignStart){.poses = starts}, &alignment, &error), error);
    check_poses(&alignment, poses, COUNT);
    assert_true(alignment.pair_count >= COUNT);
    alignment_free(&alignment);

    const int sets[COUNT] = {7, 7, 7, 3, 3, 3};
    for (int i = 0; i < COUNT; i++) {
        starts[i] = pose_multiply(i < 3 ? IDENTITY : random_pose(9, 2.0, 300.0), pose_inverse(poses[i]));
    }
    assert_succeeds(align_views(views, COUNT, &(AlignStart){starts, sets, true}, &alignment, &error), error);
    check_poses(&alignment, poses, COUNT);
    assert_memory_equal(alignment.poses, starts, 3 * sizeof(Pose));
    alignment_free(&alignment);
    free_views(views, COUNT);
}

/* Strips that float far before the other scan are near none of its points. Only its sensor can object. */
static void a_surface_in_space_that_was_seen_through_is_refused(void **state) {
    Device *device = test_device(state);
    Error error;
    for (int has_eye = 0; has_eye < 2; has_eye++) {
        Cloud clouds[] = {sheet(1e-6, 1), sheet(1e-6, 2)};
        for (uint32_t i = 0; i < POINTS; i++) {
            Vec3 *point = &cloud_positions(&clouds[1])[i];
            point->z += fabsf(point->x) > 17.0f ? 20.0f : 0.0f;
        }
        AlignView *views[2];
        for (int i = 0; i < 2; i++) {
            clouds[i].cloud_from_sensor.translation.z = 400.0;
            assert_succeeds(cloud_move(&clouds[i], device, &error), error);
            views[i] = align_view_create(&clouds[i], &(AlignViewSettings){.is_oriented = has_eye}, &error);
            assert_succeeds(views[i], error);
            cloud_free(&clouds[i]);
        }
        AlignedPair pair;
        assert_succeeds(align_pair_from(views[0], views[1], IDENTITY, &pair, &error), error);
        assert_int_equal(pair.grade == GRADE_REFUSED, has_eye);
        free_views(views, 2);
    }
}

static void points_that_form_no_surface_are_refused(void **state) {
    Device *device = test_device(state);
    Cloud cloud;
    Error error;
    assert_succeeds(cloud_create(&cloud, device, 500, &error), error);
    device_fill(device, cloud_positions(&cloud), 0, 500 * sizeof(Vec3));
    assert_fails_with(align_view_create(&cloud, NULL, &error), error, "no surface");
    device_fill(device, cloud_positions(&cloud), 0xFF, 497 * sizeof(Vec3));
    assert_fails_with(align_view_create(&cloud, NULL, &error), error, "it has 3 points");
    cloud_free(&cloud);
}

static void the_adjoint_moves_a_motion_between_frames(void **state) {
    (void)state;
    const Pose a_from_b = random_pose(4, 1.0, 30.0);
    const Vec6 in_b = {{1e-6, -2e-6, 3e-6, 2e-6, 1e-6, -4e-6}};
    const Pose in_a =
        pose_multiply(a_from_b, pose_multiply(pose_of_motion(in_b, 5.0), pose_inverse(a_from_b)));
    const Mat6 adjoint = motion_adjoint(a_from_b, 9.0, 5.0);
    for (int i = 0; i < 6; i++) {
        assert_near(mat6_apply(&adjoint, in_b).at[i], motion_of_pose(in_a, 9.0).at[i], 1e-10);
    }
}

static void picked_points_give_a_pose(void **state) {
    (void)state;
    const Pose truth = random_pose(5, 2.0, 1e4);
    const Vec3d moving[] = {{0, 0, 0}, {50, 0, 0}, {100, 0, 1}, {20, 40, 9}};
    Vec3d fixed[4];
    for (int i = 0; i < 4; i++) {
        fixed[i] = pose_apply(truth, moving[i]);
    }
    Pose pose;
    Error error;
    assert_succeeds(align_picked_points(fixed, moving, 4, &pose, &error), error);
    assert_between(displacement(pose_multiply(pose_inverse(truth), pose), 1.0), 0.0, 1e-6);
    assert_fails_with(align_picked_points(fixed, moving, 3, &pose, &error), error, "on a line");
    assert_fails_with(align_picked_points(fixed, moving, 2, &pose, &error), error, "three or more");
    const Vec3d swapped[] = {moving[3], moving[1], moving[0], moving[2]};
    assert_fails_with(align_picked_points(fixed, swapped, 4, &pose, &error), error, "different shapes");
}

static void poses_come_back_from_their_file(void **state) {
    (void)state;
    const Path path = test_path("poses.yaml");
    const char *files[] = {"scans/a: \"b\" #1.ply", "\xC3\xA4.ply", "- [c].ply"};
    Pose read[3];
    Error error;
    for (uint64_t seed = 0; seed < 20; seed++) {
        const Pose poses[] = {random_pose(seed, 2.0, 1e7), random_pose(seed + 50, 1e-9, 1e-9), IDENTITY};
        assert_succeeds(poses_write(path.text, files, poses, 3, &error), error);
        assert_succeeds(poses_read(path.text, (const char *[]){files[1], files[0]}, read, 2, &error), error);
        assert_memory_equal(&read[0], &poses[1], sizeof(Pose));
        assert_memory_equal(&read[1], &poses[0], sizeof(Pose));
    }
    assert_succeeds(poses_read(path.text, (const char *[]){"x", "y", "z"}, read, 3, &error), error);
    assert_fails_with(poses_read(path.text, (const char *[]){"x", "y"}, read, 2, &error), error,
                      "3 poses for 2");
    assert_fails_with(poses_read(path.text, (const char *[]){"x", files[0], "z"}, read, 3, &error), error,
                      "not at its place");
    static const char *const faults[][2] = {
        {"format: 2\nviews: []", "format"},
        {"format: 1\nviews: [transform: [1, 0]]", "16 numbers"},
        {"format: 1\nviews: [transform: [[2,0,0,0], [0,2,0,0], [0,0,2,0], [0,0,0,1]]]", "scales"},
        {"format: 1\nviews: [transform: [1,0,0,0, 0,1,0,0, 0,0,-1,0, 0,0,0,1]]", "mirrors"},
        {"format: 1\nviews: [transform: [1,0,0,0, 0,1,0,0, 0,0,1,0, 5,6,7,1]]", "row by row"},
    };
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        assert_fails_with(poses_read(test_write_text("bad.yaml", faults[i][0]).text, NULL, read, 1, &error),
                          error, faults[i][1]);
    }
}

/* Frees the cloud. */
static Path saved(Cloud cloud, const char *name) {
    const Path path = test_path(name);
    Error error;
    assert_succeeds(cloud_write(path.text, &cloud, ENCODING_BINARY, NULL, &error), error);
    cloud_free(&cloud);
    return path;
}

static void the_command_merges_and_hands_on_its_poses(void **state) {
    (void)state;
    const Path a = saved(side_of_casting(60), "a.ply");
    const Path b = saved(moved(side_of_casting(100), (Pose){mat3d_identity(), {500, 0, 0}}), "b.ply");
    const Path poses = test_path("found.yaml");
    const Path out = test_path("out.ply");
    Run run = NONIUS("align", a.text, b.text, "--fixed-points", "0,0,0; 50,0,0; 0,40,0", "--moving-points",
                     "501,0,0,550,1,0,500,40,2", "--save-poses", poses.text, "--json");
    assert_ran(run);
    assert_near(json_number(run.json, "transforms/0/0"), 1.0, 0.0);
    assert_near(json_number(run.json, "transforms/1/3"), -500.0, 0.3);
    assert_string_equal(json_at(run.json, "pairs/0/grade")->valuestring, "good");
    assert_ran(NONIUS("align", a.text, b.text, "--poses", poses.text, "then", "transform", "--scale", "2",
                      "-o", out.text));
    run = NONIUS("info", out.text, "--json");
    assert_near(json_number(run.json, "points"), 2 * POINTS, 0.0);
    assert_between(json_number(run.json, "max/0"), 120.0, 152.0);

    run = NONIUS("align", a.text, saved(sheet(0.04, 1), "sheet.ply").text, "-o", out.text);
    assert_int_equal(run.status, 1);
    assert_contains(run.messages, "do not fit together");
    assert_int_equal(NONIUS("align", a.text).status, 2);
    assert_int_equal(
        NONIUS("align", a.text, b.text, "--fixed-points", "1,2", "--moving-points", "1,2").status, 2);
}

static void the_real_pair_meets_its_published_pose(void **state) {
    Device *device = test_device(state);
    const Path paths[] = {test_data("clouds/bunny/bun000.ply"), test_data("clouds/bunny/bun045.ply")};
    Bytes text;
    Error error;
    assert_succeeds(file_read(test_data("clouds/bunny/answers.json").text, 1 << 20, &text, &error), error);
    cJSON *answers = cJSON_Parse((char *)text.data);
    const cJSON *rows = json_at(answers, "registration/published_source_to_target");
    double numbers[16];
    for (int i = 0; i < 16; i++) {
        numbers[i] = cJSON_GetArrayItem(cJSON_GetArrayItem(rows, i / 4), i % 4)->valuedouble;
    }
    cJSON_Delete(answers);
    free(text.data);
    Pose published;
    assert_succeeds(pose_from_numbers(numbers, &published, &error), error);
    const Pose poses[] = {IDENTITY, random_pose(6, 2.0, 0.5)};
    AlignView *views[2];
    for (int i = 0; i < 2; i++) {
        Cloud cloud;
        assert_succeeds(cloud_read(paths[i].text, test_cpu(), &cloud, NULL, &error), error);
        views[i] = view_of(moved(cloud, poses[i]), device);
    }
    AlignedPair pair;
    assert_succeeds(align_pair(views[0], views[1], &pair, &error), error);
    const Pose gap =
        pose_multiply(pose_inverse(published), pose_multiply(pair.fit.fixed_from_moving, poses[1]));
    assert_between(displacement(gap, 0.0), 0.0, 3e-4);
    assert_between(displacement((Pose){gap.rotation, {0, 0, 0}}, 180.0 / PI), 0.0, 0.25);
    assert_int_equal(pair.grade, GRADE_GOOD);
    free_views(views, 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_BOTH_DEVICES(icp_undoes_a_nudge_alike_on_both_devices),
        ON_BOTH_DEVICES(a_plane_slides_and_a_prior_holds_it),
        ON_BOTH_DEVICES(a_cylinder_slides_along_and_about_its_axis),
        ON_BOTH_DEVICES(a_pair_in_metres_aligns_far_from_zero),
        ON_BOTH_DEVICES(views_align_in_any_order_and_a_stranger_is_named),
        ON_BOTH_DEVICES(rough_poses_close_a_loop_and_rigid_sets_join),
        ON_BOTH_DEVICES(a_surface_in_space_that_was_seen_through_is_refused),
        ON_BOTH_DEVICES(points_that_form_no_surface_are_refused),
        ON_BOTH_DEVICES(the_real_pair_meets_its_published_pose),
        cmocka_unit_test(the_adjoint_moves_a_motion_between_frames),
        cmocka_unit_test(picked_points_give_a_pose),
        cmocka_unit_test(poses_come_back_from_their_file),
        cmocka_unit_test(the_command_merges_and_hands_on_its_poses),
    };
    return cmocka_run_group_tests(tests, make_casting, free_casting);
}
