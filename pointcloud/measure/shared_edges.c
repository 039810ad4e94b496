#include "pointcloud/measure/shared_edges.h"

#include "gpu/kernel.h"
#include "gpu/sort.h"
#include "pointcloud/filled.h"
#include "pointcloud/measure/shared_edges_kernel.h"

KERNEL(shared_edges, claim_place, EdgeArgs)
KERNEL(shared_edges, merge_vertex, EdgeArgs)
KERNEL(shared_edges, name_sides, EdgeArgs)

MeshView mesh_view(const Cloud *mesh) {
    return (MeshView){cloud_positions(mesh), mesh->triangles, cloud_column(mesh, &FILLED_COLUMN), mesh->count,
                      mesh->triangle_count};
}

bool mesh_edges(Scratch *scratch, const Cloud *mesh, MeshEdges *edges, Error *error) {
    if (mesh->triangle_count > MAX_MEASURED_TRIANGLES) {
        return FAIL(error, "the mesh has %u triangles, and up to %d can be measured", mesh->triangle_count,
                    MAX_MEASURED_TRIANGLES);
    }
    Device *device = mesh->device;
    const uint32_t side_count = 3 * mesh->triangle_count;
    const uint32_t vertex_bits = MAX(bit_length(mesh->count), 1);
    const size_t slot_count = (size_t)2 << vertex_bits;
    const EdgeArgs args = {
        .mesh = mesh_view(mesh),
        .slots = device_alloc(device, slot_count * sizeof(uint32_t)),
        .merged = scratch_alloc(scratch, mesh->count * sizeof(uint32_t)),
        .keys = scratch_alloc(scratch, side_count * sizeof(uint64_t)),
        .sides = scratch_alloc(scratch, side_count * sizeof(uint32_t)),
        .slot_mask = (uint32_t)(slot_count - 1),
        .vertex_bits = vertex_bits,
    };
    device_fill(device, args.slots, 0xFF, slot_count * sizeof(uint32_t));
    LAUNCH(claim_place, device, mesh->count, &args);
    LAUNCH(merge_vertex, device, mesh->count, &args);
    device_free(device, args.slots);
    LAUNCH(name_sides, device, mesh->triangle_count, &args);
    sort_pairs64(device, args.keys, args.sides, side_count, 2 * vertex_bits);
    *edges = (MeshEdges){args.merged, args.keys, args.sides, side_count};
    return device_check(device, error);
}
