/* Aligning a feature with its anchor: the patch as it looked some frames ago, under an affine warp. Errors
 * from frame to frame then do not add up. */
#pragma once

#include "vio/tracker/template.h"

enum {
    AFFINE_TERMS = 6, /* The shift, and then the shape row by row. */
    MAX_ANCHOR_STEPS = 6,
};

/* A template in memory. */
typedef struct {
    float values[PATCH_AREA], slope_x[PATCH_AREA], slope_y[PATCH_AREA];
} Anchor;

typedef struct {
    Vec2 centre;
    Mat2 shape; /* Takes the anchor's offsets to the image's. */
    float correlation;
} Alignment;

/* L below the diagonal, and the inverse of D on it. */
typedef struct {
    float at[AFFINE_TERMS][AFFINE_TERMS];
} AffineFactors;

PORTABLE void anchor_store(Anchor *anchor, const Template *sought) {
    FOR_PATCH_GRID (i, x, y) {
        anchor->values[y * PATCH_SIDE + x] = sought->values.at[i];
        anchor->slope_x[y * PATCH_SIDE + x] = sought->slope_x.at[i];
        anchor->slope_y[y * PATCH_SIDE + x] = sought->slope_y.at[i];
    }
}

PORTABLE void anchor_load(const Anchor *anchor, Template *sought) {
    FOR_PATCH_GRID (i, x, y) {
        sought->values.at[i] = anchor->values[y * PATCH_SIDE + x];
        sought->slope_x.at[i] = anchor->slope_x[y * PATCH_SIDE + x];
        sought->slope_y.at[i] = anchor->slope_y[y * PATCH_SIDE + x];
    }
}

PORTABLE void affine_slopes(Patch *slopes, const Template *sought, const Patch *window) {
    FOR_PATCH_GRID (i, x, y) {
        slopes[0].at[i] = sought->slope_x.at[i];
        slopes[1].at[i] = sought->slope_y.at[i];
        slopes[2].at[i] = sought->slope_x.at[i] * ((float)x - PATCH_RADIUS);
        slopes[3].at[i] = sought->slope_x.at[i] * ((float)y - PATCH_RADIUS);
        slopes[4].at[i] = sought->slope_y.at[i] * ((float)x - PATCH_RADIUS);
        slopes[5].at[i] = sought->slope_y.at[i] * ((float)y - PATCH_RADIUS);
    }
    UNROLL_ON_GPU
    for (int32_t k = 0; k < AFFINE_TERMS; k++) {
        remove_lighting(&slopes[k], sought, window);
    }
}

/* A plain corner looks the same at any scale, so the shape is drawn towards the one predicted. */
PORTABLE float affine_stiffness(int32_t term) {
    return term < 2 ? 1e-6f : 0.1f;
}

PORTABLE void affine_factorise(AffineFactors *factors, const Patch *slopes) {
    UNROLL_ON_GPU
    for (int32_t row = 0; row < AFFINE_TERMS; row++) {
        UNROLL_ON_GPU
        for (int32_t column = 0; column <= row; column++) {
            factors->at[row][column] = patch_dot(&slopes[row], &slopes[column]);
        }
        factors->at[row][row] += affine_stiffness(row);
    }
    UNROLL_ON_GPU
    for (int32_t k = 0; k < AFFINE_TERMS; k++) {
        factors->at[k][k] = reciprocal(MAX(factors->at[k][k], 1e-9f));
        UNROLL_ON_GPU
        for (int32_t row = AFFINE_TERMS - 1; row > k; row--) {
            const float share = factors->at[row][k] * factors->at[k][k];
            UNROLL_ON_GPU
            for (int32_t column = k + 1; column <= row; column++) {
                factors->at[row][column] -= share * factors->at[column][k];
            }
            factors->at[row][k] = share;
        }
    }
}

PORTABLE void affine_solve(const AffineFactors *factors, float *terms) {
    UNROLL_ON_GPU
    for (int32_t row = 1; row < AFFINE_TERMS; row++) {
        UNROLL_ON_GPU
        for (int32_t k = 0; k < row; k++) {
            terms[row] -= factors->at[row][k] * terms[k];
        }
    }
    UNROLL_ON_GPU
    for (int32_t row = AFFINE_TERMS - 1; row >= 0; row--) {
        terms[row] *= factors->at[row][row];
        UNROLL_ON_GPU
        for (int32_t k = row + 1; k < AFFINE_TERMS; k++) {
            terms[row] -= factors->at[k][row] * terms[k];
        }
    }
}

PORTABLE Alignment anchor_align(const Template *sought, const Level *level, Alignment at,
                                const Patch *window) {
    const float settled_px = 0.02f;
    const float step_share = 0.85f; /* Central differences understate fine slopes. */
    Patch slopes[AFFINE_TERMS];
    AffineFactors factors;
    affine_slopes(slopes, sought, window);
    affine_factorise(&factors, slopes);
    float moved[AFFINE_TERMS] = {0.0f};
    DO_NOT_UNROLL
    for (int32_t round = 0; round < MAX_ANCHOR_STEPS; round++) {
        Patch seen;
        patch_sample_warped(&seen, level, at.centre, at.shape);
        const Likeness likeness = template_compare(sought, &seen, window);
        const float scale = reciprocal(likeness.contrast);
        float step[AFFINE_TERMS];
        UNROLL_ON_GPU
        for (int32_t k = 0; k < AFFINE_TERMS; k++) {
            step[k] = patch_dot(&slopes[k], &seen) * scale - affine_stiffness(k) * moved[k];
        }
        affine_solve(&factors, step);
        UNROLL_ON_GPU
        for (int32_t k = 0; k < AFFINE_TERMS; k++) {
            step[k] *= step_share;
            moved[k] += step[k];
        }
        const Mat2 change = {1.0f + step[2], step[3], step[4], 1.0f + step[5]};
        at.shape = mat2_multiply(at.shape, mat2_inverse(change));
        at.centre = vec2_sub(at.centre, mat2_apply(at.shape, vec2(step[0], step[1])));
        at.correlation = likeness.correlation;
        const float rim = square(step[2]) + square(step[3]) + square(step[4]) + square(step[5]);
        if (square(step[0]) + square(step[1]) + rim < square(settled_px)) {
            break;
        }
    }
    return at;
}
