#include "pointcloud/survey.h"

#include "base/statistics.h"
#include "pointcloud/search.h"
#include "pointcloud/select.h"

#include <stdlib.h>

enum {
    SAMPLES = 511,
    SPACING_NEIGHBORS = 48, /* Enough to span several rows of a scan whose rows are far apart. */
};

/* Evenly spread, but without a stride that could fall in step with a pixel grid. */
static uint32_t *spread_indices(Scratch *scratch, uint32_t count) {
    const double golden_ratio = 0.6180339887498949;
    uint32_t indices[SAMPLES];
    for (uint32_t i = 0; i < SAMPLES; i++) {
        indices[i] = (uint32_t)(fmod(i * golden_ratio, 1.0) * count);
    }
    return scratch_upload(scratch, indices, sizeof indices);
}

static void *sample_rows(Scratch *scratch, const void *rows, size_t row_bytes, const uint32_t *indices) {
    void *sample = scratch_alloc(scratch, SAMPLES * row_bytes);
    gather_rows(scratch->device, sample, rows, row_bytes, indices, SAMPLES);
    return sample;
}

/* The indices of SAMPLES finite points, or NULL if there is none. */
static uint32_t *sample_points(Scratch *scratch, const Cloud *cloud, uint32_t *finite) {
    const uint32_t *all = mask_indices(scratch, cloud_finite_mask(scratch, cloud), cloud->count, finite);
    return *finite ? sample_rows(scratch, all, sizeof *all, spread_indices(scratch, *finite)) : NULL;
}

static double quantile_of(const float *values, size_t stride, double fraction) {
    double numbers[SAMPLES];
    size_t count = 0;
    for (size_t i = 0; i < SAMPLES; i++) {
        numbers[count] = values[i * stride];
        count += isfinite(numbers[count]) != 0;
    }
    return quantile(numbers, count, fraction);
}

static double quantile_at(Scratch *scratch, const float *values, const uint32_t *indices, double fraction) {
    float sample[SAMPLES];
    device_download(scratch->device, sample, sample_rows(scratch, values, sizeof *values, indices),
                    sizeof sample);
    return quantile_of(sample, 1, fraction);
}

double sampled_quantile(Device *device, const float *values, uint32_t count, double fraction) {
    Scratch scratch = {.device = device};
    const double value =
        count ? quantile_at(&scratch, values, spread_indices(&scratch, count), fraction) : NAN;
    scratch_release(&scratch);
    return value;
}

bool cloud_survey(const Cloud *cloud, Survey *survey, Error *error) {
    Scratch scratch = {.device = cloud->device};
    *survey = (Survey){0};
    const uint32_t *indices = sample_points(&scratch, cloud, &survey->finite);
    if (indices) {
        float xyz[3 * SAMPLES];
        device_download(cloud->device, xyz,
                        sample_rows(&scratch, cloud_positions(cloud), sizeof(Vec3), indices), sizeof xyz);
        survey->middle =
            vec3d_add(cloud->origin, vec3d(quantile_of(xyz, 3, 0.5), quantile_of(xyz + 1, 3, 0.5),
                                           quantile_of(xyz + 2, 3, 0.5)));
        const float *sigmas = cloud_column(cloud, &SIGMA_COLUMN);
        survey->sigma = sigmas ? fmax(quantile_at(&scratch, sigmas, indices, 0.5), 0.0) : 0.0;
    }
    scratch_release(&scratch);
    return device_check(cloud->device, error);
}

/* From the sorted distances of one point's neighbours, which begin with itself and its repeats. */
static double spacing_about(const double *distances, uint32_t count) {
    uint32_t repeats = 0;
    while (repeats < count && distances[repeats] == 0.0) {
        repeats++;
    }
    return distances[count - 1] * sqrt(PI * repeats / count);
}

static bool median_spacing(Device *device, const NearestPoints *nearest, double *spacing, Error *error) {
    const size_t bytes = (size_t)SAMPLES * nearest->per_query * sizeof(double);
    double *distances = malloc(bytes);
    if (!distances) {
        return FAIL_MEMORY(error);
    }
    device_download(device, distances, nearest->distances, bytes);
    double spacings[SAMPLES];
    size_t count = 0;
    for (size_t i = 0; i < SAMPLES; i++) {
        spacings[count] = spacing_about(distances + i * nearest->per_query, nearest->per_query);
        count += spacings[count] > 0.0;
    }
    free(distances);
    *spacing = quantile(spacings, count, 0.5);
    return device_check(device, error);
}

bool cloud_spacing(const Cloud *cloud, double *spacing, Error *error) {
    Scratch scratch = {.device = cloud->device};
    uint32_t finite;
    const uint32_t *indices = sample_points(&scratch, cloud, &finite);
    bool found = device_check(cloud->device, error);
    *spacing = NAN;
    if (found && indices) {
        const Queries queries = {.positions =
                                     sample_rows(&scratch, cloud_positions(cloud), sizeof(Vec3), indices),
                                 .count = SAMPLES};
        Octree tree;
        NearestPoints nearest;
        found = octree_build(&scratch, cloud, &tree, error) &&
                search_nearest(&scratch, tree, queries, SPACING_NEIGHBORS, &nearest, error) &&
                median_spacing(cloud->device, &nearest, spacing, error);
    }
    scratch_release(&scratch);
    return found &&
           (*spacing > 0.0 || FAIL(error, "the cloud has no two points apart, so it shows no surface"));
}

bool cloud_has_normals(const Cloud *cloud) {
    const float *normals = cloud_column(cloud, &NORMAL_COLUMN);
    const uint32_t count = normals ? 3 * cloud->count : 0;
    return sampled_quantile(cloud->device, normals, count, 0.95) > 0.0 ||
           sampled_quantile(cloud->device, normals, count, 0.05) < 0.0;
}
