#include "pointcloud/measure/best_fit.h"

#include "base/least_squares.h"
#include "base/statistics.h"
#include "pointcloud/measure/surface_sample.h"
#include "pointcloud/summary.h"

#include <stdlib.h>

enum {
    FITTED_POINTS = 32768, /* The pose is then within a hundredth of the noise. */
    RANKED_POINTS = 1024,
    MOST_STEPS = 60,
    POSE_UNKNOWNS = 6,
};

/* Tukey's biweight ends at 4.685 sigma, and the median magnitude of Gaussian noise is 0.6745 sigma. */
static const double CUTOFF_PER_MEDIAN = 4.685 / 0.6745;
/* The cutoff shrinks no faster than this, or faces that happen to fit first would shut out the others. */
static const double SHRINKING = 0.6;
static const double DAMPING = 1e-6;
/* Of the cutoff: a step that moves the points by less ends the fit. */
static const double SETTLED_SHARE = 1e-3;

typedef struct {
    Vec3 positions[FITTED_POINTS];
    Vec3 directions[FITTED_POINTS];
    float deviations[FITTED_POINTS];
    uint32_t count;
    Vec3d centroid; /* Of the positions, */
    double radius;  /* and half their diagonal. */
} Residuals;

static double typical_deviation(const Residuals *residuals, double fraction) {
    double magnitudes[RANKED_POINTS];
    size_t count = 0;
    for (uint32_t i = 0; i < residuals->count; i += divide_up(residuals->count, RANKED_POINTS)) {
        magnitudes[count] = fabsf(residuals->deviations[i]);
        count += is_number(residuals->deviations[i]);
    }
    return quantile(magnitudes, count, fraction);
}

/* A turn about the centroid, as the arc at the radius, and then a shift. */
static bool solve_motion(const Residuals *residuals, Mat3d rotation, double cutoff,
                         double motion[POSE_UNKNOWNS]) {
    LeastSquares system = {.unknowns = POSE_UNKNOWNS};
    double weights = 0.0;
    for (uint32_t i = 0; i < residuals->count; i++) {
        const double share = residuals->deviations[i] / cutoff;
        if (fabs(share) < 1.0) {
            const Vec3d arm =
                mat3d_apply(rotation, vec3d_sub(vec3_widen(residuals->positions[i]), residuals->centroid));
            const Vec3d n = vec3_widen(residuals->directions[i]);
            const Vec3d turn = vec3d_scale(vec3d_cross(arm, n), 1.0 / residuals->radius);
            const double weight = (1.0 - share * share) * (1.0 - share * share);
            least_squares_add(&system, (double[]){turn.x, turn.y, turn.z, n.x, n.y, n.z},
                              -residuals->deviations[i], weight);
            weights += weight;
        }
    }
    for (int i = 0; i < POSE_UNKNOWNS; i++) {
        system.normal[i][i] += DAMPING * weights;
    }
    return least_squares_solve(&system, motion);
}

/* Returns the misfit. */
static double iterate(const Reference *reference, Probing *probing, double max_misfit, Residuals *residuals) {
    const Cloud *sample = probing->points;
    Pose *pose = &probing->reference_from_points;
    double cutoff = 0.0;
    double misfit = INFINITY;
    for (int step = 0; step < MOST_STEPS; step++) {
        reference_probe(reference, probing);
        device_download(sample->device, residuals->deviations, probing->deviations,
                        sample->count * sizeof(float));
        device_download(sample->device, residuals->directions, probing->directions,
                        sample->count * sizeof(Vec3));
        misfit = typical_deviation(residuals, 0.8);
        const double least =
            fmax(CUTOFF_PER_MEDIAN * typical_deviation(residuals, 0.5), 1e-6 * residuals->radius);
        cutoff = fmax(least, step == 0 ? 3.0 * typical_deviation(residuals, 0.95) : SHRINKING * cutoff);
        double m[POSE_UNKNOWNS];
        if ((step == 0 && misfit > max_misfit) || !solve_motion(residuals, pose->rotation, cutoff, m)) {
            break;
        }
        const Vec3d arc = vec3d(m[0], m[1], m[2]);
        const Vec3d shift = vec3d(m[3], m[4], m[5]);
        const Vec3d centroid = vec3d_add(residuals->centroid, sample->origin);
        const Vec3d moved = vec3d_add(pose_apply(*pose, centroid), shift);
        pose->rotation =
            mat3d_multiply(mat3d_rotation(vec3d_scale(arc, 1.0 / residuals->radius)), pose->rotation);
        pose->translation = vec3d_sub(moved, mat3d_apply(pose->rotation, centroid));
        if (cutoff == least && vec3d_length(arc) + vec3d_length(shift) < SETTLED_SHARE * cutoff) {
            break;
        }
    }
    return isnan(misfit) ? INFINITY : misfit;
}

bool best_fit(const Reference *reference, const Cloud *scan, const BestFitLimits *limits, BestFit *fit,
              Error *error) {
    fit->misfit = INFINITY;
    Scratch scratch = {.device = scan->device};
    Cloud sample = {0};
    CloudSummary summary;
    Residuals *residuals = malloc(sizeof *residuals);
    const bool is_ready =
        (residuals || FAIL_MEMORY(error)) &&
        sample_surface(&sample, scan, &(Sampling){.count = FITTED_POINTS, .radius = INFINITY}, error) &&
        cloud_summarize(&sample, &summary, error);
    if (is_ready && sample.count > 0) {
        residuals->count = sample.count;
        residuals->centroid = summary.centroid;
        residuals->radius = 0.5 * vec3_length(vec3_sub(summary.max, summary.min)) + TINY;
        device_download(scan->device, residuals->positions, cloud_positions(&sample),
                        sample.count * sizeof(Vec3));
        Probing probing = {&sample, fit->reference_from_scan, limits->max_distance,
                           scratch_alloc(&scratch, sample.count * sizeof(float)),
                           scratch_alloc(&scratch, sample.count * sizeof(Vec3))};
        fit->misfit = iterate(reference, &probing, limits->max_misfit, residuals);
        fit->reference_from_scan = probing.reference_from_points;
    }
    free(residuals);
    cloud_free(&sample);
    scratch_release(&scratch);
    return is_ready && device_check(scan->device, error);
}
