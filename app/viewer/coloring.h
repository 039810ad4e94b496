/* What the viewer colours points by, and the colours themselves, for both devices and for legends. */
#pragma once

#include "pointcloud/color_ramp.h"

/* A cloud without colours shows its tint; one without sigmas or labels is grey. */
typedef enum {
    COLOR_BY_TEXTURE,
    COLOR_BY_TINT,
    COLOR_BY_DEPTH,  /* The world's z. */
    COLOR_BY_NORMAL, /* Red grows as a surface faces right, green up, and blue towards the scanner. */
    COLOR_BY_SIGMA,
    COLOR_BY_CLUSTER,
    COLORING_COUNT,
} Coloring;

#define COLORING_WORDS "texture", "tint", "depth", "normal", "sigma", "cluster"

/* The scale of depths and sigmas: from blue at 0, through green and yellow, to red at 1. */
PORTABLE Color scale_color(float share) {
    const float stop = 5.0f * share;
    Vec3 color = color_ramp(vec3(72, 84, 200), vec3(48, 156, 232), stop);
    color = color_ramp(color, vec3(56, 208, 184), stop - 1.0f);
    color = color_ramp(color, vec3(176, 224, 88), stop - 2.0f);
    color = color_ramp(color, vec3(252, 188, 60), stop - 3.0f);
    return color_from_vector(color_ramp(color, vec3(228, 72, 52), stop - 4.0f));
}

/* Hues a golden angle apart, so that the first few, which are the largest clusters, differ the most. */
PORTABLE Color label_color(uint32_t label) {
    const uint32_t first_hue = 0x94000000U;
    const uint32_t golden_angle = 0x61C88647U;
    const float sixths = (float)(first_hue + label * golden_angle) * (6.0f / 0x1p32f);
    const float red = fabsf(sixths - 3.0f) - 1.0f;
    const float green = 2.0f - fabsf(sixths - 2.0f);
    const float blue = 2.0f - fabsf(sixths - 4.0f);
    const Vec3 hue = vec3(CLAMP(red, 0.0f, 1.0f), CLAMP(green, 0.0f, 1.0f), CLAMP(blue, 0.0f, 1.0f));
    return color_from_vector(vec3_add(vec3(84, 84, 84), vec3_scale(hue, 150.0f)));
}

/* What selected points are tinted with; no scale and no label has it. */
PORTABLE Color selection_color(void) {
    const Color magenta = {255, 48, 144, UINT8_MAX};
    return magenta;
}

/* What filled surface is tinted with. */
PORTABLE Color filled_color(void) {
    const Color violet = {156, 104, 236, UINT8_MAX};
    return violet;
}
