#include "pointcloud/measure/region_fit.h"

#include "gpu/paced.h"
#include "pointcloud/measure/region_fit_kernel.h"
#include "pointcloud/segment/refine_shape.h"
#include "pointcloud/select.h"

enum {
    CORE_NEIGHBORS = 7,
    FIT_STEPS = 20,
    MOST_CLIPPINGS = 5,
    RECTANGLE_TURNS = 90,
};

/* Gaussian noise goes beyond this once in 150,000 points. */
static const double OUTLIER_SIGMAS = 4.5;
static const double ROUNDING_PER_SIZE = 1e-6;
/* So that the rectangle about a disc lies along the axes. */
static const double UNTURNED_ADVANTAGE = 0.95;

KERNEL(region_fit, choose_point, ChoiceArgs)
KERNEL(region_fit, choose_corners, ChoiceArgs)
KERNEL(region_fit, find_farthest, FormArgs)

/* The inner members whose nearest neighbours are such too; or all of them, in a region that is mostly rim. */
static const uint8_t *upload_core(Scratch *on_device, Scratch *on_host, const SurfaceGraph *graph,
                                  const SurfaceRegion *region) {
    uint8_t *is_member = scratch_zeroed(on_host, graph->count);
    uint8_t *is_core = scratch_zeroed(on_host, graph->count);
    if (!is_member || !is_core) {
        return NULL;
    }
    for (uint32_t i = 0; i < region->inner_count; i++) {
        is_member[region->members[i]] = 1;
    }
    uint32_t core_count = 0;
    for (uint32_t i = 0; i < region->inner_count; i++) {
        uint8_t is_inside = 1;
        for (int k = 0; k < CORE_NEIGHBORS; k++) {
            is_inside &= is_member[neighbors_of(graph, region->members[i])[k]];
        }
        is_core[region->members[i]] = is_inside;
        core_count += is_inside;
    }
    return scratch_upload(on_device, 2 * core_count >= region->inner_count ? is_core : is_member,
                          graph->count);
}

static DevicePoints choose_points(Scratch *scratch, const SurfaceGraph *graph, const SurfaceRegion *region,
                                  const uint8_t *is_core) {
    const Cloud *cloud = graph->cloud;
    ChoiceArgs args = {
        .surface = mesh_view(cloud),
        .sample = graph->tree,
        .is_core = is_core,
        .sources = cloud_column(&graph->device_sample, &SOURCE_COLUMN),
        .is_chosen = scratch_alloc(scratch, cloud->count),
        .shape = region->shape,
        .threshold = region->threshold,
        .reach = (float)graph->reach,
    };
    LAUNCH_PACED(choose_point, cloud->device, cloud->count, &args);
    if (cloud->triangle_count > 0) {
        LAUNCH(choose_corners, cloud->device, graph->count, &args);
    }
    uint32_t count = 0;
    const uint32_t *indices = mask_indices(scratch, args.is_chosen, cloud->count, &count);
    Vec3 *positions = scratch_alloc(scratch, count * sizeof *positions);
    gather_rows(cloud->device, positions, cloud_positions(cloud), sizeof *positions, indices, count);
    return (DevicePoints){cloud->device, positions, count};
}

static double range_of_distances(Scratch *scratch, DevicePoints points, Shape shape, double threshold) {
    float farthest[2];
    const FormArgs args = {points.positions, scratch_zeroed(scratch, sizeof farthest), shape, threshold,
                           points.count};
    LAUNCH(find_farthest, points.device, stripe_count(points.count), &args);
    device_download(points.device, farthest, args.farthest, sizeof farthest);
    return (double)farthest[0] + farthest[1];
}

static Shape fit_without_outliers(Scratch *scratch, DevicePoints points, const SurfaceRegion *region,
                                  double least_threshold, PartFeature *feature) {
    SegmentSettings settings = {.threshold = region->threshold, .max_radius = INFINITY};
    ShapeFit fit = refine_shape(points, region->shape, &settings, FIT_STEPS);
    for (int i = 0; i < MOST_CLIPPINGS; i++) {
        const double tighter = fmax(OUTLIER_SIGMAS * sqrt(fit.squared_error / fit.inliers), least_threshold);
        if (fit.inliers == 0 || tighter > 0.98 * settings.threshold) {
            break;
        }
        settings.threshold = tighter;
        fit = refine_shape(points, fit.shape, &settings, FIT_STEPS);
    }
    feature->threshold = settings.threshold;
    feature->points = fit.inliers;
    feature->rms = sqrt(fit.squared_error / fit.inliers);
    feature->form = range_of_distances(scratch, points, fit.shape, settings.threshold);
    return fit.shape;
}

typedef struct {
    double middle, length;
} Span;

static Span span_along(const SurfaceGraph *graph, const SurfaceRegion *region, Vec3d centre, Vec3d direction,
                       uint32_t stride) {
    double low = INFINITY;
    double high = -INFINITY;
    for (uint32_t i = 0; i < region->count; i += stride) {
        const double along =
            vec3d_dot(vec3d_sub(vec3_widen(graph->positions[region->members[i]]), centre), direction);
        low = MIN(low, along);
        high = MAX(high, along);
    }
    return (Span){0.5 * (low + high), high - low};
}

/* The smallest rectangle about a plane's members, to the nearest degree. */
static void frame_plane(const SurfaceGraph *graph, const SurfaceRegion *region, PartFeature *plane) {
    const uint32_t stride = divide_up(region->count, 2000);
    const Vec3d start = plane->across;
    double least_area = INFINITY;
    for (int turn = 0; turn < RECTANGLE_TURNS; turn++) {
        const Vec3d u = mat3d_apply(mat3d_rotation(vec3d_scale(plane->axis, turn * PI / 180.0)), start);
        const Vec3d v = vec3d_cross(plane->axis, u);
        const double along_u = span_along(graph, region, plane->center, u, stride).length;
        const double along_v = span_along(graph, region, plane->center, v, stride).length;
        if (along_u * along_v < least_area) {
            least_area = (turn == 0 ? UNTURNED_ADVANTAGE : 1.0) * along_u * along_v;
            plane->across = along_u >= along_v ? u : v;
        }
    }
    const Vec3d sideways = vec3d_cross(plane->axis, plane->across);
    const Span length = span_along(graph, region, plane->center, plane->across, 1);
    const Span width = span_along(graph, region, plane->center, sideways, 1);
    plane->center = vec3d_add(plane->center, vec3d_add(vec3d_scale(plane->across, length.middle),
                                                       vec3d_scale(sideways, width.middle)));
    plane->length = length.length;
    plane->width = width.length;
}

static bool faces_inward(const SurfaceGraph *graph, const SurfaceRegion *region, const Shape *shape) {
    uint32_t inward = 0;
    for (uint32_t i = 0; i < region->count; i++) {
        const uint32_t point = region->members[i];
        inward += vec3_dot(graph->normals[point], shape_normal(shape, graph->positions[point])) < 0.0f;
    }
    return 2 * inward > region->count;
}

static void describe(const SurfaceGraph *graph, const SurfaceRegion *region, const Shape *shape,
                     PartFeature *feature) {
    const Vec3d a = shape->kind == SHAPE_SPHERE ? vec3d(0, 0, 1) : shape->axis;
    const bool is_inward = faces_inward(graph, region, shape);
    const double largest = fabs(a.x) > fmax(fabs(a.y), fabs(a.z)) ? a.x : fabs(a.y) > fabs(a.z) ? a.y : a.z;
    const bool is_reversed = shape->kind == SHAPE_PLANE ? is_inward : largest < 0.0;
    feature->center = shape->center;
    feature->axis = is_reversed ? vec3d_sub(vec3d(0, 0, 0), a) : a;
    feature->across = direction_across(feature->axis);
    feature->radius = shape->radius;
    feature->is_hollow = shape->kind != SHAPE_PLANE && is_inward && graph->has_sides;
    if (shape->kind == SHAPE_PLANE) {
        frame_plane(graph, region, feature);
    } else if (shape->kind == SHAPE_CYLINDER) {
        const Span span = span_along(graph, region, feature->center, feature->axis, 1);
        feature->center = vec3d_add(feature->center, vec3d_scale(feature->axis, span.middle));
        feature->length = span.length;
    }
    feature->center = vec3d_add(feature->center, graph->cloud->origin);
}

bool region_fit(const Grower *grower, PartFeature *feature, Error *error) {
    const SurfaceGraph *graph = grower->graph;
    const SurfaceRegion *region = &grower->best;
    *feature = (PartFeature){.kind = (FeatureKind)region->shape.kind};
    Scratch scratch = {.device = graph->cloud->device};
    Scratch on_host = {.device = graph->sample.device};
    const uint8_t *is_core = upload_core(&scratch, &on_host, graph, region);
    if (is_core) {
        const DevicePoints points = choose_points(&scratch, graph, region, is_core);
        const double rounding = ROUNDING_PER_SIZE * (graph->size + vec3d_length(region->shape.center));
        const Shape shape =
            fit_without_outliers(&scratch, points, region, fmax(rounding, grower->given_threshold), feature);
        describe(graph, region, &shape, feature);
    }
    scratch_release(&scratch);
    scratch_release(&on_host);
    return device_check(graph->cloud->device, error) && device_check(graph->sample.device, error);
}
