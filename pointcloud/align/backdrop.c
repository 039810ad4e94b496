#include "pointcloud/align/sketch.h"

#include "base/statistics.h"

enum {
    PLANE_TRIALS = 32,
    COMPASS_POINTS = 12,
    REACH_SAMPLES = 128,
    LEAST_PART_SAMPLES = 30,
};

static const float LEAST_BACKDROP_SHARE = 0.25f;
static const float MOST_BEHIND = 0.1f;   /* For each sample before it. */
static const float LEAST_SPREAD = 1.15f; /* Its radius over the part's. A face of the part itself has less. */

Extent sketch_extent(const Sketch *sketch, uint32_t flag) {
    Vec3d sum = {0};
    double squares = 0.0;
    uint32_t count = 0;
    for (uint32_t i = 0; i < sketch->count; i++) {
        if ((sketch->surfels[i].flags & SURFEL_BACKDROP) == flag) {
            const Vec3d position = vec3_widen(sketch->positions[i]);
            sum = vec3d_add(sum, position);
            squares += vec3d_dot(position, position);
            count++;
        }
    }
    const Vec3d middle = vec3d_scale(sum, 1.0 / count);
    return (Extent){vec3d_narrow(middle), (float)sqrt(fabs(squares / count - vec3d_dot(middle, middle))),
                    count};
}

static float height_above(const Sketch *sketch, Backdrop plane, uint32_t i) {
    return vec3_dot(plane.normal, sketch->positions[i]) - plane.offset;
}

static bool lies_in(const Sketch *sketch, Backdrop plane, uint32_t i) {
    const float least_cosine = 0.9f;
    return fabsf(height_above(sketch, plane, i)) < plane.thickness &&
           fabsf(vec3_dot(plane.normal, sketch->surfels[i].normal)) > least_cosine;
}

static Backdrop largest_plane(const Sketch *sketch, float thickness) {
    Backdrop best = {0};
    uint32_t best_count = 0;
    for (uint32_t trial = 0; trial < PLANE_TRIALS; trial++) {
        const uint32_t seed = spread_index(trial, PLANE_TRIALS, sketch->count);
        const Vec3 normal = sketch->surfels[seed].normal;
        const Backdrop plane = {normal, vec3_dot(normal, sketch->positions[seed]), thickness};
        uint32_t count = 0;
        for (uint32_t i = 0; i < sketch->count; i++) {
            count += lies_in(sketch, plane, i);
        }
        if (count > best_count) {
            best = plane;
            best_count = count;
        }
    }
    return best;
}

static Backdrop refitted(const Sketch *sketch, Backdrop plane, float thickness) {
    Moments moments = moments_none();
    for (uint32_t i = 0; i < sketch->count; i++) {
        moments = moments_add(moments, sketch->positions[i], (float)lies_in(sketch, plane, i));
    }
    const Vec3 normal = fit_scatter(moments_scatter(moments)).normal;
    return (Backdrop){normal, vec3_dot(normal, moments_mean(moments)), thickness};
}

static void flag_samples(Sketch *sketch, Backdrop plane) {
    for (uint32_t i = 0; i < sketch->count; i++) {
        const bool is_in = fabsf(height_above(sketch, plane, i)) < plane.thickness;
        sketch->surfels[i].flags = is_in ? SURFEL_BACKDROP : 0;
    }
}

/* How far the samples with this flag reach in a direction, but for a few. */
static double reach_of(const Sketch *sketch, uint32_t flag, uint32_t flagged, Vec3 direction) {
    double reaches[REACH_SAMPLES];
    size_t count = 0;
    const uint32_t stride = 1 + flagged / REACH_SAMPLES;
    for (uint32_t i = 0, seen = 0; i < sketch->count; i++) {
        if (sketch->surfels[i].flags == flag && seen++ % stride == 0) {
            reaches[count++] = vec3_dot(direction, sketch->positions[i]);
        }
    }
    return quantile(reaches, count, 0.98);
}

/* A table shows on most sides of the part. A face of the part ends at the walls that are seen beside it. */
static bool surrounds_part(const Sketch *sketch, Backdrop plane) {
    const Extent part = sketch_extent(sketch, 0);
    const double margin = 0.1 * part.radius;
    const Vec3 east = any_perpendicular(plane.normal);
    const Vec3 north = vec3_cross(plane.normal, east);
    int count = 0;
    for (int point = 0; point < COMPASS_POINTS; point++) {
        const double angle = 2.0 * PI * point / COMPASS_POINTS;
        const Vec3 way = vec3_add(vec3_scale(east, (float)cos(angle)), vec3_scale(north, (float)sin(angle)));
        count += reach_of(sketch, SURFEL_BACKDROP, sketch->count - part.count, way) >
                 reach_of(sketch, 0, part.count, way) + margin;
    }
    return 2 * count > COMPASS_POINTS;
}

Backdrop sketch_find_backdrop(Sketch *sketch, float noise) {
    const float thickness = MAX(5.0f * noise, 0.012f * sketch_extent(sketch, 0).radius);
    Backdrop plane = largest_plane(sketch, 4.0f * thickness);
    for (int round = 2; round >= 0; round--) {
        plane = refitted(sketch, plane, (float)MAX(round, 1) * thickness);
    }
    uint32_t before = 0;
    uint32_t behind = 0;
    for (uint32_t i = 0; i < sketch->count; i++) {
        before += height_above(sketch, plane, i) > 2.0f * thickness;
        behind += height_above(sketch, plane, i) < -2.0f * thickness;
    }
    if (behind > before) {
        plane = (Backdrop){vec3_scale(plane.normal, -1.0f), -plane.offset, thickness};
    }
    flag_samples(sketch, plane);
    const Extent table = sketch_extent(sketch, SURFEL_BACKDROP);
    const bool is_backdrop = (float)table.count >= LEAST_BACKDROP_SHARE * (float)sketch->count &&
                             MAX(before, behind) >= LEAST_PART_SAMPLES &&
                             (float)MIN(before, behind) <= MOST_BEHIND * (float)MAX(before, behind) &&
                             table.radius >= LEAST_SPREAD * sketch_extent(sketch, 0).radius &&
                             surrounds_part(sketch, plane);
    if (!is_backdrop) {
        plane = (Backdrop){0};
        flag_samples(sketch, plane);
    }
    return plane;
}
