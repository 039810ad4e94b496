#include "scanner/simulator/motion/route.h"

#include "base/quaternion.h"

const char *const ROUTE_NAMES[] = {"handheld", "still", "start", "stop", "turn", NULL};

static const double RAMP_S = 1.0;

static Kinematics moving_as(Jet x, Jet y, Jet z, Mat3d world_from_imu, Vec3d rate) {
    return (Kinematics){{world_from_imu, {x.value, y.value, z.value}},
                        {x.rate, y.rate, z.rate},
                        {x.acceleration, y.acceleration, z.acceleration},
                        rate};
}

Kinematics kinematics_of_aim(const Aim *aim) {
    const Mat3d level_from_imu = mat3d_from_rows(vec3d(0, 0, 1), vec3d(0, -1, 0), vec3d(1, 0, 0));
    const Mat3d yawed = mat3d_rotation(vec3d(0, 0, aim->yaw.value));
    const Mat3d pitched = mat3d_multiply(yawed, mat3d_rotation(vec3d(0, aim->pitch.value, 0)));
    const Mat3d rolled = mat3d_multiply(pitched, mat3d_rotation(vec3d(aim->roll.value, 0, 0)));
    const Mat3d world_from_imu = mat3d_multiply(rolled, level_from_imu);
    const Vec3d rate_in_world =
        vec3d_add(vec3d(0, 0, aim->yaw.rate), vec3d_add(mat3d_apply(yawed, vec3d(0, aim->pitch.rate, 0)),
                                                        mat3d_apply(pitched, vec3d(aim->roll.rate, 0, 0))));
    return moving_as(aim->x, aim->y, aim->z, world_from_imu,
                     mat3d_apply(mat3d_transpose(world_from_imu), rate_in_world));
}

/* A slow sweep of the arm, and a quicker one of the wrist. */
static Jet sway(double time_s, double rest, Jet strength, double amplitude, double frequency_hz,
                double phase) {
    const Jet waves = jet_add(jet_wave(time_s, amplitude, frequency_hz, phase),
                              jet_wave(time_s, 0.2 * amplitude, 2.63 * frequency_hz, 2.0 * phase + 1.0));
    return jet_add(jet_constant(rest), jet_multiply(strength, waves));
}

/* The frequencies share no simple ratio, so that the path does not repeat. */
static Kinematics waved(double time_s, Jet shifting, Jet turning) {
    return kinematics_of_aim(&(Aim){
        .x = sway(time_s, -0.9, shifting, 0.12, 0.37, 0.4),
        .y = sway(time_s, 0.0, shifting, 0.25, 0.29, 0.0),
        .z = sway(time_s, 1.3, shifting, 0.12, 0.47, 2.2),
        .yaw = sway(time_s, 0.0, turning, 0.25, 0.23, 3.0),
        .pitch = sway(time_s, 0.35, turning, 0.12, 0.41, 1.3),
        .roll = sway(time_s, 0.0, turning, 0.12, 0.31, 5.1),
    });
}

static Kinematics builtin_at(const Route *route, double time_s) {
    const RouteKind kind = (RouteKind)((const char *const *)route->context - ROUTE_NAMES);
    Jet strength = jet_constant(kind == ROUTE_STILL ? 0.0 : 1.0);
    if (kind == ROUTE_START) {
        strength = jet_ramp(time_s, 2.0, RAMP_S);
    } else if (kind == ROUTE_STOP) {
        const Jet stopped = jet_ramp(time_s, route->duration_s * 2.0 / 3.0 - RAMP_S, RAMP_S);
        strength = jet_add(strength, jet_scale(stopped, -1.0));
    }
    return waved(time_s, kind == ROUTE_TURN ? jet_constant(0.0) : strength, strength);
}

Route route_of_kind(RouteKind kind, double duration_s) {
    return (Route){builtin_at, duration_s, &ROUTE_NAMES[kind]};
}

/* Of the four control points around a place `x` between the middle two. */
static void spline_weights(double x, double step_s, Jet weights[4]) {
    static const double CUBICS[4][4] = {{1, -3, 3, -1}, {4, 0, -6, 3}, {1, 3, 3, -3}, {0, 0, 0, 1}};
    for (int i = 0; i < 4; i++) {
        weights[i] = jet_constant(0.0);
        for (int power = 3; power >= 0; power--) {
            weights[i] = jet_add(jet_multiply(weights[i], (Jet){x, 1.0 / step_s, 0.0}),
                                 jet_constant(CUBICS[i][power] / 6.0));
        }
    }
}

/* Beyond either end, the motion goes on as it was there. */
static Pose control_pose(const SampledPoses *samples, ptrdiff_t index) {
    const ptrdiff_t segment = CLAMP(index, 0, (ptrdiff_t)samples->count - 2);
    const Pose *poses = samples->poses + segment;
    return index == segment ? poses[0] : pose_between(poses[0], poses[1], (double)(index - segment));
}

static Kinematics sampled_at(const Route *route, double time_s) {
    const SampledPoses *samples = route->context;
    const double place = floor(time_s / samples->step_s);
    Jet weights[4];
    spline_weights(time_s / samples->step_s - place, samples->step_s, weights);

    Jet sums[7] = {{0}}; /* The position, then the quaternion. */
    Quaternion before = {0};
    for (int i = 0; i < 4; i++) {
        const Pose pose = control_pose(samples, (ptrdiff_t)place - 1 + i);
        Quaternion q = quaternion_from_mat3d(pose.rotation);
        if (q.w * before.w + vec3d_dot(q.axis, before.axis) < 0.0) {
            q = (Quaternion){-q.w, vec3d_scale(q.axis, -1.0)};
        }
        const Vec3d p = pose.translation;
        const double parts[] = {p.x, p.y, p.z, q.w, q.axis.x, q.axis.y, q.axis.z};
        for (int part = 0; part < 7; part++) {
            sums[part] = jet_add(sums[part], jet_scale(weights[i], parts[part]));
        }
        before = q;
    }
    const Quaternion q = {sums[3].value, {sums[4].value, sums[5].value, sums[6].value}};
    const Quaternion change = {sums[3].rate, {sums[4].rate, sums[5].rate, sums[6].rate}};
    /* The vector part of 2 q* q' / |q|^2. */
    const Vec3d turn = vec3d_sub(vec3d_sub(vec3d_scale(change.axis, q.w), vec3d_scale(q.axis, change.w)),
                                 vec3d_cross(q.axis, change.axis));
    return moving_as(sums[0], sums[1], sums[2], mat3d_from_quaternion(q),
                     vec3d_scale(turn, 2.0 / (q.w * q.w + vec3d_dot(q.axis, q.axis))));
}

Route route_through(const SampledPoses *samples) {
    return (Route){sampled_at, (double)(samples->count - 1) * samples->step_s, samples};
}
