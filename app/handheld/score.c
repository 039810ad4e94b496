#include "app/handheld/score.h"

#include "base/quaternion.h"
#include "pointcloud/measure/best_fit.h"
#include "pointcloud/measure/surface_sample.h"
#include "pointcloud/search.h"
#include "pointcloud/select.h"
#include "scanner/simulator/motion/tabletop.h"

enum {
    COVERAGE_SAMPLES = 10000
};

/* In voxels: lower points are the table's. */
static const double TABLE_THICKNESS = 2.0;

/* Returns table_from_model, as the first fused shot has it. */
static Pose score_shots(const HandheldSimulation *simulation, const Handheld *run, HandheldScore *score) {
    const Vec3d middle = vec3d(0, 0, SIMULATOR_DISTANCE_MM);
    Pose table_from_model = {0};
    bool is_first = true;
    for (uint32_t i = 0; i < handheld_status(run)->shots; i++) {
        const ShotRecord *shot = &handheld_shots(run)[i];
        if (shot->verdict == SHOT_FUSED) {
            const Pose truth = simulated_table_from_scanner(simulation, shot->time_ns);
            if (is_first) {
                table_from_model = pose_multiply(truth, pose_inverse(shot->model_from_scanner));
            }
            is_first = false;
            const Pose placed = pose_multiply(table_from_model, shot->model_from_scanner);
            const Pose off = pose_multiply(pose_inverse(truth), placed);
            score->worst_shot_mm =
                MAX(score->worst_shot_mm, vec3d_length(vec3d_sub(pose_apply(off, middle), middle)));
            score->worst_shot_degrees =
                MAX(score->worst_shot_degrees, vec3d_length(mat3d_axis_angle(off.rotation)) * 180.0 / PI);
        }
    }
    return table_from_model;
}

static void move_points(Cloud *cloud, Pose pose) {
    Vec3 *points = cloud_positions(cloud);
    for (uint32_t i = 0; i < cloud->count; i++) {
        points[i] = vec3d_narrow(pose_apply(pose, vec3d_add(cloud->origin, vec3_widen(points[i]))));
    }
    cloud->origin = vec3d(0, 0, 0);
}

static bool drop_table(Cloud *cloud, double thickness, Error *error) {
    Vec3 *points = cloud_positions(cloud);
    for (uint32_t i = 0; i < cloud->count; i++) {
        points[i].x = fabsf(points[i].z) > thickness ? points[i].x : NAN;
    }
    return cloud_drop_missing(cloud, error) &&
           (cloud->count > 0 || FAIL(error, "the model has nothing but the table"));
}

/* Also moves the part onto the mesh. */
static bool score_distances(const Tabletop *tabletop, Cloud *part, HandheldScore *score, Error *error) {
    Reference reference = {0};
    Scratch scratch = {.device = part->device};
    BestFit fit = {.reference_from_scan.rotation = mat3d_identity()};
    float *deviations = scratch_alloc(&scratch, part->count * sizeof *deviations);
    const bool done = device_check(part->device, error) &&
                      reference_open(&reference, tabletop_scene(tabletop).mesh, error) &&
                      best_fit(&reference, part, &(BestFitLimits){INFINITY, INFINITY}, &fit, error);
    if (done) {
        reference_probe(&reference, &(Probing){part, fit.reference_from_scan, INFINITY, deviations, NULL});
        for (uint32_t i = 0; i < part->count; i++) {
            const double height =
                pose_apply(tabletop_from_mesh(tabletop), vec3_widen(cloud_positions(part)[i])).z;
            const double distance = fmin(fabsf(deviations[i]), fabs(height));
            score->rms_mm += distance * distance;
            score->stray_share += distance > STRAY_MM;
        }
        score->rms_mm = sqrt(score->rms_mm / part->count);
        score->stray_share /= part->count;
        move_points(part, fit.reference_from_scan);
    }
    reference_close(&reference);
    scratch_release(&scratch);
    return done;
}

static bool score_coverage(const Tabletop *tabletop, const Cloud *part, double voxel, HandheldScore *score,
                           Error *error) {
    const Pose table_from_mesh = tabletop_from_mesh(tabletop);
    Scratch scratch = {.device = part->device};
    Cloud samples = {0};
    Octree tree;
    NearestPoints nearest;
    const bool done = sample_surface(&samples, tabletop_scene(tabletop).mesh,
                                     &(Sampling){.count = COVERAGE_SAMPLES, .radius = INFINITY}, error) &&
                      octree_build(&scratch, part, &tree, error) &&
                      search_nearest(&scratch, tree, queries_from_cloud(&samples, part), 1, &nearest, error);
    const Vec3 *normals = done ? cloud_column(&samples, &NORMAL_COLUMN) : NULL;
    uint32_t reachable = 0;
    for (uint32_t i = 0; done && i < samples.count; i++) {
        const Vec3d point =
            pose_apply(table_from_mesh, vec3d_add(samples.origin, vec3_widen(cloud_positions(&samples)[i])));
        const Vec3d normal = mat3d_apply(table_from_mesh.rotation, vec3_widen(normals[i]));
        if (point.z > TABLE_THICKNESS * voxel && tabletop_is_reachable(tabletop, point, normal)) {
            reachable++;
            score->coverage += nearest.distances[i] <= voxel;
        }
    }
    score->coverage /= MAX(reachable, 1);
    cloud_free(&samples);
    scratch_release(&scratch);
    return done;
}

bool handheld_score(const HandheldSimulation *simulation, Handheld *run, Device *cpu, HandheldScore *score,
                    Error *error) {
    *score = (HandheldScore){0};
    const double voxel = handheld_volume(run)->voxel;
    Tabletop *tabletop = tabletop_create(cpu, simulation->part, error);
    Cloud part = {0};
    bool done = tabletop && cloud_copy(&part, handheld_model(run), cpu, error);
    if (done) {
        move_points(&part, score_shots(simulation, run, score));
        done = drop_table(&part, TABLE_THICKNESS * voxel, error);
    }
    if (done) {
        move_points(&part, pose_inverse(tabletop_from_mesh(tabletop)));
        done = score_distances(tabletop, &part, score, error) &&
               score_coverage(tabletop, &part, voxel, score, error);
    }
    cloud_free(&part);
    tabletop_destroy(tabletop);
    return done;
}
