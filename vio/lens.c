#include "vio/lens.h"

enum {
    MAX_NEWTON_STEPS = 30
};

/* Towards 90 degrees, x/z and its error grow without bound. */
static const double MAX_RAY_ANGLE = 80.0 * PI / 180.0;
/* A ten-thousandth of a pixel at a focal length of 10,000. */
static const double MAX_MISS = 1e-8;

/* A point of the plane z = 1 after distortion, and its symmetric Jacobian. */
typedef struct {
    double x, y;
    double xx, xy, yy;
} Distorted;

static Distorted distort_radial_tangential(const double *terms, double x, double y) {
    const double p1 = terms[2];
    const double p2 = terms[3];
    const double r2 = x * x + y * y;
    const double scale = 1.0 + r2 * (terms[0] + r2 * (terms[1] + r2 * terms[4]));
    const double slope = 2.0 * (terms[0] + r2 * (2.0 * terms[1] + r2 * 3.0 * terms[4]));
    return (Distorted){
        .x = x * scale + 2.0 * p1 * x * y + p2 * (r2 + 2.0 * x * x),
        .y = y * scale + 2.0 * p2 * x * y + p1 * (r2 + 2.0 * y * y),
        .xx = scale + slope * x * x + 2.0 * p1 * y + 6.0 * p2 * x,
        .xy = slope * x * y + 2.0 * (p1 * x + p2 * y),
        .yy = scale + slope * y * y + 2.0 * p2 * x + 6.0 * p1 * y,
    };
}

static double determinant(Distorted d) {
    return d.xx * d.yy - d.xy * d.xy;
}

static bool is_unfolded(Distorted d) {
    return d.xx > 0.0 && determinant(d) > 0.0;
}

static double equidistant_radius(const double *k, double angle) {
    const double a2 = angle * angle;
    return angle * (1.0 + a2 * (k[0] + a2 * (k[1] + a2 * (k[2] + a2 * k[3]))));
}

static double equidistant_slope(const double *k, double angle) {
    const double a2 = angle * angle;
    return 1.0 + a2 * (3.0 * k[0] + a2 * (5.0 * k[1] + a2 * (7.0 * k[2] + a2 * 9.0 * k[3])));
}

static Vec2 pixel_at(const TrackingLens *lens, double x, double y) {
    return vec2((float)(lens->fx * x + lens->cx), (float)(lens->fy * y + lens->cy));
}

Vec2 tracking_lens_project(const TrackingLens *lens, Vec3d point) {
    if (!(point.z > 0.0)) {
        return vec2(NAN, NAN);
    }
    const double x = point.x / point.z;
    const double y = point.y / point.z;
    if (lens->distortion == DISTORTION_RADIAL_TANGENTIAL) {
        const Distorted d = distort_radial_tangential(lens->terms, x, y);
        return is_unfolded(d) ? pixel_at(lens, d.x, d.y) : vec2(NAN, NAN);
    }
    const double radius = sqrt(x * x + y * y);
    const double angle = atan(radius);
    const double scale = radius > 0.0 ? equidistant_radius(lens->terms, angle) / radius : 1.0;
    const bool is_sound = scale > 0.0 && equidistant_slope(lens->terms, angle) > 0.0;
    return is_sound ? pixel_at(lens, x * scale, y * scale) : vec2(NAN, NAN);
}

static Vec2 undistort_radial_tangential(const double *terms, double seen_x, double seen_y) {
    double x = seen_x;
    double y = seen_y;
    for (int step = 0; step < MAX_NEWTON_STEPS; step++) {
        const Distorted d = distort_radial_tangential(terms, x, y);
        const double miss_x = seen_x - d.x;
        const double miss_y = seen_y - d.y;
        if (!is_unfolded(d)) {
            break;
        }
        if (fabs(miss_x) + fabs(miss_y) < MAX_MISS) {
            return x * x + y * y < pow(tan(MAX_RAY_ANGLE), 2) ? vec2((float)x, (float)y) : vec2(NAN, NAN);
        }
        x += (d.yy * miss_x - d.xy * miss_y) / determinant(d);
        y += (d.xx * miss_y - d.xy * miss_x) / determinant(d);
    }
    return vec2(NAN, NAN);
}

static Vec2 undistort_equidistant(const double *terms, double seen_x, double seen_y) {
    const double radius = sqrt(seen_x * seen_x + seen_y * seen_y);
    double angle = MIN(radius, MAX_RAY_ANGLE);
    for (int step = 0; step < MAX_NEWTON_STEPS; step++) {
        const double miss = radius - equidistant_radius(terms, angle);
        const double slope = equidistant_slope(terms, angle);
        if (!(slope > 0.0)) {
            break;
        }
        if (fabs(miss) < MAX_MISS) {
            const double scale = radius > 0.0 ? tan(angle) / radius : 1.0;
            return vec2((float)(seen_x * scale), (float)(seen_y * scale));
        }
        angle = CLAMP(angle + miss / slope, 0.0, MAX_RAY_ANGLE);
    }
    return vec2(NAN, NAN);
}

Vec2 tracking_lens_unproject(const TrackingLens *lens, Vec2 pixel) {
    const double x = (pixel.x - lens->cx) / lens->fx;
    const double y = (pixel.y - lens->cy) / lens->fy;
    return lens->distortion == DISTORTION_RADIAL_TANGENTIAL ? undistort_radial_tangential(lens->terms, x, y)
                                                            : undistort_equidistant(lens->terms, x, y);
}
