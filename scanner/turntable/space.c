#include "scanner/turntable/space.h"

#include "base/least_squares.h"
#include "base/statistics.h"
#include "pointcloud/cluster.h"
#include "pointcloud/select.h"
#include "pointcloud/survey.h"

#include <stdlib.h>

enum {
    LEAST_POINTS = 20, /* Fewer of a glimpse may be strays. */
    FLOOR_POINTS = 400,
    PLANE_TRIALS = 200,
};

/* A point is clear of the table if it is this far above it, and three of its sigmas more. */
static const double CLEARANCE_MM = 1.0;
static const double BACKGROUND_HEIGHT_MM = 3.0; /* Lower things are the table's own marks and warp. */
static const double BACKGROUND_MARGIN_MM = 3.0;
static const double LEVEL_COSINE = 0.95;
static const double MOST_FOOT_GAP_MM = 20.0; /* Between the table and the lowest of the part that is seen. */

static double height_of(const TableSpace *space, Vec3 point) {
    return vec3d_dot(space->up, vec3d_sub(vec3_widen(point), space->centre));
}

static double radius_of(const TableSpace *space, Vec3 point) {
    return vec3d_length(vec3d_cross(space->up, vec3d_sub(vec3_widen(point), space->centre)));
}

/* Infinite if there are too few. */
static double ranked(double *values, uint32_t count, uint32_t rank) {
    return rank < count ? value_of_rank(values, count, rank) : INFINITY;
}

/* Up to the nearest of these points that stands above the floor, and beyond `part_mm`. */
static double clear_radius(const TableSpace *space, const Glimpse *still, double part_mm, double *values) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < still->count; i++) {
        values[count] = radius_of(space, still->points[i]);
        count += values[count] > part_mm && height_of(space, still->points[i]) > space->floor_mm +
                                                                                     BACKGROUND_HEIGHT_MM +
                                                                                     4.0 * still->sigmas[i];
    }
    return ranked(values, count, LEAST_POINTS) - BACKGROUND_MARGIN_MM;
}

static bool is_level(const TableSpace *space, Vec3 normal) {
    return fabs(vec3d_dot(space->up, vec3_widen(normal))) > LEVEL_COSINE;
}

/* The level surface nearest to the axis: the table, or the bench if the table is too dark to see. */
static double find_floor(const TableSpace *space, const Glimpse *empty, double *values) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < empty->count; i++) {
        values[count] = radius_of(space, empty->points[i]);
        count += is_level(space, empty->normals[i]) && !isnan(values[count]);
    }
    const double near_mm = ranked(values, count, FLOOR_POINTS);
    count = 0;
    for (uint32_t i = 0; i < empty->count; i++) {
        values[count] = height_of(space, empty->points[i]);
        count += is_level(space, empty->normals[i]) && radius_of(space, empty->points[i]) < near_mm;
    }
    return count >= LEAST_POINTS ? ranked(values, count, count / 2) : NAN;
}

bool space_of_empty_table(const Glimpse *empty, TableAxis axis, TableSpace *space, Error *error) {
    double *values = calloc(empty->count + 1, sizeof *values);
    if (!values) {
        return FAIL_MEMORY(error);
    }
    *space = (TableSpace){.centre = axis.point, .up = axis.direction, .floor_mm = -INFINITY};
    const double floor_mm = find_floor(space, empty, values);
    if (!isnan(floor_mm)) {
        space->centre = vec3d_add(space->centre, vec3d_scale(space->up, floor_mm));
        space->floor_mm = 0.0;
    }
    /* The scanner is above a floor that it sees. Otherwise it is taken to be upright, and to look down. */
    const bool points_down =
        isnan(floor_mm) ? space->up.y + space->up.z > 0.0 : height_of(space, vec3(0, 0, 0)) < 0.0;
    space->up = vec3d_scale(space->up, points_down ? -1.0 : 1.0);
    space->radius_mm = clear_radius(space, empty, 0.0, values);
    free(values);
    const double least_radius_mm = 10.0;
    return space->radius_mm > least_radius_mm ||
           FAIL(error, "something still stands on the table; it must be empty for the last scan");
}

static bool lies_on(const TableSpace *plane, const Glimpse *still, uint32_t i) {
    return fabs(height_of(plane, still->points[i])) < CLEARANCE_MM + 3.0 * still->sigmas[i];
}

/* Least squares on the plane's points, in its own frame. */
static void refit(TableSpace *plane, const Glimpse *still) {
    const Vec3d u =
        vec3d_normalized(vec3d_cross(plane->up, fabs(plane->up.x) < 0.7 ? vec3d(1, 0, 0) : vec3d(0, 1, 0)));
    const Vec3d v = vec3d_cross(plane->up, u);
    LeastSquares system = {.unknowns = 3};
    for (uint32_t i = 0; i < still->count; i++) {
        if (lies_on(plane, still, i)) {
            const Vec3d offset = vec3d_sub(vec3_widen(still->points[i]), plane->centre);
            least_squares_add(&system, (double[]){vec3d_dot(u, offset), vec3d_dot(v, offset), 1.0},
                              vec3d_dot(plane->up, offset), 1.0);
        }
    }
    double fit[3];
    if (least_squares_solve(&system, fit)) {
        plane->centre = vec3d_add(plane->centre, vec3d_scale(plane->up, fit[2]));
        plane->up =
            vec3d_normalized(vec3d_sub(plane->up, vec3d_add(vec3d_scale(u, fit[0]), vec3d_scale(v, fit[1]))));
    }
}

/* How many still points lie on the plane close to the part; 0 unless the part stands on it. A bench below the
 * table is hidden there, and a wall is too far away. */
static uint32_t support_of(const TableSpace *plane, const Glimpse *still, const Glimpse *moving) {
    uint32_t below = 0;
    uint32_t near = 0;
    for (uint32_t i = 0; i < moving->count; i++) {
        const double height = height_of(plane, moving->points[i]);
        below += height < -BACKGROUND_HEIGHT_MM;
        near += height < MOST_FOOT_GAP_MM;
    }
    uint32_t support = 0;
    for (uint32_t i = 0; near >= LEAST_POINTS && below <= moving->count / 100 && i < still->count; i++) {
        support += lies_on(plane, still, i);
    }
    return support;
}

static bool find_table(const Glimpse *still, const Glimpse *moving, TableSpace *table) {
    uint32_t most = 0;
    for (uint32_t trial = 0; still->count > 0 && trial < PLANE_TRIALS; trial++) {
        const uint32_t seed = (uint32_t)((uint64_t)trial * still->count / PLANE_TRIALS);
        TableSpace plane = {.centre = vec3_widen(still->points[seed]),
                            .up = vec3_widen(still->normals[seed])};
        if (isnan(plane.up.x) || (most > 0 && lies_on(table, still, seed))) {
            continue;
        }
        for (int round = 0; round < 4; round++) {
            refit(&plane, still);
        }
        const uint32_t support = support_of(&plane, still, moving);
        /* Of a table and the bench close below it, the table counts, however little of it shows. */
        const bool is_parallel = most > 0 && vec3d_dot(plane.up, table->up) > LEVEL_COSINE;
        if (support >= FLOOR_POINTS &&
            (is_parallel ? height_of(table, still->points[seed]) > 0.0 : support > most)) {
            most = support;
            *table = plane;
        }
    }
    return most > 0;
}

/* Where a pixel has changed, the nearer of its two points is the part's. */
static void sort_pixels(const Glimpse *first, const Glimpse *second, Glimpse *still, Glimpse *moving) {
    for (uint32_t i = 0; i < first->count; i++) {
        const float change = second->points[i].z - first->points[i].z;
        const float noise = hypotf(first->sigmas[i], second->sigmas[i]);
        if (fabsf(change) < CLEARANCE_MM + 4.0f * noise) {
            still->points[still->count] = first->points[i];
            still->normals[still->count] = first->normals[i];
            still->sigmas[still->count++] = first->sigmas[i];
        } else if (!isnan(change)) {
            moving->points[moving->count++] = change > 0.0f ? first->points[i] : second->points[i];
        }
    }
}

static void surround(const Glimpse *still, const Glimpse *moving, double *values, TableSpace *space) {
    Vec3d middle = {0};
    for (uint32_t i = 0; i < moving->count; i++) {
        middle = vec3d_add(middle, vec3d_scale(vec3_widen(moving->points[i]), 1.0 / moving->count));
    }
    if (find_table(still, moving, space)) {
        space->centre = vec3d_sub(middle, vec3d_scale(space->up, height_of(space, vec3d_narrow(middle))));
    } else {
        *space = (TableSpace){.centre = middle, .up = vec3d(0, -1, 0), .floor_mm = -INFINITY};
    }
    for (uint32_t i = 0; i < moving->count; i++) {
        values[i] = radius_of(space, moving->points[i]);
    }
    const double allowance = 1.2; /* For what of the part has kept its depth, and for its far side. */
    const double part_mm = allowance * ranked(values, moving->count, moving->count - 1 - moving->count / 100);
    space->radius_mm = clear_radius(space, still, part_mm, values);
}

static bool space_of_moving_part(const Glimpse *first, const Glimpse *second, TableSpace *space,
                                 Error *error) {
    const size_t room = first->count + 1;
    Glimpse still = {0, calloc(room, sizeof(Vec3)), calloc(room, sizeof(Vec3)), calloc(room, sizeof(float))};
    Glimpse moving = {.points = calloc(room, sizeof(Vec3))};
    double *values = calloc(room, sizeof *values);
    bool found =
        (still.points && still.normals && still.sigmas && moving.points && values) || FAIL_MEMORY(error);
    if (found) {
        sort_pixels(first, second, &still, &moving);
        found =
            moving.count >= LEAST_POINTS ||
            FAIL(error,
                 "the scan is the same as the one before: either the table has not turned, or the part is "
                 "round, which takes a calibrated axis");
    }
    if (found) {
        surround(&still, &moving, values, space);
    }
    glimpse_free(&still);
    glimpse_free(&moving);
    free(values);
    return found;
}

SpaceFinder space_finder(const TableSetup *setup) {
    return (SpaceFinder){.is_known = setup->is_calibrated, .space = setup->space};
}

bool space_learn(SpaceFinder *finder, const Cloud *scan, Error *error) {
    if (finder->is_known || !finder->first.points) {
        return finder->is_known || glimpse_take(scan, &finder->first, error);
    }
    Glimpse second;
    finder->is_known = glimpse_take(scan, &second, error) &&
                       space_of_moving_part(&finder->first, &second, &finder->space, error);
    glimpse_free(&second);
    return finder->is_known;
}

/* Pixels that mix the part's outline with the table leave specks above it. They would make two views of the
 * same flank contradict each other, once the part is turned over. */
static bool drop_specks(Cloud *cloud, Error *error) {
    const double gap_in_spacings = 3.0;
    const uint32_t least_size = MAX(LEAST_POINTS + 10, cloud->count / 500);
    double spacing;
    if (cloud->count < 2 * least_size) {
        return true;
    }
    Clusters clusters = {0};
    bool dropped =
        cloud_spacing(cloud, &spacing, error) &&
        cloud_cluster(cloud, &(ClusterSettings){gap_in_spacings * spacing, {least_size, MAX_POINTS}},
                      &clusters, error) &&
        cloud_keep_labels(cloud, clusters.count, error);
    clusters_free(&clusters);
    cloud_remove_column(cloud, LABEL_COLUMN.name);
    return dropped;
}

bool space_keep_part(const TableSpace *space, Cloud *cloud, Error *error) {
    Vec3 *points = (Vec3 *)download_column(cloud, &POSITION_COLUMN);
    float *sigmas = download_column(cloud, &SIGMA_COLUMN);
    uint8_t *keep = calloc(MAX(cloud->count, 1), 1);
    bool cropped = (points && sigmas && keep) || FAIL_MEMORY(error);
    if (cropped) {
#pragma omp parallel for
        for (uint32_t i = 0; i < cloud->count; i++) {
            keep[i] = height_of(space, points[i]) > space->floor_mm + CLEARANCE_MM + 3.0 * sigmas[i] &&
                      radius_of(space, points[i]) < space->radius_mm;
        }
        Scratch scratch = {.device = cloud->device};
        cropped = cloud_keep(cloud, scratch_upload(&scratch, keep, cloud->count), error);
        scratch_release(&scratch);
    }
    free(points);
    free(sigmas);
    free(keep);
    return cropped && drop_specks(cloud, error) &&
           (cloud->count > 0 ||
            FAIL(error, "nothing is seen on the table; if it has been moved, calibrate its axis again"));
}
