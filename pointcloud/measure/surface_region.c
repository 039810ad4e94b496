#include "pointcloud/measure/surface_region.h"

#include "base/least_squares.h"
#include "base/statistics.h"
#include "pointcloud/moments.h"
#include "pointcloud/segment/refine_shape.h"

enum {
    FIRST_PATCH = 48,
    LARGEST_PATCH = 64 * FIRST_PATCH,
    GROWTH_PER_ROUND = 4, /* A fit is trusted to twice the size of its points. */
    MOST_ROUNDS = 10,
    REFITTED_POINTS = 512,
    REFIT_STEPS = 6,
    LEAST_MEMBERS = 10,
    LEANING_ROUNDS = 4,
};

static const double THRESHOLD_PER_NOISE = 5.0;
/* Allows for the facets of CAD models, and the warp of scans. */
static const double THRESHOLD_PER_SIZE = 1e-3;
static const float AGREEING_NORMALS = 0.92f; /* The cosine of 23 degrees. */
/* Sines: noise leans a normal by three times the median once in 500 times; and two degrees. */
static const double LEAN_PER_MEDIAN = 3.0;
static const double LEAST_LEAN = 0.035;
/* Any flat patch also fits a huge sphere or cylinder, so those must do clearly better. */
static const double CURVED_ADVANTAGE = 1.5;
/* One that was asked for is refused only if a plane comes this close to its RMS. */
static const double AS_FLAT_RMS = 1.2;
static const double LARGEST_RADIUS_PER_SIZE = 5.0;
/* Distances spread evenly through the threshold have an RMS of 0.58 of it, and those of a parabola 0.45. */
static const double WHOLE_RMS_SHARE = 0.3;

bool grower_start(Grower *grower, SurfaceGraph *graph, double given_threshold, Error *error) {
    Scratch *scratch = &graph->on_host;
    const size_t bytes = graph->count * sizeof(uint32_t);
    *grower = (Grower){.graph = graph,
                       .given_threshold = given_threshold,
                       .best.members = scratch_alloc(scratch, bytes),
                       .trial.members = scratch_alloc(scratch, bytes),
                       .visits = scratch_zeroed(scratch, bytes),
                       .is_taken = scratch_zeroed(scratch, graph->count)};
    return device_check(scratch->device, error);
}

double first_threshold(const Grower *grower) {
    const SurfaceGraph *graph = grower->graph;
    return grower->given_threshold > 0.0
               ? grower->given_threshold
               : fmax(THRESHOLD_PER_NOISE * graph->noise, THRESHOLD_PER_SIZE * graph->size);
}

Vec3 shape_normal(const Shape *shape, Vec3 place) {
    const Vec3 axis = vec3d_narrow(shape->axis);
    if (shape->kind == SHAPE_PLANE) {
        return axis;
    }
    const Vec3 offset = vec3d_narrow(vec3d_sub(vec3_widen(place), shape->center));
    const float along = shape->kind == SHAPE_CYLINDER ? vec3_dot(offset, axis) : 0.0f;
    return vec3_normalized(vec3_sub(offset, vec3_scale(axis, along)));
}

static bool lies_on(const SurfaceGraph *graph, const SurfaceRegion *region, uint32_t point) {
    const Vec3 place = graph->positions[point];
    return fabs(shape_distance(&region->shape, place)) <= region->threshold &&
           fabsf(vec3_dot(graph->normals[point], shape_normal(&region->shape, place))) >= AGREEING_NORMALS;
}

/* Edges are rough, so a patch of points as smooth as the seed stays on one face. */
static bool is_as_smooth(const SurfaceGraph *graph, uint32_t seed, uint32_t from, uint32_t point) {
    return graph->roughness[point] <=
               2.0 * fmax(graph->roughness[seed], graph->noise) + 0.02 * graph->reach &&
           fabsf(vec3_dot(graph->normals[from], graph->normals[point])) >= AGREEING_NORMALS;
}

/* Breadth first, until there are about `limit` members. Before there is a shape, it takes what is smooth. */
static void spread(Grower *grower, SurfaceRegion *region, uint32_t seed, uint32_t limit, bool has_shape) {
    const SurfaceGraph *graph = grower->graph;
    grower->visits[seed] = ++grower->walk;
    region->members[0] = seed;
    region->count = 1;
    for (uint32_t done = 0; done < region->count && region->count < limit; done++) {
        const uint32_t from = region->members[done];
        for (int k = 0; k < GRAPH_NEIGHBORS; k++) {
            const uint32_t point = neighbors_of(graph, from)[k];
            if (grower->visits[point] == grower->walk || grower->is_taken[point]) {
                continue;
            }
            grower->visits[point] = grower->walk;
            if (has_shape ? lies_on(graph, region, point) : is_as_smooth(graph, seed, from, point)) {
                region->members[region->count++] = point;
            }
        }
    }
}

static void gather_all(const SurfaceGraph *graph, SurfaceRegion *region) {
    region->count = 0;
    for (uint32_t point = 0; point < graph->count; point++) {
        region->members[region->count] = point;
        region->count += lies_on(graph, region, point);
    }
}

/* The place nearest to all the members' normal lines: a sphere's centre, or a point of a cylinder's axis. */
static bool meet_normals(const SurfaceGraph *graph, const SurfaceRegion *region, Shape *shape) {
    LeastSquares system = {.unknowns = 3};
    for (uint32_t i = 0; i < region->count; i++) {
        const Vec3d normal = vec3_widen(graph->normals[region->members[i]]);
        const Vec3d offset = vec3d_sub(vec3_widen(graph->positions[region->members[i]]), shape->center);
        const Vec3d u = direction_across(normal);
        const Vec3d v = vec3d_cross(normal, u);
        least_squares_add(&system, (double[]){u.x, u.y, u.z}, vec3d_dot(u, offset), 1.0);
        least_squares_add(&system, (double[]){v.x, v.y, v.z}, vec3d_dot(v, offset), 1.0);
    }
    double step[3];
    if (!least_squares_solve(&system, step)) {
        return false;
    }
    shape->center = vec3d_add(shape->center, vec3d(step[0], step[1], step[2]));
    shape->radius = shape_distance(shape, graph->positions[region->members[0]]);
    return true;
}

static bool guess_from_patch(const SurfaceGraph *graph, SurfaceRegion *patch, ShapeKind kind) {
    const uint32_t seed = patch->members[0];
    Moments normals = moments_none();
    for (uint32_t i = 0; i < patch->count; i++) {
        normals = moments_add(normals, graph->normals[patch->members[i]], 1.0f);
    }
    const Vec3 axis = kind == SHAPE_CYLINDER ? fit_scatter(normals.scatter).normal : graph->normals[seed];
    patch->shape = (Shape){vec3_widen(graph->positions[seed]), vec3d_normalized(vec3_widen(axis)), 0.0, kind};
    return vec3_is_finite(axis) && (kind == SHAPE_PLANE || meet_normals(graph, patch, &patch->shape));
}

/* Least squares on some of the members. Empties the region if they make no such shape. */
static void refit(const SurfaceGraph *graph, SurfaceRegion *region) {
    Vec3 chosen[REFITTED_POINTS];
    const uint32_t count = MIN(region->count, REFITTED_POINTS);
    for (uint32_t i = 0; i < count; i++) {
        chosen[i] = graph->positions[region->members[(uint64_t)i * region->count / count]];
    }
    const SegmentSettings all = {.threshold = graph->size,
                                 .max_radius = LARGEST_RADIUS_PER_SIZE * graph->size};
    const ShapeFit fit =
        refine_shape((DevicePoints){graph->sample.device, chosen, count}, region->shape, &all, REFIT_STEPS);
    region->shape = fit.shape;
    region->rms = sqrt(fit.squared_error / fit.inliers);
    region->count = fit.inliers >= LEAST_MEMBERS ? region->count : 0;
}

/* Takes in what lies on the shape and fits again, until that gains little. */
static void settle(Grower *grower, SurfaceRegion *region, bool is_connected) {
    for (int round = 0; round < MOST_ROUNDS && region->count > 0; round++) {
        const uint32_t before = region->count;
        if (is_connected) {
            spread(grower, region, region->members[0], before * GROWTH_PER_ROUND, true);
        } else {
            gather_all(grower->graph, region);
        }
        refit(grower->graph, region);
        if (region->count <= before + before / 50) {
            return;
        }
    }
}

static double score_of(const SurfaceRegion *region) {
    const double share = region->rms / region->threshold;
    const double score = region->count > 0 ? region->count * (1.0 - share * share) : 0.0;
    return region->shape.kind == SHAPE_PLANE ? CURVED_ADVANTAGE * score : score;
}

static void keep_the_better(Grower *grower) {
    if (score_of(&grower->trial) > score_of(&grower->best)) {
        const SurfaceRegion loser = grower->best;
        grower->best = grower->trial;
        grower->trial = loser;
    }
}

/* The smoothest of a point's neighbours that face its way, since a click may land by an edge. */
static uint32_t smoothest_near(const Grower *grower, uint32_t point) {
    const SurfaceGraph *graph = grower->graph;
    uint32_t smoothest = point;
    for (int k = 0; k < GRAPH_NEIGHBORS; k++) {
        const uint32_t other = neighbors_of(graph, point)[k];
        if (!grower->is_taken[other] && graph->roughness[other] < graph->roughness[smoothest] &&
            fabsf(vec3_dot(graph->normals[point], graph->normals[other])) > 0.7f) {
            smoothest = other;
        }
    }
    return smoothest;
}

/* False if the smooth surface about the seed ended before the patch had its size. */
static bool grow_trial(Grower *grower, uint32_t seed, ShapeKind kind, uint32_t patch_size) {
    SurfaceRegion *trial = &grower->trial;
    trial->threshold = first_threshold(grower);
    spread(grower, trial, seed, patch_size, false);
    const bool is_patch_full = trial->count >= patch_size;
    if (guess_from_patch(grower->graph, trial, kind)) {
        refit(grower->graph, trial);
        settle(grower, trial, true);
    } else {
        trial->count = 0;
    }
    return is_patch_full;
}

void grow_from(Grower *grower, uint32_t seed, FeatureKind kind) {
    seed = smoothest_near(grower, seed);
    grower->best.count = 0;
    for (ShapeKind shape = SHAPE_SPHERE; shape <= SHAPE_CYLINDER; shape++) {
        /* A wide curve shows through the noise, or across a facet, only in a larger patch. */
        bool goes_on = kind == FEATURE_ANY || kind == (FeatureKind)shape;
        for (uint32_t size = FIRST_PATCH; goes_on && size <= LARGEST_PATCH; size *= 8) {
            goes_on = grow_trial(grower, seed, shape, size);
            keep_the_better(grower);
        }
    }
    grow_trial(grower, seed, SHAPE_PLANE, FIRST_PATCH);
    if (kind == FEATURE_ANY || kind == FEATURE_PLANE) {
        keep_the_better(grower);
    } else if (grower->trial.count >= 0.9 * grower->best.count &&
               grower->trial.rms <= AS_FLAT_RMS * grower->best.rms) {
        grower->best.count = 0;
    }
}

bool grow_anywhere(Grower *grower, FeatureKind kind, Error *error) {
    const SurfaceGraph *graph = grower->graph;
    const double threshold = first_threshold(grower);
    grower->best.count = 0;
    for (ShapeKind shape = SHAPE_PLANE; shape <= SHAPE_CYLINDER; shape++) {
        const SegmentSettings settings = {shape, threshold, 0.0, INFINITY, .seed = 1};
        ShapeFit fit;
        if ((kind == FEATURE_ANY || kind == (FeatureKind)shape) &&
            cloud_find_shape(&graph->sample, &settings, &fit, error)) {
            fit.shape.center = vec3d_sub(fit.shape.center, graph->sample.origin);
            grower->trial = (SurfaceRegion){fit.shape, threshold, 0.0, grower->trial.members, fit.inliers, 0};
            settle(grower, &grower->trial, false);
            keep_the_better(grower);
        }
    }
    return device_check(graph->sample.device, error);
}

bool region_is_whole(const SurfaceRegion *region) {
    return region->count > 0 && region->rms <= WHOLE_RMS_SHARE * region->threshold;
}

static double lean_of(const SurfaceGraph *graph, const SurfaceRegion *region, uint32_t member) {
    const uint32_t point = region->members[member];
    return vec3_length(
        vec3_cross(graph->normals[point], shape_normal(&region->shape, graph->positions[point])));
}

/* A fillet stays within the threshold for some way, and would bend the fit. Its normals give it away sooner,
 * while those of a warp lean no more than the rest. */
static void set_aside_leaning(const SurfaceGraph *graph, SurfaceRegion *region) {
    SurfaceRegion inner = *region;
    region->inner_count = region->count;
    for (int round = 0; round < LEANING_ROUNDS && inner.count > 0; round++) {
        double leans[REFITTED_POINTS];
        const uint32_t ranked = MIN(inner.count, REFITTED_POINTS);
        for (uint32_t i = 0; i < ranked; i++) {
            leans[i] = lean_of(graph, &inner, (uint32_t)((uint64_t)i * inner.count / ranked));
        }
        const double limit = fmax(LEAN_PER_MEDIAN * quantile(leans, ranked, 0.5), LEAST_LEAN);
        inner.count = 0;
        for (uint32_t i = 0; i < region->count; i++) {
            if (lean_of(graph, &inner, i) <= limit) {
                const uint32_t point = inner.members[i];
                inner.members[i] = inner.members[inner.count];
                inner.members[inner.count++] = point;
            }
        }
        refit(graph, &inner);
    }
    if (inner.count > 0) {
        inner.inner_count = inner.count;
        inner.count = region->count;
        *region = inner;
    }
}

void complete_region(Grower *grower, int doublings, bool is_connected) {
    SurfaceRegion *best = &grower->best;
    set_aside_leaning(grower->graph, best);
    doublings = grower->given_threshold > 0.0 ? 0 : doublings;
    for (int i = 0; i < doublings && best->count > 0 && !region_is_whole(best); i++) {
        best->threshold *= 2.0;
        settle(grower, best, is_connected);
        set_aside_leaning(grower->graph, best);
    }
}
