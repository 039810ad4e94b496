#define WIDE_KERNELS
#include "pointcloud/align/guess.h"

#include "base/statistics.h"
#include "gpu/kernel.h"
#include "pointcloud/align/align.h"
#include "pointcloud/align/fit.h"
#include "pointcloud/fpfh.h"

#include <stdlib.h>

KERNEL(align_guess, tile_feature, TileArgs)
KERNEL(align_guess, match_feature, GuessArgs)
BLOCK_KERNEL(align_guess, guess_pose, GuessArgs, Ballot)

enum {
    MOST_QUERIES = 2500, /* Each way. */
    MOST_GUESSES = 1536,
    GUESS_SAMPLES = 256,
    SIGNATURE_TILES = 32,
};

/* In voxels. */
static const double FEATURE_RADIUS = 5.0;
static const double LEAST_DIFFERENCE = 3.0;
/* The largest view gets at most the square of this times the usual number of landmarks. */
static const double MOST_REFINEMENT = 4.0;

double landmarks_voxel(const AlignView *const *views, int count) {
    double grains[MAX_ALIGNED_VIEWS];
    double least = 0.0;
    for (int i = 0; i < count; i++) {
        grains[i] = grain_of_area(views[i]->surface.area);
        least = MAX(least, MAX(grains[i] / MOST_REFINEMENT, views[i]->surface.spacing));
    }
    return fmax(least, count == 2 ? fmin(grains[0], grains[1]) : quantile(grains, (size_t)count, 0.4));
}

static const Vec3 *keep_vectors(Scratch *memory, const Vec3 *vectors, uint32_t count) {
    Vec3 *copy = scratch_alloc(memory, count * sizeof *copy);
    device_copy(memory->device, copy, vectors, count * sizeof *copy);
    return copy;
}

bool landmarks_create(Landmarks *landmarks, const AlignView *view, double voxel, Error *error) {
    *landmarks = (Landmarks){.view = view, .memory = {.device = view->memory.device}, .voxel = (float)voxel};
    Scratch *memory = &landmarks->memory;
    Cloud cloud = {0};
    const bool done = view_coarsen(view, voxel, memory, &cloud, &landmarks->surface, error) &&
                      cloud_compute_fpfh(&cloud, FEATURE_RADIUS * voxel, error);
    if (done) {
        const uint32_t tiles = divide_up(cloud.count, TILE_FEATURES);
        const TileArgs args = {.histograms = cloud_column(&cloud, &FPFH_COLUMN),
                               .tiles = scratch_alloc(memory, tiles * sizeof(FeatureTile)),
                               .count = cloud.count};
        LAUNCH(tile_feature, memory->device, tiles * TILE_FEATURES, &args);
        landmarks->features = (Features){
            .positions = keep_vectors(memory, cloud_positions(&cloud), cloud.count),
            .normals = keep_vectors(memory, cloud_column(&cloud, &NORMAL_COLUMN), cloud.count),
            .tiles = args.tiles,
            .count = cloud.count,
        };
    }
    cloud_free(&cloud);
    return done && device_check(memory->device, error);
}

void landmarks_free(Landmarks *landmarks) {
    scratch_release(&landmarks->memory);
}

void landmarks_signature(const Landmarks *landmarks, float signature[FPFH_BINS]) {
    const Features *features = &landmarks->features;
    memset(signature, 0, FPFH_BINS * sizeof *signature);
    for (uint32_t i = 0; i < SIGNATURE_TILES; i++) {
        FeatureTile tile;
        const uint32_t index = spread_index(i, SIGNATURE_TILES, features->count / TILE_FEATURES);
        device_download(landmarks->memory.device, &tile, &features->tiles[index], sizeof tile);
        for (int k = 0; k < FPFH_BINS * TILE_FEATURES; k++) {
            const int bin = k / TILE_FEATURES;
            const float value =
                tile.bins[bin][k % TILE_FEATURES] + tile.bins[turned_bin(bin)][k % TILE_FEATURES];
            signature[bin] += is_number(value) ? value / (SIGNATURE_TILES * TILE_FEATURES) : 0.0f;
        }
    }
}

/* Ties are broken, since each C library's qsort leaves them in its own order. */
static int by_votes(const void *a, const void *b) {
    const Guess *first = *(const Guess *const *)a;
    const Guess *second = *(const Guess *const *)b;
    return first->votes != second->votes ? (first->votes < second->votes ? 1 : -1)
                                         : (first > second) - (first < second);
}

/* Float32's rotations are made exact, as ICP only multiplies onto them. */
static Pose pose_of_guess(const Guess *guess, Vec3 middle) {
    const Vec3d x = vec3d_normalized(vec3_widen(guess->rotation.rows[0]));
    const Vec3d z = vec3d_normalized(vec3d_cross(x, vec3_widen(guess->rotation.rows[1])));
    const Pose pose = {mat3d_from_rows(x, vec3d_cross(z, x), z), vec3_widen(guess->shift)};
    return (Pose){pose.rotation, pose_apply(pose, vec3_widen(middle))};
}

static uint32_t take_distinct(const Guess *guesses, uint32_t count, Contact model, float voxel,
                              Contact *contacts, uint32_t most) {
    const Guess *ranked[MOST_GUESSES];
    for (uint32_t i = 0; i < count; i++) {
        ranked[i] = &guesses[i];
    }
    qsort(ranked, count, sizeof(const Guess *), by_votes);
    uint32_t taken = 0;
    for (uint32_t i = 0; i < count && taken < most && ranked[i]->votes > 0.0f; i++) {
        contact_place(&model, pose_of_guess(ranked[i], model.moving.middle));
        bool is_new = true;
        for (uint32_t k = 0; is_new && k < taken; k++) {
            is_new = contact_distance(&model, contacts[k].pose) > LEAST_DIFFERENCE * voxel;
        }
        if (is_new) {
            contacts[taken++] = model;
        }
    }
    return taken;
}

Contact landmarks_contact(const Landmarks *fixed, const Landmarks *moving, float sign) {
    return (Contact){.fixed = fixed->surface,
                     .moving = moving->surface,
                     .sign = sign,
                     .samples = MIN(moving->surface.used_count, GUESS_SAMPLES)};
}

bool guess_contacts(const Landmarks *fixed, const Landmarks *moving, float sign, Contact *contacts,
                    uint32_t *count, Error *error) {
    Scratch scratch = {.device = fixed->memory.device};
    GuessArgs args = {
        .fixed = fixed->features, .moving = moving->features, .voxel = fixed->voxel, .sign = sign};
    args.forward_count = MIN(args.moving.count, MOST_QUERIES);
    args.match_count = args.forward_count + MIN(args.fixed.count, MOST_QUERIES);
    args.guess_count = MIN(args.match_count, MOST_GUESSES);
    Guess *guesses = malloc(MOST_GUESSES * sizeof *guesses);
    if (!guesses) {
        return FAIL_MEMORY(error);
    }
    args.matches = scratch_zeroed(&scratch, divide_up(args.match_count, TILE_FEATURES) * sizeof(MatchTile));
    args.guesses = scratch_alloc(&scratch, args.guess_count * sizeof(Guess));
    LAUNCH(match_feature, scratch.device, args.match_count, &args);
    LAUNCH_BLOCKS(guess_pose, scratch.device, args.guess_count, &args);
    device_download(scratch.device, guesses, args.guesses, args.guess_count * sizeof *guesses);
    scratch_release(&scratch);
    const Contact model = landmarks_contact(fixed, moving, sign);
    *count = take_distinct(guesses, args.guess_count, model, args.voxel, contacts, *count);
    free(guesses);
    return device_check(scratch.device, error);
}
