/* A sparse sample of a frame: enough to tell within microseconds whether two frames show the same. */
#pragma once

#include "scanner/camera/pixel_format.h"

enum {
    GLANCE_COLUMNS = 40,
    GLANCE_ROWS = 32,
    GLANCE_SPOTS = GLANCE_COLUMNS * GLANCE_ROWS,
};

/* A spot is 2x2 pixels; on a Bayer mosaic, of one colour. Values are shares of full scale. */
typedef struct {
    float levels[GLANCE_SPOTS]; /* The mean; NaN if a pixel is saturated. */
    float twists[GLANCE_SPOTS]; /* One diagonal less the other: next to nothing of a scene, but as noisy. */
} Glance;

void glance_take(const Image *image, Glance *glance);
void glance_take_raw(const RawFrame *raw, Glance *glance);
void glance_average(const Glance *glances, uint32_t count, Glance *mean);

/* Whether enough spots differ by more than their noise and `tolerance` times their level. A change of
 * exposure, or of the lamp's or the room's light, is no difference. */
bool glances_differ(const Glance *a, const Glance *b, float tolerance);

/* Whether a pattern is in sight: `a` and `b` differ as they stand, at many spots. */
bool glances_are_apart(const Glance *a, const Glance *b);

/* From 0 to 1. */
static inline float image_level(const Image *image, size_t pixel) {
    return image->type == SAMPLE_U16 ? (float)((const uint16_t *)image->pixels)[pixel] * (1.0f / UINT16_MAX)
                                     : (float)((const uint8_t *)image->pixels)[pixel] * (1.0f / UINT8_MAX);
}

/* Sensors level off a little below full scale. */
#define SATURATED_LEVEL 0.98f
