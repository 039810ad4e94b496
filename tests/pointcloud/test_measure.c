#include "pointcloud/filled.h"
#include "pointcloud/measure/mesh_size.h"
#include "tests/support/solids.h"
#include "tests/support/testing.h"

static Cloud copy_on(Device *device, const Cloud *cloud) {
    Cloud copy;
    Error error;
    assert_succeeds(cloud_copy(&copy, cloud, device, &error), error);
    return copy;
}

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

/* Of a mesh whose vertices are all finite. */
static void fill_above(Cloud *mesh, float z) {
    Error error;
    uint8_t *filled = cloud_add_column(mesh, &FILLED_COLUMN, &error);
    assert_succeeds(filled, error);
    for (uint32_t i = 0; i < mesh->count; i++) {
        filled[i] = cloud_positions(mesh)[i].z > z;
    }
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

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_BOTH_DEVICES(a_soup_has_area_volume_and_a_filled_share),
        ON_BOTH_DEVICES(only_a_closed_mesh_has_a_volume),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
