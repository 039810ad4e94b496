/* The colour map of deviations, for both devices and for legends. */
#pragma once

#include "pointcloud/color_ramp.h"

typedef struct {
    float tolerance; /* Deviations up to this are plain green. May be 0. */
    float range;     /* Above the tolerance. Here the colours end, in red outside and in blue inside. */
} DeviationScale;

/* Grey for NaN. */
PORTABLE Color deviation_color(DeviationScale scale, float deviation) {
    if (!is_number(deviation)) {
        return color_from_vector(vec3(150, 154, 160));
    }
    const Vec3 green = vec3(72, 184, 96);
    const bool is_outside = deviation > 0.0f;
    const Vec3 near = is_outside ? vec3(244, 224, 64) : vec3(80, 216, 228);
    const Vec3 far = is_outside ? vec3(212, 36, 36) : vec3(36, 60, 208);
    const float share = (fabsf(deviation) - scale.tolerance) / (scale.range - scale.tolerance);
    /* A tolerance shows as a sharp line; without one, green fades. */
    const float fade = scale.tolerance > 0.0f ? 0.0f : 0.4f;
    return color_from_vector(share <= 0.0f  ? green
                             : share < fade ? color_ramp(green, near, share / fade)
                                            : color_ramp(near, far, (share - fade) / (1.0f - fade)));
}
