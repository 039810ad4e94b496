#include "gpu/kernel.h"
#include "pointcloud/align/sampling.h"
#include "pointcloud/downsample.h"
#include "pointcloud/measure/surface_sample.h"
#include "pointcloud/search.h"
#include "pointcloud/select.h"

#include <stdlib.h>

KERNEL(align_samples, settle_sample, SettleArgs)
KERNEL(align_samples, count_hidden, HiddenArgs)
KERNEL(align_samples, export_part, PartArgs)

enum {
    MESH_SAMPLES = 200000,
    COARSE_NEIGHBORS = 9,
    BACKDROP_DILUTION = 4, /* The part's used samples for each of the table's. */
};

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

/* From where a scan was really taken, none of it hides the rest. */
static void test_sight(Builder *builder) {
    const double most_hidden = 1e-3;
    Surface *surface = &builder->view->surface;
    uint32_t hidden;
    const HiddenArgs args = {*surface, scratch_zeroed(&builder->work, sizeof hidden)};
    LAUNCH(count_hidden, builder->work.device, surface->tree.count, &args);
    device_download(builder->work.device, &hidden, args.hidden, sizeof hidden);
    if (hidden > most_hidden * surface->tree.count) {
        surface->sight.depths = NULL;
    }
}

static bool settle_samples(Builder *builder, bool is_oriented, bool may_have_table, Error *error) {
    Surface *surface = &builder->view->surface;
    const Backdrop backdrop =
        may_have_table ? sketch_find_backdrop(&builder->sketch, surface->noise) : (Backdrop){0};
    bounds_from_sketch(&builder->view->bounds, &builder->sketch, backdrop);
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
    if (surface->sight.depths && !is_oriented) {
        test_sight(builder);
    }
    surface->used =
        mask_indices(&builder->view->memory, args.is_used, surface->tree.count, &surface->used_count);
    return device_check(builder->work.device, error) &&
           (surface->used_count >= LEAST_SAMPLES / 2 || FAIL(error, "its points form no surface to align"));
}

AlignView *view_of_points(const Cloud *cloud, const AlignViewSettings *settings, bool may_have_table,
                          Error *error) {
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
        built = take_samples(builder, most, error) &&
                settle_samples(builder, given.is_oriented, may_have_table, error);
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

/* A CAD model's vertices say little of its faces, so those are sampled. */
AlignView *align_view_create(const Cloud *cloud, const AlignViewSettings *settings, Error *error) {
    if (cloud->triangle_count == 0) {
        return view_of_points(cloud, settings, true, error);
    }
    Cloud sample = {0};
    const Sampling sampling = {.count = MESH_SAMPLES, .radius = INFINITY};
    AlignView *view = sample_surface(&sample, cloud, &sampling, error)
                          ? view_of_points(&sample, settings, true, error)
                          : NULL;
    cloud_free(&sample);
    return view;
}

TablePlane align_view_table(const AlignView *view) {
    const Backdrop table = view->bounds.table;
    const Vec3d up = vec3_widen(table.normal);
    return (TablePlane){up, table.offset + vec3d_dot(up, view->centre), table.thickness};
}

void align_view_free(AlignView *view) {
    if (view) {
        bounds_free(&view->bounds);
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
           describe_cloud(memory, cloud, COARSE_NEIGHBORS, (DescribeArgs){.keeps_normals = true}, surface,
                          error);
    cloud_free(&part);
    surface->used = NULL;
    surface->used_count = surface->tree.count;
    surface->spacing = MAX(surface->spacing, (float)voxel);
    surface->noise = MAX(surface->noise, 0.1f * (float)voxel);
    return done;
}
