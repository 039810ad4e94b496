#include "vio/recording/plausible.h"

static const double MAX_ROTATION_ROUNDING = 0.02;
/* The sensors of a car lie about a metre apart. */
static const double MAX_LEVER_M = 2.0;
/* Real lenses stay below a fifth of this. */
static const double MAX_TANGENTIAL = 0.05;
/* From the middle, as a share of the image. A calibration at twice the size, or half, lies 0.25 off or more.
 */
static const double MAX_CENTRE_OFFSET = 0.22;

/* The farthest from the centre that the radial terms put any ray, over the focal length. */
static double radial_reach(const TrackingLens *lens) {
    const double *k = lens->terms;
    const bool is_equidistant = lens->distortion == DISTORTION_EQUIDISTANT;
    const double limit = is_equidistant ? 0.75 * PI : 6.0; /* An angle, or else a slope. */
    const int steps = 600;
    double reach = 0.0;
    for (int i = 1; i <= steps; i++) {
        const double r = limit * i / steps;
        const double r2 = r * r;
        const double tail = is_equidistant ? k[2] + r2 * k[3] : k[4];
        const double bent = r * (1.0 + r2 * (k[0] + r2 * (k[1] + r2 * tail)));
        if (!(bent > reach)) {
            break;
        }
        reach = bent;
    }
    return reach;
}

bool lens_is_plausible(const TrackingLens *lens, Error *error) {
    const double side = MAX(lens->width, lens->height);
    if (MIN(lens->fx, lens->fy) < 0.1 * side || MAX(lens->fx, lens->fy) > 50.0 * side) {
        return FAIL(
            error,
            "focal lengths of %g and %g do not suit a resolution of %ux%u; the intrinsics are fu, fv, "
            "cu, cv, in pixels",
            lens->fx, lens->fy, lens->width, lens->height);
    }
    if (fabs(lens->cx / lens->width - 0.5) > MAX_CENTRE_OFFSET ||
        fabs(lens->cy / lens->height - 0.5) > MAX_CENTRE_OFFSET) {
        return FAIL(error,
                    "the principal point (%g, %g) is far from the middle of %ux%u, so the intrinsics are for "
                    "another resolution, or not in the order fu, fv, cu, cv",
                    lens->cx, lens->cy, lens->width, lens->height);
    }
    if (MAX(lens->fx, lens->fy) > 1.2 * MIN(lens->fx, lens->fy)) {
        return FAIL(error, "the focal lengths %g and %g differ too much; the intrinsics are fu, fv, cu, cv",
                    lens->fx, lens->fy);
    }
    if (lens->distortion == DISTORTION_RADIAL_TANGENTIAL &&
        MAX(fabs(lens->terms[2]), fabs(lens->terms[3])) > MAX_TANGENTIAL) {
        return FAIL(error,
                    "the tangential terms %g and %g are too large for a lens, so the distortion model may be "
                    "equidistant, or the terms not in the order k1, k2, p1, p2",
                    lens->terms[2], lens->terms[3]);
    }
    return radial_reach(lens) * lens->fx > 0.4 * side ||
           FAIL(error, "the distortion folds back well inside the image, so its terms belong to another "
                       "distortion model or lens");
}

bool mounting_from_matrix(const double matrix[16], Pose *pose, Error *error) {
    const double *m = matrix;
    if (fabs(m[12]) + fabs(m[13]) + fabs(m[14]) + fabs(m[15] - 1.0) > 1e-6) {
        return FAIL(error, "its last row must be 0, 0, 0, 1; write the matrix row by row");
    }
    Mat3d rotation =
        mat3d_from_rows(vec3d(m[0], m[1], m[2]), vec3d(m[4], m[5], m[6]), vec3d(m[8], m[9], m[10]));
    for (int i = 0; i < 9; i++) {
        const double product = vec3d_dot(rotation.rows[i / 3], rotation.rows[i % 3]);
        if (!(fabs(product - (i / 3 == i % 3)) <= MAX_ROTATION_ROUNDING)) {
            return FAIL(error,
                        "it is not rigid: the rows of its rotation must be of length 1, and at right angles");
        }
    }
    if (mat3d_determinant(rotation) < 0.0) {
        return FAIL(error, "it is a mirror image, not a rotation: one axis has the wrong sign");
    }
    /* Newton's iteration for the nearest rotation. */
    for (int step = 0; step < 4; step++) {
        const Mat3d other = mat3d_transpose(mat3d_inverse(rotation));
        for (int row = 0; row < 3; row++) {
            rotation.rows[row] = vec3d_scale(vec3d_add(rotation.rows[row], other.rows[row]), 0.5);
        }
    }
    *pose = (Pose){rotation, vec3d(m[3], m[7], m[11])};
    return vec3d_length(pose->translation) <= MAX_LEVER_M ||
           FAIL(error,
                "its translation is %.4g long, so it seems to be in millimetres or centimetres, not metres",
                vec3d_length(pose->translation));
}
