/* Rotations as unit quaternions, in Hamilton's convention, and the way back from a matrix to its axis. */
#pragma once

#include "base/vector.h"

typedef struct {
    double w;
    Vec3d axis; /* x, y and z: the axis times the sine of half the angle. */
} Quaternion;

/* Of any length but 0. */
PORTABLE Mat3d mat3d_from_quaternion(Quaternion q) {
    const Vec3d v = q.axis;
    const double s = 2.0 / (q.w * q.w + vec3d_dot(v, v));
    return mat3d_from_rows(
        vec3d(1.0 - s * (v.y * v.y + v.z * v.z), s * (v.x * v.y - q.w * v.z), s * (v.x * v.z + q.w * v.y)),
        vec3d(s * (v.x * v.y + q.w * v.z), 1.0 - s * (v.x * v.x + v.z * v.z), s * (v.y * v.z - q.w * v.x)),
        vec3d(s * (v.x * v.z - q.w * v.y), s * (v.y * v.z + q.w * v.x), 1.0 - s * (v.x * v.x + v.y * v.y)));
}

/* The one of the two whose w is not negative. */
PORTABLE Quaternion quaternion_from_mat3d(Mat3d m) {
    const Vec3d *r = m.rows;
    /* Each row is the quaternion times four of one of its parts; the largest part divides most exactly. */
    const double products[4][4] = {
        {1.0 + r[0].x + r[1].y + r[2].z, r[2].y - r[1].z, r[0].z - r[2].x, r[1].x - r[0].y},
        {r[2].y - r[1].z, 1.0 + r[0].x - r[1].y - r[2].z, r[0].y + r[1].x, r[0].z + r[2].x},
        {r[0].z - r[2].x, r[0].y + r[1].x, 1.0 - r[0].x + r[1].y - r[2].z, r[1].z + r[2].y},
        {r[1].x - r[0].y, r[0].z + r[2].x, r[1].z + r[2].y, 1.0 - r[0].x - r[1].y + r[2].z},
    };
    int largest = 0;
    for (int i = 1; i < 4; i++) {
        largest = products[i][i] > products[largest][largest] ? i : largest;
    }
    const double *p = products[largest];
    const Vec3d axis = vec3d(p[1], p[2], p[3]);
    const double scale = (p[0] < 0.0 ? -1.0 : 1.0) / sqrt(p[0] * p[0] + vec3d_dot(axis, axis));
    const Quaternion q = {p[0] * scale, vec3d_scale(axis, scale)};
    return q;
}

/* The inverse of mat3d_rotation: the axis times the angle, which is from 0 to pi. */
PORTABLE Vec3d mat3d_axis_angle(Mat3d m) {
    const Quaternion q = quaternion_from_mat3d(m);
    const double sine = vec3d_length(q.axis);
    return vec3d_scale(q.axis, sine > 0.0 ? 2.0 * atan2(sine, q.w) / sine : 0.0);
}

/* At a steady speed and rate of turn: `from` at a share of 0, and `to` at 1. */
PORTABLE Pose pose_between(Pose from, Pose to, double share) {
    const Vec3d turn = mat3d_axis_angle(mat3d_multiply(mat3d_transpose(from.rotation), to.rotation));
    const Pose pose = {
        mat3d_multiply(from.rotation, mat3d_rotation(vec3d_scale(turn, share))),
        vec3d_add(from.translation, vec3d_scale(vec3d_sub(to.translation, from.translation), share))};
    return pose;
}
