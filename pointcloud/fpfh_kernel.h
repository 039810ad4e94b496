#pragma once

#include "gpu/atomics.h"
#include "pointcloud/octree/packet.h"
#include "pointcloud/octree/within.h"

enum {
    ANGLE_BINS = 11,
    FPFH_BINS = 3 * ANGLE_BINS,
    PADDED_BINS = 36, /* Whole 16-byte loads. */
};

typedef struct __attribute__((aligned(16))) {
    float bins[PADDED_BINS];
} Histogram;

typedef struct {
    Octree tree;
    const Vec3 *cloud_normals;
    Vec3 *normals;         /* By slot; of unit length, or NaN. */
    Histogram *histograms; /* By slot: the simplified ones (SPFH). Zeros without a normal. */
    float *features;
    Radius radius;
} FpfhArgs;
ASSERT_SIZE(FpfhArgs, 72);

PORTABLE void prepare_slot(const FpfhArgs *args, uint32_t slot) {
    const OctreePoint point = args->tree.points[slot];
    args->normals[slot] = vec3_normalized(args->cloud_normals[point.index]);
}

PORTABLE int angle_bin(float from_minus_one_to_one) {
    const int bin = (int)(ANGLE_BINS * 0.5f * (from_minus_one_to_one + 1.0f));
    return CLAMP(bin, 0, ANGLE_BINS - 1);
}

/* By a mask, which the compiler cannot turn into a branch that stops it from vectorising. */
PORTABLE float choose_float(bool first, float a, float b) {
    const uint32_t mask = -(uint32_t)first;
    return float_from_bits((float_bits(a) & mask) | (float_bits(b) & ~mask));
}

PORTABLE Vec3 choose_vector(bool first, Vec3 a, Vec3 b) {
    return vec3(choose_float(first, a.x, b.x), choose_float(first, a.y, b.y), choose_float(first, a.z, b.z));
}

/* Three angles between two normals, each scaled to lie from -1 to 1. They are taken in the Darboux frame
 * (u, v, w) of the normal that is closer to the line between the points. Zeros if there is no such frame. */
PORTABLE Vec3 pair_angles(Vec3 offset, Vec3 own_normal, Vec3 other_normal) {
    const float own_cosine = vec3_dot(own_normal, offset);
    const float other_cosine = vec3_dot(other_normal, offset);
    const bool swap = fabsf(own_cosine) < fabsf(other_cosine);
    const Vec3 u = choose_vector(swap, other_normal, own_normal);
    const Vec3 target = choose_vector(swap, own_normal, other_normal);
    const Vec3 line = vec3_scale(offset, choose_float(swap, -1.0f, 1.0f) / vec3_length(offset));
    const Vec3 v = vec3_normalized(vec3_cross(line, u));
    const float turns = atan2_turns(vec3_dot(vec3_cross(u, v), target), vec3_dot(u, target));
    const Vec3 angles = vec3(2.0f * turns, vec3_dot(v, target), vec3_dot(u, line));
    return choose_vector(vec3_is_finite(v), angles, vec3(0.0f, 0.0f, 0.0f));
}

/* Neighbours that wait until they fill the CPU's vector lanes. */
typedef struct {
    PacketVec3 offsets, normals;
} WaitingPairs;

PORTABLE void count_pairs(const WaitingPairs *waiting, int count, Vec3 own_normal,
                          uint32_t counts[PADDED_BINS]) {
    int bins[3][PACKET];
    FOR_LANES (lane, PACKET) {
        const Vec3 angles =
            pair_angles(lane_of(&waiting->offsets, lane), own_normal, lane_of(&waiting->normals, lane));
        bins[0][lane] = angle_bin(angles.x);
        bins[1][lane] = angle_bin(angles.y) + ANGLE_BINS;
        bins[2][lane] = angle_bin(angles.z) + 2 * ANGLE_BINS;
    }
    for (int lane = 0; lane < count; lane++) {
        counts[bins[0][lane]]++;
        counts[bins[1][lane]]++;
        counts[bins[2][lane]]++;
    }
}

PORTABLE void count_angles(const FpfhArgs *args, uint32_t own) {
    const Query query = query_at(args->tree.points[own].position);
    const Vec3 normal = args->normals[own];
    uint32_t counts[PADDED_BINS] = {0};
    uint32_t pairs = 0;
    WaitingPairs waiting = {{{0}, {0}, {0}}, {{0}, {0}, {0}}};
    Walk walk = walk_start();
    for (SlotRun run; vec3_is_finite(normal) && walk_ball(&args->tree, query, args->radius, &walk, &run);) {
        for (uint32_t slot = run.begin; slot < run.end; slot++) {
            mind_watchdog();
            const Vec3 other_normal = args->normals[slot];
            if (slot != own && vec3_is_finite(other_normal)) {
                const int lane = (int)(pairs++ % PACKET);
                set_lane(&waiting.offsets, lane, vec3_sub(args->tree.points[slot].position, query.position));
                set_lane(&waiting.normals, lane, other_normal);
                if (lane == PACKET - 1) {
                    count_pairs(&waiting, PACKET, normal, counts);
                }
            }
        }
    }
    count_pairs(&waiting, (int)(pairs % PACKET), normal, counts);
    for (int bin = 0; bin < PADDED_BINS; bin++) {
        args->histograms[own].bins[bin] = (float)counts[bin] / (float)MAX(pairs, 1U);
    }
}

PORTABLE void store_feature(const Histogram *sum, float *feature) {
    UNROLL
    for (int first = 0; first < FPFH_BINS; first += ANGLE_BINS) {
        float total = 0.0f;
        UNROLL
        for (int bin = 0; bin < ANGLE_BINS; bin++) {
            total += sum->bins[first + bin];
        }
        UNROLL
        for (int bin = 0; bin < ANGLE_BINS; bin++) {
            feature[first + bin] = total > 0.0f ? sum->bins[first + bin] / total * 100.0f : 0.0f;
        }
    }
}

PORTABLE void weigh_neighbors(const FpfhArgs *args, uint32_t item) {
    const OctreePoint point = args->tree.points[item];
    if (!vec3_is_finite(args->normals[item])) {
        return;
    }
    const Query query = query_at(point.position);
    const float most_weight = 1e25f; /* Keeps the sums finite. */
    Histogram sum = {{0}};
    Walk walk = walk_start();
    for (SlotRun run; walk_ball(&args->tree, query, args->radius, &walk, &run);) {
        for (uint32_t slot = run.begin; slot < run.end; slot++) {
            mind_watchdog();
            const float distance2 = rough_distance2(query, args->tree.points[slot].position);
            const float weight = distance2 > 0.0f ? MIN(args->radius.outer2 / distance2, most_weight) : 0.0f;
            const Histogram other = args->histograms[slot];
            for (int bin = 0; bin < PADDED_BINS; bin++) {
                sum.bins[bin] += weight * other.bins[bin];
            }
        }
    }
    store_feature(&sum, args->features + (size_t)point.index * FPFH_BINS);
}
