#include "app/handheld/board_view.h"

#include "app/handheld/rig.h"
#include "base/least_squares.h"
#include "base/quaternion.h"
#include "scanner/calibration/solve/first_guess.h"
#include "vio/estimator/dense.h"
#include "vio/lens.h"

static const int STEPS = 6;
/* Pixels come in float32, so the differences must be wide. */
static const double NUDGE = 5e-4;
static const double MAX_RMS_PX = 3.0;
/* No detector is better, whatever the residuals of one frame say. */
static const double MIN_SIGMA_PX = 0.02;

typedef struct {
    const Board *board;
    const TrackingLens *lens;
    const Spot *points;
    int turns; /* By which the points' numbers are off. */
} Sight;

static bool guess(const Sight *sight, Pose *camera_from_board) {
    Spot rays[MAX_BOARD_SIDE * MAX_BOARD_SIDE];
    for (int i = 0; i < board_point_count(sight->board); i++) {
        const Spot pixel = sight->points[board_turned_point(sight->board, i, sight->turns)];
        const Vec2 ray = tracking_lens_unproject(sight->lens, vec2((float)pixel.x, (float)pixel.y));
        rays[i] = (Spot){ray.x, ray.y};
    }
    Mat3d homography;
    if (!homography_fit(sight->board, rays, &homography)) {
        return false;
    }
    *camera_from_board = pose_in_metres(guess_pose(&(Lens){.fx = 1.0, .fy = 1.0}, homography));
    return true;
}

static double angle_between(Pose a, Pose b) {
    return vec3d_length(mat3d_axis_angle(mat3d_multiply(a.rotation, mat3d_transpose(b.rotation))));
}

static void follow(Sight *sight, Pose previous, Pose *pose) {
    for (Sight turned = *sight; ++turned.turns < QUARTER_TURNS;) {
        Pose other;
        if (board_is_symmetric(sight->board, turned.turns) && guess(&turned, &other) &&
            angle_between(other, previous) < angle_between(*pose, previous)) {
            *sight = turned;
            *pose = other;
        }
    }
}

static Spot project(const Sight *sight, Pose pose, Vec3d point) {
    const Vec2 pixel = tracking_lens_project(sight->lens, pose_apply(pose, point));
    return (Spot){pixel.x, pixel.y};
}

/* Returns the sum of the squared residuals. */
static double linearize(const Sight *sight, Pose pose, LeastSquares *system) {
    Pose nudged[POSE_SIZE];
    for (int j = 0; j < POSE_SIZE; j++) {
        double change[POSE_SIZE] = {0};
        change[j] = NUDGE;
        nudged[j] = pose_plus(pose, change);
    }
    *system = (LeastSquares){.unknowns = POSE_SIZE};
    double squares = 0.0;
    for (int i = 0; i < board_point_count(sight->board); i++) {
        const Vec3d point = vec3d_scale(centred_point(sight->board, i), 1.0 / MM_PER_M);
        const Spot pixel = project(sight, pose, point);
        const Spot miss = spot_sub(sight->points[board_turned_point(sight->board, i, sight->turns)], pixel);
        double by_x[POSE_SIZE];
        double by_y[POSE_SIZE];
        for (int j = 0; j < POSE_SIZE; j++) {
            const Spot slope = spot_scale(spot_sub(project(sight, nudged[j], point), pixel), 1.0 / NUDGE);
            by_x[j] = slope.x;
            by_y[j] = slope.y;
        }
        least_squares_add(system, by_x, miss.x, 1.0);
        least_squares_add(system, by_y, miss.y, 1.0);
        squares += spot_dot(miss, miss);
    }
    return squares;
}

static bool find_whitening(const LeastSquares *system, double sigma_px, BoardView *view) {
    double root[POSE_SIZE][DENSE_ALIGNMENT] = {{0}};
    for (int i = 0; i < POSE_SIZE; i++) {
        for (int j = i; j < POSE_SIZE; j++) {
            root[i][j] = system->normal[j][i];
        }
    }
    const bool is_regular = dense_eliminate((Dense){&root[0][0], POSE_SIZE, DENSE_ALIGNMENT}, POSE_SIZE);
    for (int i = 0; i < POSE_SIZE; i++) {
        for (int j = 0; j < POSE_SIZE; j++) {
            view->whitening[i][j] = j >= i ? root[i][j] / sigma_px : 0.0;
        }
    }
    return is_regular;
}

bool board_view_fit(const Board *board, const TrackingLens *lens, const Spot *points,
                    const BoardView *previous, BoardView *view, double *rms_px) {
    Sight sight = {board, lens, points, .turns = 0};
    Pose *pose = &view->camera_from_board;
    if (!guess(&sight, pose)) {
        return false;
    }
    if (previous) {
        follow(&sight, previous->camera_from_board, pose);
    }
    LeastSquares system;
    double squares = linearize(&sight, *pose, &system);
    for (int step = 0; step < STEPS; step++) {
        double change[POSE_SIZE];
        if (!isfinite(squares) || !least_squares_solve(&system, change)) {
            return false;
        }
        *pose = pose_plus(*pose, change);
        squares = linearize(&sight, *pose, &system);
    }
    const int count = board_point_count(board);
    *rms_px = sqrt(squares / count);
    return *rms_px <= MAX_RMS_PX &&
           find_whitening(&system, MAX(sqrt(squares / (2 * count - POSE_SIZE)), MIN_SIGMA_PX), view);
}
