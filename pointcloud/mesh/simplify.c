#include "pointcloud/mesh/simplify.h"

#include "gpu/kernel.h"
#include "gpu/prefix_sum.h"
#include "pointcloud/filled.h"
#include "pointcloud/mesh/fans.h"
#include "pointcloud/mesh/simplify_kernel.h"
#include "pointcloud/select.h"
#include "pointcloud/summary.h"
#include "pointcloud/survey.h"

KERNEL(simplify, start_quadric, SimplifyArgs)
KERNEL(simplify, classify_vertex, SimplifyArgs)
KERNEL(simplify, price_vertex, SimplifyArgs)
KERNEL(simplify, offer_edge, SimplifyArgs)
KERNEL(simplify, claim_edge, SimplifyArgs)
KERNEL(simplify, settle_edge, SimplifyArgs)
KERNEL(simplify, collapse_edge, SimplifyArgs)
KERNEL(simplify, count_triangle, SimplifyArgs)
KERNEL(simplify, pack_triangle, SimplifyArgs)
KERNEL(simplify, mark_used, SimplifyArgs)

enum {
    CONTESTS = 3,         /* In a round. Each fills the gaps between the winners so far. */
    MAX_IDLE_ROUNDS = 12, /* Enough for every edge of a vertex to have had its turn. */
    MAX_SIMPLIFIED = 300000000,
};

/* The share of the vertices that offer an edge in one round. More is quicker, and less choosy. */
static const double MOST_OFFERING = 0.4;
static const double LEAST_OFFERING = 0.02;

/* While it works these are columns, so that they follow their vertices. */
static const ColumnType QUADRIC_COLUMN = {"simplify quadric", SCALAR_F32, sizeof(Quadric) / sizeof(float)};
static const ColumnType AREA_COLUMN = {"simplify area", SCALAR_F32, 3};

typedef struct {
    Scratch scratch;
    SimplifyArgs args;
    Cloud *mesh;
} Simplifier;

static void start(Simplifier *simplifier) {
    Scratch *scratch = &simplifier->scratch;
    SimplifyArgs *args = &simplifier->args;
    const Cloud *mesh = simplifier->mesh;
    const size_t count = mesh->count;
    args->mesh.positions = cloud_positions(mesh);
    args->mesh.filled = cloud_column(mesh, &FILLED_COLUMN);
    args->mesh.fans = fans_build(scratch, mesh);
    args->mesh.quadrics = cloud_column(mesh, &QUADRIC_COLUMN);
    args->mesh.areas = cloud_column(mesh, &AREA_COLUMN);
    args->mesh.kinds = scratch_alloc(scratch, count);
    args->colors = cloud_column(mesh, &COLOR_COLUMN);
    args->costs = scratch_alloc(scratch, count * sizeof(float));
    args->is_stale = scratch_alloc(scratch, count);
    args->states = scratch_alloc(scratch, count);
    args->is_taken = scratch_alloc(scratch, count);
    args->offers = scratch_alloc(scratch, count * sizeof(Offer));
    args->claims = scratch_alloc(scratch, count * sizeof(uint32_t));
    args->lost = scratch_alloc(scratch, count * sizeof(uint32_t));
    args->triangle_places = scratch_alloc(scratch, (mesh->triangle_count + 1) * sizeof(uint32_t));
    args->new_corners = scratch_alloc(scratch, mesh->triangle_count * sizeof(Triangle));
    device_fill(mesh->device, args->is_stale, true, count);
    device_fill(mesh->device, args->mesh.kinds, VERTEX_FIXED, count);
}

static bool drop_unused(Simplifier *simplifier, Error *error) {
    Cloud *mesh = simplifier->mesh;
    LAUNCH(mark_used, mesh->device, mesh->count, &simplifier->args);
    const bool dropped =
        device_check(mesh->device, error) && cloud_keep(mesh, simplifier->args.is_taken, error);
    scratch_release(&simplifier->scratch);
    return dropped;
}

static void drop_collapsed(Simplifier *simplifier) {
    SimplifyArgs *args = &simplifier->args;
    Cloud *mesh = simplifier->mesh;
    Device *device = mesh->device;
    const uint32_t count = mesh->triangle_count;
    uint32_t *total = args->triangle_places ? args->triangle_places + count : NULL;
    LAUNCH(count_triangle, device, count, args);
    prefix_sum(device, args->triangle_places, args->triangle_places, count, total);
    LAUNCH(pack_triangle, device, count, args);
    device_download(device, &mesh->triangle_count, total, sizeof *total);
    device_copy(device, mesh->triangles, args->new_corners, mesh->triangle_count * sizeof(Triangle));
    fans_rebuild(device, &args->mesh.fans, mesh->count, mesh->triangle_count);
}

static void run_round(Simplifier *simplifier, uint32_t budget, double least_offering) {
    SimplifyArgs *args = &simplifier->args;
    const Cloud *mesh = simplifier->mesh;
    Device *device = mesh->device;
    LAUNCH(classify_vertex, device, mesh->count, args);
    LAUNCH(price_vertex, device, mesh->count, args);
    args->excess = mesh->triangle_count - budget;
    const double offering =
        fmax(fmin(2.0 * args->excess / mesh->triangle_count, MOST_OFFERING), least_offering);
    const double limit = sampled_quantile(device, args->costs, mesh->count, offering);
    args->limit = offering < 1.0 && isfinite(limit) ? (float)limit : INFINITY;
    LAUNCH(offer_edge, device, mesh->count, args);
    for (int contest = 0; contest < CONTESTS; contest++) {
        args->seed = args->seed * 1664525U + 1013904223U;
        device_fill(device, args->claims, UINT8_MAX, mesh->count * sizeof(uint32_t));
        LAUNCH(claim_edge, device, mesh->count, args);
        LAUNCH(settle_edge, device, mesh->count, args);
    }
    prefix_sum(device, args->lost, args->lost, mesh->count, NULL);
    LAUNCH(collapse_edge, device, mesh->count, args);
    drop_collapsed(simplifier);
}

/* Rounds that gain little let more edges compete, until all do. */
static bool run_rounds(Simplifier *simplifier, uint32_t budget, Error *error) {
    const Cloud *mesh = simplifier->mesh;
    double least_offering = LEAST_OFFERING;
    uint32_t at_start = mesh->triangle_count;
    for (int idle = 0; mesh->triangle_count > budget && idle < MAX_IDLE_ROUNDS;) {
        const uint32_t before = mesh->triangle_count;
        if (before < at_start / 2) {
            if (!drop_unused(simplifier, error)) {
                return false;
            }
            start(simplifier);
            at_start = before;
        }
        run_round(simplifier, budget, least_offering);
        idle = mesh->triangle_count == before ? idle + 1 : 0;
        least_offering = idle ? fmin(4.0 * least_offering, 1.0) : LEAST_OFFERING;
        if (idle == 2) {
            /* An edge that was refused may have become sound through a change beside its far end. */
            device_fill(mesh->device, simplifier->args.is_stale, true, mesh->count);
        }
    }
    return drop_unused(simplifier, error);
}

static bool simplify_in_place(Cloud *mesh, uint32_t budget, Error *error) {
    CloudSummary summary;
    if (!cloud_summarize(mesh, &summary, error) || !cloud_add_column(mesh, &QUADRIC_COLUMN, error) ||
        !cloud_add_column(mesh, &AREA_COLUMN, error)) {
        return false;
    }
    /* At a thousand across, the squares of small triangles' areas stay within float32. */
    const double size = vec3d_length(vec3d_sub(vec3_widen(summary.max), vec3_widen(summary.min)));
    Simplifier simplifier = {.scratch.device = mesh->device, .mesh = mesh};
    simplifier.args.mesh.scale = size > 0.0 ? (float)(1000.0 / size) : 1.0f;
    start(&simplifier);
    LAUNCH(start_quadric, mesh->device, mesh->count, &simplifier.args);
    const bool simplified = run_rounds(&simplifier, budget, error);
    cloud_remove_column(mesh, QUADRIC_COLUMN.name);
    cloud_remove_column(mesh, AREA_COLUMN.name);
    return simplified && (!cloud_column(mesh, &NORMAL_COLUMN) || mesh_add_normals(mesh, error));
}

bool mesh_simplify(Cloud *mesh, uint32_t budget, Warnings *warnings, Error *error) {
    if (mesh->triangle_count <= budget) {
        return true;
    }
    if (mesh->triangle_count > MAX_SIMPLIFIED) {
        return FAIL(error, "the mesh has %u triangles, and at most %d can be simplified",
                    mesh->triangle_count, MAX_SIMPLIFIED);
    }
    Cloud copy = {0};
    if (!cloud_copy(&copy, mesh, mesh->device, error) || !simplify_in_place(&copy, budget, error)) {
        cloud_free(&copy);
        return false;
    }
    cloud_free(mesh);
    *mesh = copy;
    if (mesh->triangle_count > budget) {
        warnings_add(
            warnings,
            "the mesh keeps %u triangles, not %u: with fewer, its pieces, holes or faces would not stay "
            "as they are",
            mesh->triangle_count, budget);
    }
    return true;
}
