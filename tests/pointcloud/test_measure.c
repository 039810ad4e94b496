#include "pointcloud/measure/find_features.h"
#include "pointcloud/measure/mesh_size.h"
#include "pointcloud/measure/section.h"
#include "pointcloud/transform.h"
#include "tests/support/known_meshes.h"
#include "tests/support/testing.h"

static MeshSize size_on(Device *device, const Cloud *mesh) {
    Cloud copy = copy_on(device, mesh);
    MeshSize size;
    Error error;
    assert_succeeds(mesh_size(&copy, &size, &error), error);
    cloud_free(&copy);
    return size;
}

static void flip(Triangle *triangle) {
    const uint32_t *c = triangle->corners;
    *triangle = (Triangle){{c[0], c[2], c[1]}};
}

static void a_soup_has_area_volume_and_a_filled_share(void **state) {
    Device *device = test_device(state);
    Cloud box = box_mesh(vec3(20, 30, 40), 16);
    fill_above(&box, 39);
    const MeshSize size = size_on(device, &box);
    assert_true(size.is_closed && !size.is_inside_out);
    assert_near(size.area, 5200, 1e-9);
    assert_near(size.volume, 24000, 1e-8);
    assert_near(size.filled_area, 600 + 100 * 2.5, 1e-9);
    cloud_free(&box);

    Cloud knob = knob_mesh(256, 100);
    const double volume = PI * (900 * 10 + 225 * 30 - 64 * 20 + 2000 / 3.0);
    assert_near(size_on(device, &knob).volume, volume, 2e-4 * volume);
    assert_true(size_on(device, &knob).volume == size_on(test_cpu(), &knob).volume);
    cloud_free(&knob);
}

static void only_a_closed_mesh_has_a_volume(void **state) {
    Device *device = test_device(state);
    Cloud box = box_mesh(vec3(1, 2, 3), 1);
    flip(&box.triangles[11]);
    MeshSize size = size_on(device, &box);
    assert_true(!size.is_closed && isnan(size.volume) && size.flipped_edges == 3 && size.open_edges == 0);

    for (int i = 0; i < 11; i++) {
        flip(&box.triangles[i]);
    }
    size = size_on(device, &box);
    assert_true(size.is_inside_out);
    assert_near(size.volume, 6, 1e-12);

    cloud_positions(&box)[35].x = NAN;
    size = size_on(device, &box);
    assert_true(isnan(size.volume) && size.open_edges == 3);
    assert_near(size.area, 21, 1e-12);
    cloud_free(&box);
}

static PartFeature fit_on(Device *device, const Cloud *cloud, FeatureRequest request, double threshold) {
    Cloud copy = copy_on(device, cloud);
    PartFeature feature;
    Error error;
    assert_succeeds(fit_features(&copy, &request, 1, threshold, &feature, &error), error);
    cloud_free(&copy);
    return feature;
}

static int find_on(Device *device, const Cloud *cloud, PartFeature features[12]) {
    Cloud copy = copy_on(device, cloud);
    int count;
    Error error;
    assert_succeeds(find_features(&copy, 0.0, features, 12, &count, &error), error);
    cloud_free(&copy);
    return count;
}

static const PartFeature *with_diameter(const PartFeature *features, int count, double diameter,
                                        double tolerance) {
    for (int i = 0; i < count; i++) {
        if (fabs(2 * features[i].radius - diameter) <= tolerance) {
            return &features[i];
        }
    }
    test_fail(__FILE__, __LINE__, "no feature has a diameter of %g", diameter);
}

static void a_cad_model_gives_its_nominal_sizes(void **state) {
    Device *device = test_device(state);
    Cloud knob = knob_mesh(64, 100);
    PartFeature features[12];
    assert_int_equal(find_on(device, &knob, features), 8);
    assert_true(with_diameter(features, 8, 16, 1e-4)->is_hollow);
    assert_false(with_diameter(features, 8, 60, 1e-4)->is_hollow);
    assert_int_equal(with_diameter(features, 8, 20, 1e-4)->kind, FEATURE_SPHERE);
    assert_near(with_diameter(features, 8, 30, 1e-4)->length, 30, 0.5);
    cloud_free(&knob);
}

static void a_noisy_scan_gives_them_in_any_unit_and_place(void **state) {
    Device *device = test_device(state);
    Cloud knob = knob_mesh(512, 100);
    Cloud scan = noisy_samples(&knob, 30000, 0.02);
    const Mat3d turn = mat3d_rotation(vec3d(0.3, -0.8, 0.5));
    const Mat3d to_metres = mat3d_from_rows(vec3d(1e-3, 0, 0), vec3d(0, 1e-3, 0), vec3d(0, 0, 1e-3));
    const Affine placing = {mat3d_multiply(turn, to_metres), {500000, 4000000, 30}};
    Error error;
    assert_succeeds(cloud_transform(&scan, &placing, &error), error);
    PartFeature features[12];
    assert_int_equal(find_on(device, &scan, features), 8);
    const PartFeature *shaft = with_diameter(features, 8, 0.030, 3e-6);
    const PartFeature *dome = with_diameter(features, 8, 0.020, 1.5e-5);
    assert_near(shaft->rms, 2e-5, 1e-6);
    assert_between(shaft->form, 6 * 2e-5, 9 * 2e-5);
    assert_between(features_relate(shaft, dome).distance, 0, 5e-6);
    assert_between(features_relate(shaft, with_diameter(features, 8, 0.016, 3e-6)).angle_deg, 0, 0.02);
    assert_between(vec3d_length(vec3d_sub(
                       dome->center, vec3d_add(mat3d_apply(turn, vec3d(0, 0, 0.04)), placing.translation))),
                   0, 1e-5);
    if (device != test_cpu()) {
        PartFeature on_cpu[12];
        find_on(test_cpu(), &scan, on_cpu);
        assert_true(on_cpu[0].radius == features[0].radius && on_cpu[7].form == features[7].form);
    }
    cloud_free(&knob);
    cloud_free(&scan);
}

static void a_fit_leaves_out_filled_surface_and_strays(void **state) {
    Device *device = test_device(state);
    Cloud knob = knob_mesh(256, 100);
    Cloud scan = noisy_samples(&knob, 20000, 0.01);
    fill_above(&scan, 25);
    for (uint32_t i = 0; i < scan.count; i++) {
        Vec3 *point = &cloud_positions(&scan)[i];
        point->x += (point->z > 25 ? 0.03f : 0.0f) + (i % 50 == 0 ? 1.0f : 0.0f);
    }
    const PartFeature shaft = fit_on(device, &scan, (FeatureRequest){FEATURE_ANY, true, {15.5, 0, 18}}, 0);
    assert_int_equal(shaft.kind, FEATURE_CYLINDER);
    assert_near(shaft.radius, 15, 0.002);
    assert_near(shaft.center.x, 0, 0.002);
    assert_near(shaft.length, 15, 1);

    PartFeature feature;
    Error error;
    assert_fails_with(
        fit_features(&scan, &(FeatureRequest){FEATURE_SPHERE, true, {0, 0, 50}}, 1, 0, &feature, &error),
        error, "nearest measured surface");
    cloud_free(&knob);
    cloud_free(&scan);
}

static void a_warped_plate_is_fitted_whole(void **state) {
    Device *device = test_device(state);
    Cloud plate;
    Error error;
    assert_succeeds(cloud_create(&plate, test_cpu(), 101ULL * 101, &error), error);
    for (int row = 0; row <= 100; row++) {
        for (int column = 0; column <= 100; column++) {
            const float x = (float)column - 50;
            const float y = (float)row - 50;
            cloud_positions(&plate)[row * 101 + column] = vec3(x, y, 300 + x * y * 2e-4f);
        }
    }
    for (int has_seed = 0; has_seed < 2; has_seed++) {
        const PartFeature plane =
            fit_on(device, &plate, (FeatureRequest){FEATURE_PLANE, has_seed, {10, 10, 300}}, 0);
        assert_near(plane.form, 1.0, 0.1);
        assert_near(plane.axis.z, -1, 1e-6);
    }
    assert_between(fit_on(device, &plate, (FeatureRequest){FEATURE_PLANE, true, {0, 0, 300}}, 0.1).form, 0.15,
                   0.2);
    cloud_free(&plate);
}

static void a_small_feature_of_a_large_part_gets_a_closer_look(void **state) {
    Device *device = test_device(state);
    Cloud disc = turned_mesh((Vec2[]){{1, 5}, {1, 0}, {150, 0}, {150, 5}, {1, 5}}, 5, 64, 4);
    for (FeatureKind kind = FEATURE_CYLINDER; kind <= FEATURE_ANY; kind += 2) {
        const PartFeature bore = fit_on(device, &disc, (FeatureRequest){kind, true, {1, 0, 3.5}}, 0);
        assert_near(bore.radius, 1, 1e-4);
        assert_true(bore.is_hollow);
    }
    assert_near(fit_on(device, &disc, (FeatureRequest){FEATURE_ANY, true, {70, 0, 6}}, 0).length, 300, 3);
    cloud_free(&disc);
}

static void distances_and_angles_follow_the_kinds(void **state) {
    (void)state;
    const PartFeature floor = {FEATURE_PLANE, {7, 8, 0}, {0, 0, -1}, .length = 50};
    const PartFeature shelf = {FEATURE_PLANE, {0, 0, 12}, {0, 0, 1}, .length = 5};
    const PartFeature ramp = {FEATURE_PLANE, {0, 0, 3}, {0.5, 0, sqrt(0.75)}, .length = 5};
    const PartFeature post = {FEATURE_CYLINDER, {3, 4, 9}, {0, 0, 1}, .radius = 1};
    const PartFeature rail = {FEATURE_CYLINDER, {20, -2, 6}, {1, 0, 0}, .radius = 1};
    const PartFeature ball = {FEATURE_SPHERE, {0, 0, 2}, {0, 0, 1}, .radius = 1};
    const struct {
        const PartFeature *first, *second;
        double distance, angle_deg;
    } cases[] = {{&floor, &shelf, 12, 0}, {&floor, &ramp, NAN, 30}, {&floor, &post, NAN, 90},
                 {&floor, &rail, 6, 0},   {&post, &rail, 6, 90},    {&ball, &post, 5, NAN},
                 {&ball, &shelf, 10, NAN}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const Relation both[] = {features_relate(cases[i].first, cases[i].second),
                                 features_relate(cases[i].second, cases[i].first)};
        for (int k = 0; k < 2; k++) {
            assert_near(fmax(both[k].distance, -1), fmax(cases[i].distance, -1), 1e-9);
            assert_near(fmax(both[k].angle_deg, -1), fmax(cases[i].angle_deg, -1), 1e-9);
        }
    }
}

static Section cut_on(Device *device, const Cloud *cloud, Vec3d point, Vec3d normal) {
    Cloud copy = copy_on(device, cloud);
    Section section;
    Error error;
    assert_succeeds(section_cut(&copy, (CuttingPlane){point, normal}, &section, &error), error);
    cloud_free(&copy);
    return section;
}

static void expect_section(Section section, uint32_t lines, double length, double area, double share) {
    assert_int_equal(section.line_count, lines);
    assert_near(section.length, length, share * length);
    assert_near(section.area, area, share * area);
    section_free(&section);
}

static void a_mesh_is_cut_exactly_even_through_its_vertices(void **state) {
    Device *device = test_device(state);
    Cloud box = box_mesh(vec3(2, 2, 2), 4);
    expect_section(cut_on(device, &box, vec3d(0, 0, 1), vec3d(0, 0, 5)), 1, 8, 4, 1e-12);
    expect_section(cut_on(device, &box, vec3d(1, 1, 1), vec3d(1, 1, 1)), 1, 6 * sqrt(2), 3 * sqrt(3), 1e-6);
    expect_section(cut_on(device, &box, vec3d(0, 0, 3), vec3d(0, 0, 1)), 0, 0, 0, 0);
    box.triangle_count -= 2 * 16;
    expect_section(cut_on(device, &box, vec3d(0.3, 0, 0), vec3d(1, 0, 0)), 1, 6, 0, 1e-6);
    cloud_free(&box);

    Cloud knob = knob_mesh(256, 100);
    fill_above(&knob, 15);
    const Section ring = cut_on(device, &knob, vec3d(0, 0, 5), vec3d(0, 0, 1));
    assert_true(ring.lines[1].is_hole && !ring.lines[0].is_hole);
    assert_near(ring.filled_length, PI * 16, 0.01);
    expect_section(ring, 2, PI * 76, PI * (900 - 64), 2e-4);
    cloud_free(&knob);
}

static void a_cloud_is_cut_into_closed_lines_too(void **state) {
    Device *device = test_device(state);
    Cloud knob = knob_mesh(256, 100);
    Cloud scan = noisy_samples(&knob, 60000, 0.02);
    expect_section(cut_on(device, &scan, vec3d(0, 0, 5), vec3d(0, 0, 1)), 2, PI * 76, PI * (900 - 64), 0.003);
    expect_section(cut_on(device, &scan, vec3d(0, 0, 0), vec3d(1, 2, 0)), 1, 220 + 10 * PI, 1180 + 50 * PI,
                   0.04);
    expect_section(cut_on(device, &scan, vec3d(0, 0, 500), vec3d(0, 0, 1)), 0, 0, 0, 0);
    cloud_free(&knob);
    cloud_free(&scan);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_BOTH_DEVICES(a_soup_has_area_volume_and_a_filled_share),
        ON_BOTH_DEVICES(only_a_closed_mesh_has_a_volume),
        ON_BOTH_DEVICES(a_cad_model_gives_its_nominal_sizes),
        ON_BOTH_DEVICES(a_noisy_scan_gives_them_in_any_unit_and_place),
        ON_BOTH_DEVICES(a_fit_leaves_out_filled_surface_and_strays),
        ON_BOTH_DEVICES(a_warped_plate_is_fitted_whole),
        ON_BOTH_DEVICES(a_small_feature_of_a_large_part_gets_a_closer_look),
        cmocka_unit_test(distances_and_angles_follow_the_kinds),
        ON_BOTH_DEVICES(a_mesh_is_cut_exactly_even_through_its_vertices),
        ON_BOTH_DEVICES(a_cloud_is_cut_into_closed_lines_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
