#pragma once

#include "base/vector.h"

typedef struct {
    Vec3 *positions;
    const Vec3 *normals;
    int32_t width, height;
} TrimArgs;
ASSERT_SIZE(TrimArgs, 24);

enum {
    TRIM_REACH = 2 /* In pixels: that of the differences which gave the normals. */
};

/* Between two unit normals: the square of the chord of 30 degrees. */
#define MOST_BEND 0.27f
/* Of a normal with the line of sight: the cosine of 60 degrees. */
#define LEAST_FACING 0.5f

/* NaN if either pixel has no point. */
PORTABLE float bend_to(const TrimArgs *args, Vec3 normal, int32_t x, int32_t y) {
    const int32_t pixel = CLAMP(y, 0, args->height - 1) * args->width + CLAMP(x, 0, args->width - 1);
    const Vec3 chord = vec3_sub(args->normals[pixel], normal);
    return vec3_dot(chord, chord);
}

/* A part's own sharp edge is bent too, but it faces the camera and has points all round. */
PORTABLE void trim_pixel(const TrimArgs *args, int32_t x, int32_t y) {
    const int32_t pixel = y * args->width + x;
    const Vec3 position = args->positions[pixel];
    const Vec3 normal = args->normals[pixel];
    bool is_bent = false;
    bool is_at_outline =
        square(vec3_dot(normal, position)) < square(LEAST_FACING) * vec3_dot(position, position);
    UNROLL
    for (int32_t step = -TRIM_REACH; step <= TRIM_REACH; step++) {
        const float across = bend_to(args, normal, x + step, y);
        const float down = bend_to(args, normal, x, y + step);
        is_bent |= (across > MOST_BEND) | (down > MOST_BEND);
        is_at_outline |= !is_number(across + down);
    }
    if (is_bent & is_at_outline) {
        args->positions[pixel] = vec3(NAN, NAN, NAN);
    }
}
