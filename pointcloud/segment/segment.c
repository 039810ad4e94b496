#include "pointcloud/segment/segment.h"

#include "gpu/kernel.h"
#include "pointcloud/normals.h"
#include "pointcloud/segment/guess_shape.h"
#include "pointcloud/segment/ransac.h"
#include "pointcloud/segment/refine_shape.h"
#include "pointcloud/segment/segment_kernel.h"
#include "pointcloud/select.h"

enum {
    SAMPLE_POINTS = 16384, /* Tells shares of the cloud apart to 0.4%. */
    NORMAL_NEIGHBORS = 16,
    MAX_PLANES_SET_ASIDE = 8,
    FINAL_STEPS = 50,
};

/* A huge sphere or cylinder follows the warp of a table, and scores a little more than a plane; one with
 * real curvature scores far more. */
static const double CURVED_ADVANTAGE = 1.5;

KERNEL(segment, draw_for_guesses, DrawArgs)
KERNEL(segment, mark_by_shape, InlierArgs)

static bool fetch_column(Cloud *sample, const Cloud *cloud, const ColumnType *type, const uint32_t *drawn,
                         Error *error) {
    const void *column = cloud_column(cloud, type);
    void *fetched = column ? cloud_add_column(sample, type, error) : NULL;
    if (fetched) {
        const size_t bytes = sample->count * column_bytes(type);
        void *rows = device_alloc(cloud->device, bytes);
        gather_rows(cloud->device, rows, column, column_bytes(type), drawn, sample->count);
        device_download(cloud->device, fetched, rows, bytes);
        device_free(cloud->device, rows);
    }
    return (fetched || !column) && device_check(cloud->device, error);
}

static bool draw_sample(Cloud *sample, Device *cpu, const Cloud *cloud, uint32_t seed, Error *error) {
    Scratch scratch = {.device = cloud->device};
    DrawArgs args = {.seed = seed};
    args.finite =
        mask_indices(&scratch, cloud_finite_mask(&scratch, cloud), cloud->count, &args.finite_count);
    args.drawn_count = MIN(args.finite_count, (uint32_t)SAMPLE_POINTS);
    args.drawn = scratch_alloc(&scratch, args.drawn_count * sizeof *args.drawn);
    LAUNCH(draw_for_guesses, cloud->device, args.drawn_count, &args);
    const bool drawn = cloud_create(sample, cpu, args.drawn_count, error) &&
                       fetch_column(sample, cloud, &POSITION_COLUMN, args.drawn, error) &&
                       fetch_column(sample, cloud, &NORMAL_COLUMN, args.drawn, error);
    scratch_release(&scratch);
    return drawn;
}

/* Normals only seed the guesses, so rough ones from the sample itself will do. */
static bool ensure_normals(Cloud *sample, Error *error) {
    const Vec3 *normals = cloud_column(sample, &NORMAL_COLUMN);
    uint32_t usable = 0;
    for (uint32_t i = 0; normals && i < sample->count; i++) {
        usable += vec3_length(normals[i]) > 0.0f;
    }
    const NormalSettings settings = {.neighbors = CLAMP(sample->count / 8, 3, (uint32_t)NORMAL_NEIGHBORS)};
    uint32_t unfitted;
    return usable > sample->count / 2 || cloud_estimate_normals(sample, &settings, &unfitted, error);
}

/* Takes planes out of the sample for as long as no curved shape clearly beats them. */
static bool search_curved(Device *device, Cloud *sample, const SegmentSettings *settings, Random *random,
                          ShapeFit *fit, Error *error) {
    const SegmentSettings flat = {.kind = SHAPE_PLANE, .threshold = settings->threshold};
    for (int planes = 0; planes < MAX_PLANES_SET_ASIDE; planes++) {
        ShapeFit plane;
        if (!ransac(device, sample, &flat, 0.0, random, &plane, error) ||
            !ransac(device, sample, settings, CURVED_ADVANTAGE * fit_score(&plane, flat.threshold), random,
                    fit, error)) {
            return false;
        }
        if (fit->inliers > 0 || plane.inliers == 0) {
            return true;
        }
        /* A few points are always flat; a shape through all of them is still the answer. */
        if (plane.inliers <= points_per_guess(settings->kind) + 1) {
            break;
        }
        if (!cloud_keep_by_shape(sample, &plane.shape, flat.threshold, false, error)) {
            return false;
        }
    }
    return ransac(device, sample, settings, 0.0, random, fit, error);
}

static bool search_sample(Device *device, Cloud *sample, const SegmentSettings *settings, ShapeFit *fit,
                          Error *error) {
    Random random = {settings->seed};
    if (settings->kind == SHAPE_PLANE) {
        return ransac(device, sample, settings, 0.0, &random, fit, error) &&
               (fit->inliers > 0 ||
                FAIL(error, "found no plane: that takes three points that are not in line"));
    }
    if ((settings->kind == SHAPE_CYLINDER && !ensure_normals(sample, error)) ||
        !search_curved(device, sample, settings, &random, fit, error)) {
        return false;
    }
    return fit->inliers > 0 ||
           FAIL(error,
                "found no %s: the points are too few, flat to within the threshold of %g, or curved with a "
                "radius outside the limits",
                settings->kind == SHAPE_SPHERE ? "sphere" : "cylinder", settings->threshold);
}

/* Of the two signs of an axis, picks the one that does not depend on the guesses. */
static void orient(Shape *shape, Vec3d sensor) {
    const Vec3d a = shape->axis;
    const double facing = shape->kind == SHAPE_PLANE ? vec3d_dot(a, vec3d_sub(sensor, shape->center)) : 0.0;
    const double largest = fabs(a.x) > fmax(fabs(a.y), fabs(a.z)) ? a.x : fabs(a.y) > fabs(a.z) ? a.y : a.z;
    if (facing < 0.0 || (facing == 0.0 && largest < 0.0)) {
        shape->axis = vec3d_sub(vec3d(0, 0, 0), a);
    }
}

bool cloud_find_shape(const Cloud *cloud, const SegmentSettings *settings, ShapeFit *fit, Error *error) {
    *fit = (ShapeFit){.shape = {.axis = {0, 0, 1}, .kind = settings->kind}};
    Device *cpu = device_open(DEVICE_CPU, error);
    Cloud sample = {0};
    const bool found = cpu && draw_sample(&sample, cpu, cloud, settings->seed, error) &&
                       (sample.count == 0 || search_sample(cloud->device, &sample, settings, fit, error));
    cloud_free(&sample);
    device_close(cpu);
    if (found && fit->inliers > 0) {
        const DevicePoints points = {cloud->device, cloud_positions(cloud), cloud->count};
        *fit = refine_shape(points, fit->shape, settings, FINAL_STEPS);
        fit->shape.center = vec3d_add(fit->shape.center, cloud->origin);
        orient(&fit->shape, cloud->cloud_from_sensor.translation);
    }
    return found && device_check(cloud->device, error);
}

bool cloud_keep_by_shape(Cloud *cloud, const Shape *shape, double threshold, bool keep_inliers,
                         Error *error) {
    InlierArgs args = {cloud_positions(cloud), device_alloc(cloud->device, cloud->count), *shape, threshold,
                       keep_inliers};
    args.shape.center = vec3d_sub(shape->center, cloud->origin);
    LAUNCH(mark_by_shape, cloud->device, cloud->count, &args);
    const bool kept = cloud_keep(cloud, args.keep, error);
    device_free(cloud->device, args.keep);
    return kept;
}

int shape_coefficients(const Shape *shape, double coefficients[MAX_COEFFICIENTS]) {
    const Vec3d c = shape->center;
    const Vec3d a = shape->axis;
    const double by_kind[][MAX_COEFFICIENTS] = {
        [SHAPE_PLANE] = {a.x, a.y, a.z, 0.0 - vec3d_dot(a, c)},
        [SHAPE_SPHERE] = {c.x, c.y, c.z, shape->radius},
        [SHAPE_CYLINDER] = {c.x, c.y, c.z, a.x, a.y, a.z, shape->radius},
    };
    memcpy(coefficients, by_kind[shape->kind], sizeof by_kind[0]);
    return shape->kind == SHAPE_CYLINDER ? MAX_COEFFICIENTS : 4;
}
