#include "scanner/turntable/flank.h"

#include "scanner/turntable/glimpse.h"

#include <stdlib.h>

enum {
    MOST_SAMPLES = 20000, /* Of a view, steep or not. */
    FLANK_SAMPLES = 20000,
};

/* The sine of the most that a flank leans. A scanner that looks down sees about so far beneath the vertical.
 */
static const double MOST_LEAN = 0.5;

bool flank_take(const Cloud *cloud, Vec3d up, Flank *flank, Error *error) {
    Vec3 *points = (Vec3 *)download_column(cloud, &POSITION_COLUMN);
    Vec3 *normals = (Vec3 *)download_column(cloud, &NORMAL_COLUMN);
    *flank = (Flank){up, 0, calloc(MOST_SAMPLES, sizeof(Vec3)), calloc(MOST_SAMPLES, sizeof(Vec3))};
    const bool has_room = (points && normals && flank->points && flank->normals) || FAIL_MEMORY(error);
    for (uint32_t i = 0; has_room && i < cloud->count; i += cloud->count / MOST_SAMPLES + 1) {
        if (fabs(vec3d_dot(up, vec3_widen(normals[i]))) < MOST_LEAN) {
            flank->points[flank->count] = points[i];
            flank->normals[flank->count++] = normals[i];
        }
    }
    free(points);
    free(normals);
    return has_room && device_check(cloud->device, error);
}

void flank_free(Flank *flank) {
    free(flank->points);
    free(flank->normals);
    *flank = (Flank){0};
}

/* NULL also for a part that has no flanks. */
static AlignView *view_of_side(Device *device, const Flank *flanks, const Pose *poses, int count) {
    size_t total = 0;
    for (int i = 0; i < count; i++) {
        total += flanks[i].count;
    }
    Vec3 *points = calloc(2 * total + 1, sizeof *points);
    Cloud cloud = {0};
    Error error;
    AlignView *view = NULL;
    if (points && total > 0 && cloud_create(&cloud, device, total, &error) &&
        cloud_add_column(&cloud, &NORMAL_COLUMN, &error)) {
        Vec3 *next = points;
        for (int i = 0; i < count; i++) {
            for (uint32_t k = 0; k < flanks[i].count; k++, next++) {
                next[0] = vec3d_narrow(pose_apply(poses[i], vec3_widen(flanks[i].points[k])));
                next[total] = mat3_apply(mat3d_narrow(poses[i].rotation), flanks[i].normals[k]);
            }
        }
        device_upload(device, cloud_positions(&cloud), points, total * sizeof *points);
        device_upload(device, cloud_column(&cloud, &NORMAL_COLUMN), points + total, total * sizeof *points);
        view = align_view_create(&cloud, &(AlignViewSettings){FLANK_SAMPLES, .is_oriented = true}, &error);
    }
    cloud_free(&cloud);
    free(points);
    return view;
}

bool flanks_join(Device *device, const Flank *flanks, const Pose *poses, int upright_count, int count,
                 AlignedPair *pair, Error *error) {
    const int first = upright_count;
    AlignView *upright = view_of_side(device, flanks, poses, first);
    AlignView *turned = view_of_side(device, flanks + first, poses + first, count - first);
    *pair = (AlignedPair){.grade = GRADE_REFUSED};
    const bool done =
        device_check(device, error) && (!upright || !turned || align_pair(upright, turned, pair, error));
    const Vec3d up = mat3d_apply(poses[first - 1].rotation, flanks[first - 1].up);
    const Vec3d turned_up = mat3d_apply(pair->fit.fixed_from_moving.rotation,
                                        mat3d_apply(poses[first].rotation, flanks[first].up));
    pair->grade = vec3d_dot(up, turned_up) < MOST_LEAN ? pair->grade : GRADE_REFUSED;
    align_view_free(upright);
    align_view_free(turned);
    return done;
}
