#include "app/handheld/guide.h"

#include "app/handheld/frontier_kernel.h"
#include "gpu/kernel.h"
#include "pointcloud/downsample.h"
#include "pointcloud/occupancy/insert_scan.h"
#include "pointcloud/occupancy/raycast.h"
#include "pointcloud/select.h"
#include "pointcloud/transform.h"

#include <stdlib.h>

KERNEL(frontier, find_frontier, FrontierArgs)

enum {
    CANDIDATES = 128,
    MOST_SPOTS = 192, /* Of the unseen voxels, that stand for all. */
    LENSES = 2,
    VOXELS_PER_VIEW = 80, /* Across its width. */
    LEAST_GAIN_VOXELS = 10,
    HIDDEN_VOXELS = 7, /* A ray at 15 degrees to a surface runs through its voxels for less than this. */
};

/* A spot is seen from within 60 degrees of the way into the open. */
static const float LEAST_FACING = 0.5f;

typedef struct {
    Viewpoint views[CANDIDATES];
    Ray rays[CANDIDATES * MOST_SPOTS * LENSES];
    RayEnd ends[CANDIDATES * MOST_SPOTS * LENSES];
    uint32_t first_ray[CANDIDATES + 1];
} Survey;

void guide_free(Guide *guide) {
    occupancy_free(&guide->map);
    cloud_free(&guide->unseen);
    free(guide->taken);
}

static Vec3d aim_of(Viewpoint view) {
    return pose_apply(view.model_from_scanner, vec3d(0, 0, view.depth_mm));
}

static Vec3d heading_of(Viewpoint view) {
    return mat3d_apply(view.model_from_scanner.rotation, vec3d(0, 0, 1));
}

bool guide_is_new(const Guide *guide, Viewpoint view) {
    const double angle = guide->new_view_degrees * PI / 180.0;
    for (uint32_t i = 0; i < guide->taken_count; i++) {
        const Viewpoint old = guide->taken[i];
        const Vec3d aside = vec3d_cross(vec3d_sub(aim_of(view), aim_of(old)), heading_of(old));
        if (vec3d_dot(heading_of(view), heading_of(old)) > cos(angle) &&
            vec3d_length(aside) < angle * old.depth_mm) {
            return false;
        }
    }
    return true;
}

static bool insert(Guide *guide, const Cloud *shot, Viewpoint view, Error *error) {
    const double width_mm = view.depth_mm * 2.0 * guide->rig.first.cx / guide->rig.first.fx;
    if (!guide->map.device &&
        !occupancy_create(&guide->map, shot->device, width_mm / VOXELS_PER_VIEW, error)) {
        return false;
    }
    const Pose pose = view.model_from_scanner;
    Cloud thinned = {0};
    bool done = cloud_downsample(&thinned, shot, guide->map.resolution / 3.0, error);
    if (done) {
        cloud_transform_to_origin(&thinned, &(Affine){pose.rotation, pose.translation}, vec3d(0, 0, 0));
        done =
            occupancy_insert(&guide->map, &thinned, &(ScanSettings){.sensor = pose.translation}, NULL, error);
    }
    cloud_free(&thinned);
    return done;
}

static bool find_unseen(Guide *guide, Vec3d target, Error *error) {
    const OccupancyMap *map = &guide->map;
    const int back = -FRONTIER_SIDE / 2;
    Cloud *unseen = &guide->unseen;
    cloud_free(unseen);
    if (!cloud_create(unseen, map->device, (uint64_t)FRONTIER_SIDE * FRONTIER_SIDE * FRONTIER_SIDE, error) ||
        !cloud_add_column(unseen, &NORMAL_COLUMN, error)) {
        return false;
    }
    const FrontierArgs args = {
        map->table, voxel_beside(voxel_at(vec3d_narrow(target), map->resolution), back, back, back),
        map->resolution, cloud_positions(unseen), cloud_column(unseen, &NORMAL_COLUMN)};
    LAUNCH(find_frontier, map->device, unseen->count, &args);
    const bool done = cloud_drop_missing(unseen, error);
    if (!done || unseen->count == 0) {
        cloud_free(unseen);
    }
    return done;
}

/* Held level, on a Fibonacci spiral over the whole sphere. */
static Viewpoint candidate(uint32_t index, Vec3d target, double depth_mm) {
    const double height = 1.0 - (2.0 * index + 1.0) / CANDIDATES;
    const double azimuth = index * PI * (3.0 - sqrt(5.0));
    const double level = sqrt(1.0 - height * height);
    const Vec3d ahead = vec3d(-level * cos(azimuth), -level * sin(azimuth), -height);
    const Vec3d right = vec3d_normalized(vec3d_cross(ahead, vec3d(0, 0, 1)));
    const Mat3d rotation = mat3d_transpose(mat3d_from_rows(right, vec3d_cross(ahead, right), ahead));
    return (Viewpoint){{rotation, vec3d_sub(target, vec3d_scale(ahead, depth_mm))}, depth_mm};
}

/* From each spot that faces a new viewpoint, a ray to each of its lenses. */
static void aim_rays(const Guide *guide, const Vec3 *spots, const Vec3 *normals, uint32_t count,
                     Survey *survey) {
    const double resolution = guide->map.resolution;
    const Vec3d lenses[LENSES] = {{0, 0, 0}, pose_inverse(guide->rig.second_from_first).translation};
    uint32_t rays = 0;
    for (uint32_t c = 0; c < CANDIDATES; c++) {
        const Pose pose = survey->views[c].model_from_scanner;
        const bool is_new = guide_is_new(guide, survey->views[c]);
        survey->first_ray[c] = rays;
        for (uint32_t i = 0; is_new && i < count; i++) {
            const Vec3 start = vec3_add(spots[i], vec3_scale(normals[i], (float)resolution));
            bool faces = true;
            for (uint32_t lens = 0; lens < LENSES; lens++) {
                const Vec3 way =
                    vec3_normalized(vec3_sub(vec3d_narrow(pose_apply(pose, lenses[lens])), start));
                survey->rays[rays + lens] = (Ray){start, way, FRONTIER_SIDE * resolution, true};
                faces &= vec3_dot(way, normals[i]) > LEAST_FACING;
            }
            rays += faces ? LENSES : 0;
        }
    }
    survey->first_ray[CANDIDATES] = rays;
}

/* Spread evenly over the unseen voxels. */
static uint32_t choose_spots(const Cloud *unseen, const ColumnType *column, Vec3 spots[MOST_SPOTS]) {
    const uint32_t count = MIN(unseen->count, MOST_SPOTS);
    uint32_t indices[MOST_SPOTS];
    for (uint32_t i = 0; i < count; i++) {
        indices[i] = i * unseen->count / count;
    }
    Scratch scratch = {.device = unseen->device};
    Vec3 *gathered = scratch_alloc(&scratch, count * sizeof *spots);
    gather_rows(scratch.device, gathered, cloud_column(unseen, column), sizeof *spots,
                scratch_upload(&scratch, indices, count * sizeof *indices), count);
    device_download(scratch.device, spots, gathered, count * sizeof *spots);
    scratch_release(&scratch);
    return count;
}

static void cast(const OccupancyMap *map, const Ray *rays, uint32_t count, RayEnd *host_ends) {
    Scratch scratch = {.device = map->device};
    if (count > 0) {
        RayEnd *ends = scratch_alloc(&scratch, count * sizeof *ends);
        occupancy_cast_rays(map, scratch_upload(&scratch, rays, count * sizeof(Ray)), ends, count);
        device_download(map->device, host_ends, ends, count * sizeof *ends);
    }
    scratch_release(&scratch);
}

bool guide_hidden_share(const Guide *guide, const LitPoint *points, uint32_t count, Pose model_from_scanner,
                        double *share, Error *error) {
    const uint32_t used = MIN(count, MOST_SPOTS);
    Ray rays[MOST_SPOTS] = {0};
    RayEnd ends[MOST_SPOTS];
    for (uint32_t i = 0; i < used; i++) {
        const Vec3d point = vec3_widen(points[i * count / used].point);
        const double range = vec3d_length(point) - HIDDEN_VOXELS * guide->map.resolution;
        rays[i] = (Ray){vec3d_narrow(model_from_scanner.translation),
                        vec3d_narrow(mat3d_apply(model_from_scanner.rotation, point)),
                        MAX(range, guide->map.resolution), true};
    }
    cast(&guide->map, rays, used, ends);
    *share = 0.0;
    for (uint32_t i = 0; i < used; i++) {
        *share += (double)ends[i].hit / used;
    }
    return device_check(guide->map.device, error);
}

static bool choose_view(const Guide *guide, double depth_mm, NextView *next, Error *error) {
    Survey *survey = malloc(sizeof *survey);
    if (!survey) {
        return FAIL_MEMORY(error);
    }
    Vec3 spots[MOST_SPOTS];
    Vec3 normals[MOST_SPOTS];
    const uint32_t count = choose_spots(&guide->unseen, &POSITION_COLUMN, spots);
    choose_spots(&guide->unseen, &NORMAL_COLUMN, normals);
    for (uint32_t c = 0; c < CANDIDATES; c++) {
        survey->views[c] = candidate(c, next->target, depth_mm);
    }
    aim_rays(guide, spots, normals, count, survey);
    cast(&guide->map, survey->rays, survey->first_ray[CANDIDATES], survey->ends);

    const double voxel_mm2 = guide->map.resolution * guide->map.resolution;
    next->unseen_mm2 = guide->unseen.count * voxel_mm2;
    for (uint32_t c = 0; c < CANDIDATES; c++) {
        uint32_t seen = 0;
        for (uint32_t ray = survey->first_ray[c]; ray < survey->first_ray[c + 1]; ray += LENSES) {
            seen += !survey->ends[ray].hit && !survey->ends[ray + 1].hit;
        }
        const double gain_mm2 = next->unseen_mm2 * seen / count;
        if (gain_mm2 > next->gain_mm2) {
            next->gain_mm2 = gain_mm2;
            next->model_from_scanner = survey->views[c].model_from_scanner;
        }
    }
    next->has_view = next->gain_mm2 >= LEAST_GAIN_VOXELS * voxel_mm2;
    free(survey);
    return device_check(guide->map.device, error);
}

bool guide_add(Guide *guide, const Cloud *shot, Viewpoint view, NextView *next, Error *error) {
    Viewpoint *taken = realloc(guide->taken, (guide->taken_count + 1) * sizeof *taken);
    if (!taken) {
        return FAIL_MEMORY(error);
    }
    guide->taken = taken;
    taken[guide->taken_count++] = view;
    *next = (NextView){0};
    double depth_mm = 0.0;
    for (uint32_t i = 0; i < guide->taken_count; i++) {
        next->target = vec3d_add(next->target, vec3d_scale(aim_of(taken[i]), 1.0 / guide->taken_count));
        depth_mm += taken[i].depth_mm / guide->taken_count;
    }
    return insert(guide, shot, view, error) && find_unseen(guide, next->target, error) &&
           (guide->unseen.count == 0 || choose_view(guide, depth_mm, next, error));
}
