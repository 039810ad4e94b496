#include "pointcloud/measure/find_features.h"

#include "base/random.h"
#include "pointcloud/measure/region_fit.h"
#include "pointcloud/moments.h"

enum {
    SEEDS_TRIED = 1500, /* Half a percent of the surface is missed once in 2,000 times. */
    LEAST_FOUND_MEMBERS = 100,
    FEW_MEMBERS = 1500, /* With fewer, a denser sample about the seed is worth taking. */
    MOST_CLOSE_UPS = 3,
    FOUND_DOUBLINGS = 1,
    ASKED_DOUBLINGS = 4,
    LEAST_POINTS = 3,
};

static const double LEAST_FOUND_SHARE = 0.005;
/* A cylinder's normals span about 90 degrees at this length of their mean, and a sphere's 75. */
static const float LONGEST_MEAN_NORMAL = 0.9f;
/* A narrow ring, such as a chamfer, lies on a sphere too. Its normals vary by less than this across it. */
static const float LEAST_SPHERE_SPREAD = 0.06f;
static const double CLOSE_UP_REACHES = 5.0;
static const double FARTHEST_SEED_PER_SIZE = 0.1;

static const Sampling EVERYWHERE = {.count = GRAPH_POINTS, .radius = INFINITY};

static bool finish(const Grower *grower, FeatureKind kind, PartFeature *feature, Error *error) {
    *feature = (PartFeature){0};
    if (grower->best.count > 0 && !region_fit(grower, feature, error)) {
        return false;
    }
    return feature->points >= LEAST_POINTS ||
           FAIL(error, "the surface there is no %s, or has too few points",
                kind == FEATURE_ANY ? "plane, sphere or cylinder" : FEATURE_NAMES[kind]);
}

static void grow_at(Grower *grower, Vec3 seed, FeatureKind kind) {
    grow_from(grower, surface_graph_nearest(grower->graph, seed), kind);
    complete_region(grower, ASKED_DOUBLINGS, true);
}

static double farthest_member(const Grower *grower, Vec3 from) {
    double farthest = 0.0;
    for (uint32_t i = 0; i < grower->best.count; i++) {
        farthest =
            fmax(farthest, vec3_length(vec3_sub(grower->graph->positions[grower->best.members[i]], from)));
    }
    return farthest;
}

static double gap_from(const Grower *grower, Vec3 seed) {
    return grower->best.count > 0 ? fabs(shape_distance(&grower->best.shape, seed)) : INFINITY;
}

/* A feature that is small beside the whole has few members, or is missed for its neighbour. Then the surface
 * about the seed is sampled again, more densely. */
static bool fit_closely(const Grower *coarse, Vec3 seed, FeatureKind kind, int close_ups,
                        PartFeature *feature, Error *error) {
    const SurfaceGraph *wide = coarse->graph;
    const bool is_few = coarse->best.count < FEW_MEMBERS;
    const bool is_missed = gap_from(coarse, seed) > coarse->best.threshold;
    if (close_ups == 0 || wide->count < GRAPH_POINTS || !(is_few || is_missed)) {
        return finish(coarse, kind, feature, error);
    }
    const double radius = fmax(CLOSE_UP_REACHES * wide->reach,
                               is_missed ? 0.0 : farthest_member(coarse, seed) + 4.0 * wide->reach);
    SurfaceGraph graph;
    Grower fine;
    bool fitted = surface_graph_build(&graph, wide->cloud, &(Sampling){GRAPH_POINTS, seed, (float)radius},
                                      wide->sample.device, error) &&
                  grower_start(&fine, &graph, coarse->given_threshold, error);
    if (fitted) {
        graph.size = wide->size;
        grow_at(&fine, seed, kind);
        const bool is_better =
            coarse->best.count == 0 ||
            gap_from(&fine, seed) < 0.5 * gap_from(coarse, seed) - coarse->best.threshold ||
            (is_few && fine.best.count > coarse->best.count);
        fitted = is_better ? fit_closely(&fine, seed, kind, close_ups - 1, feature, error)
                           : finish(coarse, kind, feature, error);
    }
    surface_graph_free(&graph);
    return fitted;
}

static bool fit_at_seed(Grower *grower, const FeatureRequest *request, PartFeature *feature, Error *error) {
    const SurfaceGraph *graph = grower->graph;
    const Vec3 given = vec3d_narrow(vec3d_sub(request->seed, graph->cloud->origin));
    const Vec3 nearest = graph->positions[surface_graph_nearest(graph, given)];
    const double gap = vec3_length(vec3_sub(nearest, given));
    if (!(gap <= fmax(FARTHEST_SEED_PER_SIZE * graph->size, graph->reach))) {
        return FAIL(error, "the nearest measured surface is %.3g away; give a place on the feature's surface",
                    gap);
    }
    const Vec3 seed = gap < graph->reach ? given : nearest;
    grow_at(grower, seed, request->kind);
    return fit_closely(grower, seed, request->kind, MOST_CLOSE_UPS, feature, error);
}

static bool fit_anywhere(Grower *grower, FeatureKind kind, PartFeature *feature, Error *error) {
    if (!grow_anywhere(grower, kind, error)) {
        return false;
    }
    complete_region(grower, ASKED_DOUBLINGS, false);
    return finish(grower, kind, feature, error);
}

bool fit_features(const Cloud *cloud, const FeatureRequest *requests, int count, double threshold,
                  PartFeature *features, Error *error) {
    Device *cpu = device_open(DEVICE_CPU, error);
    SurfaceGraph graph = {0};
    Grower grower = {0};
    bool fitted = cpu != NULL;
    for (int i = 0; fitted && i < count; i++) {
        const FeatureRequest *request = &requests[i];
        if (request->kind == FEATURE_POINT) {
            features[i] = (PartFeature){FEATURE_POINT, request->seed, {0, 0, 1}, {1, 0, 0}, .points = 1};
            continue;
        }
        fitted = (grower.graph || (surface_graph_build(&graph, cloud, &EVERYWHERE, cpu, error) &&
                                   grower_start(&grower, &graph, threshold, error))) &&
                 (request->has_seed ? fit_at_seed(&grower, request, &features[i], error)
                                    : fit_anywhere(&grower, request->kind, &features[i], error));
        if (!fitted && count > 1) {
            error_prefix(error, "feature %d", i + 1);
        }
    }
    surface_graph_free(&graph);
    device_close(cpu);
    return fitted;
}

/* A shallow patch of any smooth surface passes for a sphere or a cylinder. */
static bool is_convincing(const SurfaceGraph *graph, const SurfaceRegion *region) {
    if (!region_is_whole(region) ||
        region->inner_count < fmax(LEAST_FOUND_SHARE * graph->count, LEAST_FOUND_MEMBERS)) {
        return false;
    }
    Moments normals = moments_none();
    for (uint32_t i = 0; i < region->count; i++) {
        normals =
            moments_add(normals, shape_normal(&region->shape, graph->positions[region->members[i]]), 1.0f);
    }
    const float mean = vec3_length(moments_mean(normals));
    const float least_variance = fit_scatter(moments_scatter(normals)).curvature * (1.0f - mean * mean);
    return region->shape.kind == SHAPE_PLANE ||
           (mean <= LONGEST_MEAN_NORMAL &&
            (region->shape.kind == SHAPE_CYLINDER || least_variance >= square(LEAST_SPHERE_SPREAD)));
}

typedef struct {
    PartFeature *features;
    uint32_t *sizes; /* In members. */
    int count, capacity;
} Ranking;

static void rank(Ranking *ranking, const PartFeature *feature, uint32_t size) {
    int place = ranking->count;
    ranking->count = MIN(place + 1, ranking->capacity);
    for (; place > 0 && ranking->sizes[place - 1] < size; place--) {
        if (place < ranking->capacity) {
            ranking->features[place] = ranking->features[place - 1];
            ranking->sizes[place] = ranking->sizes[place - 1];
        }
    }
    if (place < ranking->capacity) {
        ranking->features[place] = *feature;
        ranking->sizes[place] = size;
    }
}

static bool try_seeds(Grower *grower, uint8_t *is_tried, Ranking *ranking, Error *error) {
    const SurfaceGraph *graph = grower->graph;
    const SurfaceRegion *region = &grower->best;
    Random random = {1};
    for (int i = 0; i < SEEDS_TRIED; i++) {
        const uint32_t seed = random_below(&random, graph->count);
        if (is_tried[seed] || graph->roughness[seed] > 0.5 * first_threshold(grower)) {
            continue;
        }
        grow_from(grower, seed, FEATURE_ANY);
        complete_region(grower, FOUND_DOUBLINGS, true);
        const bool is_feature = is_convincing(graph, region);
        for (uint32_t k = 0; k < region->count; k++) {
            is_tried[region->members[k]] = 1;
            grower->is_taken[region->members[k]] = is_feature;
        }
        PartFeature feature = {0};
        if (is_feature && !region_fit(grower, &feature, error)) {
            return false;
        }
        if (feature.points >= LEAST_POINTS) {
            rank(ranking, &feature, region->count);
        }
    }
    return true;
}

bool find_features(const Cloud *cloud, double threshold, PartFeature *features, int capacity, int *count,
                   Error *error) {
    Device *cpu = device_open(DEVICE_CPU, error);
    SurfaceGraph graph = {0};
    Grower grower;
    Ranking ranking = {features, .capacity = capacity};
    bool done = cpu && surface_graph_build(&graph, cloud, &EVERYWHERE, cpu, error) &&
                grower_start(&grower, &graph, threshold, error);
    if (done) {
        ranking.sizes = scratch_alloc(&graph.on_host, (size_t)capacity * sizeof *ranking.sizes);
        uint8_t *is_tried = scratch_zeroed(&graph.on_host, graph.count);
        done = device_check(cpu, error) && try_seeds(&grower, is_tried, &ranking, error);
    } else if (graph.sample.device && graph.count < GRAPH_NEIGHBORS) {
        done = device_check(cloud->device, error);
    }
    *count = ranking.count;
    surface_graph_free(&graph);
    device_close(cpu);
    return done;
}
