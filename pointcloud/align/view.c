#include "base/statistics.h"
#include "gpu/kernel.h"
#include "pointcloud/align/sketch.h"
#include "pointcloud/align/view_state.h"
#include "pointcloud/downsample.h"
#include "pointcloud/octree/nearest_lists.h"
#include "pointcloud/search.h"
#include "pointcloud/select.h"

#include <stdlib.h>

KERNEL(align_samples, draw_point, DrawArgs)
KERNEL(align_samples, describe_sample, DescribeArgs)
KERNEL(align_samples, pick_sample, SketchArgs)
KERNEL(align_samples, settle_sample, SettleArgs)
KERNEL(align_samples, export_part, PartArgs)

enum {
    NEIGHBORS = 20,
    COARSE_NEIGHBORS = 9,
    LEAST_SAMPLES = 30,
    POINTS_PER_SAMPLE = 8, /* At most so many are averaged; the rest of a large cloud is not read. */
    MEDIAN_SAMPLES = 255,
    LEAST_SMOOTHED_SAMPLES = 5000,
    BACKDROP_DILUTION = 4, /* The part's used samples for each of the table's. */
};

/* In radii of a neighbourhood. Rougher samples give poor normals, so they are averaged further. */
static const float MOST_ROUGHNESS = 0.1f;
/* The mean area of a sample over the median. Past it, the dense parts are thinned. */
static const float MOST_UNEVENNESS = 2.0f;
/* In spacings: what interpolation costs even where there is no noise. */
static const float LEAST_NOISE = 0.03f;

typedef struct {
    const Cloud *cloud;
    AlignView *view;
    Scratch work;
    DrawArgs draw;
    Cloud drawn;
    Surfel *surfels;
    Sketch sketch;
    float typical_radius, typical_roughness, unevenness;
} Builder;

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

static Surfel *describe(Scratch *memory, const Cloud *cloud, uint32_t neighbors, DescribeArgs args,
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
    builder->surfels = describe(&builder->view->memory, samples, NEIGHBORS, settings, surface, error);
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

static bool take_samples(Builder *builder, uint32_t most, Error *error) {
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
    return true;
}

/* Finds the sketch's neighbours, and keeps its tree for the samples to ask. */
static bool link_sketch(Builder *builder, Octree *tree, Error *error) {
    Sketch *sketch = &builder->sketch;
    Device *device = builder->work.device;
    Cloud cloud = {0};
    NearestPoints nearest;
    bool linked = cloud_create(&cloud, device, sketch->count, error);
    if (linked) {
        device_upload(device, cloud_positions(&cloud), sketch->positions, sketch->count * sizeof(Vec3));
    }
    linked = linked && octree_build(&builder->work, &cloud, tree, error) &&
             search_nearest(&builder->work, *tree, queries_from_cloud(&cloud, &cloud), SKETCH_NEIGHBORS,
                            &nearest, error);
    if (linked) {
        device_download(device, sketch->neighbors, nearest.indices,
                        sketch->count * sizeof *sketch->neighbors);
    }
    cloud_free(&cloud);
    return linked && device_check(device, error);
}

/* A picture of the part and as much again around it, whose cells are wide enough to hold a sample each. */
static Sight open_sight(AlignView *view, Vec3 eye) {
    const Surface *surface = &view->surface;
    const Vec3 ahead = vec3_sub(surface->middle, eye);
    const float cell = MAX(6.0f * surface->radius / SIGHT_CELLS, 2.0f * surface->spacing);
    const Vec3 z = vec3_normalized(ahead);
    const Vec3 x = vec3_scale(any_perpendicular(z), vec3_length(ahead) / cell);
    const size_t bytes = sizeof(uint32_t) * SIGHT_CELLS * SIGHT_CELLS;
    const Sight sight = {scratch_alloc(&view->memory, bytes), {{x, vec3_cross(z, x), z}}, eye};
    device_fill(view->memory.device, sight.depths, UINT8_MAX, bytes);
    return sight;
}

static bool choose_sides(Builder *builder, bool is_oriented, Backdrop backdrop, SettleArgs *args,
                         Error *error) {
    const Cloud *cloud = builder->cloud;
    AlignView *view = builder->view;
    const SideClaims claims = {
        .eye = vec3d_narrow(vec3d_sub(cloud->cloud_from_sensor.translation, view->centre)),
        .has_normals = builder->draw.normals != NULL,
        .is_scan = builder->draw.sigmas || cloud->height > 1,
    };
    Sides sides = {claims.has_normals ? SIGNS_AS_GIVEN : SIGNS_FROM_EYE, 1.0f, true, !claims.has_normals};
    if (!is_oriented) {
        if (!link_sketch(builder, &args->sketch, error)) {
            return false;
        }
        sides = sketch_orient(&builder->sketch, claims, backdrop);
        Vec3 normals[SKETCH_SAMPLES];
        for (uint32_t i = 0; i < builder->sketch.count; i++) {
            normals[i] = builder->sketch.surfels[i].normal;
        }
        args->sketch_normals =
            scratch_upload(&builder->work, normals, builder->sketch.count * sizeof *normals);
    }
    view->is_sided = sides.is_sided;
    view->surface.sight = args->sight =
        sides.trusts_eye ? open_sight(view, claims.eye) : (Sight){.eye = claims.eye};
    args->sign_source = sides.source;
    args->sign = sides.sign;
    return true;
}

static bool settle_samples(Builder *builder, bool is_oriented, Error *error) {
    Surface *surface = &builder->view->surface;
    const Backdrop backdrop = sketch_find_backdrop(&builder->sketch, surface->noise);
    const Extent part = sketch_extent(&builder->sketch, 0);
    surface->middle = part.middle;
    surface->radius = part.radius;
    surface->area *= (float)part.count / (float)builder->sketch.count;
    SettleArgs args = {
        .tree = surface->tree,
        .surfels = builder->surfels,
        .is_used = scratch_alloc(&builder->work, surface->tree.count),
        .typical_radius = builder->typical_radius,
        .backdrop_normal = backdrop.normal,
        .backdrop_offset = backdrop.offset,
        .backdrop_thickness = backdrop.thickness,
        .backdrop_stride = 1 + BACKDROP_DILUTION * (builder->sketch.count - part.count) / part.count,
    };
    if (!choose_sides(builder, is_oriented, backdrop, &args, error)) {
        return false;
    }
    LAUNCH(settle_sample, builder->work.device, surface->tree.count, &args);
    surface->used =
        mask_indices(&builder->view->memory, args.is_used, surface->tree.count, &surface->used_count);
    return device_check(builder->work.device, error) &&
           (surface->used_count >= LEAST_SAMPLES / 2 || FAIL(error, "its points form no surface to align"));
}

AlignView *align_view_create(const Cloud *cloud, const AlignViewSettings *settings, Error *error) {
    const AlignViewSettings given = settings ? *settings : (AlignViewSettings){0};
    const uint32_t most = given.most_samples
                              ? CLAMP(given.most_samples, SKETCH_SAMPLES, MAX_POINTS / POINTS_PER_SAMPLE)
                              : DEFAULT_ALIGN_SAMPLES;
    AlignView *view = calloc(1, sizeof *view);
    Builder *builder = calloc(1, sizeof *builder);
    bool built = (view && builder) || FAIL_MEMORY(error);
    if (built) {
        view->memory.device = builder->work.device = cloud->device;
        builder->cloud = cloud;
        builder->view = view;
        built = take_samples(builder, most, error) && settle_samples(builder, given.is_oriented, error);
        cloud_free(&builder->drawn);
        scratch_release(&builder->work);
    }
    free(builder);
    if (!built) {
        align_view_free(view);
        return NULL;
    }
    return view;
}

void align_view_free(AlignView *view) {
    if (view) {
        scratch_release(&view->memory);
    }
    free(view);
}

Vec3d view_pivot(const AlignView *view) {
    return vec3d_add(view->centre, vec3_widen(view->surface.middle));
}

bool view_coarsen(const AlignView *view, double voxel, Scratch *memory, Cloud *cloud, Surface *surface,
                  Error *error) {
    *surface = view->surface;
    Cloud part = {0};
    bool done = cloud_create(&part, memory->device, surface->tree.count, error) &&
                cloud_add_column(&part, &NORMAL_COLUMN, error);
    if (done) {
        const PartArgs args = {surface->tree, surface->surfels, cloud_positions(&part),
                               cloud_column(&part, &NORMAL_COLUMN)};
        LAUNCH(export_part, memory->device, part.count, &args);
    }
    done = done && cloud_downsample(cloud, &part, voxel, error) &&
           describe(memory, cloud, COARSE_NEIGHBORS, (DescribeArgs){.keeps_normals = true}, surface, error);
    cloud_free(&part);
    surface->used = NULL;
    surface->used_count = surface->tree.count;
    surface->spacing = MAX(surface->spacing, (float)voxel);
    surface->noise = MAX(surface->noise, 0.1f * (float)voxel);
    return done;
}
