#include "app/viewer/subject.h"

#include "base/random.h"
#include "base/statistics.h"
#include "pointcloud/filled.h"
#include "pointcloud/measure/deviations.h"
#include "pointcloud/octree/morton.h"
#include "pointcloud/select.h"
#include "pointcloud/summary.h"

#include <stdlib.h>

enum {
    SAMPLE_SIZE = 8192,
    PROBES = 96, /* Sampled points whose neighbours are looked for. */
    NEIGHBORS = 8,
};

static const ColumnType SELECTED = {"selected", SCALAR_U8, 1};
/* A cloud of a few points shows them as dots, not as plates. */
static const float WIDEST_SPACING_PER_SIZE = 0.02f;

/* Finite points, in random order. */
typedef struct {
    uint32_t indices[SAMPLE_SIZE];
    Vec3 positions[SAMPLE_SIZE];
    Vec3 normals[SAMPLE_SIZE];
    float sigmas[SAMPLE_SIZE];
    Color colors[SAMPLE_SIZE];
    double values[SAMPLE_SIZE]; /* Room to sort in. */
    uint32_t count;
} Sample;

static const void *reachable(Subject *subject, const Cloud *cloud, const void *data, size_t bytes) {
    const bool must_copy = data && device_is_cuda(subject->copies.device) && !device_is_cuda(cloud->device);
    return must_copy ? scratch_upload(&subject->copies, data, bytes) : data;
}

static const void *reachable_column(Subject *subject, const Cloud *cloud, const ColumnType *type) {
    return reachable(subject, cloud, cloud_column(cloud, type), cloud->count * column_bytes(type));
}

static ModelColumns reachable_columns(Subject *subject, const Cloud *cloud) {
    return (ModelColumns){
        .positions = reachable_column(subject, cloud, &POSITION_COLUMN),
        .normals = reachable_column(subject, cloud, &NORMAL_COLUMN),
        .colors = reachable_column(subject, cloud, &COLOR_COLUMN),
        .sigmas = reachable_column(subject, cloud, &SIGMA_COLUMN),
        .labels = reachable_column(subject, cloud, &LABEL_COLUMN),
        .selected = reachable_column(subject, cloud, &SELECTED),
        .filled = reachable_column(subject, cloud, &FILLED_COLUMN),
        .corners = reachable(subject, cloud, cloud->triangle_count ? cloud->triangles : NULL,
                             cloud->triangle_count * sizeof(Triangle)),
    };
}

static bool find_bounds(Subject *subject, uint32_t *finite, Error *error) {
    const Cloud positions = {
        .device = subject->copies.device,
        .count = subject->point_count,
        .columns = {{POSITION_COLUMN, (void *)subject->columns.positions}},
        .column_count = 1,
    };
    CloudSummary summary;
    if (!cloud_summarize(&positions, &summary, error)) {
        return false;
    }
    subject->low = summary.min;
    subject->high = summary.max;
    *finite = summary.finite;
    return true;
}

static void download_rows(Scratch *scratch, void *host, const void *column, size_t row_bytes,
                          const uint32_t *indices, uint32_t count) {
    if (column) {
        void *rows = scratch_alloc(scratch, count * row_bytes);
        gather_rows(scratch->device, rows, column, row_bytes, indices, count);
        device_download(scratch->device, host, rows, count * row_bytes);
    }
}

/* One point from each of equal runs, shuffled. */
static void take_sample(const Subject *subject, Sample *sample) {
    const uint64_t total = subject->point_count;
    const uint32_t count = MIN(subject->point_count, SAMPLE_SIZE);
    Random random = {1};
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t first = (uint32_t)(i * total / count);
        const uint32_t slot = random_below(&random, i + 1);
        sample->indices[i] = sample->indices[slot];
        sample->indices[slot] = first + random_below(&random, (uint32_t)((i + 1) * total / count) - first);
    }
    Scratch scratch = {.device = subject->copies.device};
    const uint32_t *indices = scratch_upload(&scratch, sample->indices, count * sizeof *indices);
    download_rows(&scratch, sample->positions, subject->columns.positions, sizeof(Vec3), indices, count);
    download_rows(&scratch, sample->normals, subject->columns.normals, sizeof(Vec3), indices, count);
    download_rows(&scratch, sample->sigmas, subject->columns.sigmas, sizeof(float), indices, count);
    download_rows(&scratch, sample->colors, subject->columns.colors, sizeof(Color), indices, count);
    scratch_release(&scratch);
    for (uint32_t i = 0; i < count; i++) {
        if (vec3_is_finite(sample->positions[i])) {
            sample->positions[sample->count] = sample->positions[i];
            sample->normals[sample->count] = sample->normals[i];
            sample->colors[sample->count] = sample->colors[i];
            sample->sigmas[sample->count++] = sample->sigmas[i];
        }
    }
}

/* A stray is over twice as far from the middle as 98% of the points are. A mesh has none. */
static void choose_landmarks(Subject *subject, Sample *sample) {
    const uint32_t count = MIN(sample->count, MAX_LANDMARKS);
    float middle[3];
    for (int axis = 0; axis < 3; axis++) {
        for (uint32_t i = 0; i < count; i++) {
            const Vec3 point = sample->positions[i];
            sample->values[i] = axis == 0 ? point.x : axis == 1 ? point.y : point.z;
        }
        middle[axis] = (float)quantile(sample->values, count, 0.5);
    }
    const Vec3 centre = vec3(middle[0], middle[1], middle[2]);
    for (uint32_t i = 0; i < count; i++) {
        sample->values[i] = cube_reach(centre, sample->positions[i]);
    }
    const double reach = subject->columns.corners ? INFINITY : 2.0 * quantile(sample->values, count, 0.98);
    for (uint32_t i = 0; i < count; i++) {
        if (cube_reach(centre, sample->positions[i]) <= reach) {
            subject->landmarks[subject->landmark_count++] = sample->positions[i];
        }
    }
    if (subject->landmark_count == 0) {
        subject->landmarks[subject->landmark_count++] = subject->low;
        subject->landmarks[subject->landmark_count++] = subject->high;
    }
}

/* The area of surface that each sampled point has to itself, around one of them. */
static double area_around(const Sample *sample, uint32_t probe) {
    const uint32_t wanted = MIN(sample->count - 1, NEIGHBORS);
    float nearest[NEIGHBORS + 1]; /* Squared, ascending; the first is the probe itself. */
    for (uint32_t i = 0; i <= NEIGHBORS; i++) {
        nearest[i] = INFINITY;
    }
    for (uint32_t i = 0; i < sample->count; i++) {
        const Vec3 offset = vec3_sub(sample->positions[i], sample->positions[probe]);
        const float distance2 = vec3_dot(offset, offset);
        if (distance2 < nearest[wanted]) {
            uint32_t slot = wanted;
            for (; slot > 0 && nearest[slot - 1] > distance2; slot--) {
                nearest[slot] = nearest[slot - 1];
            }
            nearest[slot] = distance2;
        }
    }
    return PI * nearest[wanted] / MAX(wanted, 1);
}

/* Only a scan has both. It was seen from its sensor, and its colours are a camera's own values. */
static bool is_a_scan(const Subject *subject) {
    return subject->columns.normals && subject->columns.sigmas;
}

static void measure_spacing(Subject *subject, Sample *sample, uint32_t finite) {
    const uint32_t probes = MIN(sample->count, PROBES);
    const bool is_scan = is_a_scan(subject);
    double distances[PROBES];
    for (uint32_t i = 0; i < probes; i++) {
        const Vec3 beam = vec3_sub(sample->positions[i], subject->sensor);
        const float facing = fabsf(vec3_dot(vec3_normalized(beam), sample->normals[i]));
        distances[i] = vec3_length(beam);
        sample->values[i] = area_around(sample, i) * (is_scan && facing <= 1.0f ? MAX(facing, 0.5f) : 1.0f);
    }
    const double area = quantile(sample->values, probes, 0.6) * sample->count / finite;
    const float widest = WIDEST_SPACING_PER_SIZE * vec3_length(vec3_sub(subject->high, subject->low));
    subject->spacing = probes > 0 ? fminf((float)sqrt(area), widest) : 0.0f;
    subject->sensor_distance = is_scan && probes > 0 ? (float)quantile(distances, probes, 0.5) : 0.0f;
}

static void measure_sigmas(Subject *subject, Sample *sample) {
    uint32_t count = 0;
    for (uint32_t i = 0; subject->columns.sigmas && i < MIN(sample->count, MAX_LANDMARKS); i++) {
        if (isfinite(sample->sigmas[i])) {
            sample->values[count++] = sample->sigmas[i];
        }
    }
    subject->sigma_low = (float)quantile(sample->values, count, 0.02);
    subject->sigma_high = (float)quantile(sample->values, count, 0.98);
}

static void measure_brightness(Subject *subject, Sample *sample) {
    const uint32_t count = subject->has_camera_colors && subject->columns.colors && !subject->is_color_map
                               ? MIN(sample->count, MAX_LANDMARKS)
                               : 0;
    for (uint32_t i = 0; i < count; i++) {
        const Color color = sample->colors[i];
        sample->values[i] = MAX(MAX(color.red, color.green), color.blue);
    }
    subject->brightness = count > 0 ? (float)quantile(sample->values, count, 0.98) : 0.0f;
}

static bool survey(Subject *subject, Error *error) {
    uint32_t finite = 0;
    if (!find_bounds(subject, &finite, error)) {
        return false;
    }
    if (finite == 0) {
        return true;
    }
    subject->drawable_count = subject->columns.corners ? subject->element_count : finite;
    Sample *sample = calloc(1, sizeof *sample);
    if (!sample) {
        return FAIL_MEMORY(error);
    }
    take_sample(subject, sample);
    choose_landmarks(subject, sample);
    measure_spacing(subject, sample, finite);
    measure_sigmas(subject, sample);
    measure_brightness(subject, sample);
    free(sample);
    return device_check(subject->copies.device, error);
}

Subject *subject_create(Device *device, const ViewerItem *item, Error *error) {
    Subject *subject = calloc(1, sizeof *subject);
    if (!subject) {
        (void)FAIL_MEMORY(error);
        return NULL;
    }
    const Cloud *cloud = item->cloud;
    subject->source = cloud;
    subject->version = item->version;
    subject->copies.device = device;
    subject->is_color_map = cloud_column(cloud, &DEVIATION_COLUMN) != NULL;
    subject->columns = reachable_columns(subject, cloud);
    subject->has_camera_colors = item->has_camera_colors || is_a_scan(subject);
    subject->point_count = cloud->count;
    subject->element_count = subject->columns.corners ? cloud->triangle_count : cloud->count;
    subject->origin = cloud->origin;
    subject->sensor = vec3d_narrow(vec3d_sub(cloud->cloud_from_sensor.translation, cloud->origin));
    if (!survey(subject, error)) {
        subject_destroy(subject);
        return NULL;
    }
    return subject;
}

void subject_destroy(Subject *subject) {
    if (subject) {
        device_free(subject->copies.device, subject->cells.numbers);
        scratch_release(&subject->copies);
        free(subject);
    }
}

/* In the cube that octree_build splits. */
void subject_find_cells(Subject *subject, uint32_t level) {
    if (level == subject->cells.grid.level) {
        return;
    }
    Device *device = subject->copies.device;
    device_free(device, subject->cells.numbers);
    subject->cells = (OctreeCells){0};
    if (level > 0) {
        const Vec3 centre = box_centre(subject->low, subject->high);
        const float reach = cube_reach(centre, subject->high);
        const CellGrid grid = {vec3_sub(centre, vec3(reach, reach, reach)),
                               2.0f * reach / (float)(1U << level), level};
        subject->cells = raster_find_cells(device, subject->columns.positions, subject->point_count, grid);
    }
}
