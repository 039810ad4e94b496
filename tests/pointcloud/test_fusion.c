#include "base/random.h"
#include "pointcloud/filled.h"
#include "pointcloud/fusion/one_cloud.h"
#include "pointcloud/mesh/crossings.h"
#include "pointcloud/mesh/simplify.h"
#include "tests/support/solids.h"
#include "tests/support/testing.h"

static const Pose IDENTITY = {{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}, {0, 0, 0}};
static const MeshSettings OPEN = {0};
static const MeshSettings WATERTIGHT = {.watertight = true};

static Error error;

/* These take over what they are given. */
static void add(Tsdf *tsdf, Cloud view, Pose pose) {
    assert_succeeds(cloud_move(&view, tsdf->device, &error) && tsdf_add(tsdf, &view, pose, NULL, &error),
                    error);
    cloud_free(&view);
}

static Cloud finish(Tsdf *tsdf, MeshSettings settings) {
    Cloud mesh;
    assert_succeeds(tsdf_extract_mesh(tsdf, &settings, &mesh, NULL, &error) &&
                        cloud_move(&mesh, test_cpu(), &error),
                    error);
    tsdf_free(tsdf);
    return mesh;
}

static Cloud mesh_of(Device *device, Cloud view, double voxel, MeshSettings settings) {
    Tsdf tsdf = tsdf_start(device, voxel);
    add(&tsdf, view, IDENTITY);
    return finish(&tsdf, settings);
}

static Cloud mesh_of_bare(Device *device, Cloud cloud, double voxel, MeshSettings settings) {
    Tsdf tsdf;
    cloud_remove_column(&cloud, NORMAL_COLUMN.name);
    assert_succeeds(cloud_move(&cloud, device, &error) &&
                        tsdf_from_cloud(&tsdf, &cloud, voxel, NORMALS_AUTO, &error),
                    error);
    cloud_free(&cloud);
    return finish(&tsdf, settings);
}

/* Of the measured points. */
static double rms_from_sphere(const Cloud *cloud, Vec3d centre, double radius) {
    const uint8_t *filled = cloud_column(cloud, &FILLED_COLUMN);
    double sum = 0.0;
    uint32_t count = 0;
    for (uint32_t i = 0; i < cloud->count; i++) {
        const Vec3d offset =
            vec3d_add(vec3_widen(cloud_positions(cloud)[i]), vec3d_sub(cloud->origin, centre));
        const bool is_measured = !filled || !filled[i];
        sum += is_measured ? pow(vec3d_length(offset) - radius, 2) : 0.0;
        count += is_measured;
    }
    return sqrt(sum / count);
}

static void check_solid(Cloud *mesh, double volume, double tolerance) {
    const MeshShape shape = check_manifold(mesh);
    assert_int_equal(shape.border_edges, 0);
    assert_int_equal(shape.euler, 2);
    assert_near(shape.volume / volume, 1.0, tolerance);
    cloud_free(mesh);
}

static double ball_volume(double radius, double cut) {
    return 4.0 / 3.0 * PI * pow(radius, 3) * (1.0 - cut * cut * (3.0 - 2.0 * cut));
}

static void posed_views_make_one_ball_in_any_unit_and_far_away(void **state) {
    const double radii[] = {1e-3, 50.0};
    for (size_t i = 0; i < COUNT_OF(radii); i++) {
        const Vec3d centre = i ? vec3d(4e9, -3e9, 1e9) : vec3d(0, 0, 0);
        const Ball half = {.radius = radii[i], .count = 3000, .cut = 0.4};
        Tsdf tsdf = tsdf_start(test_device(state), 0.0);
        add(&tsdf, ball_cloud(&half), (Pose){mat3d_identity(), centre});
        Cloud so_far;
        assert_succeeds(tsdf_extract_cloud(&tsdf, &so_far, &error) && cloud_move(&so_far, test_cpu(), &error),
                        error);
        assert_between(rms_from_sphere(&so_far, centre, half.radius) / tsdf.voxel, 0.0, 0.02);
        assert_near(vec3_dot(*(Vec3 *)cloud_column(&so_far, &NORMAL_COLUMN),
                             vec3_normalized(*cloud_positions(&so_far))),
                    1.0, 0.2);
        cloud_free(&so_far);
        add(&tsdf, ball_cloud(&half), (Pose){mat3d_rotation(vec3d(3.0, 0.2, 0)), centre});
        Cloud mesh = finish(&tsdf, OPEN);
        /* Plain distances to tangent planes would leave it 0.9% too large. */
        assert_between(rms_from_sphere(&mesh, centre, half.radius) / half.radius, 0.0, 0.003);
        check_solid(&mesh, ball_volume(half.radius, 0.0), 0.015);
    }
}

static void points_count_by_sigma_and_colours_are_averaged(void **state) {
    Tsdf tsdf = tsdf_start(test_device(state), 1.0);
    add(&tsdf, ball_cloud(&(Ball){.radius = 12.0, .count = 6000, .sigma = 0.1f, .color = {200, 0, 50, 255}}),
        IDENTITY);
    add(&tsdf,
        ball_cloud(&(Ball){.radius = 12.3, .count = 6000, .sigma = 0.3f, .color = {200, 100, 50, 255}}),
        IDENTITY);
    Cloud mesh = finish(&tsdf, OPEN);
    assert_between(rms_from_sphere(&mesh, vec3d(0, 0, 0), 12.03), 0.0, 0.02);
    const Color *colors = cloud_column(&mesh, &COLOR_COLUMN);
    for (uint32_t i = 0; i < mesh.count; i++) {
        CHECK(colors[i].red == 200 && colors[i].blue == 50 && colors[i].green < 60, "vertex %u is off colour",
              i);
    }
    cloud_free(&mesh);
}

static void a_thin_wall_keeps_its_thickness(void **state) {
    Tsdf tsdf = tsdf_start(test_device(state), 1.0);
    const Pose tilt = {mat3d_rotation(vec3d(0.4, 0.3, 0.1)), {0, 0, 0}};
    add(&tsdf, box_cloud(vec3d(24, 24, 1.5), 0.5), tilt);
    Cloud mesh = finish(&tsdf, OPEN);
    for (uint32_t i = 0; i < mesh.count; i++) {
        const Vec3d point = pose_apply(pose_inverse(tilt), vec3_widen(cloud_positions(&mesh)[i]));
        if (fabs(point.x) < 9 && fabs(point.y) < 9) {
            assert_near(fabs(point.z), 0.75, 0.2);
        }
    }
    check_solid(&mesh, 24 * 24 * 1.5, 0.1);
}

static void an_unseen_underside_is_closed_flat_and_marked(void **state) {
    const Ball dome = {.radius = 14.0, .count = 9000, .cut = 0.3};
    Cloud open = mesh_of(test_device(state), ball_cloud(&dome), 1.0, OPEN);
    assert_int_equal(check_manifold(&open).euler, 1);
    cloud_free(&open);
    Cloud mesh = mesh_of(test_device(state), ball_cloud(&dome), 1.0, WATERTIGHT);
    const uint8_t *filled = cloud_column(&mesh, &FILLED_COLUMN);
    for (uint32_t i = 0; i < mesh.count; i++) {
        const Vec3 point = cloud_positions(&mesh)[i];
        CHECK(filled[i] ? fabsf(point.z + 5.6f) < 1.5f : fabsf(vec3_length(point) - 14.0f) < 0.3f,
              "vertex %u at height %g is marked %d", i, point.z, filled[i]);
    }
    check_solid(&mesh, ball_volume(dome.radius, dome.cut), 0.02);
}

static void crumbs_and_inner_shells_are_dropped(void **state) {
    Tsdf tsdf = tsdf_start(test_device(state), 1.0);
    add(&tsdf, ball_cloud(&(Ball){.radius = 18.0, .count = 9000}), IDENTITY);
    add(&tsdf, ball_cloud(&(Ball){.radius = 6.0, .count = 1000}), IDENTITY);
    add(&tsdf, ball_cloud(&(Ball){.centre = {30, 0, 0}, .radius = 1.2, .count = 50}), IDENTITY);
    Cloud mesh = finish(&tsdf, WATERTIGHT);
    check_solid(&mesh, ball_volume(18.0, 0.0), 0.005);
}

/* Random normals put every case of marching cubes beside every other. */
static Cloud foam(void) {
    Cloud cloud = ball_cloud(&(Ball){.radius = 1.0, .count = 2500});
    Vec3 *normals = cloud_column(&cloud, &NORMAL_COLUMN);
    Random random = {7};
    for (uint32_t i = 0; i < cloud.count; i++) {
        const uint32_t other = (uint32_t)(random_uniform(&random) * cloud.count);
        cloud_positions(&cloud)[i] = vec3_scale(normals[i], 8.0f * cbrtf((float)random_uniform(&random)));
        normals[i] = normals[other];
    }
    return cloud;
}

static void even_nonsense_gives_a_manifold_and_the_same_bits_everywhere(void **state) {
    for (int watertight = 0; watertight < 2; watertight++) {
        const MeshSettings settings = {.watertight = watertight, .triangles = 3000};
        Cloud mesh = mesh_of(test_device(state), foam(), 1.0, settings);
        Cloud again = mesh_of(test_cpu(), foam(), 1.0, settings);
        assert_int_equal(check_manifold(&mesh).border_edges == 0, watertight);
        assert_int_equal(mesh.count, again.count);
        assert_int_equal(mesh.triangle_count, again.triangle_count);
        assert_memory_equal(cloud_positions(&mesh), cloud_positions(&again), mesh.count * sizeof(Vec3));
        assert_memory_equal(mesh.triangles, again.triangles, mesh.triangle_count * sizeof(Triangle));
        cloud_free(&mesh);
        cloud_free(&again);
    }
}

static void a_bare_cloud_may_be_uneven_noisy_and_have_strays(void **state) {
    Cloud cloud = ball_cloud(&(Ball){.radius = 10.0, .count = 12000});
    Random random = {3};
    for (uint32_t i = 0; i < cloud.count; i++) {
        Vec3 *point = &cloud_positions(&cloud)[i];
        const bool is_dropped = point->z < 0.0f && random_uniform(&random) < 0.9;
        const double scale =
            i % 100 == 0 ? 2.0 * random_uniform(&random) : 1.0 + 0.003 * random_normal(&random);
        *point = vec3_scale(*point, is_dropped ? NAN : (float)scale);
    }
    Cloud mesh = mesh_of_bare(test_device(state), cloud, 0.0, WATERTIGHT);
    assert_between(rms_from_sphere(&mesh, vec3d(0, 0, 0), 10.0), 0.0, 0.05);
    check_solid(&mesh, ball_volume(10.0, 0.0), 0.01);
}

static void a_bare_plate_faces_outward_on_both_sides(void **state) {
    Cloud mesh = mesh_of_bare(test_device(state), box_cloud(vec3d(20, 15, 2), 0.5), 0.0, OPEN);
    check_solid(&mesh, 20 * 15 * 2, 0.05);
}

static void simplifying_keeps_the_shape_the_border_and_the_mark(void **state) {
    const Ball dome = {.radius = 14.0, .count = 9000, .cut = 0.3, .color = {10, 20, 30, 255}};
    for (int watertight = 0; watertight < 2; watertight++) {
        Cloud mesh = mesh_of(test_device(state), ball_cloud(&dome), 1.0, (MeshSettings){watertight, 600});
        assert_between(mesh.triangle_count, 599, 600);
        assert_int_equal(check_manifold(&mesh).euler, 1 + watertight);
        assert_between(rms_from_sphere(&mesh, vec3d(0, 0, 0), 14.0), 0.0, 0.12);
        const Vec3 *points = cloud_positions(&mesh);
        const uint8_t *filled = cloud_column(&mesh, &FILLED_COLUMN);
        double areas[2] = {0};
        for (uint32_t i = 0; i < mesh.triangle_count; i++) {
            const uint32_t *c = mesh.triangles[i].corners;
            const Vec3 normal =
                vec3_cross(vec3_sub(points[c[1]], points[c[0]]), vec3_sub(points[c[2]], points[c[0]]));
            const bool is_filled = filled && (filled[c[0]] | filled[c[1]] | filled[c[2]]);
            CHECK(is_filled || vec3_dot(normal, points[c[0]]) > 0.0f, "triangle %u is flipped", i);
            areas[is_filled] += 0.5 * vec3_length(normal);
        }
        assert_near(areas[0] / (0.7 * 4.0 * PI * 14.0 * 14.0), 1.0, 0.04);
        assert_int_equal(((Color *)cloud_column(&mesh, &COLOR_COLUMN))[mesh.count - 1].blue, 30);
        cloud_free(&mesh);
    }
}

static uint32_t count_crossings(const Cloud *mesh) {
    uint32_t count;
    assert_succeeds(mesh_find_crossings(mesh, NULL, &count, &error), error);
    return count;
}

static void simplifying_keeps_the_sides_of_a_thin_shell_apart(void **state) {
    Tsdf tsdf = tsdf_start(test_device(state), 1.0);
    Cloud inner = ball_cloud(&(Ball){.radius = 10.5, .count = 4000});
    Vec3 *normals = cloud_column(&inner, &NORMAL_COLUMN);
    for (uint32_t i = 0; i < inner.count; i++) {
        normals[i] = vec3_scale(normals[i], -1.0f);
    }
    add(&tsdf, inner, IDENTITY);
    add(&tsdf, ball_cloud(&(Ball){.radius = 12.0, .count = 4000}), IDENTITY);
    Cloud mesh = finish(&tsdf, (MeshSettings){.triangles = 60});
    assert_between(mesh.triangle_count, 8, 150);
    assert_int_equal(check_manifold(&mesh).euler, 4);
    assert_int_equal(count_crossings(&mesh), 0);
    *cloud_positions(&mesh) = vec3_scale(*cloud_positions(&mesh), -2.0f);
    CHECK(count_crossings(&mesh) > 0, "a vertex was pulled through the shell unnoticed");
    cloud_free(&mesh);
}

static void simplifying_stops_where_the_topology_would_change(void **state) {
    Tsdf tsdf = tsdf_start(test_device(state), 1.0);
    add(&tsdf, ball_cloud(&(Ball){.radius = 3.0, .count = 400}), IDENTITY);
    add(&tsdf, ball_cloud(&(Ball){.centre = {20, 0, 0}, .radius = 3.0, .count = 400}), IDENTITY);
    Cloud mesh = finish(&tsdf, OPEN);
    Warnings warnings = {0};
    assert_succeeds(mesh_simplify(&mesh, 4, &warnings, &error), error);
    assert_contains(warnings.messages[0], "not 4");
    assert_int_equal(check_manifold(&mesh).euler, 4);
    assert_between(mesh.triangle_count, 8, 30);
    cloud_free(&mesh);
}

static bool count_down(void *context) {
    return __atomic_sub_fetch((int *)context, 1, __ATOMIC_RELAXED) < 0;
}

static void a_stop_at_any_point_leaves_the_volume_usable(void **state) {
    Device *device = test_device(state);
    const Ball dome = {.radius = 2.5, .count = 200, .cut = 0.3};
    const MeshSettings settings = {.watertight = true, .triangles = 100};
    Tsdf tsdf = tsdf_start(device, 1.0);
    Cloud view = ball_cloud(&dome);
    assert_succeeds(cloud_move(&view, device, &error), error);
    Cloud mesh = {0};
    for (int allowed = 0; !mesh.device; allowed += 1 + allowed / 4) {
        int left = allowed;
        device_watch(device, count_down, &left);
        const bool done = (tsdf.views > 0 || tsdf_add(&tsdf, &view, IDENTITY, NULL, &error)) &&
                          tsdf_extract_mesh(&tsdf, &settings, &mesh, NULL, &error);
        device_watch(device, NULL, NULL);
        CHECK(device_recover(device) && (done || strstr(error.message, "cancelled")), "%s", error.message);
    }
    Cloud undisturbed = mesh_of(device, view, 1.0, settings);
    assert_succeeds(cloud_move(&mesh, test_cpu(), &error), error);
    check_solid(&mesh, check_manifold(&undisturbed).volume, 0.0);
    cloud_free(&undisturbed);
    tsdf_free(&tsdf);
}

static void what_gives_no_surface_is_named(void **state) {
    Tsdf tsdf = tsdf_start(test_device(state), 1e-3);
    Cloud result;
    assert_succeeds(tsdf_extract_cloud(&tsdf, &result, &error) && result.count == 0, error);
    cloud_free(&result);
    assert_fails_with(tsdf_extract_mesh(&tsdf, &OPEN, &result, NULL, &error), error, "no points");
    Cloud ball = ball_cloud(&(Ball){.radius = 10.0, .count = 300});
    Warnings warnings = {0};
    assert_succeeds(cloud_move(&ball, tsdf.device, &error) &&
                        tsdf_add(&tsdf, &ball, IDENTITY, &warnings, &error) &&
                        tsdf_add(&tsdf, &ball, (Pose){mat3d_identity(), {1e5, 0, 0}}, &warnings, &error),
                    error);
    assert_contains(warnings.messages[0], "300 points lie more than");
    assert_fails_with(tsdf_extract_mesh(&tsdf, &WATERTIGHT, &result, NULL, &error), error, "voxel of 0.001");
    tsdf_free(&tsdf);
    assert_fails_with(tsdf_from_cloud(&tsdf, &ball, 1e-3, NORMALS_AUTO, &error), error, "too small");
    tsdf_free(&tsdf);
    cloud_free(&ball);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_BOTH_DEVICES(posed_views_make_one_ball_in_any_unit_and_far_away),
        ON_BOTH_DEVICES(points_count_by_sigma_and_colours_are_averaged),
        ON_BOTH_DEVICES(a_thin_wall_keeps_its_thickness),
        ON_BOTH_DEVICES(an_unseen_underside_is_closed_flat_and_marked),
        ON_BOTH_DEVICES(crumbs_and_inner_shells_are_dropped),
        ON_BOTH_DEVICES(even_nonsense_gives_a_manifold_and_the_same_bits_everywhere),
        ON_BOTH_DEVICES(a_bare_cloud_may_be_uneven_noisy_and_have_strays),
        ON_BOTH_DEVICES(a_bare_plate_faces_outward_on_both_sides),
        ON_BOTH_DEVICES(simplifying_keeps_the_shape_the_border_and_the_mark),
        ON_BOTH_DEVICES(simplifying_keeps_the_sides_of_a_thin_shell_apart),
        ON_BOTH_DEVICES(simplifying_stops_where_the_topology_would_change),
        ON_BOTH_DEVICES(a_stop_at_any_point_leaves_the_volume_usable),
        ON_BOTH_DEVICES(what_gives_no_surface_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
