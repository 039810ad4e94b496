#include "vio/tracker/epipolar.h"

#include "base/least_squares.h"
#include "base/random.h"

enum {
    MIN_PAIRS = 12,
    HYPOTHESES = 24, /* With 40% of outliers, one frame in 45,000 draws no sound pair. */
    REFINEMENTS = 4,
    MIN_NEAR_FEATURES = 6, /* Fewer that move against a still background may well be mismatches. */
    LANES = 8,
};

static const float MIN_TOLERANCE_PX = 0.8f;
static const float MAX_GYRO_ERROR_PX = 4.0f;
static const float MAX_STRAY_PX = 2.0f;

/* By coordinate, so that loops over the pairs vectorise. */
typedef struct {
    uint32_t count;
    float focal_px;
    Mat3d turn;
    float turned[3][MAX_FEATURES]; /* The earlier rays in the later frame's axes. */
    float later[2][MAX_FEATURES];
    float miss_px[MAX_FEATURES]; /* Signed, from the epipolar line. */
    float px_per_unit[MAX_FEATURES];
} Scene;

static Vec3 turned_ray(const Scene *scene, uint32_t i) {
    return vec3(scene->turned[0][i], scene->turned[1][i], scene->turned[2][i]);
}

static Vec3 later_ray(const Scene *scene, uint32_t i) {
    return vec3(scene->later[0][i], scene->later[1][i], 1.0f);
}

static Vec3 epipolar_normal(const Scene *scene, uint32_t i) {
    return vec3_cross(turned_ray(scene, i), later_ray(scene, i));
}

static void turn_rays(Scene *scene, Mat3d rotation) {
    scene->turn = mat3d_multiply(rotation, scene->turn);
    const Mat3 narrow = mat3d_narrow(rotation);
    for (uint32_t i = 0; i < scene->count; i++) {
        const Vec3 ray = mat3_apply(narrow, turned_ray(scene, i));
        scene->turned[0][i] = ray.x;
        scene->turned[1][i] = ray.y;
        scene->turned[2][i] = ray.z;
    }
}

static void measure_misses(Scene *scene, Vec3 travel) {
    for (uint32_t i = 0; i < scene->count; i++) {
        const Vec3 line = vec3_cross(travel, turned_ray(scene, i));
        scene->px_per_unit[i] = scene->focal_px / sqrtf(square(line.x) + square(line.y) + 1e-6f);
        scene->miss_px[i] = vec3_dot(line, later_ray(scene, i)) * scene->px_per_unit[i];
    }
}

/* The mean size of the misses, with none counted as more than `cap_px`. */
static float capped_mean_px(const Scene *scene, float cap_px) {
    float sums[LANES] = {0};
    for (uint32_t first = 0; first < scene->count; first += LANES) {
        for (uint32_t i = 0; i < LANES; i++) {
            sums[i] += MIN(fabsf(scene->miss_px[first + i]), cap_px);
        }
    }
    float sum = 0.0f;
    for (int i = 0; i < LANES; i++) {
        sum += sums[i];
    }
    return sum / (float)scene->count;
}

/* Near the median of the misses' sizes, and without a sort. */
static float typical_miss_px(const Scene *scene) {
    float typical = capped_mean_px(scene, 4.0f * MAX_GYRO_ERROR_PX);
    for (int round = 0; round < 4; round++) {
        typical = capped_mean_px(scene, 1.6f * typical);
    }
    return typical;
}

static Vec3 sample_travel(Scene *scene) {
    Random random = {scene->count};
    Vec3 best = vec3(1.0f, 0.0f, 0.0f);
    float best_cost = INFINITY;
    for (int i = 0; i < HYPOTHESES; i++) {
        const Vec3 first = epipolar_normal(scene, random_below(&random, scene->count));
        const Vec3 second = epipolar_normal(scene, random_below(&random, scene->count));
        const Vec3 travel = vec3_normalized(vec3_cross(first, second));
        if (vec3_is_finite(travel)) {
            measure_misses(scene, travel);
            const float cost = capped_mean_px(scene, MAX_GYRO_ERROR_PX);
            best = cost < best_cost ? travel : best;
            best_cost = MIN(cost, best_cost);
        }
    }
    return best;
}

static double cauchy_weight(float miss_px, float scale_px) {
    return 1.0 / (1.0 + square(miss_px / scale_px));
}

static bool solve_damped(LeastSquares *system, double *step) {
    for (int i = 0; i < system->unknowns; i++) {
        system->normal[i][i] += 1e-6 * system->normal[i][i] + 1.0;
    }
    return least_squares_solve(system, step);
}

/* One robust Gauss-Newton step on the turn and the direction of travel. */
static Vec3 refine_motion(Scene *scene, Vec3 travel) {
    const Vec3 aside = fabsf(travel.x) < 0.7f ? vec3(1, 0, 0) : vec3(0, 1, 0);
    const Vec3 first = vec3_normalized(vec3_cross(travel, aside));
    const Vec3 second = vec3_cross(travel, first);
    measure_misses(scene, travel);
    const float scale_px = MAX(2.0f * typical_miss_px(scene), 0.25f * MIN_TOLERANCE_PX);
    LeastSquares system = {.unknowns = 5};
    for (uint32_t i = 0; i < scene->count; i++) {
        const Vec3 normal = vec3_scale(epipolar_normal(scene, i), scene->px_per_unit[i]);
        const Vec3 by_turn = vec3_scale(
            vec3_cross(turned_ray(scene, i), vec3_cross(later_ray(scene, i), travel)), scene->px_per_unit[i]);
        const double row[] = {by_turn.x, by_turn.y, by_turn.z, vec3_dot(normal, first),
                              vec3_dot(normal, second)};
        least_squares_add(&system, row, -scene->miss_px[i], cauchy_weight(scene->miss_px[i], scale_px));
    }
    double step[5];
    if (!solve_damped(&system, step)) {
        return travel;
    }
    turn_rays(scene, mat3d_rotation(vec3d(step[0], step[1], step[2])));
    return vec3_normalized(
        vec3_add(travel, vec3_add(vec3_scale(first, (float)step[3]), vec3_scale(second, (float)step[4]))));
}

/* Sets the misses to what the turn alone leaves of each feature's motion. */
static void measure_parallax(Scene *scene) {
    for (uint32_t i = 0; i < scene->count; i++) {
        const Vec3 ray = turned_ray(scene, i);
        scene->miss_px[i] = scene->focal_px * sqrtf(square(scene->later[0][i] - ray.x / ray.z) +
                                                    square(scene->later[1][i] - ray.y / ray.z));
    }
}

/* One robust step on the turn, for a camera that stayed in its place. */
static void refine_turn(Scene *scene) {
    const float scale_px = MAX(typical_miss_px(scene), 0.25f * MIN_TOLERANCE_PX);
    LeastSquares system = {.unknowns = 3};
    for (uint32_t i = 0; i < scene->count; i++) {
        const double x = scene->turned[0][i] / scene->turned[2][i];
        const double y = scene->turned[1][i] / scene->turned[2][i];
        const double weight = square(scene->focal_px) * cauchy_weight(scene->miss_px[i], scale_px);
        least_squares_add(&system, (double[]){-x * y, 1.0 + x * x, -y}, scene->later[0][i] - x, weight);
        least_squares_add(&system, (double[]){-1.0 - y * y, x * y, x}, scene->later[1][i] - y, weight);
    }
    double step[3];
    if (solve_damped(&system, step)) {
        turn_rays(scene, mat3d_rotation(vec3d(step[0], step[1], step[2])));
    }
    measure_parallax(scene);
}

/* Without travel any direction fits the sound features, and RANSAC picks one that also suits some mismatches.
 * They show as the only ones with parallax. */
static void reject_strays(Scene *scene, bool *is_inlier) {
    measure_parallax(scene);
    for (int round = 0; round < 3; round++) {
        if (round > 0 && typical_miss_px(scene) > MAX_STRAY_PX) {
            return;
        }
        refine_turn(scene);
    }
    uint32_t moving = 0;
    uint32_t rejected = 0;
    for (uint32_t i = 0; i < scene->count; i++) {
        rejected += !is_inlier[i];
        moving += is_inlier[i] && scene->miss_px[i] > MIN_TOLERANCE_PX;
    }
    /* The more mismatches there are, the more of them line up by chance. */
    if (moving < MIN_NEAR_FEATURES + rejected / 4 && moving < scene->count / 8) {
        for (uint32_t i = 0; i < scene->count; i++) {
            is_inlier[i] = is_inlier[i] && scene->miss_px[i] <= MAX_STRAY_PX;
        }
    }
}

Mat3d epipolar_find_inliers(const RayPair *pairs, uint32_t count, Mat3d later_from_earlier, double focal_px,
                            bool *is_inlier) {
    Scene scene = {.count = count, .focal_px = (float)focal_px, .turn = mat3d_identity()};
    for (uint32_t i = 0; i < count; i++) {
        scene.turned[0][i] = pairs[i].earlier.x;
        scene.turned[1][i] = pairs[i].earlier.y;
        scene.turned[2][i] = 1.0f;
        scene.later[0][i] = pairs[i].later.x;
        scene.later[1][i] = pairs[i].later.y;
        is_inlier[i] = true;
    }
    if (count < MIN_PAIRS) {
        return later_from_earlier;
    }
    turn_rays(&scene, later_from_earlier);
    Vec3 travel = sample_travel(&scene);
    for (int round = 0; round < REFINEMENTS; round++) {
        travel = refine_motion(&scene, travel);
    }
    measure_misses(&scene, travel);
    /* Where nothing fits well, as with a rolling shutter or no gyro, it rejects less rather than more. */
    const float tolerance_px = MAX(MIN_TOLERANCE_PX, 4.5f * typical_miss_px(&scene));
    for (uint32_t i = 0; i < count; i++) {
        is_inlier[i] = fabsf(scene.miss_px[i]) <= tolerance_px;
    }
    const Mat3d refined = scene.turn;
    reject_strays(&scene, is_inlier);
    return refined;
}
