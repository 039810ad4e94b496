/* Given an axis, the angles and the board's shape follow in closed form. So Gauss-Newton has only the axis'
 * four numbers to find. */
#include "scanner/turntable/axis.h"

#include "base/least_squares.h"
#include "base/quaternion.h"
#include "scanner/turntable/board_track.h"

#include <stdlib.h>

enum {
    AXIS_UNKNOWNS = 4, /* Two tilts in radians, and two shifts. */
    ITERATIONS = 8,
    ANGLE_ROUNDS = 3,
};

static const double GOOD_ARC_DEGREES = 45.0;
static const double MOST_RMS_MM = 1.0;
/* A stop has slipped if leaving it out shrinks the others' residual so many times. */
static const double SLIP_RATIO = 3.0;

typedef struct {
    BoardTrack track;
    TableAxis axis;
    double degrees[MAX_AXIS_STOPS];
    Vec3d *shape; /* The board's points at an angle of 0. */
    /* By stop and point, 0 for a missing one: at the axis, and then after a nudge of each unknown. */
    Vec3d *residuals[1 + AXIS_UNKNOWNS];
    int found;
    double variances[AXIS_UNKNOWNS];
    double rms_mm;
} Solver;

static double arc_of(const Solver *solver) {
    double low = 0.0;
    double high = 0.0;
    for (int stop = 0; stop < solver->track.count; stop++) {
        low = MIN(low, solver->degrees[stop]);
        high = MAX(high, solver->degrees[stop]);
    }
    return high - low;
}

static Vec3d middle_of(const BoardTrack *track) {
    Vec3d sum = {0};
    int count = 0;
    for (int i = 0; i < track->count * track->point_count; i++) {
        if (!isnan(track->points[i].x)) {
            sum = vec3d_add(sum, track->points[i]);
            count++;
        }
    }
    return vec3d_scale(sum, 1.0 / count);
}

static void guess_angles(Solver *solver) {
    const BoardTrack *track = &solver->track;
    Vec3d sum = {0};
    for (int stop = 1; stop < track->count; stop++) {
        const Vec3d turn = mat3d_axis_angle(track->steps[stop].rotation);
        sum = vec3d_add(sum, vec3d_scale(turn, vec3d_dot(sum, turn) < 0.0 ? -1.0 : 1.0));
    }
    Vec3d *direction = &solver->axis.direction;
    *direction = vec3d_length(sum) > 0.0 ? vec3d_normalized(sum) : vec3d(0, 1, 0);
    for (int stop = 1; stop < track->count; stop++) {
        solver->degrees[stop] =
            solver->degrees[stop - 1] +
            vec3d_dot(*direction, mat3d_axis_angle(track->steps[stop].rotation)) * 180.0 / PI;
    }
    if (solver->degrees[track->count - 1] < 0.0) {
        *direction = vec3d_scale(*direction, -1.0);
        for (int stop = 1; stop < track->count; stop++) {
            solver->degrees[stop] *= -1.0;
        }
    }
}

/* The point that no step moves, level with the board. */
static bool guess_point(Solver *solver) {
    const BoardTrack *track = &solver->track;
    const Vec3d along = solver->axis.direction;
    LeastSquares system = {.unknowns = 3};
    least_squares_add(&system, (double[]){along.x, along.y, along.z}, vec3d_dot(along, middle_of(track)),
                      1.0);
    for (int stop = 1; stop < track->count; stop++) {
        const Pose *step = &track->steps[stop];
        const double shift[3] = {step->translation.x, step->translation.y, step->translation.z};
        for (int i = 0; i < 3; i++) {
            const Vec3d row = vec3d_sub(mat3d_identity().rows[i], step->rotation.rows[i]);
            least_squares_add(&system, (double[]){row.x, row.y, row.z}, shift[i], 1.0);
        }
    }
    double point[3] = {0};
    const bool solved = least_squares_solve(&system, point);
    solver->axis.point = vec3d(point[0], point[1], point[2]);
    return solved;
}

/* Also leaves the unturned points' offsets from that shape in `residuals`. */
static void average_shape(Solver *solver, TableAxis axis, Vec3d *residuals) {
    const BoardTrack *track = &solver->track;
    const int points = track->point_count;
    for (int stop = 0; stop < track->count; stop++) {
        const Pose back = table_unturn(axis, solver->degrees[stop]);
        for (int i = 0; i < points; i++) {
            residuals[stop * points + i] = pose_apply(back, track_points(track, stop)[i]);
        }
    }
    solver->found = 0;
    for (int i = 0; i < points; i++) {
        Vec3d sum = {0};
        int count = 0;
        for (int at = i; at < track->count * points; at += points) {
            sum = isnan(residuals[at].x) ? sum : vec3d_add(sum, residuals[at]);
            count += !isnan(residuals[at].x);
        }
        solver->shape[i] = vec3d_scale(sum, 1.0 / MAX(count, 1));
        solver->found += count;
        for (int at = i; at < track->count * points; at += points) {
            residuals[at] =
                isnan(residuals[at].x) ? vec3d(0, 0, 0) : vec3d_sub(residuals[at], solver->shape[i]);
        }
    }
}

static void find_residuals(Solver *solver, TableAxis axis, Vec3d *residuals) {
    const int points = solver->track.point_count;
    average_shape(solver, axis, residuals);
    for (int round = 0; round < ANGLE_ROUNDS; round++) {
        for (int stop = 0; stop < solver->track.count; stop++) {
            double torque = 0.0;
            double inertia = 0.0;
            for (int i = 0; i < points; i++) {
                const Vec3d swing = vec3d_cross(axis.direction, vec3d_sub(solver->shape[i], axis.point));
                torque += vec3d_dot(swing, residuals[stop * points + i]);
                inertia += isnan(track_points(&solver->track, stop)[i].x) ? 0.0 : vec3d_dot(swing, swing);
            }
            solver->degrees[stop] += torque / inertia * 180.0 / PI;
        }
        average_shape(solver, axis, residuals);
    }
}

static TableAxis moved_axis(TableAxis axis, const double by[AXIS_UNKNOWNS]) {
    const Vec3d other = fabs(axis.direction.x) < 0.7 ? vec3d(1, 0, 0) : vec3d(0, 1, 0);
    const Vec3d u = vec3d_normalized(vec3d_cross(axis.direction, other));
    const Vec3d v = vec3d_cross(axis.direction, u);
    return (TableAxis){
        vec3d_add(axis.point, vec3d_add(vec3d_scale(u, by[2]), vec3d_scale(v, by[3]))),
        vec3d_normalized(vec3d_add(axis.direction, vec3d_add(vec3d_scale(u, by[0]), vec3d_scale(v, by[1])))),
    };
}

/* Triangulated points are far less sure in depth than across, so each point's own residual stands for its
 * noise (the sandwich estimator). `pulls` sums the outer products of the points' gradients. */
static void find_variances(Solver *solver, LeastSquares system, const LeastSquares *pulls) {
    const double freedom = (double)solver->found / MAX(solver->found - solver->track.point_count, 1);
    for (int k = 0; k < AXIS_UNKNOWNS; k++) {
        memset(system.right, 0, sizeof system.right);
        system.right[k] = 1.0;
        double column[AXIS_UNKNOWNS] = {0};
        least_squares_solve(&system, column);
        solver->variances[k] = 0.0;
        for (int i = 0; i < AXIS_UNKNOWNS; i++) {
            for (int j = 0; j < AXIS_UNKNOWNS; j++) {
                solver->variances[k] += freedom * column[i] * pulls->normal[MAX(i, j)][MIN(i, j)] * column[j];
            }
        }
    }
}

static bool improve_axis(Solver *solver) {
    const double nudges[AXIS_UNKNOWNS] = {1e-6, 1e-6, 1e-4, 1e-4};
    for (int k = AXIS_UNKNOWNS; k >= 0; k--) {
        double by[AXIS_UNKNOWNS] = {0};
        if (k > 0) {
            by[k - 1] = nudges[k - 1];
        }
        find_residuals(solver, moved_axis(solver->axis, by), solver->residuals[k]);
    }
    LeastSquares system = {.unknowns = AXIS_UNKNOWNS};
    LeastSquares pulls = system;
    double squares = 0.0;
    for (int at = 0; at < solver->track.count * solver->track.point_count; at++) {
        const Vec3d residual = solver->residuals[0][at];
        double rows[3][AXIS_UNKNOWNS];
        double pull[AXIS_UNKNOWNS];
        for (int k = 0; k < AXIS_UNKNOWNS; k++) {
            const Vec3d slope =
                vec3d_scale(vec3d_sub(solver->residuals[k + 1][at], residual), 1.0 / nudges[k]);
            rows[0][k] = slope.x;
            rows[1][k] = slope.y;
            rows[2][k] = slope.z;
            pull[k] = vec3d_dot(slope, residual);
        }
        least_squares_add(&system, rows[0], -residual.x, 1.0);
        least_squares_add(&system, rows[1], -residual.y, 1.0);
        least_squares_add(&system, rows[2], -residual.z, 1.0);
        least_squares_add(&pulls, pull, 0.0, 1.0);
        squares += vec3d_dot(residual, residual);
    }
    double step[AXIS_UNKNOWNS];
    if (!least_squares_solve(&system, step)) {
        return false;
    }
    solver->axis = moved_axis(solver->axis, step);
    solver->rms_mm = sqrt(squares / solver->found);
    find_variances(solver, system, &pulls);
    return true;
}

static bool solve(Solver *solver, Error *error) {
    const BoardTrack *track = &solver->track;
    if (track->count < MIN_AXIS_STOPS) {
        return FAIL(error,
                    "the board was found at %d of the stops, and the axis takes %d; check the board's "
                    "description, and that both lenses see all of it",
                    track->count, MIN_AXIS_STOPS);
    }
    guess_angles(solver);
    if (arc_of(solver) < LEAST_AXIS_ARC_DEGREES) {
        return FAIL(
            error,
            "the board turned through an arc of only %.1f degrees, too small to fix the axis; it takes "
            "%d, and 90 is good. With a motor, check its letter and its units per degree",
            arc_of(solver), LEAST_AXIS_ARC_DEGREES);
    }
    const size_t size = (size_t)track->count * (size_t)track->point_count;
    Vec3d *room = calloc((2 + AXIS_UNKNOWNS) * size, sizeof *room);
    if (!room) {
        return FAIL_MEMORY(error);
    }
    solver->shape = room;
    for (size_t k = 0; k <= AXIS_UNKNOWNS; k++) {
        solver->residuals[k] = room + (k + 1) * size;
    }
    bool solved = guess_point(solver);
    for (int i = 0; solved && i < ITERATIONS; i++) {
        solved = improve_axis(solver);
    }
    free(room);
    return solved || FAIL(error, "the board's poses do not fix an axis");
}

static void compare_angles(const AxisStop *stops, const BoardTrack *track, AxisFit *fit) {
    LeastSquares system = {.unknowns = 2};
    for (const int *stop = track->stops; stop < track->stops + track->count; stop++) {
        least_squares_add(&system, (double[]){stops[*stop].commanded_degrees, 1.0},
                          fit->measured_degrees[*stop], 1.0);
    }
    double line[2];
    if (isnan(stops[0].commanded_degrees) || !least_squares_solve(&system, line)) {
        fit->scale = fit->angle_error_degrees = NAN;
        return;
    }
    fit->scale = line[0];
    for (const int *stop = track->stops; stop < track->stops + track->count; stop++) {
        const double miss = fit->measured_degrees[*stop] - line[0] * stops[*stop].commanded_degrees - line[1];
        fit->angle_error_degrees = MAX(fit->angle_error_degrees, fabs(miss));
    }
}

static bool fit_without(const Rig *rig, const Board *board, const AxisStop *stops, const bool *is_left_out,
                        int count, AxisFit *fit, Warnings *warnings, Error *error) {
    Solver solver = {0};
    const BoardTrack *track = &solver.track;
    const bool solved = board_track(rig, board, stops, is_left_out, count, &solver.track, warnings, error) &&
                        solve(&solver, error);
    if (solved) {
        *fit = (AxisFit){
            .axis = solver.axis,
            .sigma_mm = sqrt(solver.variances[2] + solver.variances[3]),
            .sigma_degrees = sqrt(solver.variances[0] + solver.variances[1]) * 180.0 / PI,
            .rms_mm = solver.rms_mm,
            .arc_degrees = arc_of(&solver),
            .stops_used = track->count,
        };
        for (int stop = 0; stop < count; stop++) {
            fit->measured_degrees[stop] = NAN;
        }
        for (int i = 0; i < track->count; i++) {
            fit->measured_degrees[track->stops[i]] = solver.degrees[i] - solver.degrees[0];
        }
        compare_angles(stops, track, fit);
    }
    free(solver.track.points);
    return solved;
}

bool axis_fit(const Rig *rig, const Board *board, const AxisStop *stops, int count, AxisFit *fit,
              Warnings *warnings, Error *error) {
    bool is_left_out[MAX_AXIS_STOPS] = {false};
    if (count > MAX_AXIS_STOPS) {
        return FAIL(error, "the axis takes at most %d stops, not %d", MAX_AXIS_STOPS, count);
    }
    if (!fit_without(rig, board, stops, is_left_out, count, fit, warnings, error)) {
        return false;
    }
    for (int stop = 0; stop < count && fit->stops_used > MIN_AXIS_STOPS + 1; stop++) {
        AxisFit rest;
        is_left_out[stop] = true;
        is_left_out[stop] = fit_without(rig, board, stops, is_left_out, count, &rest, NULL, &(Error){0}) &&
                            SLIP_RATIO * rest.rms_mm < fit->rms_mm;
        if (is_left_out[stop]) {
            warnings_add(warnings, "stop %d is left out: the board was not where the others put it",
                         stop + 1);
            *fit = rest;
        }
    }
    if (!(fit->rms_mm <= MOST_RMS_MM)) {
        return FAIL(
            error,
            "the board does not turn about one axis: it strays by %.2f mm RMS; fasten it to the table, and "
            "keep the table and the scanner still",
            fit->rms_mm);
    }
    if (fit->arc_degrees < GOOD_ARC_DEGREES) {
        warnings_add(warnings, "an arc of %.0f degrees is small, and fixes the axis poorly; 90 is good",
                     fit->arc_degrees);
    }
    return true;
}
