#include "vio/replay/view_pairs.h"

#include "base/least_squares.h"
#include "base/statistics.h"
#include "vio/lens.h"

enum {
    MAX_MISSES = MAX_VIEW_PAIRS * MAX_PAIR_MATCHES,
    FIXED_UNKNOWNS = 4, /* The bias and the offset, */
    ALL_UNKNOWNS = 7,   /* and then the rotation. */
    STEPS = 8,
};

/* Beyond these a fit would explain a wrong rig away. */
static const double MAX_BIAS_RAD_S = 0.25;
static const double MAX_OFFSET_S = 0.12;

typedef struct {
    const ViewPair *pairs;
    uint32_t pair_count;
    double focal_px;
    uint32_t count; /* Of matches that the lens gives rays for. */
    uint32_t ends[MAX_VIEW_PAIRS];
    Vec3d earlier[MAX_MISSES], later[MAX_MISSES];
    double weights[MAX_MISSES];
    Vec3d travels[MAX_VIEW_PAIRS]; /* The last found, which keep their signs from one trial to the next. */
} Problem;

static void take_rays(Problem *problem, const TrackingLens *lens) {
    for (uint32_t k = 0; k < problem->pair_count; k++) {
        const ViewPair *pair = &problem->pairs[k];
        for (uint32_t i = 0; i < pair->count; i++) {
            const Vec2 a = tracking_lens_unproject(lens, pair->earlier[i]);
            const Vec2 b = tracking_lens_unproject(lens, pair->later[i]);
            if (is_number(a.x + b.x)) {
                problem->earlier[problem->count] = vec3d_normalized(vec3d(a.x, a.y, 1.0));
                problem->later[problem->count] = vec3d_normalized(vec3d(b.x, b.y, 1.0));
                problem->weights[problem->count++] = 1.0;
            }
        }
        problem->ends[k] = problem->count;
    }
}

static Mat3d camera_turn(const ViewPair *pair, const PairFit *fit) {
    const Vec3d half_drift = vec3d_scale(fit->gyro_bias, -0.5 * pair->duration_s);
    const Mat3d before =
        mat3d_rotation(vec3d_sub(half_drift, vec3d_scale(pair->earlier_rate, fit->time_offset_s)));
    const Mat3d after =
        mat3d_rotation(vec3d_add(half_drift, vec3d_scale(pair->later_rate, fit->time_offset_s)));
    const Mat3d turn = mat3d_multiply(before, mat3d_multiply(pair->earlier_from_later, after));
    return mat3d_multiply(mat3d_transpose(fit->imu_from_camera), mat3d_multiply(turn, fit->imu_from_camera));
}

/* The eigenvector of the least eigenvalue, from a high power of the inverse. */
static Vec3d least_direction(Mat3d scatter) {
    const double ridge = 1e-12 * (scatter.rows[0].x + scatter.rows[1].y + scatter.rows[2].z) + 1e-30;
    scatter.rows[0].x += ridge;
    scatter.rows[1].y += ridge;
    scatter.rows[2].z += ridge;
    Mat3d power = mat3d_inverse(scatter);
    for (int squaring = 0; squaring < 6; squaring++) {
        const double scale = 1.0 / (power.rows[0].x + power.rows[1].y + power.rows[2].z);
        for (int i = 0; i < 3; i++) {
            power.rows[i] = vec3d_scale(power.rows[i], scale);
        }
        power = mat3d_multiply(power, power);
    }
    const Vec3d *r = power.rows;
    return vec3d_normalized(r[0].x >= MAX(r[1].y, r[2].z) ? r[0] : r[1].y >= r[2].z ? r[1] : r[2]);
}

/* Each match's signed distance from its epipolar line, with the travel that suits its pair best. */
static void measure(Problem *problem, const PairFit *fit, double *misses) {
    for (uint32_t k = 0, first = 0; k < problem->pair_count; first = problem->ends[k++]) {
        const Mat3d turn = camera_turn(&problem->pairs[k], fit);
        Vec3d normals[MAX_PAIR_MATCHES];
        Mat3d scatter = {0};
        for (uint32_t i = first; i < problem->ends[k]; i++) {
            const Vec3d n = normals[i - first] =
                vec3d_cross(problem->earlier[i], mat3d_apply(turn, problem->later[i]));
            const double parts[] = {n.x, n.y, n.z};
            for (int row = 0; row < 3; row++) {
                scatter.rows[row] =
                    vec3d_add(scatter.rows[row], vec3d_scale(n, problem->weights[i] * parts[row]));
            }
        }
        Vec3d travel = least_direction(scatter);
        travel = vec3d_scale(travel, vec3d_dot(travel, problem->travels[k]) < 0.0 ? -1.0 : 1.0);
        problem->travels[k] = travel;
        for (uint32_t i = first; i < problem->ends[k]; i++) {
            const double along = vec3d_dot(travel, problem->earlier[i]);
            const double near_epipole = 0.01;
            misses[i] = problem->focal_px * vec3d_dot(travel, normals[i - first]) /
                        sqrt(1.0 + near_epipole - along * along);
        }
    }
}

static double median_size(const double *misses, uint32_t count) {
    double sizes[MAX_MISSES];
    for (uint32_t i = 0; i < count; i++) {
        sizes[i] = fabs(misses[i]);
    }
    return quantile(sizes, count, 0.5);
}

static PairFit moved(PairFit fit, const double step[ALL_UNKNOWNS]) {
    fit.gyro_bias = vec3d_add(fit.gyro_bias, vec3d(step[0], step[1], step[2]));
    fit.time_offset_s += step[3];
    fit.imu_from_camera =
        mat3d_multiply(fit.imu_from_camera, mat3d_rotation(vec3d(step[4], step[5], step[6])));
    return fit;
}

/* A step of Gauss-Newton with Cauchy's weights, and derivatives by differences. */
static PairFit improve(Problem *problem, PairFit fit, int unknowns) {
    const double nudge = 1e-6;
    double misses[1 + ALL_UNKNOWNS][MAX_MISSES];
    measure(problem, &fit, misses[0]);
    for (int j = 0; j < unknowns; j++) {
        double step[ALL_UNKNOWNS] = {0};
        step[j] = nudge;
        const PairFit nudged = moved(fit, step);
        measure(problem, &nudged, misses[1 + j]);
    }
    const double scale_px = 3.0 * median_size(misses[0], problem->count) + 0.01;
    LeastSquares system = {.unknowns = unknowns};
    for (uint32_t i = 0; i < problem->count; i++) {
        double row[ALL_UNKNOWNS];
        for (int j = 0; j < unknowns; j++) {
            row[j] = (misses[1 + j][i] - misses[0][i]) / nudge;
        }
        problem->weights[i] = 1.0 / (1.0 + misses[0][i] * misses[0][i] / (scale_px * scale_px));
        least_squares_add(&system, row, -misses[0][i], problem->weights[i]);
    }
    double step[ALL_UNKNOWNS] = {0};
    if (least_squares_solve(&system, step)) {
        fit = moved(fit, step);
        fit.gyro_bias = vec3d_scale(fit.gyro_bias, fmin(1.0, MAX_BIAS_RAD_S / vec3d_length(fit.gyro_bias)));
        fit.time_offset_s = CLAMP(fit.time_offset_s, -MAX_OFFSET_S, MAX_OFFSET_S);
    }
    return fit;
}

static PairFit judged(Problem *problem, PairFit fit) {
    double misses[MAX_MISSES];
    measure(problem, &fit, misses);
    fit.miss_px = median_size(misses, problem->count);
    return fit;
}

/* The best of the given rotation, its inverse, and the 24 that only exchange axes. */
static PairFit search_rotations(Problem *problem, PairFit given) {
    const Vec3d axes[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {-1, 0, 0}, {0, -1, 0}, {0, 0, -1}};
    PairFit best = judged(problem, given);
    for (int i = 0; i < 36; i++) {
        const Vec3d x = axes[i / 6];
        const Vec3d y = axes[i % 6];
        PairFit trial = given;
        trial.imu_from_camera =
            i == 0 ? mat3d_transpose(given.imu_from_camera) : mat3d_from_rows(x, y, vec3d_cross(x, y));
        if (i == 0 || vec3d_dot(x, y) == 0.0) {
            trial = judged(problem, improve(problem, trial, FIXED_UNKNOWNS));
            best = trial.miss_px < best.miss_px ? trial : best;
        }
    }
    return best;
}

PairFit view_pairs_fit(const ViewPair *pairs, uint32_t count, const TrackingLens *lens, Mat3d imu_from_camera,
                       bool finds_rotation) {
    Problem problem = {.pairs = pairs, .pair_count = count, .focal_px = lens->fx};
    take_rays(&problem, lens);
    PairFit fit = {.imu_from_camera = imu_from_camera};
    fit = finds_rotation ? search_rotations(&problem, fit) : fit;
    for (int step = 0; step < STEPS; step++) {
        fit = improve(&problem, fit, finds_rotation ? ALL_UNKNOWNS : FIXED_UNKNOWNS);
    }
    return judged(&problem, fit);
}
