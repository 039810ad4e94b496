/* Guesses for a part that was turned over. Its two sides may share little, but a round of scans sees its
 * whole outline. So one round is stood on its head, turned in steps, and put in the same box as the other. */
#include "pointcloud/align/guess.h"

#include "base/statistics.h"

static const double STRAY_SHARE = 0.003;

/* Away from the table, or else towards the sensors. Zero if there are neither. */
static Vec3d up_of(const AlignView *view) {
    const Bounds *bounds = &view->bounds;
    if (bounds->table.thickness > 0.0f) {
        return vec3_widen(bounds->table.normal);
    }
    Vec3d sum = {0};
    for (const Witness *witness = bounds->witnesses; witness < bounds->witnesses + bounds->witness_count;
         witness++) {
        const Vec3d eye = pose_apply(pose_inverse(witness->scan_from_set), vec3_widen(witness->sight.eye));
        sum = vec3d_add(sum, vec3d_sub(eye, vec3_widen(view->surface.middle)));
    }
    return vec3d_length(sum) > 0.0 ? vec3d_normalized(sum) : sum;
}

static Mat3d upright_frame(Vec3d up) {
    const Vec3d east = vec3_widen(any_perpendicular(vec3d_narrow(up)));
    return mat3d_from_rows(east, vec3d_cross(up, east), up);
}

/* Of the box around the part that has the frame's axes, from the surface's middle. */
static Vec3d box_centre(const AlignView *view, Mat3d frame) {
    const Bounds *bounds = &view->bounds;
    double reaches[SKETCH_SAMPLES];
    Vec3d centre = {0};
    for (int axis = 0; axis < 3; axis++) {
        for (uint32_t i = 0; i < bounds->count; i++) {
            reaches[i] =
                vec3d_dot(frame.rows[axis], vec3_widen(vec3_sub(bounds->positions[i], view->surface.middle)));
        }
        const double low = quantile(reaches, bounds->count, STRAY_SHARE);
        const double high = quantile(reaches, bounds->count, 1.0 - STRAY_SHARE);
        centre = vec3d_add(centre, vec3d_scale(frame.rows[axis], 0.5 * (low + high)));
    }
    return centre;
}

uint32_t guess_turned_over(const Landmarks *fixed, const Landmarks *moving, float sign, Contact *contacts,
                           uint32_t count) {
    const Vec3d up = up_of(fixed->view);
    const Vec3d down = vec3d_scale(up_of(moving->view), -1.0);
    if (vec3d_length(up) == 0.0 || vec3d_length(down) == 0.0) {
        return 0;
    }
    const Mat3d frame = upright_frame(up);
    const Vec3d centre = vec3d_add(vec3_widen(fixed->surface.middle), box_centre(fixed->view, frame));
    for (uint32_t i = 0; i < count; i++) {
        const Mat3d turned =
            mat3d_multiply(mat3d_rotation(vec3d(0, 0, 2.0 * PI * i / count)), upright_frame(down));
        const Mat3d rotation = mat3d_multiply(mat3d_transpose(frame), turned);
        contacts[i] = landmarks_contact(fixed, moving, sign);
        contact_place(
            &contacts[i],
            (Pose){rotation, vec3d_sub(centre, mat3d_apply(rotation, box_centre(moving->view, turned)))});
    }
    return count;
}
