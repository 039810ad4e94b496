#include "pointcloud/segment/ransac.h"

#include "base/parallel.h"
#include "gpu/kernel.h"
#include "gpu/scratch.h"
#include "pointcloud/segment/guess_shape.h"
#include "pointcloud/segment/ransac_kernel.h"
#include "pointcloud/segment/refine_shape.h"

enum {
    MIN_ROUNDS = 4,
    MAX_ROUNDS = 48,
    MAX_WAVE_ROUNDS = 16,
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

/* Rounds that are played side by side: a step of one is too small to share between threads. Each draws from
 * its own stream, so the result does not depend on the number of cores. */
typedef struct {
    const Cloud *sample;
    const SegmentSettings *settings;
    uint64_t seed;
    uint32_t rounds;
    double least_promising; /* Inliers. */
    Shape (*shapes)[GUESSES_PER_ROUND];
    Guess (*guesses)[GUESSES_PER_ROUND];
    uint32_t (*votes)[GUESSES_PER_ROUND];
    ShapeFit *fits;
} Wave;

static void draw_guesses(const Wave *wave) {
    const SegmentSettings *settings = wave->settings;
#pragma omp parallel for
    for (uint32_t round = 0; round < wave->rounds; round++) {
        Random random = random_stream(wave->seed, round);
        for (int i = 0; i < GUESSES_PER_ROUND; i++) {
            Shape *shape = &wave->shapes[round][i];
            const bool usable = guess_shape(wave->sample, settings->kind, &random, shape) &&
                                radius_is_allowed(shape, settings);
            wave->guesses[round][i] =
                usable ? guess_of(shape, settings->threshold) : (Guess){.outer2 = -1.0f};
        }
    }
}

static bool take_votes(Device *device, VoteArgs args, const Wave *wave, Error *error) {
    Scratch scratch = {.device = device};
    const Guess *guesses = scratch_upload(&scratch, wave->guesses, wave->rounds * sizeof *wave->guesses);
    uint32_t *votes = scratch_zeroed(&scratch, wave->rounds * sizeof *wave->votes);
    for (size_t round = 0; guesses && votes && round < wave->rounds; round++) {
        args.guesses = guesses + round * GUESSES_PER_ROUND;
        args.counts = votes + round * GUESSES_PER_ROUND;
        LAUNCH(count_votes, device, GUESSES_PER_ROUND * divide_up(args.block_count, args.blocks_per_item),
               &args);
    }
    device_download(device, wave->votes, votes, wave->rounds * sizeof *wave->votes);
    scratch_release(&scratch);
    return device_check(device, error);
}

/* On the host: a step on the sample is over there before a GPU has answered. */
static bool refine_winner(const void *context, uint32_t round, Error *error) {
    const Wave *wave = context;
    const uint32_t *votes = wave->votes[round];
    int winner = 0;
    for (int i = 1; i < GUESSES_PER_ROUND; i++) {
        winner = votes[i] > votes[winner] ? i : winner;
    }
    wave->fits[round] = (ShapeFit){0};
    if (votes[winner] <= wave->least_promising) {
        return true;
    }
    Device *cpu = device_open(DEVICE_CPU, error); /* Threads cannot share one. */
    if (cpu) {
        const DevicePoints points = {cpu, cloud_positions(wave->sample), wave->sample->count};
        wave->fits[round] = refine_shape(points, wave->shapes[round][winner], wave->settings, LOCAL_STEPS);
    }
    const bool refined = cpu && device_check(cpu, error);
    device_close(cpu);
    return refined;
}

/* Whether a shape with this share of the points would have been found by now. */
static bool has_looked_enough(uint32_t rounds, ShapeKind kind, double share) {
    double clean_guesses = (double)rounds * GUESSES_PER_ROUND;
    for (uint32_t i = 0; i < points_per_guess(kind); i++) {
        clean_guesses *= share;
    }
    return rounds >= MAX_ROUNDS || (rounds >= MIN_ROUNDS && clean_guesses >= CLEAN_GUESSES);
}

bool ransac(Device *device, const Cloud *sample, const SegmentSettings *settings, double score_to_beat,
            Random *random, ShapeFit *best, Error *error) {
    *best = (ShapeFit){0};
    if (sample->count < points_per_guess(settings->kind)) {
        return true;
    }
    Scratch scratch = {.device = device};
    VoteArgs args = {
        .block_count = divide_up(sample->count, BLOCK_POINTS),
        .blocks_per_item = device_is_cuda(device) ? 1 : CPU_BLOCKS_PER_ITEM,
        .kind = settings->kind,
    };
    args.blocks = upload_blocks(&scratch, sample, args.block_count);
    Scratch host = {.device = sample->device};
    ShapeFit fits[MAX_WAVE_ROUNDS];
    Wave wave = {sample, settings, .fits = fits};
    wave.shapes = scratch_alloc(&host, MAX_WAVE_ROUNDS * sizeof *wave.shapes);
    wave.guesses = scratch_alloc(&host, MAX_WAVE_ROUNDS * sizeof *wave.guesses);
    wave.votes = scratch_alloc(&host, MAX_WAVE_ROUNDS * sizeof *wave.votes);

    bool is_sound = device_check(sample->device, error);
    uint32_t played = 0;
    while (is_sound && !has_looked_enough(played, settings->kind, score_to_beat / sample->count)) {
        wave.rounds = CLAMP(played, (uint32_t)MIN_ROUNDS, (uint32_t)MAX_WAVE_ROUNDS);
        wave.seed = random_bits(random);
        wave.least_promising = PROMISING_SHARE * score_to_beat;
        draw_guesses(&wave);
        is_sound = take_votes(device, args, &wave, error) &&
                   run_in_parallel(wave.rounds, refine_winner, &wave, error);
        for (uint32_t round = 0; is_sound && round < wave.rounds; round++) {
            if (fit_score(&fits[round], settings->threshold) > score_to_beat) {
                *best = fits[round];
                score_to_beat = fit_score(best, settings->threshold);
            }
        }
        played += wave.rounds;
    }
    scratch_release(&host);
    scratch_release(&scratch);
    return is_sound;
}
