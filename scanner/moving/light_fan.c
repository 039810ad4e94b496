/* With d = (point - midway) / UNIT_MM, and the column c from -0.5 to 0.5 across the projector:
 *
 *   c = (u0 dx + u1 dy + u2 dz + u3) / (u4 dx + u5 dy + dz)
 *
 * u3 moves the projector along the baseline. A flat scene says nothing of it, so a weak prior holds it at 0.
 */
#include "scanner/moving/light_fan.h"

#include "base/random.h"

enum {
    UNKNOWNS = 6,
    GUESSES = 200,
    POINTS_PER_GUESS = 6,
    LEAST_POINTS = 50,
};

static const double UNIT_MM = 500.0;
static const double PRIOR_WEIGHT = 0.02; /* In points. */
static const double TOLERANCE_PERIODS = 0.5;

static LinearForm form_of_row(Pose pose, Vec3d row) {
    return (LinearForm){mat3d_apply(mat3d_transpose(pose.rotation), row), vec3d_dot(row, pose.translation)};
}

LightFan light_fan_start(const Rig *rig, const Code *code) {
    if (rig->kind == RIG_MONO) {
        const Vec3d row = code->axis == AXIS_X ? vec3d(rig->second.fx, 0, 0) : vec3d(0, rig->second.fy, 0);
        return (LightFan){.is_known = true,
                          .numerator = form_of_row(rig->second_from_first, row),
                          .denominator = form_of_row(rig->second_from_first, vec3d(0, 0, 1))};
    }
    LightFan fan = {.learns = true,
                    .midway = vec3d_scale(pose_inverse(rig->second_from_first).translation, 0.5),
                    .extent_px = code->extent_px,
                    .period_px = finest_period_px(code),
                    .evidence.unknowns = UNKNOWNS};
    least_squares_add(&fan.evidence, (const double[UNKNOWNS]){[3] = 1.0}, 0.0, PRIOR_WEIGHT);
    return fan;
}

static double centred_column(const LightFan *fan, LitPoint lit) {
    return lit.column - 0.5 * fan->extent_px;
}

static void add_point(LightFan *fan, LitPoint lit) {
    const Vec3d d = vec3d_scale(vec3d_sub(vec3_widen(lit.point), fan->midway), 1.0 / UNIT_MM);
    const double c = centred_column(fan, lit) / fan->extent_px;
    least_squares_add(&fan->evidence, (const double[]){d.x, d.y, d.z, 1.0, -c * d.x, -c * d.y}, c * d.z, 1.0);
}

static bool solve(LightFan *fan) {
    double u[UNKNOWNS];
    if (!least_squares_solve(&fan->evidence, u)) {
        return false;
    }
    const Vec3d above = vec3d_scale(vec3d(u[0], u[1], u[2]), fan->extent_px);
    const Vec3d below = vec3d(u[4], u[5], 1.0);
    fan->numerator = (LinearForm){above, u[3] * UNIT_MM * fan->extent_px - vec3d_dot(above, fan->midway)};
    fan->denominator = (LinearForm){below, -vec3d_dot(below, fan->midway)};
    return true;
}

static bool agrees(const LightFan *fan, LitPoint lit) {
    const Vec3d point = vec3_widen(lit.point);
    const double column = (vec3d_dot(fan->numerator.factors, point) + fan->numerator.constant) /
                          (vec3d_dot(fan->denominator.factors, point) + fan->denominator.constant);
    return fabs(column - centred_column(fan, lit)) < TOLERANCE_PERIODS * fan->period_px;
}

/* By random consensus. It is known if most points agree. */
static LightFan guess(const LightFan *fan, const LitPoint *points, uint32_t count) {
    Random random = random_stream(1, 0);
    LightFan best = *fan;
    uint32_t most = count / 2;
    for (int i = 0; i < GUESSES && most < count; i++) {
        LightFan trial = *fan;
        for (int k = 0; k < POINTS_PER_GUESS; k++) {
            add_point(&trial, points[random_below(&random, count)]);
        }
        trial.is_known = solve(&trial);
        uint32_t agreeing = 0;
        for (uint32_t k = 0; trial.is_known && k < count; k++) {
            agreeing += agrees(&trial, points[k]);
        }
        if (agreeing > most) {
            most = agreeing;
            best = trial;
        }
    }
    return best;
}

void light_fan_learn(LightFan *fan, const LitPoint *points, uint32_t count) {
    if (!fan->learns || count < LEAST_POINTS) {
        return;
    }
    const LightFan judge = fan->is_known ? *fan : guess(fan, points, count);
    for (uint32_t i = 0; judge.is_known && i < count; i++) {
        if (agrees(&judge, points[i])) {
            add_point(fan, points[i]);
        }
    }
    fan->is_known = judge.is_known && solve(fan);
}
