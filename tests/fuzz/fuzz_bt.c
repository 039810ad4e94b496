/* Reads a .bt file and casts rays through what it gives. */
#include "pointcloud/occupancy/bt_file.h"
#include "pointcloud/occupancy/raycast.h"
#include "tests/fuzz/fuzzing.h"

static void cast_from_corner(const OccupancyMap *map) {
    const uint32_t *low = map->counters.low;
    const Voxel corner = voxel_along(0, low[0]) | voxel_along(1, low[1]) | voxel_along(2, low[2]);
    const Vec3 origin = vec3d_narrow(voxel_center(corner, map->resolution));
    const Ray rays[] = {
        {origin, {1.0f, 0.7f, 0.2f}, 0.0, false},
        {origin, {0.3f, 1.0f, 1.0f}, 500.0 * map->resolution, true},
    };
    RayEnd ends[COUNT_OF(rays)];
    occupancy_cast_rays(map, rays, ends, COUNT_OF(rays));
    for (size_t i = 0; i < COUNT_OF(rays); i++) {
        if (!vec3_is_finite(ends[i].end) || (ends[i].hit && map->counters.occupied_voxels == 0)) {
            abort();
        }
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static Device *cpu;
    Error error = {0};
    cpu = cpu ? cpu : device_open(DEVICE_CPU, &error);
    const Bytes file = copy_input(data, size);
    OccupancyMap map;
    if (bt_parse(file, cpu, &map, &error)) {
        if (map.counters.bricks > size / 2) {
            abort();
        }
        cast_from_corner(&map);
        occupancy_free(&map);
    } else if (error.kind != ERROR_FAILED) {
        abort();
    }
    free(file.data);
    return 0;
}
