#include "pointcloud/measure/reference.h"

#include "gpu/paced.h"
#include "gpu/sort.h"
#include "pointcloud/filled.h"
#include "pointcloud/measure/reference_kernel.h"
#include "pointcloud/octree/octree.h"
#include "pointcloud/summary.h"
#include "pointcloud/survey.h"

/* Discs of this radius leave next to no gaps, even between points that lie at random. */
static const double DISC_SPACINGS = 1.5;

KERNEL(reference, weigh_corners, PseudonormalArgs)
KERNEL(reference, sum_edge_normal, PseudonormalArgs)
KERNEL(reference, key_probe, ProbeArgs)
KERNEL(reference, probe_mesh, ProbeArgs)
KERNEL(reference, probe_cloud, ProbeArgs)

static void find_pseudonormals(Reference *reference, Scratch *temporary, MeshEdges edges) {
    Scratch *kept = &reference->scratch;
    const MeshView mesh = mesh_view(reference->cloud);
    const PseudonormalArgs args = {
        .mesh = mesh,
        .edges = edges,
        .face_normals = scratch_alloc(temporary, mesh.triangle_count * sizeof(Vec3)),
        .side_normals = scratch_alloc(kept, edges.count * sizeof(Vec3)),
        .vertex_normals = scratch_zeroed(kept, mesh.vertex_count * sizeof(uint32_t[3])),
    };
    LAUNCH(weigh_corners, kept->device, mesh.triangle_count, &args);
    LAUNCH(sum_edge_normal, kept->device, edges.count, &args);
    uint32_t *merged = scratch_alloc(kept, mesh.vertex_count * sizeof *merged);
    device_copy(kept->device, merged, edges.merged, mesh.vertex_count * sizeof *merged);
    reference->of_mesh = (MeshReference){.mesh = mesh,
                                         .merged = merged,
                                         .side_normals = args.side_normals,
                                         .vertex_normals = args.vertex_normals,
                                         .outward = reference->size.is_inside_out ? -1.0f : 1.0f};
}

static bool index_mesh(Reference *reference, Error *error) {
    const Cloud *mesh = reference->cloud;
    Scratch temporary = {.device = mesh->device};
    MeshEdges edges;
    const bool has_surface =
        mesh_edges(&temporary, mesh, &edges, error) && mesh_size_with(mesh, edges, &reference->size, error) &&
        (reference->size.area > 0.0 || FAIL(error, "the reference's triangles have no area"));
    if (has_surface) {
        find_pseudonormals(reference, &temporary, edges);
    }
    scratch_release(&temporary);
    if (has_surface) {
        reference->of_mesh.tree = triangle_tree_build(&reference->scratch, mesh_view(mesh));
    }
    return has_surface;
}

static bool index_cloud(Reference *reference, Error *error) {
    const Cloud *cloud = reference->cloud;
    CloudReference *discs = &reference->of_cloud;
    discs->normals = cloud_column(cloud, &NORMAL_COLUMN);
    discs->filled = cloud_column(cloud, &FILLED_COLUMN);
    double spacing = 0.0;
    const bool indexed = (discs->normals || FAIL(error, "the reference has neither triangles nor normals")) &&
                         (cloud_spacing(cloud, &spacing, error) || FAIL_IN(error, "the reference")) &&
                         octree_build(&reference->scratch, cloud, &discs->tree, error);
    discs->disc_radius = (float)(DISC_SPACINGS * spacing);
    return indexed;
}

bool reference_open(Reference *reference, const Cloud *cloud, Error *error) {
    *reference = (Reference){.cloud = cloud, .scratch.device = cloud->device, .size.volume = NAN};
    CloudSummary summary;
    if (!cloud_summarize(cloud, &summary, error)) {
        return false;
    }
    if (summary.finite == 0) {
        return FAIL(error, "the reference has no points");
    }
    reference->centre = box_centre(summary.min, summary.max);
    reference->reach = cube_reach(reference->centre, summary.max);
    return (cloud->triangle_count > 0 ? index_mesh(reference, error) : index_cloud(reference, error)) &&
           device_check(cloud->device, error);
}

void reference_close(Reference *reference) {
    scratch_release(&reference->scratch);
    *reference = (Reference){0};
}

void reference_probe(const Reference *reference, const Probing *probing) {
    const Cloud *points = probing->points;
    Device *device = points->device;
    Scratch scratch = {.device = device};
    const Pose pose = probing->reference_from_points;
    ProbeArgs args = {
        .of_mesh = reference->of_mesh,
        .of_cloud = reference->of_cloud,
        .positions = cloud_positions(points),
        .filled = cloud_column(points, &FILLED_COLUMN),
        .keys = scratch_alloc(&scratch, points->count * sizeof *args.keys),
        .order = scratch_alloc(&scratch, points->count * sizeof *args.order),
        .deviations = probing->deviations,
        .directions = probing->directions,
        .pose = {pose.rotation, vec3d_sub(pose_apply(pose, points->origin), reference->cloud->origin)},
        .centre = reference->centre,
        .reach = reference->reach,
        .limit = (float)probing->max_distance,
    };
    LAUNCH(key_probe, device, points->count, &args);
    sort_pairs32(device, args.keys, args.order, points->count, PROBE_ORDER_BITS);
    if (reference->cloud->triangle_count > 0) {
        LAUNCH_PACED(probe_mesh, device, points->count, &args);
    } else {
        LAUNCH_PACED(probe_cloud, device, points->count, &args);
    }
    scratch_release(&scratch);
}
