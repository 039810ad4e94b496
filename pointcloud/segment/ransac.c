#include "pointcloud/segment/ransac.h"

#include "gpu/kernel.h"
#include "gpu/scratch.h"
#include "pointcloud/segment/guess_shape.h"
#include "pointcloud/segment/ransac_kernel.h"
#include "pointcloud/segment/refine_shape.h"

enum {
    MIN_ROUNDS = 4,
    MAX_ROUNDS = 48,
    LOCAL_STEPS = 10,
    CPU_BLOCKS_PER_ITEM = 16, /* 24 kB, which stay in the first cache. */
    /* Guesses of inliers alone that a search should have made. One in five draws from the whole sample, and
     * of eight such none is missing but once in 3,000 times. */
    CLEAN_GUESSES = 40,
};

/* A guess through noisy points has fewer inliers than its refinement, but seldom under this share. */
static const double PROMISING_SHARE = 0.4;

KERNEL(ransac, count_votes, VoteArgs)

static PointBlock *upload_blocks(Scratch *scratch, const Cloud *sample, uint32_t block_count) {
    Scratch host = {.device = sample->device};
    PointBlock *blocks = scratch_alloc(&host, block_count * sizeof *blocks);
    for (uint32_t i = 0; blocks && i < block_count * BLOCK_POINTS; i++) {
        const Vec3 point = i < sample->count ? cloud_positions(sample)[i] : vec3(NAN, NAN, NAN);
        PointBlock *block = &blocks[i / BLOCK_POINTS];
        block->x[i % BLOCK_POINTS] = point.x;
        block->y[i % BLOCK_POINTS] = point.y;
        block->z[i % BLOCK_POINTS] = point.z;
    }
    PointBlock *uploaded = blocks ? scratch_upload(scratch, blocks, block_count * sizeof *blocks) : NULL;
    scratch_release(&host);
    return uploaded;
}

static Guess guess_of(const Shape *shape, double threshold) {
    return (Guess){vec3d_narrow(shape->center), vec3d_narrow(shape->axis),
                   square((float)fmax(shape->radius - threshold, 0.0)),
                   square((float)(shape->radius + threshold))};
}

/* The guess of one round that has most inliers. */
static ShapeFit play_round(Device *device, VoteArgs args, const Cloud *sample,
                           const SegmentSettings *settings, Random *random) {
    Shape shapes[GUESSES_PER_ROUND];
    Guess guesses[GUESSES_PER_ROUND];
    for (int i = 0; i < GUESSES_PER_ROUND; i++) {
        const bool usable = guess_shape(sample, settings->kind, random, &shapes[i]) &&
                            radius_is_allowed(&shapes[i], settings);
        guesses[i] = usable ? guess_of(&shapes[i], settings->threshold) : (Guess){.outer2 = -1.0f};
    }
    Scratch scratch = {.device = device};
    uint32_t counts[GUESSES_PER_ROUND];
    args.guesses = scratch_upload(&scratch, guesses, sizeof guesses);
    args.counts = scratch_zeroed(&scratch, sizeof counts);
    LAUNCH(count_votes, device, GUESSES_PER_ROUND * divide_up(args.block_count, args.blocks_per_item), &args);
    device_download(device, counts, args.counts, sizeof counts);
    scratch_release(&scratch);

    int best = 0;
    for (int i = 1; i < GUESSES_PER_ROUND; i++) {
        best = counts[i] > counts[best] ? i : best;
    }
    return (ShapeFit){.shape = shapes[best], .inliers = counts[best]};
}

/* Whether a shape with this share of the points would have been found by now. */
static bool has_looked_enough(int rounds, ShapeKind kind, double share) {
    double clean_guesses = rounds * GUESSES_PER_ROUND;
    for (uint32_t i = 0; i < points_per_guess(kind); i++) {
        clean_guesses *= share;
    }
    return rounds >= MAX_ROUNDS || (rounds >= MIN_ROUNDS && clean_guesses >= CLEAN_GUESSES);
}

ShapeFit ransac(Device *device, const Cloud *sample, const SegmentSettings *settings, double score_to_beat,
                Random *random) {
    ShapeFit best = {0};
    if (sample->count < points_per_guess(settings->kind)) {
        return best;
    }
    Scratch scratch = {.device = device};
    VoteArgs args = {
        .block_count = divide_up(sample->count, BLOCK_POINTS),
        .blocks_per_item = device_is_cuda(device) ? 1 : CPU_BLOCKS_PER_ITEM,
        .kind = settings->kind,
    };
    args.blocks = upload_blocks(&scratch, sample, args.block_count);
    /* A step on the sample is over on the host before a GPU has answered. */
    const DevicePoints points = {sample->device, cloud_positions(sample), sample->count};
    for (int round = 0;
         args.blocks && !has_looked_enough(round, settings->kind, score_to_beat / sample->count); round++) {
        const ShapeFit guess = play_round(device, args, sample, settings, random);
        if (guess.inliers > PROMISING_SHARE * score_to_beat) {
            const ShapeFit fit = refine_shape(points, guess.shape, settings, LOCAL_STEPS);
            if (fit_score(&fit, settings->threshold) > score_to_beat) {
                best = fit;
                score_to_beat = fit_score(&fit, settings->threshold);
            }
        }
    }
    scratch_release(&scratch);
    return best;
}
