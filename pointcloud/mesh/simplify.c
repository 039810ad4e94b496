/* The mesh is halved in phases, each of several rounds. Collapses look only at their own neighbourhood, so
 * one side of a thin wall may come to pass through the other. If the result shows that, the work is done
 * again with care: each phase is tested, and repeated with the vertices that went into a crossing pinned. */
#include "pointcloud/mesh/simplify.h"

#include "gpu/kernel.h"
#include "gpu/prefix_sum.h"
#include "pointcloud/filled.h"
#include "pointcloud/mesh/crossings.h"
#include "pointcloud/mesh/fans.h"
#include "pointcloud/mesh/simplify_kernel.h"
#include "pointcloud/select.h"
#include "pointcloud/summary.h"
#include "pointcloud/survey.h"

KERNEL(simplify, start_quadric, SimplifyArgs)
KERNEL(simplify, start_vertex, SimplifyArgs)
KERNEL(simplify, pin_vertex, SimplifyArgs)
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
    MAX_ATTEMPTS = 32,    /* At one phase. */
    MAX_SIMPLIFIED = 300000000,
};

/* The share of the vertices that offer an edge in one round. More is quicker, and less choosy. */
static const double MOST_OFFERING = 0.4;
static const double LEAST_OFFERING = 0.02;
/* A phase that leaves this share of its triangles is the last. */
static const double LEAST_GAIN = 0.98;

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
    args->heirs = scratch_alloc(scratch, count * sizeof(uint32_t));
    args->new_pins = scratch_zeroed(scratch, sizeof(uint32_t));
    LAUNCH(start_vertex, mesh->device, mesh->count, args);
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
static void run_rounds(Simplifier *simplifier, uint32_t budget) {
    const Cloud *mesh = simplifier->mesh;
    double least_offering = LEAST_OFFERING;
    const uint32_t goal = MAX(budget, mesh->triangle_count / 2);
    for (int idle = 0; mesh->triangle_count > goal && idle < MAX_IDLE_ROUNDS;) {
        const uint32_t before = mesh->triangle_count;
        run_round(simplifier, budget, least_offering);
        idle = mesh->triangle_count == before ? idle + 1 : 0;
        least_offering = idle ? fmin(4.0 * least_offering, 1.0) : LEAST_OFFERING;
        if (idle == 2) {
            /* An edge that was refused may have become sound through a change beside its far end. */
            device_fill(mesh->device, simplifier->args.is_stale, true, mesh->count);
        }
    }
}

/* One attempt at a phase, into a new `result`. With `new_pins`, it also pins what has led to crossings. */
static bool attempt_phase(Cloud *result, const Cloud *mesh, SimplifyArgs args, uint32_t budget,
                          uint32_t *new_pins, Error *error) {
    Device *device = mesh->device;
    const bool is_first = !cloud_column(mesh, &QUADRIC_COLUMN);
    if (!cloud_copy(result, mesh, device, error) ||
        (is_first && !(cloud_add_column(result, &QUADRIC_COLUMN, error) &&
                       cloud_add_column(result, &AREA_COLUMN, error)))) {
        return false;
    }
    Simplifier simplifier = {{.device = device}, args, result};
    start(&simplifier);
    LAUNCH(start_quadric, device, is_first ? result->count : 0, &simplifier.args);
    run_rounds(&simplifier, budget);
    bool done = true;
    if (new_pins) {
        uint32_t crossings;
        done = mesh_find_crossings(result, simplifier.args.is_taken, &crossings, error);
        LAUNCH(pin_vertex, device, crossings ? result->count : 0, &simplifier.args);
        device_download(device, new_pins, simplifier.args.new_pins, sizeof *new_pins);
    }
    LAUNCH(mark_used, device, result->count, &simplifier.args);
    done = done && device_check(device, error) && cloud_keep(result, simplifier.args.is_taken, error);
    scratch_release(&simplifier.scratch);
    return done;
}

static bool run_phase(Cloud *result, const Cloud *mesh, float scale, uint32_t budget, bool with_care,
                      Error *error) {
    const SimplifyArgs args = {.mesh.scale = scale, .is_pinned = device_alloc(mesh->device, mesh->count)};
    device_fill(mesh->device, args.is_pinned, false, mesh->count);
    uint32_t new_pins = 0;
    int attempts = 0;
    bool done;
    do {
        cloud_free(result);
        done = attempt_phase(result, mesh, args, budget, with_care ? &new_pins : NULL, error);
    } while (done && new_pins > 0 && ++attempts < MAX_ATTEMPTS);
    device_free(mesh->device, args.is_pinned);
    return done;
}

/* The caller frees `result`, whatever the outcome. `crossings` are those that it is left with. */
static bool run_phases(Cloud *result, const Cloud *mesh, uint32_t budget, bool with_care, uint32_t *crossings,
                       Error *error) {
    CloudSummary summary;
    if (!cloud_summarize(mesh, &summary, error)) {
        return false;
    }
    /* At a thousand across, the squares of small triangles' areas stay within float32. */
    const double size = vec3d_length(vec3d_sub(vec3_widen(summary.max), vec3_widen(summary.min)));
    const float scale = size > 0.0 ? (float)(1000.0 / size) : 1.0f;
    bool done = true;
    bool gains = true;
    for (const Cloud *from = mesh; done && gains && from->triangle_count > budget; from = result) {
        Cloud halved = {0};
        done = run_phase(&halved, from, scale, budget, with_care, error);
        gains = halved.triangle_count < LEAST_GAIN * from->triangle_count;
        cloud_free(result);
        *result = halved;
    }
    cloud_remove_column(result, QUADRIC_COLUMN.name);
    cloud_remove_column(result, AREA_COLUMN.name);
    return done && mesh_find_crossings(result, NULL, crossings, error);
}

bool mesh_simplify(Cloud *mesh, uint32_t budget, Warnings *warnings, Error *error) {
    if (mesh->triangle_count <= budget) {
        return true;
    }
    if (mesh->triangle_count > MAX_SIMPLIFIED) {
        return FAIL(error, "the mesh has %u triangles, and at most %d can be simplified",
                    mesh->triangle_count, MAX_SIMPLIFIED);
    }
    Cloud result = {0};
    uint32_t crossings = 0;
    uint32_t given_crossings = 0;
    const bool simplified =
        run_phases(&result, mesh, budget, false, &crossings, error) &&
        (!crossings || mesh_find_crossings(mesh, NULL, &given_crossings, error)) &&
        (!crossings || given_crossings || run_phases(&result, mesh, budget, true, &crossings, error)) &&
        (!cloud_column(mesh, &NORMAL_COLUMN) || mesh_add_normals(&result, error));
    cloud_free(simplified ? mesh : &result);
    if (!simplified) {
        return false;
    }
    *mesh = result;
    if (mesh->triangle_count > budget) {
        warnings_add(warnings,
                     "the mesh keeps %u triangles, not %u: with fewer, its pieces, holes or faces would not "
                     "stay as they are",
                     mesh->triangle_count, budget);
    }
    if (crossings) {
        warnings_add(warnings, "%u triangles cross others; %u did before simplifying", crossings,
                     given_crossings);
    }
    return true;
}
