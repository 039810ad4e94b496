/* One group of fringes, as a scanner that stood still would have seen it. */
#pragma once

#include "scanner/decode/frames_kernel.h"
#include "scanner/decode/phasor.h"

/* The phase that lights what a pixel sees, in turns: a ratio of two forms in (x, y, 1). */
typedef struct {
    Vec3 numerator, denominator;
} PhaseField;

typedef struct {
    FrameView view;
    uint8_t *planes; /* For the steps, back to back. */
    uint64_t plane_bytes;
    int32_t width;
    Fringes fringes;
    PhaseField still;
    PhaseField moved[MAX_PHASE_STEPS];
    Mat3 moved_from_still[MAX_PHASE_STEPS]; /* Of pixels, homogeneous. */
} SteadyArgs;
ASSERT_SIZE(SteadyArgs, 1184);

/* The run of pixels that one thread works on at once. */
enum {
#ifdef __CUDACC__
    RUN = 1,
#else
    RUN = 64,
#endif
};

/* One step's samples, and the shifts of the fringe at which they were in effect taken. */
typedef struct {
    float samples[RUN];
    float shifts_x[RUN], shifts_y[RUN];
} Step;

typedef struct {
    float real[RUN], imaginary[RUN];
    float full_scale[RUN]; /* The least that holds the samples: no result may suggest more bits. */
} FittedFringes;

PORTABLE float phase_at(const PhaseField *field, Vec3 pixel) {
    return vec3_dot(field->numerator, pixel) / vec3_dot(field->denominator, pixel);
}

/* Bilinear, and NaN outside the frame. */
PORTABLE void sample_run(const FrameView *view, uint32_t frame, const float *xs, const float *ys,
                         float *samples) {
    const int32_t width = (int32_t)view->width;
    const float last_x = (float)(view->width - 1);
    const float last_y = (float)(view->height - 1);
    int32_t pixels[RUN];
    float across[RUN];
    float down[RUN];
    FOR_LANES (i, RUN) {
        const bool is_inside = (xs[i] >= 0.0f) & (ys[i] >= 0.0f) & (xs[i] < last_x) & (ys[i] < last_y);
        const int32_t column = (int32_t)(is_inside ? xs[i] : 0.0f);
        const int32_t row = (int32_t)(is_inside ? ys[i] : 0.0f);
        pixels[i] = row * width + column;
        across[i] = is_inside ? xs[i] - (float)column : NAN;
        down[i] = ys[i] - (float)row;
    }
    int32_t corners[4][RUN];
    const void *source = view->frames[frame];
    FOR_LANES (i, RUN) {
        UNROLL
        for (int32_t corner = 0; corner < 4; corner++) {
            const int32_t pixel = pixels[i] + corner / 2 * width + corner % 2;
            corners[corner][i] =
                view->has_16_bits ? ((const uint16_t *)source)[pixel] : ((const uint8_t *)source)[pixel];
        }
    }
    FOR_LANES (i, RUN) {
        const float above = (float)corners[0][i] + across[i] * (float)(corners[1][i] - corners[0][i]);
        const float below = (float)corners[2][i] + across[i] * (float)(corners[3][i] - corners[2][i]);
        samples[i] = above + down[i] * (below - above);
    }
}

/* Each sample follows its point of the surface, where the moving projector has added some phase. */
PORTABLE void follow_step(const SteadyArgs *args, uint32_t k, int32_t x, int32_t y, Step *step) {
    const Vec2 shift = shift_of_step(&args->fringes, k);
    float xs[RUN];
    float ys[RUN];
    FOR_LANES (i, RUN) {
        const Vec3 pixel = vec3((float)(x + i), (float)y, 1.0f);
        const Vec3 moved = mat3_apply(args->moved_from_still[k], pixel);
        const Vec2 turn = unit_phasor(phase_at(&args->moved[k], pixel) - phase_at(&args->still, pixel));
        xs[i] = moved.x / moved.z;
        ys[i] = moved.y / moved.z;
        step->shifts_x[i] = shift.x * turn.x + shift.y * turn.y;
        step->shifts_y[i] = shift.y * turn.x - shift.x * turn.y;
    }
    sample_run(&args->view, args->fringes.first_frame + k, xs, ys, step->samples);
}

/* By least squares; 0 where the shifts leave the fringe open. */
PORTABLE void fit_fringes(const Step *steps, uint32_t count, FittedFringes *fitted) {
    float sums[8][RUN] = {{0.0f}};
    FOR_LANES (i, RUN) {
        fitted->full_scale[i] = 255.0f;
    }
    for (const Step *step = steps; step < steps + count; step++) {
        FOR_LANES (i, RUN) {
            const float x = step->shifts_x[i];
            const float y = step->shifts_y[i];
            const float sample = step->samples[i];
            const float terms[8] = {x, y, sample, x * x, x * y, y * y, x * sample, y * sample};
            UNROLL
            for (int term = 0; term < 8; term++) {
                sums[term][i] += terms[term];
            }
            float full_scale = fitted->full_scale[i];
            UNROLL
            for (int bits = 8; bits < 16; bits += 2) {
                full_scale = full_scale < sample ? 4.0f * full_scale + 3.0f : full_scale;
            }
            fitted->full_scale[i] = full_scale;
        }
    }
    const float share = 1.0f / (float)count;
    FOR_LANES (i, RUN) {
        const float xx = sums[3][i] - share * sums[0][i] * sums[0][i];
        const float xy = sums[4][i] - share * sums[0][i] * sums[1][i];
        const float yy = sums[5][i] - share * sums[1][i] * sums[1][i];
        const float x_sample = sums[6][i] - share * sums[0][i] * sums[2][i];
        const float y_sample = sums[7][i] - share * sums[1][i] * sums[2][i];
        const float determinant = xx * yy - xy * xy;
        const float inverse = 1.0f / determinant;
        const float scale = determinant > 0.1f ? inverse : 0.0f;
        fitted->real[i] = (x_sample * yy - y_sample * xy) * scale;
        fitted->imaginary[i] = (y_sample * xx - x_sample * xy) * scale;
    }
}

/* Takes the added phase out of the samples. What the fringe does not explain stays in them, so that decoding
 * still sees the noise and the clipping. Where a sample left the frame, all are black. */
PORTABLE void store_step(const SteadyArgs *args, uint32_t k, int32_t x, int32_t y, const Step *step,
                         const FittedFringes *fitted) {
    const Vec2 shift = shift_of_step(&args->fringes, k);
    int32_t levels[RUN];
    FOR_LANES (i, RUN) {
        const float change = fitted->real[i] * (shift.x - step->shifts_x[i]) +
                             fitted->imaginary[i] * (shift.y - step->shifts_y[i]);
        const float full_scale = fitted->full_scale[i];
        const float value = step->samples[i] + change * (step->samples[i] == full_scale ? 0.0f : 1.0f);
        const float not_negative = value > 0.0f ? value : 0.0f;
        levels[i] = (int32_t)(MIN(not_negative, full_scale) + 0.5f);
    }
    uint8_t *plane = args->planes + k * args->plane_bytes;
    const int32_t first = y * args->width + x;
    const int32_t count = MIN(args->width - x, RUN);
    for (int32_t i = 0; i < count; i++) {
        if (args->view.has_16_bits) {
            ((uint16_t *)plane)[first + i] = (uint16_t)levels[i];
        } else {
            plane[first + i] = (uint8_t)levels[i];
        }
    }
}

/* The run that begins at this pixel. */
PORTABLE void steady_run(const SteadyArgs *args, int32_t x, int32_t y) {
    Step steps[MAX_PHASE_STEPS];
    FittedFringes fitted;
    for (uint32_t k = 0; k < args->fringes.steps; k++) {
        follow_step(args, k, x, y, &steps[k]);
    }
    fit_fringes(steps, args->fringes.steps, &fitted);
    for (uint32_t k = 0; k < args->fringes.steps; k++) {
        store_step(args, k, x, y, &steps[k], &fitted);
    }
}
