#include "pointcloud/measure/surface_graph.h"

#include "base/statistics.h"
#include "pointcloud/moments.h"
#include "pointcloud/search.h"
#include "pointcloud/summary.h"

enum {
    RANKED_POINTS = 2048
};

/* Normals that differ by more than 120 degrees belong to the two sides of a thin wall. */
static const float OPPOSITE = -0.5f;

/* Of the square of a neighbourhood's width over its length: below this, it is a line and has no normal. */
static const float LEAST_BREADTH = 1e-5f;

static bool link_neighbors(SurfaceGraph *graph, Error *error) {
    Scratch scratch = {.device = graph->on_device.device};
    const Cloud *sample = &graph->device_sample;
    const size_t bytes = (size_t)graph->count * GRAPH_NEIGHBORS * sizeof(uint32_t);
    uint32_t *neighbors = scratch_alloc(&graph->on_host, bytes);
    NearestPoints nearest;
    const bool linked = device_check(graph->on_host.device, error) &&
                        octree_build(&graph->on_device, sample, &graph->tree, error) &&
                        search_nearest(&scratch, graph->tree, queries_from_cloud(sample, sample),
                                       GRAPH_NEIGHBORS, &nearest, error);
    if (linked) {
        device_download(scratch.device, neighbors, nearest.indices, bytes);
    }
    graph->neighbors = neighbors;
    scratch_release(&scratch);
    return linked && device_check(graph->on_device.device, error);
}

/* The sum of the products of two eigenvalues, over the square of their sum. */
static float breadth_of(Scatter scatter) {
    const float scale = 1.0f / (scatter.squares.x + scatter.squares.y + scatter.squares.z);
    const Vec3 squares = vec3_scale(scatter.squares, scale);
    const Vec3 products = vec3_scale(scatter.products, scale);
    return vec3_dot(squares, vec3(squares.y, squares.z, squares.x)) - vec3_dot(products, products);
}

/* `given` is NULL, or normals that tell the outside. */
static void fit_neighborhood(const SurfaceGraph *graph, const Vec3 *given, uint32_t point, Vec3 *normal,
                             float *roughness) {
    const Vec3 place = graph->positions[point];
    Moments moments = moments_none();
    for (int k = 0; k < GRAPH_NEIGHBORS; k++) {
        const uint32_t other = neighbors_of(graph, point)[k];
        if (!given || !(vec3_dot(given[point], given[other]) < OPPOSITE)) {
            moments = moments_add(moments, vec3_sub(graph->positions[other], place), 1.0f);
        }
    }
    const Scatter scatter = moments_scatter(moments);
    const PlaneFit fit =
        breadth_of(scatter) >= LEAST_BREADTH ? fit_scatter(scatter) : (PlaneFit){{NAN, NAN, NAN}, NAN};
    const Vec3d sensor = vec3d_sub(graph->cloud->cloud_from_sensor.translation, graph->cloud->origin);
    const Vec3 outward = given ? given[point] : vec3_sub(vec3d_narrow(sensor), place);
    *normal = vec3_scale(fit.normal, vec3_dot(fit.normal, outward) < 0.0f ? -1.0f : 1.0f);
    const float spread = scatter.squares.x + scatter.squares.y + scatter.squares.z;
    const float variance = fit.curvature * spread / (moments.count - MIN_PLANE_POINTS);
    *roughness = variance >= 0.0f && moments.count > MIN_PLANE_POINTS ? sqrtf(variance) : INFINITY;
}

static bool fit_neighborhoods(SurfaceGraph *graph, Error *error) {
    const Vec3 *given = cloud_column(&graph->sample, &NORMAL_COLUMN);
    Vec3 *normals = scratch_alloc(&graph->on_host, graph->count * sizeof *normals);
    float *roughness = scratch_alloc(&graph->on_host, graph->count * sizeof *roughness);
    if (!device_check(graph->on_host.device, error)) {
        return false;
    }
#pragma omp parallel for
    for (uint32_t i = 0; i < graph->count; i++) {
        fit_neighborhood(graph, given, i, &normals[i], &roughness[i]);
    }
    graph->has_sides = given != NULL;
    graph->normals = normals;
    graph->roughness = roughness;
    Vec3 *column = cloud_add_column(&graph->sample, &NORMAL_COLUMN, error);
    if (column) {
        memcpy(column, normals, graph->count * sizeof *normals);
    }
    return column != NULL;
}

static bool find_scales(SurfaceGraph *graph, Error *error) {
    CloudSummary summary;
    if (!cloud_summarize(&graph->sample, &summary, error)) {
        return false;
    }
    double roughness[RANKED_POINTS];
    double reaches[RANKED_POINTS];
    double radii[RANKED_POINTS];
    size_t count = 0;
    for (uint32_t i = 0; i < graph->count; i += divide_up(graph->count, RANKED_POINTS), count++) {
        const Vec3 place = graph->positions[i];
        roughness[count] = isfinite(graph->roughness[i]) ? graph->roughness[i] : 0.0;
        reaches[count] =
            vec3_length(vec3_sub(graph->positions[neighbors_of(graph, i)[GRAPH_NEIGHBORS - 1]], place));
        radii[count] = vec3d_length(vec3d_sub(vec3_widen(place), summary.centroid));
    }
    graph->noise = quantile(roughness, count, 0.5);
    graph->reach = quantile(reaches, count, 0.5);
    graph->size = 2.0 * quantile(radii, count, 0.95);
    return true;
}

bool surface_graph_build(SurfaceGraph *graph, const Cloud *cloud, const Sampling *sampling, Device *cpu,
                         Error *error) {
    *graph = (SurfaceGraph){.cloud = cloud, .on_device.device = cloud->device, .on_host.device = cpu};
    if (!sample_surface(&graph->device_sample, cloud, sampling, error) ||
        !cloud_copy(&graph->sample, &graph->device_sample, cpu, error)) {
        return false;
    }
    graph->count = graph->sample.count;
    graph->positions = cloud_positions(&graph->sample);
    if (graph->count < GRAPH_NEIGHBORS) {
        return FAIL(error, "a fit takes %d measured points, and there are %u", GRAPH_NEIGHBORS, graph->count);
    }
    return link_neighbors(graph, error) && fit_neighborhoods(graph, error) && find_scales(graph, error);
}

void surface_graph_free(SurfaceGraph *graph) {
    scratch_release(&graph->on_device);
    scratch_release(&graph->on_host);
    cloud_free(&graph->device_sample);
    cloud_free(&graph->sample);
}

uint32_t surface_graph_nearest(const SurfaceGraph *graph, Vec3 place) {
    uint32_t nearest = 0;
    float least = INFINITY;
    for (uint32_t i = 0; i < graph->count; i++) {
        const float distance = vec3_length(vec3_sub(graph->positions[i], place));
        nearest = distance < least ? i : nearest;
        least = MIN(distance, least);
    }
    return nearest;
}
