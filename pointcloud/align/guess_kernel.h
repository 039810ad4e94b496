/* Poses from matched features. One match of points with normals leaves only a turn about the normal open, and
 * every other match that keeps its distance and angles votes for that turn. */
#pragma once

#include "pointcloud/align/surface.h"
#include "pointcloud/fpfh_kernel.h"

enum {
    TILE_FEATURES = 16,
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

typedef struct __attribute__((aligned(16))) {
    Vec3 fixed, moving;
    Vec3 fixed_normal, moving_normal;
} Match;
ASSERT_SIZE(Match, 48);

typedef struct {
    Mat3 rotation;
    Vec3 shift;
    float votes;
} Guess;
ASSERT_SIZE(Guess, 52);

typedef struct {
    Features fixed, moving;
    Match *matches;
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
    const Match match = {args->fixed.positions[fixed], args->moving.positions[moving],
                         args->fixed.normals[fixed], vec3_scale(args->moving.normals[moving], args->sign)};
    args->matches[i] = match;
}

PORTABLE Mat3 frame_about(Vec3 normal) {
    const Vec3 x = any_perpendicular(normal);
    const Mat3 frame = {{x, vec3_cross(normal, x), normal}};
    return frame;
}

/* The cosine and sine of the turn that a match asks for, times the weight of its vote; or zeros. */
PORTABLE Vec2 vote_of(const Match *voter, const Match *seed, const Mat3 *fixed_frame,
                      const Mat3 *moving_frame, float voxel) {
    const Vec2 none = vec2(0.0f, 0.0f);
    const Vec3 to_fixed = vec3_sub(voter->fixed, seed->fixed);
    const Vec3 to_moving = vec3_sub(voter->moving, seed->moving);
    const float length = vec3_length(to_fixed);
    if (!(fabsf(length - vec3_length(to_moving)) < 1.5f * voxel)) {
        return none;
    }
    const Vec3 a = mat3_apply(*moving_frame, to_moving);
    const Vec3 b = mat3_apply(*fixed_frame, to_fixed);
    const Vec2 turn = vec2(a.x * b.x + a.y * b.y, a.x * b.y - a.y * b.x);
    const float size = sqrtf(square(turn.x) + square(turn.y));
    if (!(fabsf(a.z - b.z) < voxel + 0.12f * length) || size < square(3.0f * voxel)) {
        return none;
    }
    const Vec2 unit = vec2(turn.x / size, turn.y / size);
    const Vec3 m = mat3_apply(*moving_frame, voter->moving_normal);
    const Vec3 turned = vec3(unit.x * m.x - unit.y * m.y, unit.y * m.x + unit.x * m.y, m.z);
    const float least_cosine = 0.9f;
    if (!(vec3_dot(turned, mat3_apply(*fixed_frame, voter->fixed_normal)) > least_cosine)) {
        return none;
    }
    /* Within one flat, any two matches pass these tests. */
    const float weight = m.z > 0.98f && fabsf(a.z) < voxel ? 0.15f : 1.0f;
    return vec2(weight * unit.x, weight * unit.y);
}

PORTABLE void guess_pose(const GuessArgs *args, uint32_t i) {
    const Match seed = args->matches[spread_index(i, args->guess_count, args->match_count)];
    const Mat3 fixed_frame = frame_about(seed.fixed_normal);
    const Mat3 moving_frame = frame_about(seed.moving_normal);
    Vec2 bins[TURN_BINS] = {{0.0f, 0.0f}};
    for (uint32_t j = 0; j < args->match_count; j++) {
        const Vec2 vote = vote_of(&args->matches[j], &seed, &fixed_frame, &moving_frame, args->voxel);
        if (vote.x != 0.0f || vote.y != 0.0f) {
            Vec2 *bin = &bins[(uint32_t)(TURN_BINS * (atan2_turns(vote.y, vote.x) + 1.0f)) % TURN_BINS];
            *bin = vec2(bin->x + vote.x, bin->y + vote.y);
        }
    }
    Guess guess = {fixed_frame, seed.fixed, 0.0f};
    Vec2 turn = vec2(1.0f, 0.0f);
    for (int bin = 0; bin < TURN_BINS; bin++) {
        const Vec2 next = bins[(bin + 1) % TURN_BINS];
        const Vec2 both = vec2(bins[bin].x + next.x, bins[bin].y + next.y);
        const float votes = sqrtf(square(both.x) + square(both.y));
        if (votes > guess.votes) {
            guess.votes = votes;
            turn = vec2(both.x / votes, both.y / votes);
        }
    }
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
    guess.shift = vec3_sub(seed.fixed, mat3_apply(guess.rotation, seed.moving));
    args->guesses[i] = guess;
}
