/* A patch made ready to be sought in another image, whatever that one's gain and offset.
 *
 * Patches are vectors here, each multiplied by a window that fades towards the rim. An offset adds a multiple
 * of the window and a gain one of the patch itself, so both are projected out of the slopes once, and the
 * inverse compositional steps (Baker and Matthews, 2004) never see them. */
#pragma once

#include "vio/tracker/patch.h"

typedef struct {
    Patch values;           /* Of mean 0 and length 1. */
    Patch slope_x, slope_y; /* Per pixel, on the same scale. */
    float brightness;       /* The mean, */
    float contrast;         /* and the length that were taken out. */
} Template;

/* How a patch compares with a template. */
typedef struct {
    float brightness, contrast;
    float correlation;
} Likeness;

/* Of length 1. */
PORTABLE void window_create(Patch *window) {
    const float fade = 0.008f;
    FOR_PATCH_GRID (i, x, y) {
        window->at[i] =
            (1.0f - fade * square((float)x - PATCH_RADIUS)) * (1.0f - fade * square((float)y - PATCH_RADIUS));
    }
    const float scale = reciprocal(square_root(patch_dot(window, window)));
    FOR_PATCH (i) {
        window->at[i] *= scale;
    }
}

/* Windows the patch, and takes out its mean. The correlation is left 0. */
PORTABLE Likeness patch_centre(Patch *patch, const Patch *window) {
    FOR_PATCH (i) {
        patch->at[i] *= window->at[i];
    }
    const float brightness = patch_dot(patch, window);
    FOR_PATCH (i) {
        patch->at[i] -= brightness * window->at[i];
    }
    const float flat = 1e-6f;
    const Likeness likeness = {brightness, square_root(patch_dot(patch, patch) + flat), 0.0f};
    return likeness;
}

PORTABLE Likeness template_compare(const Template *sought, Patch *patch, const Patch *window) {
    Likeness likeness = patch_centre(patch, window);
    likeness.correlation = patch_dot(patch, &sought->values) * reciprocal(likeness.contrast);
    return likeness;
}

/* Takes from `slope` what a change of gain or offset could explain as well. */
PORTABLE void remove_lighting(Patch *slope, const Template *sought, const Patch *window) {
    const float offset = patch_dot(slope, window);
    const float gain = patch_dot(slope, &sought->values);
    FOR_PATCH (i) {
        slope->at[i] -= offset * window->at[i] + gain * sought->values.at[i];
    }
}

/* The slopes still hold the lighting. */
PORTABLE void template_create(Template *sought, const Level *level, Vec2 centre, const Patch *window) {
    patch_sample(&sought->values, level, centre, 0, 0);
    const Likeness own = patch_centre(&sought->values, window);
    sought->brightness = own.brightness;
    sought->contrast = own.contrast;
    Patch left;
    Patch above;
    patch_sample(&left, level, centre, -1, 0);
    patch_sample(&sought->slope_x, level, centre, 1, 0);
    patch_sample(&above, level, centre, 0, -1);
    patch_sample(&sought->slope_y, level, centre, 0, 1);
    const float scale = reciprocal(own.contrast);
    FOR_PATCH (i) {
        const float weight = 0.5f * scale * window->at[i];
        sought->values.at[i] *= scale;
        sought->slope_x.at[i] = (sought->slope_x.at[i] - left.at[i]) * weight;
        sought->slope_y.at[i] = (sought->slope_y.at[i] - above.at[i]) * weight;
    }
}
