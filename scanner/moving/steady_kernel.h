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

PORTABLE float phase_at(const PhaseField *field, Vec3 pixel) {
    return vec3_dot(field->numerator, pixel) / vec3_dot(field->denominator, pixel);
}

/* NaN outside the frame. */
PORTABLE float sample_between(const FrameView *view, uint32_t frame, float x, float y) {
    if (!(x >= 0.0f && y >= 0.0f && x <= (float)(view->width - 1) && y <= (float)(view->height - 1))) {
        return NAN;
    }
    const uint32_t column = MIN((uint32_t)x, view->width - 2);
    const uint32_t row = MIN((uint32_t)y, view->height - 2);
    float rows[2];
    UNROLL
    for (uint32_t i = 0; i < 2; i++) {
        const uint32_t pixel = (row + i) * view->width + column;
        const float left = frame_sample(view, frame, pixel);
        rows[i] = left + (x - (float)column) * (frame_sample(view, frame, pixel + 1) - left);
    }
    return rows[0] + (y - (float)row) * (rows[1] - rows[0]);
}

/* The fringe (real, imaginary) that best explains samples taken at these shifts; 0 if they leave it open. */
PORTABLE Vec2 fit_fringe(const float *samples, const Vec2 *shifts, uint32_t steps) {
    Vec3 mean = vec3(0.0f, 0.0f, 0.0f);
    for (uint32_t k = 0; k < steps; k++) {
        mean = vec3_add(mean, vec3(shifts[k].x, shifts[k].y, samples[k]));
    }
    mean = vec3_scale(mean, 1.0f / (float)steps);
    Vec3 by_x = vec3(0.0f, 0.0f, 0.0f);
    Vec3 by_y = by_x;
    for (uint32_t k = 0; k < steps; k++) {
        const Vec3 centred = vec3_sub(vec3(shifts[k].x, shifts[k].y, samples[k]), mean);
        by_x = vec3_add(by_x, vec3_scale(centred, centred.x));
        by_y = vec3_add(by_y, vec3_scale(centred, centred.y));
    }
    const float determinant = by_x.x * by_y.y - square(by_x.y);
    const float scale = determinant > 0.1f ? 1.0f / determinant : 0.0f;
    return vec2((by_x.z * by_y.y - by_y.z * by_x.y) * scale, (by_y.z * by_x.x - by_x.z * by_x.y) * scale);
}

/* Each sample follows its point of the surface, and loses the phase that the moving projector added there.
 * What the fringe does not explain stays in it, so that decoding still sees the noise and the clipping. */
PORTABLE void steady_pixel(const SteadyArgs *args, int32_t x, int32_t y) {
    const Fringes *fringes = &args->fringes;
    const Vec3 pixel = vec3((float)x, (float)y, 1.0f);
    const float still_turns = phase_at(&args->still, pixel);
    float samples[MAX_PHASE_STEPS];
    Vec2 shifts[MAX_PHASE_STEPS];
    float peak = 0.0f;
    for (uint32_t k = 0; k < fringes->steps; k++) {
        const Vec3 moved = mat3_apply(args->moved_from_still[k], pixel);
        samples[k] =
            sample_between(&args->view, fringes->first_frame + k, moved.x / moved.z, moved.y / moved.z);
        peak = samples[k] > peak ? samples[k] : peak;
        const Vec2 turn = unit_phasor(phase_at(&args->moved[k], pixel) - still_turns);
        const Vec2 shift = shift_of_step(fringes, k);
        shifts[k] = vec2(shift.x * turn.x + shift.y * turn.y, shift.y * turn.x - shift.x * turn.y);
    }
    /* No value may suggest more bits than the camera has. */
    float full_scale = 255.0f;
    while (full_scale < peak) {
        full_scale = 4.0f * full_scale + 3.0f;
    }
    const Vec2 fringe = fit_fringe(samples, shifts, fringes->steps);
    for (uint32_t k = 0; k < fringes->steps; k++) {
        const Vec2 shift = shift_of_step(fringes, k);
        const float change = fringe.x * (shift.x - shifts[k].x) + fringe.y * (shift.y - shifts[k].y);
        const float value = samples[k] + (samples[k] == full_scale ? 0.0f : change);
        const uint32_t level = is_number(change) ? (uint32_t)(CLAMP(value, 0.0f, full_scale) + 0.5f) : 0;
        uint8_t *plane = args->planes + k * args->plane_bytes;
        if (args->view.has_16_bits) {
            ((uint16_t *)plane)[y * args->width + x] = (uint16_t)level;
        } else {
            plane[y * args->width + x] = (uint8_t)level;
        }
    }
}
