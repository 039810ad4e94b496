#include "pointcloud/align/sampling.h"

#include "base/statistics.h"
#include "gpu/kernel.h"
#include "pointcloud/downsample.h"
#include "pointcloud/octree/nearest_lists.h"
#include "pointcloud/octree/octree.h"
#include "pointcloud/select.h"

KERNEL(align_samples, draw_point, DrawArgs)
KERNEL(align_samples, describe_sample, DescribeArgs)
KERNEL(align_samples, pick_sample, SketchArgs)

enum {
    NEIGHBORS = 20,
    MEDIAN_SAMPLES = 255,
    LEAST_SMOOTHED_SAMPLES = 5000,
};

/* In radii of a neighbourhood. Rougher samples give poor normals, so they are averaged further. */
static const float MOST_ROUGHNESS = 0.1f;
/* The mean area of a sample over the median. Past it, the dense parts are thinned. */
static const float MOST_UNEVENNESS = 2.0f;
/* In spacings: what interpolation costs even where there is no noise. */
static const float LEAST_NOISE = 0.03f;

static bool draw(Builder *builder, uint32_t most, Error *error) {
    DrawArgs *args = &builder->draw;
    Cloud *drawn = &builder->drawn;
    cloud_free(drawn);
    args->drawn_count = MIN(most, args->finite_count);
    if (!cloud_create(drawn, builder->cloud->device, args->drawn_count, error)) {
        return false;
    }
    args->drawn_positions = cloud_positions(drawn);
    args->drawn_normals = args->normals ? cloud_add_column(drawn, &NORMAL_COLUMN, error) : NULL;
    args->drawn_sigmas = args->sigmas ? cloud_add_column(drawn, &SIGMA_COLUMN, error) : NULL;
    LAUNCH(draw_point, drawn->device, args->drawn_count, args);
    return device_check(drawn->device, error);
}

Surfel *describe_cloud(Scratch *memory, const Cloud *cloud, uint32_t neighbors, DescribeArgs args,
                       Surface *surface, Error *error) {
    if (!octree_build(memory, cloud, &surface->tree, error)) {
        return NULL;
    }
    Scratch scratch = {.device = cloud->device};
    args.normals = cloud_column(cloud, &NORMAL_COLUMN);
    args.sigmas = cloud_column(cloud, &SIGMA_COLUMN);
    surface->surfels = args.surfels = scratch_alloc(memory, surface->tree.count * sizeof(Surfel));
    args.nearest = nearest_lists_start(&scratch, surface->tree, neighbors, NULL);
    while (nearest_lists_next(cloud->device, &args.nearest)) {
        LAUNCH(describe_sample, cloud->device, args.nearest.size, &args);
    }
    scratch_release(&scratch);
    return device_check(cloud->device, error) ? args.surfels : NULL;
}

/* Of a float that lies at `first` and then every `stride` bytes. */
static float median_of(const void *first, size_t stride, uint32_t count) {
    double values[MEDIAN_SAMPLES];
    const uint32_t taken = MIN(count, MEDIAN_SAMPLES);
    for (uint32_t i = 0; i < taken; i++) {
        values[i] = *(const float *)((const char *)first + spread_index(i, taken, count) * stride);
    }
    return (float)quantile(values, taken, 0.5);
}

static void keep_in_sketch(Sketch *sketch, float typical_radius) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < sketch->count; i++) {
        if (!is_stray(sketch->surfels[i], typical_radius)) {
            sketch->positions[kept] = sketch->positions[i];
            sketch->surfels[kept++] = sketch->surfels[i];
        }
    }
    sketch->count = kept;
}

/* Makes the drawn points the view's samples, and sketches them. Leaves the points smoothed, in case they must
 * be thinned further. */
static bool adopt(Builder *builder, Error *error) {
    const Cloud *samples = &builder->drawn;
    Surface *surface = &builder->view->surface;
    Sketch *sketch = &builder->sketch;
    scratch_release(&builder->view->memory);
    const DescribeArgs settings = {.flattened = cloud_positions(samples),
                                   .sigma_share = (float)samples->count / (float)builder->draw.drawn_count};
    builder->surfels = describe_cloud(&builder->view->memory, samples, NEIGHBORS, settings, surface, error);
    if (!builder->surfels) {
        return false;
    }
    Scratch scratch = {.device = samples->device};
    const uint32_t picked = sketch->count = MIN(surface->tree.count, SKETCH_SAMPLES);
    const SketchArgs args = {
        .tree = surface->tree,
        .surfels = surface->surfels,
        .positions = scratch_alloc(&scratch, sizeof sketch->positions),
        .picked = scratch_alloc(&scratch, sizeof sketch->surfels),
        .count = picked,
    };
    LAUNCH(pick_sample, scratch.device, picked, &args);
    device_download(scratch.device, sketch->positions, args.positions, picked * sizeof(Vec3));
    device_download(scratch.device, sketch->surfels, args.picked, picked * sizeof(Surfel));
    scratch_release(&scratch);

    keep_in_sketch(sketch, INFINITY);
    builder->typical_radius = median_of(&sketch->surfels[0].radius, sizeof(Surfel), sketch->count);
    keep_in_sketch(sketch, builder->typical_radius);
    builder->unevenness = 0.0f;
    for (uint32_t i = 0; i < sketch->count; i++) {
        const float widest = 10.0f;
        builder->unevenness +=
            square(MIN(sketch->surfels[i].radius / builder->typical_radius, widest)) / (float)sketch->count;
        sketch->surfels[i].flags = 0;
    }
    builder->typical_roughness = median_of(&sketch->surfels[0].roughness, sizeof(Surfel), sketch->count);
    surface->spacing = builder->typical_radius * sqrtf(PI_F / NEIGHBORS);
    const float variance = median_of(&sketch->surfels[0].variance, sizeof(Surfel), sketch->count);
    surface->noise = MAX(sqrtf(variance), LEAST_NOISE * surface->spacing);
    surface->area =
        square(surface->spacing) * (float)surface->tree.count * (float)sketch->count / (float)picked;
    return device_check(scratch.device, error) &&
           (sketch->count >= LEAST_SAMPLES || FAIL(error, "its points form no surface to align"));
}

static bool adopt_voxels(Builder *builder, double voxel, Error *error) {
    Cloud thinned = {0};
    if (!cloud_downsample(&thinned, &builder->drawn, voxel, error)) {
        return false;
    }
    cloud_free(&builder->drawn);
    builder->drawn = thinned;
    return adopt(builder, error);
}

/* Float32 has its digits near zero, so the samples are moved there. */
static bool find_centre(Builder *builder, Error *error) {
    if (!draw(builder, MEDIAN_SAMPLES, error)) {
        return false;
    }
    Vec3 *points = builder->sketch.positions;
    const uint32_t count = builder->drawn.count;
    device_download(builder->work.device, points, cloud_positions(&builder->drawn), count * sizeof(Vec3));
    builder->draw.centre =
        vec3(median_of(&points->x, sizeof(Vec3), count), median_of(&points->y, sizeof(Vec3), count),
             median_of(&points->z, sizeof(Vec3), count));
    builder->view->centre = vec3d_add(builder->cloud->origin, vec3_widen(builder->draw.centre));
    return true;
}

bool take_samples(Builder *builder, uint32_t most, Error *error) {
    const Cloud *cloud = builder->cloud;
    const Surface *surface = &builder->view->surface;
    DrawArgs *args = &builder->draw;
    args->positions = cloud_positions(cloud);
    args->normals = cloud_column(cloud, &NORMAL_COLUMN);
    args->sigmas = cloud_column(cloud, &SIGMA_COLUMN);
    args->finite = mask_indices(&builder->work, cloud_finite_mask(&builder->work, cloud), cloud->count,
                                &args->finite_count);
    if (args->finite_count < LEAST_SAMPLES) {
        return device_check(cloud->device, error) &&
               FAIL(error, "it has %u points, and aligning takes at least %d", args->finite_count,
                    LEAST_SAMPLES);
    }
    const bool is_small = args->finite_count <= most;
    if (!find_centre(builder, error) ||
        !draw(builder, is_small ? most : MAX(most / 16, SKETCH_SAMPLES), error) || !adopt(builder, error)) {
        return false;
    }
    const double voxels_per_square = 1.4; /* That a slanted surface passes through. */
    if (!is_small && !(draw(builder, POINTS_PER_SAMPLE * most, error) &&
                       adopt_voxels(builder, sqrt(voxels_per_square * surface->area / most), error))) {
        return false;
    }
    double voxel = 0.0;
    while ((builder->typical_roughness > MOST_ROUGHNESS * builder->typical_radius ||
            builder->unevenness > MOST_UNEVENNESS) &&
           surface->tree.count > LEAST_SMOOTHED_SAMPLES) {
        voxel = 1.3 * MAX(voxel, surface->spacing);
        if (!adopt_voxels(builder, voxel, error)) {
            return false;
        }
    }
    return builder->typical_roughness < 2.0f * MOST_ROUGHNESS * builder->typical_radius ||
           FAIL(error, "its points fill a volume, and form no surface to align");
}
