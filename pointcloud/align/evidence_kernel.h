/* Counting the samples that speak for a pose, and against it. */
#pragma once

#include "gpu/atomics.h"
#include "pointcloud/align/contact.h"

typedef enum {
    TALLY_TESTED,
    TALLY_AGREEING,
    TALLY_OPPOSED,     /* Of those, the ones whose normals have opposite signs. */
    TALLY_CONFLICTING, /* Beside the other surface but off it, or in space that its sensor saw through. */
    TALLY_SQUARES,     /* Of the agreeing residuals, in tolerances, times SQUARE_STEPS. */
    TALLY_COUNT,
} TallyKind;

enum {
    SQUARE_STEPS = 1 << 14,
    MAX_TALLIED_SAMPLES = 1 << 17,
};

typedef struct {
    uint32_t of[TALLY_COUNT];
} Tally;

typedef struct {
    const Contact *contacts;
    Tally *tallies;
    uint32_t blocks_per_contact;
    uint32_t first_block;
    float slack; /* Times the tolerance. */
    uint32_t padding;
} TallyArgs;
ASSERT_SIZE(TallyArgs, 32);

typedef struct {
    Tally lanes[THREADS_PER_BLOCK];
} TallyLanes;

/* Two scans of one object coincide until one of them ends. Surfaces that were forced together part gradually,
 * and so lie side by side. Tables count for nothing. */
PORTABLE Tally tally_sample(const Contact *contact, uint32_t i, float tolerance) {
    Tally tally = {{0}};
    const MovedSample sample = contact_sample(contact, i, contact->samples);
    if (sample.surfel.flags) {
        return tally;
    }
    tally.of[TALLY_TESTED] = 1;
    const Surface *fixed = &contact->fixed;
    const float reach = MAX(2.5f * contact_grain(contact), 3.0f * tolerance) + fixed->spacing;
    const uint32_t slot = surface_closest(fixed, sample.place, reach, NO_SLOT);
    if (slot != NO_SLOT) {
        const Surfel partner = fixed->surfels[slot];
        const Vec3 offset = vec3_sub(sample.place, fixed->tree.points[slot].position);
        const float cosine = vec3_dot(partner.normal, sample.surfel.normal);
        const float sign = contact_sign(contact, cosine);
        const Vec3 normal = vec3_normalized(vec3_add(partner.normal, vec3_scale(sample.surfel.normal, sign)));
        const float height = fabsf(vec3_dot(partner.normal, offset));
        const float residual = fabsf(vec3_dot(normal, offset));
        const bool is_over =
            vec3_dot(offset, offset) - square(height) < square(0.5f * partner.radius + 0.2f * height);
        if (is_over && sign * cosine > 0.5f && !(partner.flags & SURFEL_STRAY)) {
            const bool agrees = residual < tolerance && !(partner.flags & SURFEL_BACKDROP);
            const float blur = 2.0f * sqrtf(partner.variance + sample.surfel.variance);
            tally.of[TALLY_AGREEING] = agrees;
            tally.of[TALLY_OPPOSED] = agrees && cosine < 0.0f;
            tally.of[TALLY_SQUARES] =
                agrees ? (uint32_t)(SQUARE_STEPS * square(residual / tolerance) + 0.5f) : 0;
            tally.of[TALLY_CONFLICTING] = residual > tolerance + blur && !(partner.flags & SURFEL_BORDER);
        } else if (is_over && sign * cosine > -0.5f && !(partner.flags & SURFEL_STRAY)) {
            /* A wall that stands on the other surface, where that neither ends nor bends. */
            tally.of[TALLY_CONFLICTING] = height > 2.0f * tolerance && partner.imbalance < 0.15f &&
                                          partner.roughness < 2.0f * fixed->noise;
        }
    }
    tally.of[TALLY_CONFLICTING] |= sight_clearance(&fixed->sight, sample.place, 1.0f) > 3.0f * tolerance;
    return tally;
}

PORTABLE void tally_block(const TallyArgs *args, TallyLanes *shared, uint32_t item) {
    const uint32_t block = args->first_block + item;
    const uint32_t index = block / args->blocks_per_contact;
    const Contact *contact = &args->contacts[index];
    const uint32_t first = block % args->blocks_per_contact * THREADS_PER_BLOCK;
    if (first >= contact->samples) {
        return;
    }
    const uint32_t count = MIN(contact->samples - first, (uint32_t)THREADS_PER_BLOCK);
    const float tolerance = args->slack * contact_tolerance(contact);
    FOR_BLOCK (lane, count) {
        shared->lanes[lane] = tally_sample(contact, first + lane, tolerance);
    }
    FOR_BLOCK (kind, TALLY_COUNT) {
        uint32_t sum = 0;
        for (uint32_t lane = 0; lane < count; lane++) {
            sum += shared->lanes[lane].of[kind];
        }
        atomic_add(&args->tallies[index].of[kind], sum);
    }
}
