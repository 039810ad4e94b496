#include "pointcloud/segment/refine_shape.h"

#include "base/least_squares.h"
#include "gpu/kernel.h"
#include "gpu/row_sums.h"
#include "pointcloud/segment/refine_shape_kernel.h"

/* A step that would gain less than this share of the squared error moves the shape by under 1e-5 of the
 * inliers' scatter. */
static const double LEAST_GAIN = 1e-10;

static_assert(STRIPE_LENGTH == 64, "a stripe's inliers are the bits of a word");

/* sum_inliers for all stripes of a tile. Finding the inliers first vectorises, and leaves no branch on each
 * point to mispredict. */
PORTABLE void sum_tile(const ShapeSumArgs *args, ShapeKind kind, uint32_t tile) {
    const Vec3 *points = args->positions + (size_t)tile * STRIPE_TILE;
    const uint32_t count = MIN(args->count - tile * STRIPE_TILE, STRIPE_TILE);
    const uint32_t rows = divide_up(count, STRIPE_STEP);
    Shape shape = args->shape;
    shape.kind = kind; /* Now a constant. */
    double distances[STRIPE_TILE];
    FOR_LANES (i, count) {
        distances[i] = shape_distance(&shape, vec3(points[i].x, points[i].y, points[i].z));
    }
    for (uint32_t i = count; i < rows * STRIPE_STEP; i++) {
        distances[i] = NAN;
    }
    uint64_t inliers[STRIPE_STEP] = {0};
    for (size_t row = 0; row < rows; row++) {
        const uint64_t bit = 1ULL << row;
        FOR_FEW_LANES (stripe, STRIPE_STEP) {
            // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): every row was filled above.
            const bool is_inlier = fabs(distances[row * STRIPE_STEP + stripe]) <= args->threshold;
            inliers[stripe] |= bit & -(uint64_t)is_inlier;
        }
    }
    for (uint32_t stripe = 0; stripe < STRIPE_STEP; stripe++) {
        ShapeSums sums = {0};
        for (uint64_t left = inliers[stripe]; left; left &= left - 1) {
            const uint32_t i = (uint32_t)__builtin_ctzll(left) * STRIPE_STEP + stripe;
            add_inlier(&sums, &shape, in_shape_frame(args, points[i]), distances[i]);
        }
        args->sums[(size_t)tile * STRIPE_STEP + stripe] = sums;
    }
}

PORTABLE void sum_tiles(const ShapeSumArgs *args, uint32_t begin, uint32_t end) {
    for (uint32_t tile = begin; tile < end; tile++) {
        if (args->shape.kind == SHAPE_PLANE) {
            sum_tile(args, SHAPE_PLANE, tile);
        } else if (args->shape.kind == SHAPE_SPHERE) {
            sum_tile(args, SHAPE_SPHERE, tile);
        } else {
            sum_tile(args, SHAPE_CYLINDER, tile);
        }
    }
}

SPAN_KERNEL(refine_shape, sum_on_cpu, ShapeSumArgs, sum_tiles)
GPU_KERNEL(refine_shape, sum_inliers, ShapeSumArgs)

double fit_score(const ShapeFit *fit, double threshold) {
    return fit->inliers - fit->squared_error / (threshold * threshold);
}

bool radius_is_allowed(const Shape *shape, const SegmentSettings *settings) {
    return shape->kind == SHAPE_PLANE || (shape->radius > 0.0 && shape->radius >= settings->min_radius &&
                                          shape->radius <= settings->max_radius);
}

static Mat3d frame_about(Vec3d axis) {
    const Vec3d u = vec3d_normalized(vec3d_cross(axis, fabs(axis.x) < 0.5 ? vec3d(1, 0, 0) : vec3d(0, 1, 0)));
    return mat3d_from_rows(u, vec3d_cross(axis, u), axis);
}

static ShapeSums sum_over_inliers(DevicePoints points, const Shape *shape, double threshold) {
    const uint32_t stripes = stripe_count(points.count);
    const ShapeSumArgs args = {
        .positions = points.positions,
        .sums = device_alloc(points.device, stripes * sizeof(ShapeSums)),
        .shape = *shape,
        .frame = frame_about(shape->axis),
        .threshold = threshold,
        .count = points.count,
    };
    if (device_is_cuda(points.device)) {
        LAUNCH(sum_inliers, points.device, stripes, &args);
    } else {
        LAUNCH(sum_on_cpu, points.device, stripes / STRIPE_STEP, &args);
    }
    double totals[sizeof(ShapeSums) / sizeof(double)];
    sum_rows(points.device, (const double *)args.sums, stripes, COUNT_OF(totals), totals);
    device_free(points.device, args.sums);
    ShapeSums sums;
    memcpy(&sums, totals, sizeof sums);
    return sums;
}

/* False if the inliers do not determine the shape, or it has converged. */
static bool solve_step(const ShapeSums *sums, ShapeKind kind, double step[MAX_SHAPE_UNKNOWNS]) {
    LeastSquares system = {.unknowns = shape_unknowns(kind)};
    for (int i = 0, entry = 0; i < system.unknowns; i++) {
        for (int j = 0; j <= i; j++) {
            system.normal[i][j] = sums->normal[entry++];
        }
        system.right[i] = sums->right[i];
    }
    if (!least_squares_solve(&system, step)) {
        return false;
    }
    double gain = 0.0;
    for (int i = 0; i < system.unknowns; i++) {
        gain += step[i] * sums->right[i];
    }
    return gain > LEAST_GAIN * sums->squared_error;
}

static Shape take_step(Shape shape, const double step[MAX_SHAPE_UNKNOWNS]) {
    const Mat3d from_frame = mat3d_transpose(frame_about(shape.axis));
    const Vec3d shift = shape.kind == SHAPE_PLANE    ? vec3d(0, 0, step[2])
                        : shape.kind == SHAPE_SPHERE ? vec3d(step[0], step[1], step[2])
                                                     : vec3d(step[2], step[3], 0);
    shape.center = vec3d_add(shape.center, mat3d_apply(from_frame, shift));
    if (shape.kind != SHAPE_SPHERE) {
        shape.axis = vec3d_normalized(mat3d_apply(from_frame, vec3d(step[0], step[1], 1.0)));
    }
    if (shape.kind != SHAPE_PLANE) {
        shape.radius += step[shape_unknowns(shape.kind) - 1];
    }
    return shape;
}

static Vec3d centroid_of_inliers(const Shape *shape, const ShapeSums *sums) {
    const Vec3d mean = vec3d_scale(sums->position, 1.0 / fmax(sums->inliers, 1.0));
    return vec3d_add(shape->center, mat3d_apply(mat3d_transpose(frame_about(shape->axis)), mean));
}

/* The same shape, with its centre as near to `place` as it can slide. Tilts about there are well conditioned.
 */
static Shape centered_near(Shape shape, Vec3d place) {
    const Vec3d along = vec3d_scale(shape.axis, vec3d_dot(vec3d_sub(place, shape.center), shape.axis));
    if (shape.kind == SHAPE_PLANE) {
        shape.center = vec3d_sub(place, along);
    } else if (shape.kind == SHAPE_CYLINDER) {
        shape.center = vec3d_add(shape.center, along);
    }
    return shape;
}

ShapeFit refine_shape(DevicePoints points, Shape start, const SegmentSettings *settings, int max_steps) {
    const double threshold = settings->threshold;
    ShapeFit best = {.shape = start};
    Shape shape = start;
    for (int steps = 0; steps <= max_steps && radius_is_allowed(&shape, settings); steps++) {
        const ShapeSums sums = sum_over_inliers(points, &shape, threshold);
        const Vec3d centroid = centroid_of_inliers(&shape, &sums);
        const ShapeFit fit = {centered_near(shape, centroid), (uint32_t)sums.inliers, sums.squared_error};
        if (fit_score(&fit, threshold) < fit_score(&best, threshold)) {
            break;
        }
        best = fit;
        double step[MAX_SHAPE_UNKNOWNS];
        if (!solve_step(&sums, shape.kind, step)) {
            break;
        }
        shape = centered_near(take_step(shape, step), centroid);
    }
    return best;
}
