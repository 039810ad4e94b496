/* Poses from matched features. One match of points with normals leaves only a turn about the normal open, and
 * every other match that keeps its distance and angles votes for that turn. */
#pragma once

#include "pointcloud/align/surface.h"
#include "pointcloud/fpfh_kernel.h"

enum {
    TILE_FEATURES = LEAF_CAPACITY,
    TURN_BINS = 24,
};

/* Laid out for comparing one feature with many. */
typedef struct {
    float bins[FPFH_BINS][TILE_FEATURES];
} FeatureTile;

typedef struct {
    const Vec3 *positions, *normals;
    const FeatureTile *tiles;
    uint32_t count, padding;
} Features;

typedef struct {
    const float *histograms;
    FeatureTile *tiles;
    uint32_t count, padding;
} TileArgs;
ASSERT_SIZE(TileArgs, 24);

/* Roots, so that the tall bins of a flat do not drown the rest (Hellinger's distance). */
PORTABLE void tile_feature(const TileArgs *args, uint32_t i) {
    for (int bin = 0; bin < FPFH_BINS; bin++) {
        args->tiles[i / TILE_FEATURES].bins[bin][i % TILE_FEATURES] =
            i < args->count ? sqrtf(args->histograms[(size_t)i * FPFH_BINS + bin]) : NAN;
    }
}

typedef struct {
    Vec3 fixed, moving;
    Vec3 fixed_normal, moving_normal;
} Match;

typedef struct {
    float x[TILE_FEATURES], y[TILE_FEATURES], z[TILE_FEATURES];
} VectorTile;

typedef struct __attribute__((aligned(16))) {
    VectorTile fixed, moving, fixed_normal, moving_normal;
} MatchTile;

PORTABLE Vec3 tile_vector(const VectorTile *tile, uint32_t lane) {
    return vec3(tile->x[lane], tile->y[lane], tile->z[lane]);
}

PORTABLE void tile_set_vector(VectorTile *tile, uint32_t lane, Vec3 vector) {
    tile->x[lane] = vector.x;
    tile->y[lane] = vector.y;
    tile->z[lane] = vector.z;
}

PORTABLE Match tile_match(const MatchTile *tile, uint32_t lane) {
    const Match match = {tile_vector(&tile->fixed, lane), tile_vector(&tile->moving, lane),
                         tile_vector(&tile->fixed_normal, lane), tile_vector(&tile->moving_normal, lane)};
    return match;
}

typedef struct {
    Mat3 rotation;
    Vec3 shift;
    float votes;
} Guess;
ASSERT_SIZE(Guess, 52);

typedef struct {
    Features fixed, moving;
    MatchTile *matches;
    Guess *guesses;
    uint32_t forward_count; /* Matches that start from a moving point; the rest start from a fixed one. */
    uint32_t match_count;
    uint32_t guess_count;
    float voxel;
    float sign; /* Of the moving normals. */
    uint32_t padding;
} GuessArgs;
ASSERT_SIZE(GuessArgs, 104);

/* Turning all normals round reverses the first and the last of a feature's three histograms. */
PORTABLE int turned_bin(int bin) {
    return bin / ANGLE_BINS == 1 ? bin : bin + ANGLE_BINS - 1 - 2 * (bin % ANGLE_BINS);
}

PORTABLE uint32_t most_alike(const Features *among, const float feature[FPFH_BINS]) {
    float least[TILE_FEATURES];
    uint32_t tiles[TILE_FEATURES];
    FOR_FEW_LANES (lane, TILE_FEATURES) {
        least[lane] = INFINITY;
        tiles[lane] = 0;
    }
    for (uint32_t tile = 0; tile < divide_up(among->count, TILE_FEATURES); tile++) {
        float sums[TILE_FEATURES] = {0};
        UNROLL_ON_GPU
        for (int bin = 0; bin < FPFH_BINS; bin++) {
            FOR_FEW_LANES (lane, TILE_FEATURES) {
                sums[lane] += square(among->tiles[tile].bins[bin][lane] - feature[bin]);
            }
        }
        FOR_FEW_LANES (lane, TILE_FEATURES) {
            tiles[lane] = sums[lane] < least[lane] ? tile : tiles[lane];
            least[lane] = sums[lane] < least[lane] ? sums[lane] : least[lane];
        }
    }
    uint32_t best = 0;
    float best_sum = INFINITY;
    UNROLL_ON_GPU
    for (uint32_t lane = 0; lane < TILE_FEATURES; lane++) {
        best = least[lane] < best_sum ? tiles[lane] * TILE_FEATURES + lane : best;
        best_sum = MIN(best_sum, least[lane]);
    }
    return best;
}

PORTABLE void match_feature(const GuessArgs *args, uint32_t i) {
    const bool is_forward = i < args->forward_count;
    const Features *own = is_forward ? &args->moving : &args->fixed;
    const uint32_t index = is_forward ? spread_index(i, args->forward_count, own->count)
                                      : spread_index(i - args->forward_count,
                                                     args->match_count - args->forward_count, own->count);
    float feature[FPFH_BINS];
    UNROLL_ON_GPU
    for (int bin = 0; bin < FPFH_BINS; bin++) {
        feature[bin] = own->tiles[index / TILE_FEATURES]
                           .bins[args->sign < 0.0f ? turned_bin(bin) : bin][index % TILE_FEATURES];
    }
    const uint32_t other = most_alike(is_forward ? &args->fixed : &args->moving, feature);
    const uint32_t fixed = is_forward ? other : index;
    const uint32_t moving = is_forward ? index : other;
    MatchTile *tile = &args->matches[i / TILE_FEATURES];
    tile_set_vector(&tile->fixed, i % TILE_FEATURES, args->fixed.positions[fixed]);
    tile_set_vector(&tile->moving, i % TILE_FEATURES, args->moving.positions[moving]);
    tile_set_vector(&tile->fixed_normal, i % TILE_FEATURES, args->fixed.normals[fixed]);
    tile_set_vector(&tile->moving_normal, i % TILE_FEATURES,
                    vec3_scale(args->moving.normals[moving], args->sign));
}

PORTABLE Mat3 frame_about(Vec3 normal) {
    const Vec3 x = any_perpendicular(normal);
    const Mat3 frame = {{x, vec3_cross(normal, x), normal}};
    return frame;
}

/* The votes of a tile: the cosine and sine of the turn that each match asks for, and its weight.
 * Returns a bit for each that counts. It has no branch, so it vectorises. */
PORTABLE uint32_t tile_votes(const MatchTile *tile, const Match *seed, Mat3 fixed_frame, Mat3 moving_frame,
                             float voxel, VectorTile *votes) {
    const float least_cosine = 0.9f;
    const float per_area = 1.0f / square(voxel);
    float faults[TILE_FEATURES];
    FOR_FEW_LANES (lane, TILE_FEATURES) {
        const Match voter = tile_match(tile, lane);
        const Vec3 a = mat3_apply(moving_frame, vec3_sub(voter.moving, seed->moving));
        const Vec3 b = mat3_apply(fixed_frame, vec3_sub(voter.fixed, seed->fixed));
        const float length = square_root(vec3_dot(b, b) + TINY);
        const Vec2 turn = vec2(a.x * b.x + a.y * b.y, a.x * b.y - a.y * b.x);
        const Vec2 in_voxels = vec2(turn.x * per_area, turn.y * per_area);
        const float size = square_root(square(in_voxels.x) + square(in_voxels.y) + TINY);
        const float shrink = reciprocal(size);
        const Vec2 unit = vec2(in_voxels.x * shrink, in_voxels.y * shrink);
        const Vec3 m = mat3_apply(moving_frame, voter.moving_normal);
        const Vec3 turned = vec3(unit.x * m.x - unit.y * m.y, unit.y * m.x + unit.x * m.y, m.z);
        const float stretch = fabsf(length - square_root(vec3_dot(a, a) + TINY));
        const float cosine = vec3_dot(turned, mat3_apply(fixed_frame, voter.fixed_normal));
        const float rise = fabsf(a.z - b.z);
        const bool counts = (stretch < 1.5f * voxel) & (rise < voxel + 0.12f * length) &
                            (size > 3.0f * 3.0f) & (cosine > least_cosine);
        faults[lane] = counts ? 0.0f : 1.0f;
        /* Within one flat, any two matches pass these tests. */
        const float weight = ((m.z > 0.98f) & (fabsf(a.z) < voxel)) ? 0.15f : 1.0f;
        tile_set_vector(votes, lane, vec3(unit.x, unit.y, weight));
    }
    return mask_up_to(faults, TILE_FEATURES, 0.0f);
}

/* The votes for each range of turns, as a vector. They are whole numbers, so that their order is of no
 * account. */
typedef struct {
    int32_t sums[TURN_BINS][2];
} Ballot;

PORTABLE void cast_vote(Ballot *ballot, Vec3 vote) {
    const float steps = 1024.0f;
    int32_t *sum = ballot->sums[(uint32_t)(TURN_BINS * (atan2_turns(vote.y, vote.x) + 1.0f)) % TURN_BINS];
    const int32_t parts[2] = {(int32_t)(steps * vote.z * vote.x), (int32_t)(steps * vote.z * vote.y)};
    for (int i = 0; i < 2; i++) {
#ifdef __CUDACC__
        atomicAdd(&sum[i], parts[i]);
#else
        sum[i] += parts[i];
#endif
    }
}

/* Returns the votes of the best two neighbouring bins. */
PORTABLE float winning_turn(const Ballot *ballot, Vec2 *turn) {
    float most = 0.0f;
    *turn = vec2(1.0f, 0.0f);
    for (int bin = 0; bin < TURN_BINS; bin++) {
        const int32_t *next = ballot->sums[(bin + 1) % TURN_BINS];
        const Vec2 both =
            vec2((float)(ballot->sums[bin][0] + next[0]), (float)(ballot->sums[bin][1] + next[1]));
        const float votes = sqrtf(square(both.x) + square(both.y));
        if (votes > most) {
            most = votes;
            *turn = vec2(both.x / votes, both.y / votes);
        }
    }
    return most;
}

PORTABLE Guess elected_guess(const Ballot *ballot, const Match *seed, Mat3 fixed_frame, Mat3 moving_frame) {
    Vec2 turn;
    Guess guess;
    guess.votes = winning_turn(ballot, &turn);
    const Vec3 *m = moving_frame.rows;
    const Vec3 x = vec3_sub(vec3_scale(m[0], turn.x), vec3_scale(m[1], turn.y));
    const Vec3 y = vec3_cross(m[2], x);
    const Vec3 *f = fixed_frame.rows;
    const Vec3 columns[3] = {{f[0].x, f[1].x, f[2].x}, {f[0].y, f[1].y, f[2].y}, {f[0].z, f[1].z, f[2].z}};
    UNROLL
    for (int row = 0; row < 3; row++) {
        const Vec3 c = columns[row];
        guess.rotation.rows[row] =
            vec3_add(vec3_add(vec3_scale(x, c.x), vec3_scale(y, c.y)), vec3_scale(m[2], c.z));
    }
    guess.shift = vec3_sub(seed->fixed, mat3_apply(guess.rotation, seed->moving));
    return guess;
}

PORTABLE void guess_pose(const GuessArgs *args, Ballot *ballot, uint32_t i) {
    const uint32_t index = spread_index(i, args->guess_count, args->match_count);
    const Match seed = tile_match(&args->matches[index / TILE_FEATURES], index % TILE_FEATURES);
    const Mat3 fixed_frame = frame_about(seed.fixed_normal);
    const Mat3 moving_frame = frame_about(seed.moving_normal);
    FOR_BLOCK (bin, TURN_BINS) {
        ballot->sums[bin][0] = ballot->sums[bin][1] = 0;
    }
    FOR_BLOCK (tile, divide_up(args->match_count, TILE_FEATURES)) {
        VectorTile votes;
        uint32_t mask =
            tile_votes(&args->matches[tile], &seed, fixed_frame, moving_frame, args->voxel, &votes);
        for (; mask; mask &= mask - 1) {
            cast_vote(ballot, tile_vector(&votes, trailing_zeros(mask)));
        }
    }
    FOR_BLOCK (once, 1) {
        args->guesses[i] = elected_guess(ballot, &seed, fixed_frame, moving_frame);
    }
}
