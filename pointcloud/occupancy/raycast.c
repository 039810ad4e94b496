#include "pointcloud/occupancy/raycast.h"

#include "gpu/paced.h"
#include "pointcloud/occupancy/raycast_kernel.h"

KERNEL(raycast, cast_ray, CastArgs)

void occupancy_cast_rays(const OccupancyMap *map, const Ray *rays, RayEnd *ends, uint32_t count) {
    CastArgs args = {
        .table = map->table,
        .rays = rays,
        .ends = ends,
        .resolution = map->resolution,
        .leap_level = map->is_as_read ? MIN_LEAP_LEVEL : NEVER_LEAP,
    };
    for (int axis = 0; axis < 3; axis++) {
        args.low[axis] = map->counters.low[axis];
        args.high[axis] = map->counters.high[axis];
    }
    LAUNCH_PACED(cast_ray, map->device, count, &args);
}
