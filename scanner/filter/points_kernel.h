/* Drops flying pixels, and writes the cloud's columns. */
#pragma once

#include "pointcloud/color.h"
#include "scanner/filter/links_kernel.h"

typedef struct {
    Surface surface;
    const uint8_t *links;
    const uint8_t *brightness;
    Vec3 *positions;
    Vec3 *normals;
    uint32_t *colors; /* A Color each. */
    uint8_t *reasons;
    uint32_t keeps_flying;
    int32_t width;
} PointArgs;
ASSERT_SIZE(PointArgs, 96);

typedef struct {
    float per_pixel;
    bool is_known;
} Slope;

/* Of the inverse depth, over as many as two linked pixels to either side. */
PORTABLE Slope slope_along(const float *here, const uint8_t *links, int32_t stride, int32_t link) {
    const float depths[5] = {here[-2 * stride], here[-stride], here[0], here[stride], here[2 * stride]};
    const int32_t one_back = links[-stride] & link;
    const int32_t two_back = links[-2 * stride] & one_back;
    const int32_t one_on = links[0] & link;
    const int32_t two_on = links[stride] & one_on;
    const float nearer_first = one_back ? depths[1] : depths[2];
    const float nearer_last = one_on ? depths[3] : depths[2];
    const float rise = (two_on ? depths[4] : nearer_last) - (two_back ? depths[0] : nearer_first);
    const int32_t run = one_back + two_back + one_on + two_on; /* In units of `link`. */
    const Slope slope = {rise * (float)link * reciprocal((float)MAX(run, 1)), run > 0};
    return slope;
}

/* On the plane n . X = d, the inverse depth is (n.x x + n.y y + n.z) / d at the ideal coordinates (x, y). */
PORTABLE Vec3 surface_normal(const Vec2 *ray, int32_t pitch, float inverse_depth, Slope across, Slope down) {
    const Vec2 right = vec2(ray[1].x - ray->x, ray[1].y - ray->y);
    const Vec2 below = vec2(ray[pitch].x - ray->x, ray[pitch].y - ray->y);
    const float determinant = right.x * below.y - right.y * below.x;
    const float per_x = across.per_pixel * below.y - down.per_pixel * right.y;
    const float per_y = down.per_pixel * right.x - across.per_pixel * below.x;
    const Vec3 away = vec3(per_x, per_y, inverse_depth * determinant - per_x * ray->x - per_y * ray->y);
    const Vec3 longer = vec3_scale(away, 0x1p32f); /* Its square must not underflow behind a long lens. */
    return vec3_scale(longer, -reciprocal(square_root(vec3_dot(longer, longer) + TINY)));
}

typedef struct {
    Vec3 position, normal;
} OrientedPoint;

/* Writes all columns but the two that it returns. */
PORTABLE OrientedPoint make_point(const PointArgs *args, int32_t x, int32_t y) {
    const Surface *surface = &args->surface;
    const int32_t pixel = y * surface->width + x;
    const float *here = &surface->inverse_depths[y * surface->pitch + x];
    const uint8_t *links = &args->links[y * surface->pitch + x];
    const Vec2 *ray = &surface->rays[y * surface->pitch + x];
    const Slope across = slope_along(here, links, 1, LINK_RIGHT);
    const Slope down = slope_along(here, links, surface->pitch, LINK_DOWN);
    const bool is_kept = (*links & LINK_KEPT) & ((across.is_known & down.is_known) | args->keeps_flying);
    const uint32_t reason = is_number(*here) ? (uint32_t)REASON_FILTERED : reason_of(*here);
    const float inverse_depth = is_kept ? *here : NAN;
    const float z = reciprocal(inverse_depth);
    const OrientedPoint point = {vec3(ray->x * z, ray->y * z, z),
                                 surface_normal(ray, surface->pitch, inverse_depth, across, down)};
    store_if(!is_kept, &surface->sigmas[pixel], NAN);
    args->colors[pixel] = 0xFF000000U | 0x010101U * args->brightness[pixel];
    args->reasons[pixel] = (uint8_t)(is_kept ? (uint32_t)REASON_NONE : reason);
    return point;
}

/* Takes back a point that was written. */
PORTABLE void erase_point(const PointArgs *args, int32_t pixel) {
    args->positions[pixel] = args->normals[pixel] = vec3(NAN, NAN, NAN);
    args->surface.sigmas[pixel] = NAN;
    args->reasons[pixel] = REASON_FILTERED;
}
