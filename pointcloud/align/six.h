/* Small motions as six numbers, a rotation and then a shift, and the matrices that act on them. */
#pragma once

#include "base/vector.h"

typedef struct {
    double at[6];
} Vec6;

typedef struct {
    double at[6][6];
} Mat6;

/* Of a symmetric matrix. */
typedef struct {
    float values[6];
    float vectors[6][6]; /* A row for each. */
} Eigen6;

PORTABLE Vec6 vec6_of(Vec3d turn, Vec3d shift) {
    const Vec6 v = {{turn.x, turn.y, turn.z, shift.x, shift.y, shift.z}};
    return v;
}

PORTABLE Vec3d vec6_turn(Vec6 v) {
    return vec3d(v.at[0], v.at[1], v.at[2]);
}

PORTABLE Vec3d vec6_shift(Vec6 v) {
    return vec3d(v.at[3], v.at[4], v.at[5]);
}

PORTABLE Vec6 mat6_apply(const Mat6 *m, Vec6 v) {
    Vec6 product = {{0}};
    UNROLL_ON_GPU
    for (int i = 0; i < 36; i++) {
        product.at[i / 6] += m->at[i / 6][i % 6] * v.at[i % 6];
    }
    return product;
}

/* One rotation of Jacobi's method, which clears a[p][q]. */
PORTABLE void eigen6_rotate(float a[6][6], float vectors[6][6], int p, int q) {
    const float difference = a[q][q] - a[p][p];
    const float twice = 2.0f * a[p][q];
    const float spread = fabsf(difference) + square_root(square(difference) + square(twice) + TINY);
    const float tangent = (difference < 0.0f ? -twice : twice) * reciprocal(spread);
    const float cosine = reciprocal(square_root(1.0f + square(tangent)));
    const float sine = tangent * cosine;
    a[p][p] -= tangent * a[p][q];
    a[q][q] += tangent * a[p][q];
    a[p][q] = a[q][p] = 0.0f;
    UNROLL_ON_GPU
    for (int k = 0; k < 6; k++) {
        if (k != p && k != q) {
            const float with_p = a[k][p];
            a[k][p] = a[p][k] = cosine * with_p - sine * a[k][q];
            a[k][q] = a[q][k] = sine * with_p + cosine * a[k][q];
        }
        const float of_p = vectors[p][k];
        vectors[p][k] = cosine * of_p - sine * vectors[q][k];
        vectors[q][k] = sine * of_p + cosine * vectors[q][k];
    }
}

/* For entries of about 1 or less. `a` is overwritten. */
PORTABLE Eigen6 eigen6(float a[6][6]) {
    const int sweeps = 5;
    Eigen6 eigen;
    UNROLL_ON_GPU
    for (int i = 0; i < 36; i++) {
        eigen.vectors[i / 6][i % 6] = i / 6 == i % 6 ? 1.0f : 0.0f;
    }
    DO_NOT_UNROLL
    for (int sweep = 0; sweep < sweeps; sweep++) {
        /* The order of a round-robin tournament, in which three rotations in a row are independent. */
        UNROLL_ON_GPU
        for (int game = 0; game < 15; game++) {
            const int round = game / 3;
            const int table = game % 3;
            eigen6_rotate(a, eigen.vectors, (round + table) % 5, table ? (round + 5 - table) % 5 : 5);
        }
    }
    UNROLL_ON_GPU
    for (int i = 0; i < 6; i++) {
        eigen.values[i] = a[i][i];
    }
    return eigen;
}

/* By elimination, for a positive definite matrix. */
PORTABLE Vec6 mat6_solve(Mat6 m, Vec6 v) {
    UNROLL_ON_GPU
    for (int pivot = 0; pivot < 6; pivot++) {
        const double inverse = 1.0 / m.at[pivot][pivot];
        v.at[pivot] *= inverse;
        UNROLL_ON_GPU
        for (int column = pivot + 1; column < 6; column++) {
            m.at[pivot][column] *= inverse;
        }
        UNROLL_ON_GPU
        for (int row = 0; row < 6; row++) {
            const double factor = row == pivot ? 0.0 : m.at[row][pivot];
            v.at[row] -= factor * v.at[pivot];
            UNROLL_ON_GPU
            for (int column = pivot + 1; column < 6; column++) {
                m.at[row][column] -= factor * m.at[pivot][column];
            }
        }
    }
    return v;
}

/* Cayley's rotation: that about `turn` to second order, and free of sines, which the devices round apart. */
PORTABLE Mat3d small_rotation(Vec3d turn) {
    const Vec3d h = vec3d_scale(turn, 0.5);
    const double scale = 2.0 / (1.0 + vec3d_dot(h, h));
    const double diagonal = scale - 1.0;
    const Vec3d s = vec3d_scale(h, scale);
    return mat3d_from_rows(vec3d_add(vec3d_scale(s, h.x), vec3d(diagonal, -s.z, s.y)),
                           vec3d_add(vec3d_scale(s, h.y), vec3d(s.z, diagonal, -s.x)),
                           vec3d_add(vec3d_scale(s, h.z), vec3d(-s.y, s.x, diagonal)));
}

/* A motion's rotation is scaled by `lever` to a length, so that all six numbers compare. */
PORTABLE Pose pose_of_motion(Vec6 motion, double lever) {
    const Pose pose = {small_rotation(vec3d_scale(vec6_turn(motion), 1.0 / lever)), vec6_shift(motion)};
    return pose;
}

/* The reverse, for small rotations. */
PORTABLE Vec6 motion_of_pose(Pose pose, double lever) {
    const Vec3d *r = pose.rotation.rows;
    const Vec3d sines = vec3d(r[2].y - r[1].z, r[0].z - r[2].x, r[1].x - r[0].y);
    return vec6_of(vec3d_scale(sines, 0.5 * lever), pose.translation);
}

PORTABLE double motion_length(Vec6 motion) {
    return vec3d_length(vec6_turn(motion)) + vec3d_length(vec6_shift(motion));
}

/* Takes a motion in frame b, with its lever, to the same motion in frame a. */
PORTABLE Mat6 motion_adjoint(Pose a_from_b, double a_lever, double b_lever) {
    Mat6 adjoint;
    for (int column = 0; column < 6; column++) {
        Vec6 unit = {{0}};
        unit.at[column] = 1.0;
        const Vec3d turn = vec3d_scale(mat3d_apply(a_from_b.rotation, vec6_turn(unit)), 1.0 / b_lever);
        const Vec3d shift = mat3d_apply(a_from_b.rotation, vec6_shift(unit));
        const Vec6 image =
            vec6_of(vec3d_scale(turn, a_lever), vec3d_add(shift, vec3d_cross(a_from_b.translation, turn)));
        for (int row = 0; row < 6; row++) {
            adjoint.at[row][column] = image.at[row];
        }
    }
    return adjoint;
}

/* The transpose of `a`, times `b`. */
PORTABLE Mat6 mat6_transposed_times(const Mat6 *a, const Mat6 *b) {
    Mat6 product = {{{0}}};
    for (int i = 0; i < 36; i++) {
        for (int k = 0; k < 6; k++) {
            product.at[i / 6][i % 6] += a->at[k][i / 6] * b->at[k][i % 6];
        }
    }
    return product;
}

/* Symmetric information about y, as information about x, where y = y_from_x * x. */
PORTABLE Mat6 information_through(const Mat6 *information, const Mat6 *y_from_x) {
    const Mat6 half = mat6_transposed_times(information, y_from_x);
    return mat6_transposed_times(y_from_x, &half);
}
