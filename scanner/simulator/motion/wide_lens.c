#include "scanner/simulator/motion/wide_lens.h"

WideLens wide_lens(uint32_t width, uint32_t height, bool is_equidistant) {
    const double focal = MAX(width, height) * (is_equidistant ? 0.44 : 0.61);
    static const double TERMS[2][5] = {{-0.28, 0.074, 0.0002, -0.0001}, {0.0035, 0.0007, -0.002, 0.0002}};
    WideLens lens = {width, height, focal, 0.997 * focal, 0.49 * width, 0.515 * height, is_equidistant, {0}};
    memcpy(lens.terms, TERMS[is_equidistant], sizeof lens.terms);
    return lens;
}

/* Both models bend a plane of directions. In it, the distance from the origin is the tangent of a ray's angle
 * to the axis, or for an equidistant lens that angle itself. */
static Pair pixel_of(const WideLens *lens, Pair at) {
    const double *k = lens->terms;
    const double r2 = at.x * at.x + at.y * at.y;
    const double radial =
        1.0 + r2 * (k[0] + r2 * (k[1] + r2 * (lens->is_equidistant ? k[2] + r2 * k[3] : k[4])));
    const Pair p = lens->is_equidistant ? (Pair){0.0, 0.0} : (Pair){k[3], k[2]};
    const double gain = radial + 2.0 * (p.x * at.x + p.y * at.y);
    return (Pair){lens->fx * (gain * at.x + p.x * r2) + lens->cx,
                  lens->fy * (gain * at.y + p.y * r2) + lens->cy};
}

/* By Newton's method. */
static Pair solve(const WideLens *lens, Pair pixel, Pair at) {
    const double nudge = 1e-6;
    const double near_px = 0.05; /* The step from so near leaves under 1e-4. */
    for (int step = 0; step < 30; step++) {
        const Pair here = pixel_of(lens, at);
        const Pair right = pixel_of(lens, (Pair){at.x + nudge, at.y});
        const Pair below = pixel_of(lens, (Pair){at.x, at.y + nudge});
        const Pair by_x = {right.x - here.x, right.y - here.y};
        const Pair by_y = {below.x - here.x, below.y - here.y};
        const Pair miss = {pixel.x - here.x, pixel.y - here.y};
        const double scale = nudge / (by_x.x * by_y.y - by_y.x * by_x.y);
        at.x += scale * (miss.x * by_y.y - miss.y * by_y.x);
        at.y += scale * (miss.y * by_x.x - miss.x * by_x.y);
        if (fabs(miss.x) + fabs(miss.y) < near_px) {
            break;
        }
    }
    return at;
}

static Pair solve_afresh(const WideLens *lens, Pair pixel) {
    return solve(lens, pixel, (Pair){(pixel.x - lens->cx) / lens->fx, (pixel.y - lens->cy) / lens->fy});
}

static Vec3d ray_of(const WideLens *lens, Pair at) {
    const double radius = sqrt(at.x * at.x + at.y * at.y);
    return vec3d_normalized(
        vec3d(at.x, at.y, lens->is_equidistant && radius > 0.0 ? radius / tan(radius) : 1.0));
}

Vec3d wide_lens_ray(const WideLens *lens, Pair pixel) {
    return ray_of(lens, solve_afresh(lens, pixel));
}

void wide_lens_row(const WideLens *lens, uint32_t row, float *x, float *y, float *z) {
    Pair before = solve_afresh(lens, (Pair){-2.0, row});
    Pair at = solve_afresh(lens, (Pair){-1.0, row});
    for (uint32_t i = 0; i < lens->width; i++) {
        const Pair guess = {2.0 * at.x - before.x, 2.0 * at.y - before.y};
        before = at;
        at = solve(lens, (Pair){i, row}, guess);
        const Vec3 ray = vec3d_narrow(ray_of(lens, at));
        x[i] = ray.x;
        y[i] = ray.y;
        z[i] = ray.z;
    }
}

bool wide_lens_project(const WideLens *lens, Vec3d point, Pair *pixel) {
    const double off_axis = hypot(point.x, point.y);
    const double scale =
        lens->is_equidistant && off_axis > 0.0 ? atan2(off_axis, point.z) / off_axis : 1.0 / point.z;
    *pixel = pixel_of(lens, (Pair){point.x * scale, point.y * scale});
    const bool is_inside =
        pixel->x >= 0.0 && pixel->x <= lens->width - 1.0 && pixel->y >= 0.0 && pixel->y <= lens->height - 1.0;
    /* Far outside the view, a polynomial folds points back into it. */
    return is_inside && vec3d_dot(wide_lens_ray(lens, *pixel), vec3d_normalized(point)) > 1.0 - 1e-6;
}
