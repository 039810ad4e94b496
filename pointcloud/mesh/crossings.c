#include "pointcloud/mesh/crossings.h"

#include "gpu/kernel.h"
#include "pointcloud/mesh/crossings_kernel.h"
#include "pointcloud/octree/octree.h"
#include "pointcloud/summary.h"

KERNEL(crossings, find_crossing, CrossingArgs)

enum {
    TRIANGLES_PER_LAUNCH = 1 << 20
};

bool mesh_find_crossings(const Cloud *mesh, uint8_t *marks, uint32_t *count, Error *error) {
    Device *device = mesh->device;
    CloudSummary summary;
    *count = 0;
    device_fill(device, marks, 0, marks ? mesh->count : 0);
    if (mesh->triangle_count == 0 || !cloud_summarize(mesh, &summary, error)) {
        return mesh->triangle_count == 0;
    }
    const Vec3 half = vec3_scale(vec3_sub(summary.max, summary.min), 0.5f);
    Scratch scratch = {.device = device};
    CrossingArgs args = {
        .mesh = mesh_view(mesh), .marks = marks, .count = scratch_zeroed(&scratch, sizeof *count)};
    args.tree = triangle_tree_build(&scratch, args.mesh, vec3_add(summary.min, half), vec3_length(half));
    LAUNCH_BATCHES(find_crossing, device, mesh->triangle_count, TRIANGLES_PER_LAUNCH, &args);
    device_download(device, count, args.count, sizeof *count);
    scratch_release(&scratch);
    return device_check(device, error);
}
