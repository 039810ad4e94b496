#include "pointcloud/mesh/crossings.h"

#include "gpu/paced.h"
#include "pointcloud/mesh/crossings_kernel.h"

KERNEL(crossings, find_crossing, CrossingArgs)

bool mesh_find_crossings(const Cloud *mesh, uint8_t *marks, uint32_t *count, Error *error) {
    Device *device = mesh->device;
    *count = 0;
    device_fill(device, marks, 0, marks ? mesh->count : 0);
    if (mesh->triangle_count == 0) {
        return true;
    }
    Scratch scratch = {.device = device};
    CrossingArgs args = {
        .mesh = mesh_view(mesh), .marks = marks, .count = scratch_zeroed(&scratch, sizeof *count)};
    args.tree = triangle_tree_build(&scratch, args.mesh);
    LAUNCH_PACED(find_crossing, device, mesh->triangle_count, &args);
    device_download(device, count, args.count, sizeof *count);
    scratch_release(&scratch);
    return device_check(device, error);
}
