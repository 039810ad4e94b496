#include "pointcloud/mesh/fans.h"

#include "gpu/kernel.h"
#include "gpu/prefix_sum.h"
#include "pointcloud/mesh/fans_kernel.h"

KERNEL(fans, count_use, FanArgs)
KERNEL(fans, list_use, FanArgs)
KERNEL(fans, sort_uses, FanArgs)
KERNEL(fans, find_vertex_normal, FanArgs)

void fans_rebuild(Device *device, const Fans *fans, uint32_t vertices, uint32_t triangles) {
    const FanArgs args = {.fans = *fans, .ranks = device_alloc(device, triangles * sizeof(Triangle))};
    device_fill(device, fans->starts, 0, (vertices + 1) * sizeof(uint32_t));
    LAUNCH(count_use, device, 3 * triangles, &args);
    prefix_sum(device, fans->starts, fans->starts, vertices + 1, NULL);
    LAUNCH(list_use, device, 3 * triangles, &args);
    device_free(device, args.ranks);
    LAUNCH(sort_uses, device, vertices, &args);
}

Fans fans_build(Scratch *scratch, const Cloud *mesh) {
    Fans fans = {.corners = (uint32_t *)mesh->triangles};
    fans.starts = scratch_alloc(scratch, (mesh->count + 1) * sizeof(uint32_t));
    fans.uses = scratch_alloc(scratch, mesh->triangle_count * sizeof(Triangle));
    fans_rebuild(scratch->device, &fans, mesh->count, mesh->triangle_count);
    return fans;
}

bool mesh_add_normals(Cloud *mesh, Error *error) {
    FanArgs args = {.positions = cloud_positions(mesh),
                    .normals = cloud_add_column(mesh, &NORMAL_COLUMN, error)};
    if (!args.normals) {
        return false;
    }
    Scratch scratch = {.device = mesh->device};
    args.fans = fans_build(&scratch, mesh);
    LAUNCH(find_vertex_normal, mesh->device, mesh->count, &args);
    scratch_release(&scratch);
    return device_check(mesh->device, error);
}
