#include "pointcloud/measure/mesh_size.h"

#include "gpu/kernel.h"
#include "gpu/row_sums.h"
#include "pointcloud/measure/mesh_size_kernel.h"
#include "pointcloud/summary.h"

#include <stdio.h>

KERNEL(mesh_size, sum_mesh_size, SizeArgs)

bool mesh_size_with(const Cloud *mesh, MeshEdges edges, MeshSize *size, Error *error) {
    CloudSummary summary;
    if (!cloud_summarize(mesh, &summary, error)) {
        return false;
    }
    const uint32_t stripes = stripe_count(mesh->triangle_count);
    const SizeArgs args = {mesh_view(mesh), edges, device_alloc(mesh->device, stripes * sizeof(SizeSums)),
                           summary.centroid};
    LAUNCH(sum_mesh_size, mesh->device, stripes, &args);
    double totals[sizeof(SizeSums) / sizeof(double)];
    sum_rows(mesh->device, (const double *)args.sums, stripes, COUNT_OF(totals), totals);
    device_free(mesh->device, args.sums);
    SizeSums sums;
    memcpy(&sums, totals, sizeof sums);
    const bool is_closed = sums.unbalanced == 0.0 && sums.area > 0.0;
    *size = (MeshSize){
        .area = sums.area,
        .filled_area = sums.filled_area,
        .volume = is_closed ? fabs(sums.volume) : NAN,
        .is_closed = is_closed,
        .is_inside_out = is_closed && sums.volume < 0.0,
        .open_edges = (uint32_t)sums.open,
        .flipped_edges = (uint32_t)sums.flipped,
        .branching_edges = (uint32_t)sums.branching,
    };
    return device_check(mesh->device, error);
}

bool mesh_size(const Cloud *mesh, MeshSize *size, Error *error) {
    *size = (MeshSize){.volume = NAN};
    if (mesh->triangle_count == 0) {
        return true;
    }
    Scratch scratch = {.device = mesh->device};
    MeshEdges edges;
    const bool measured =
        mesh_edges(&scratch, mesh, &edges, error) && mesh_size_with(mesh, edges, size, error);
    scratch_release(&scratch);
    return measured;
}

void mesh_size_explain(const MeshSize *size, char *text, size_t capacity) {
    if (size->open_edges > 0) {
        snprintf(text, capacity, "it is open along %u edges", size->open_edges);
    } else if (size->flipped_edges > 0) {
        snprintf(text, capacity, "its triangles face opposite ways along %u edges", size->flipped_edges);
    } else if (size->branching_edges > 0) {
        snprintf(text, capacity, "more than two triangles meet along %u edges", size->branching_edges);
    } else {
        snprintf(text, capacity, "it has no surface");
    }
}
