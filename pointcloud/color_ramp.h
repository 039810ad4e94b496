/* Mixing colours, for both devices. */
#pragma once

#include "base/vector.h"
#include "pointcloud/color.h"

/* `color` is red, green and blue from 0 to 255. */
PORTABLE Color color_from_vector(Vec3 color) {
    const Color rounded = {(uint8_t)(color.x + 0.5f), (uint8_t)(color.y + 0.5f), (uint8_t)(color.z + 0.5f),
                           UINT8_MAX};
    return rounded;
}

PORTABLE Vec3 color_vector(Color color) {
    return vec3(color.red, color.green, color.blue);
}

PORTABLE Vec3 vec3_mix(Vec3 from, Vec3 to, float share) {
    return vec3_add(from, vec3_scale(vec3_sub(to, from), share));
}

/* Goes from `from` at 0 to `to` at 1, and stays there. */
PORTABLE Vec3 color_ramp(Vec3 from, Vec3 to, float share) {
    return vec3_mix(from, to, CLAMP(share, 0.0f, 1.0f));
}
