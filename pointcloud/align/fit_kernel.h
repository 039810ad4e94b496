/* One iteration of ICP for a batch of contacts: match_block sums the equations, and step_fit solves them. */
#pragma once

#include "pointcloud/align/contact.h"
#include "pointcloud/align/six.h"

/* Each match gives a row of numbers, and the sums are of their products. */
enum {
    COLUMN_SLOPES = 0, /* Six: of the residual, by the motion. */
    COLUMN_RESIDUAL = 6,
    COLUMN_WEIGHT = 7,
    COLUMN_DOUBTS = 8, /* Six: the part of the slopes in which the two normals differ. */
    COLUMN_COUNT = 15,
    SUM_SIDE =
        8, /* The products of the first eight fill a square's lower triangle, and the rest its upper. */
    SUM_COUNT = SUM_SIDE * SUM_SIDE,
    SUM_LANES = 8,
    SUM_PARTS = THREADS_PER_BLOCK / SUM_COUNT,
    COARSE_SAMPLES = 4096,
    INDEPENDENT_SAMPLES = 1000, /* Scans err in patches, so more matches than this add no certainty. */
};

#define LEAST_MATCH_COSINE 0.6f
/* The part may have been moved on its table, so that only decides what the part leaves open. */
#define BACKDROP_WEIGHT 0.05f
/* The mean square of the normals' parts along a motion, under which the surface does not resist it. */
#define LEAST_STIFFNESS 4e-4f

typedef struct {
    Contact contact;
    Pose start;
    Mat6 prior; /* About motions from there. */
    double sums[SUM_SIDE][SUM_SIDE];
    float width;     /* Of the robust weight: residuals past it count for nothing. */
    uint32_t active; /* The samples in use: few while the width is large. */
    uint32_t iterations;
    uint32_t is_done;
} Fit;
ASSERT_SIZE(Fit, 1320);

typedef enum {
    STEP_UNTIL_DONE,
    STEP_ALWAYS,
    STEP_NEVER, /* Only the sums are wanted. */
} StepMode;

typedef struct {
    Fit *fits;
    uint32_t *matches;   /* For each thread, its last. */
    float *partial_sums; /* For each block. */
    uint32_t blocks_per_fit;
    uint32_t first_block;
    uint32_t mode, padding;
} FitArgs;
ASSERT_SIZE(FitArgs, 40);

typedef struct {
    float columns[COLUMN_COUNT][THREADS_PER_BLOCK + 1]; /* The spare spreads them over the memory's banks. */
} MatchRows;

PORTABLE void store_slopes(MatchRows *rows, int first, int lane, const Contact *contact, Vec3 arm,
                           Vec3 normal) {
    const Vec3 *r = contact->rotation.rows;
    const Vec3 own = vec3_add(vec3_add(vec3_scale(r[0], normal.x), vec3_scale(r[1], normal.y)),
                              vec3_scale(r[2], normal.z));
    const Vec3 turn = vec3_scale(vec3_cross(arm, own), 1.0f / contact->moving.radius);
    const float slopes[6] = {turn.x, turn.y, turn.z, own.x, own.y, own.z};
    UNROLL
    for (int k = 0; k < 6; k++) {
        rows->columns[first + k][lane] = slopes[k];
    }
}

/* The residual is taken along the mean of both normals, so that curvature cancels (Rusinkiewicz, 2019). */
PORTABLE void match_sample(const Fit *fit, uint32_t i, uint32_t *match, MatchRows *rows, int lane) {
    const Contact *contact = &fit->contact;
    const MovedSample sample = contact_sample(contact, i, fit->active);
    const float reach = fit->width + 1.5f * contact->fixed.spacing;
    const uint32_t slot = *match = surface_closest(&contact->fixed, sample.place, reach, *match);
    if (slot == NO_SLOT) {
        return;
    }
    const Surfel partner = contact->fixed.surfels[slot];
    const uint32_t flags = partner.flags | sample.surfel.flags;
    const float cosine = vec3_dot(partner.normal, sample.surfel.normal);
    const float sign = contact_sign(contact, cosine);
    const Vec3 own = vec3_scale(sample.surfel.normal, sign);
    const Vec3 normal = vec3_scale(vec3_add(partner.normal, own), 0.5f);
    const float residual =
        vec3_dot(normal, vec3_sub(sample.place, contact->fixed.tree.points[slot].position));
    if ((flags & (SURFEL_STRAY | SURFEL_BORDER)) || !(sign * cosine > LEAST_MATCH_COSINE) ||
        !(fabsf(residual) < fit->width)) {
        return;
    }
    /* Tukey's weight, over the variance: of the two samples, and of a pose that is still rough. */
    const float typical = square(contact->fixed.noise) + square(contact->moving.noise);
    const float common = 0.5f * typical + square(0.1f * fit->width);
    const float certainty = (typical + common) / (partner.variance + sample.surfel.variance + common);
    const float root_weight =
        (1.0f - square(residual / fit->width)) *
        sqrtf(partner.flags & sample.surfel.flags ? BACKDROP_WEIGHT * certainty : certainty);
    store_slopes(rows, COLUMN_SLOPES, lane, contact, sample.arm, vec3_scale(normal, root_weight));
    store_slopes(rows, COLUMN_DOUBTS, lane, contact, sample.arm,
                 vec3_scale(vec3_sub(own, normal), root_weight));
    rows->columns[COLUMN_RESIDUAL][lane] = root_weight * residual;
    rows->columns[COLUMN_WEIGHT][lane] = root_weight;
}

PORTABLE float sum_products(const float *a, const float *b) {
    float lanes[SUM_LANES] = {0};
    for (int first = 0; first < THREADS_PER_BLOCK; first += SUM_LANES) {
        FOR_FEW_LANES (lane, SUM_LANES) {
            lanes[lane] += a[first + lane] * b[first + lane];
        }
    }
    return ((lanes[0] + lanes[1]) + (lanes[2] + lanes[3])) + ((lanes[4] + lanes[5]) + (lanes[6] + lanes[7]));
}

PORTABLE void match_block(const FitArgs *args, MatchRows *rows, uint32_t item) {
    const uint32_t block = args->first_block + item;
    const Fit *fit = &args->fits[block / args->blocks_per_fit];
    const uint32_t first = block % args->blocks_per_fit * THREADS_PER_BLOCK;
    if (fit->is_done || first >= fit->active) {
        return;
    }
    FOR_BLOCK (lane, THREADS_PER_BLOCK) {
        for (int column = 0; column < COLUMN_COUNT; column++) {
            rows->columns[column][lane] = 0.0f;
        }
        if (first + lane < fit->active) {
            match_sample(fit, first + lane, &args->matches[(size_t)block * THREADS_PER_BLOCK + lane], rows,
                         lane);
        }
    }
    FOR_BLOCK (sum, SUM_COUNT) {
        const int row = sum / SUM_SIDE;
        const int column = sum % SUM_SIDE;
        args->partial_sums[(size_t)block * SUM_COUNT + sum] =
            sum_products(rows->columns[column <= row ? row : COLUMN_DOUBTS + row],
                         rows->columns[column <= row ? column : COLUMN_DOUBTS + column - 1]);
    }
}

/* The normal equations for unit weight, less the motions that the surface does not resist. */
typedef struct {
    Mat6 stiffness;
    Vec6 slope;
    Eigen6 eigen;
    uint32_t slides; /* A bit for each eigenvector. */
    double weight;   /* The sum over the matches. */
    double variance; /* Of the residuals, and no less than the noise's. */
} Equations;

/* Noise in the normals makes even a plane seem to resist sliding. The two scans' noise is independent, so the
 * difference of their normals tells how much of the stiffness is of that kind. */
PORTABLE bool is_slide(const Fit *fit, const Eigen6 *eigen, int k, double share) {
    double doubt = 0.0;
    UNROLL_ON_GPU
    for (int i = 0; i < 36; i++) {
        const int row = i / 6;
        const int column = i % 6;
        doubt += eigen->vectors[k][row] * eigen->vectors[k][column] *
                 fit->sums[MIN(row, column)][MAX(row, column) + 1];
    }
    return !(eigen->values[k] - 1.5 * doubt * share > LEAST_STIFFNESS);
}

PORTABLE Equations fit_equations(const Fit *fit) {
    const double least_weight = 6.0;
    Equations equations = {{{{0}}}, {{0}}, {{0}, {{0}}}, 0, fit->sums[COLUMN_WEIGHT][COLUMN_WEIGHT], 0.0};
    const double share = equations.weight > least_weight ? 1.0 / equations.weight : 0.0;
    equations.variance =
        MAX(share * fit->sums[COLUMN_RESIDUAL][COLUMN_RESIDUAL], square(contact_noise(&fit->contact)));
    float matrix[6][6];
    UNROLL_ON_GPU
    for (int i = 0; i < 36; i++) {
        matrix[i / 6][i % 6] = (float)(share * fit->sums[MAX(i / 6, i % 6)][MIN(i / 6, i % 6)]);
    }
    equations.eigen = eigen6(matrix);
    UNROLL_ON_GPU
    for (int k = 0; k < 6; k++) {
        if (is_slide(fit, &equations.eigen, k, share)) {
            equations.slides |= 1U << k;
            continue;
        }
        const float *vector = equations.eigen.vectors[k];
        double along = 0.0;
        UNROLL_ON_GPU
        for (int i = 0; i < 6; i++) {
            along += share * fit->sums[COLUMN_RESIDUAL][i] * vector[i];
        }
        UNROLL_ON_GPU
        for (int i = 0; i < 36; i++) {
            equations.stiffness.at[i / 6][i % 6] +=
                equations.eigen.values[k] * (vector[i / 6] * vector[i % 6]);
            equations.slope.at[i / 6] += i % 6 ? 0.0 : along * vector[i / 6];
        }
    }
    return equations;
}

/* Turns the stiffness into information. */
PORTABLE double equations_certainty(const Equations *equations) {
    return CLAMP(equations->weight, 1.0, (double)INDEPENDENT_SAMPLES) / equations->variance;
}

/* After a step of this length: narrows the weight as far as is safe, and says whether the fit has settled. */
PORTABLE bool fit_advance(Fit *fit, double variance, double step) {
    const float rms = sqrtf((float)variance);
    const float least = MIN(4.0f * rms, 1.5f * contact_tolerance(&fit->contact));
    const float before = fit->width;
    const bool was_whole = fit->active == fit->contact.samples;
    fit->width = MAX(least, MIN(before, MAX(0.55f * before, 2.5f * (float)step)));
    fit->active = fit->width < 1.5f * least ? fit->contact.samples : fit->active;
    fit->iterations++;
    return was_whole && fit->width > 0.9f * before && step < 0.03f * rms;
}

PORTABLE void take_step(Fit *fit, bool may_stop) {
    const Equations equations = fit_equations(fit);
    const double lever = fit->contact.moving.radius;
    const double prior_share = 1.0 / equations_certainty(&equations);
    const Vec6 pull = mat6_apply(
        &fit->prior, motion_of_pose(pose_multiply(pose_inverse(fit->start), fit->contact.pose), lever));
    Mat6 matrix = equations.stiffness;
    Vec6 right;
    UNROLL_ON_GPU
    for (int i = 0; i < 36; i++) {
        float hold = 0.0f;
        UNROLL_ON_GPU
        for (int k = 0; k < 6; k++) {
            const float *vector = equations.eigen.vectors[k];
            hold += equations.slides >> k & 1 ? vector[i / 6] * vector[i % 6] : 0.0f;
        }
        matrix.at[i / 6][i % 6] += prior_share * fit->prior.at[i / 6][i % 6] + hold;
        right.at[i / 6] = -equations.slope.at[i / 6] - prior_share * pull.at[i / 6];
    }
    const Vec6 step = mat6_solve(matrix, right);
    contact_place(&fit->contact, pose_multiply(fit->contact.pose, pose_of_motion(step, lever)));
    fit->is_done = fit_advance(fit, equations.variance, motion_length(step)) && may_stop;
}

typedef struct {
    double parts[SUM_PARTS][SUM_COUNT];
} SumParts;

PORTABLE void step_fit(const FitArgs *args, SumParts *shared, uint32_t index) {
    Fit *fit = &args->fits[index];
    if (fit->is_done) {
        return;
    }
    const float *partial = args->partial_sums + (size_t)index * args->blocks_per_fit * SUM_COUNT;
    const uint32_t count = divide_up(fit->active, THREADS_PER_BLOCK) * SUM_COUNT;
    FOR_BLOCK (lane, THREADS_PER_BLOCK) {
        double sum = 0.0;
        UNROLL_BY_4
        for (uint32_t i = lane; i < count; i += THREADS_PER_BLOCK) {
            sum += partial[i];
        }
        shared->parts[lane / SUM_COUNT][lane % SUM_COUNT] = sum;
    }
    FOR_BLOCK (i, SUM_COUNT) {
        fit->sums[i / SUM_SIDE][i % SUM_SIDE] =
            (shared->parts[0][i] + shared->parts[1][i]) + (shared->parts[2][i] + shared->parts[3][i]);
    }
    FOR_BLOCK (once, args->mode != STEP_NEVER) {
        take_step(fit, args->mode == STEP_UNTIL_DONE);
    }
}
