/* The reprojection terms: residuals, Jacobians, and the elimination of each landmark.
 *
 * A landmark's three unknowns are taken about its anchor's pose as it now stands, so each row depends on one
 * pose only, and JtWJ of the poses is block diagonal. With V = L Lt the landmark's own block and W its
 * coupling to the poses, Z = inverse(L) W has three rows a landmark, and the Schur complement is JtWJ - Zt Z.
 */
#pragma once

#include "gpu/block.h"
#include "vio/estimator/landmark.h"

enum {
    GROUP = 16, /* The landmarks of one block. */
    PRODUCT_TILE = 4,
    BLOCK_STRIDE = 8, /* Of a frame's block of JtWJ: six columns for the pose, then the gradient. */
    ROW_RESIDUAL = 6,
    ROW_POINT = 7,
    ROW_SIZE = 10,
};

#define HUBER_SIGMAS 2.0
#define BEHIND_SQUARE_PX2 1e6 /* The error of a point that is not in front of the camera. */

/* One weighted row: the derivatives by the pose, the residual, the derivatives by the point. A sighting has
 * two; the anchor's third holds the expected depth. */
typedef struct {
    double at[ROW_SIZE];
} JacobianRow;

/* What it takes to move a landmark once the poses' step is known. */
typedef struct {
    double root[6];         /* inverse(L), by rows. */
    double by_anchor[3][6]; /* How the anchored point changes if its anchor moves and the scene does not. */
} Elimination;

typedef enum {
    PASS_FIT,      /* Only the fits. */
    PASS_ROWS,     /* Also J and Z, for a library to multiply. */
    PASS_PRODUCTS, /* Also each block's part of their products. */
} ReprojectionPass;

/* What a pass first does with the landmarks, by the equations of the pass before. */
typedef enum {
    MOVE_NONE,
    MOVE_ALONE,     /* To their best fit, with the cameras where they are. */
    MOVE_WITH_STEP, /* The same, after the cameras' step. */
} LandmarkMove;

typedef struct {
    WindowLandmark *landmarks;
    LandmarkFit *fits;
    Elimination *eliminations;
    JacobianRow *rows; /* [frame][landmark][3] */
    double *z;         /* [landmark][3][columns]: six a frame; the residual begins the last tile. */
    double *parts;     /* [block][product_size]: Zt Z, upper tiles, and then each frame's block. */
    int32_t count, frames, columns, product_size;
    int32_t pass;
    int32_t move;
    double noise_px;
    double expectation; /* The weight of the expected depths. */
    double step[6 * MAX_WINDOW_FRAMES];
    Viewpoint views[MAX_WINDOW_FRAMES];
} ReprojectionArgs;
ASSERT_SIZE(ReprojectionArgs, 3112);

typedef struct {
    double pulls[GROUP][3];
    double squares[GROUP][MAX_WINDOW_FRAMES];
    double costs[GROUP][MAX_WINDOW_FRAMES];
    int32_t first[GROUP], last[GROUP]; /* An empty range for a landmark that has one sighting. */
} ReprojectionShared;

PORTABLE JacobianRow *rows_of(const ReprojectionArgs *args, int32_t frame, int32_t landmark) {
    return args->rows + 3 * ((size_t)frame * args->count + landmark);
}

PORTABLE double *z_row(const ReprojectionArgs *args, int32_t row) {
    return args->z + (size_t)row * args->columns;
}

PORTABLE double pull_of_step(const ReprojectionArgs *args, int32_t row, int32_t first, int32_t last) {
    const double *z = z_row(args, row);
    double pull = z[args->columns - PRODUCT_TILE];
    for (int32_t frame = first; frame <= last && args->move == MOVE_WITH_STEP; frame++) {
        double sum = 0.0;
        UNROLL
        for (int32_t c = 0; c < 6; c++) {
            sum += z[6 * frame + c] * args->step[6 * frame + c];
        }
        pull += sum;
    }
    return pull;
}

PORTABLE void move_landmark(const ReprojectionArgs *args, int32_t index, const double pull[3]) {
    WindowLandmark *landmark = &args->landmarks[index];
    const Elimination *elimination = &args->eliminations[index];
    const double *r = elimination->root;
    double change[3] = {-(r[0] * pull[0] + r[1] * pull[1] + r[3] * pull[2]),
                        -(r[2] * pull[1] + r[4] * pull[2]), -r[5] * pull[2]};
    UNROLL
    for (int32_t k = 0; k < 3; k++) {
        UNROLL
        for (int32_t c = 0; c < 6; c++) {
            change[k] += elimination->by_anchor[k][c] * args->step[6 * landmark->first + c];
        }
    }
    landmark->point.x += change[0];
    landmark->point.y += change[1];
    landmark->point.inverse_depth += change[2];
}

/* The landmark in the world is this, over its inverse depth. */
PORTABLE Vec3d homogeneous_point(const Viewpoint *anchor, AnchoredPoint point) {
    return vec3d_add(vec3d_add(vec3d_scale(anchor->axes[0], point.x), vec3d_scale(anchor->axes[1], point.y)),
                     vec3d_add(anchor->axes[2], vec3d_scale(anchor->centre, point.inverse_depth)));
}

/* Of something whose gradient by the homogeneous point is `slope`. */
PORTABLE void store_by_pose(double *to, Vec3d slope, Vec3d homogeneous, double inverse_depth) {
    const Vec3d by_turn = vec3d_cross(slope, homogeneous);
    to[0] = by_turn.x;
    to[1] = by_turn.y;
    to[2] = by_turn.z;
    to[3] = -inverse_depth * slope.x;
    to[4] = -inverse_depth * slope.y;
    to[5] = -inverse_depth * slope.z;
}

/* Writes a sighting's two rows, and gives its squared error in pixels and its robust cost. */
PORTABLE void linearize_sighting(const ReprojectionArgs *args, int32_t index, int32_t frame,
                                 double *square_px2, double *cost) {
    const WindowLandmark *landmark = &args->landmarks[index];
    const AnchoredPoint point = landmark->point;
    const Sighting seen = landmark->sightings[frame];
    const Viewpoint *anchor = &args->views[landmark->first];
    const Viewpoint *view = &args->views[frame];
    const Vec3d homogeneous = homogeneous_point(anchor, point);
    const Vec3d towards = vec3d_sub(homogeneous, vec3d_scale(view->centre, point.inverse_depth));
    const double ahead = vec3d_dot(view->axes[2], towards);
    const bool is_ahead = ahead > 0.02;
    const double nearness = is_ahead ? 1.0 / ahead : 0.0;
    const double x = vec3d_dot(view->axes[0], towards) * nearness;
    const double y = vec3d_dot(view->axes[1], towards) * nearness;
    const double errors[2] = {seen.xx * (x - seen.ray.x) + seen.xy * (y - seen.ray.y),
                              seen.xy * (x - seen.ray.x) + seen.yy * (y - seen.ray.y)};
    const double squared = is_ahead ? errors[0] * errors[0] + errors[1] * errors[1] : BEHIND_SQUARE_PX2;
    const double knee = HUBER_SIGMAS * args->noise_px;
    const double precision = seen.share / (args->noise_px * args->noise_px);
    double weight = precision;
    *cost = 0.5 * precision * squared;
    if (squared > knee * knee) {
        const double length = sqrt(squared);
        weight = is_ahead ? precision * knee / length : 0.0;
        *cost = precision * knee * (length - 0.5 * knee);
    }
    *square_px2 = seen.share > 0.0f ? squared : 0.0;

    const double root = sqrt(weight);
    const Vec3d x_slope = vec3d_sub(view->axes[0], vec3d_scale(view->axes[2], x));
    const Vec3d y_slope = vec3d_sub(view->axes[1], vec3d_scale(view->axes[2], y));
    const Vec3d baseline = vec3d_sub(anchor->centre, view->centre);
    UNROLL
    for (int32_t k = 0; k < 2; k++) {
        const Vec3d slope = vec3d_add(vec3d_scale(x_slope, root * nearness * (k ? seen.xy : seen.xx)),
                                      vec3d_scale(y_slope, root * nearness * (k ? seen.yy : seen.xy)));
        double *row = rows_of(args, frame, index)[k].at;
        store_by_pose(row, slope, homogeneous, point.inverse_depth);
        row[ROW_RESIDUAL] = root * errors[k];
        row[ROW_POINT] = vec3d_dot(slope, anchor->axes[0]);
        row[ROW_POINT + 1] = vec3d_dot(slope, anchor->axes[1]);
        row[ROW_POINT + 2] = vec3d_dot(slope, baseline);
    }
}

/* Writes the anchor's third row, and how the point follows the anchor. */
PORTABLE void linearize_anchor(const ReprojectionArgs *args, int32_t index) {
    const WindowLandmark *landmark = &args->landmarks[index];
    const AnchoredPoint point = landmark->point;
    const Viewpoint *anchor = &args->views[landmark->first];
    const Vec3d homogeneous = homogeneous_point(anchor, point);
    const double coordinates[3] = {point.x, point.y, point.inverse_depth};
    double(*by_anchor)[6] = args->eliminations[index].by_anchor;
    UNROLL
    for (int32_t k = 0; k < 3; k++) {
        const Vec3d along = vec3d_scale(anchor->axes[2], -coordinates[k]);
        store_by_pose(by_anchor[k], k < 2 ? vec3d_add(anchor->axes[k], along) : along, homogeneous,
                      point.inverse_depth);
    }
    const double root = args->expectation / landmark->expected_sigma;
    double *row = rows_of(args, landmark->first, index)[2].at;
    UNROLL
    for (int32_t c = 0; c < 6; c++) {
        row[c] = root * by_anchor[2][c];
    }
    row[ROW_RESIDUAL] = root * (point.inverse_depth - landmark->expected);
    row[ROW_POINT] = 0.0;
    row[ROW_POINT + 1] = 0.0;
    row[ROW_POINT + 2] = root;
}

/* `sums` is V by rows, lower triangle, and then the gradient. */
PORTABLE void add_point_row(double sums[9], const double *row) {
    const double *p = row + ROW_POINT;
    sums[0] += p[0] * p[0];
    sums[1] += p[1] * p[0];
    sums[2] += p[1] * p[1];
    UNROLL
    for (int32_t k = 0; k < 3; k++) {
        sums[3 + k] += p[2] * p[k];
        sums[6 + k] += p[k] * row[ROW_RESIDUAL];
    }
}

PORTABLE Vec3d apply_root(const double r[6], const double *v) {
    return vec3d(r[0] * v[0], r[1] * v[0] + r[2] * v[1], r[3] * v[0] + r[4] * v[1] + r[5] * v[2]);
}

/* inverse(L). The floors keep it finite for a point that no sighting holds. */
PORTABLE void invert_root(const double v[6], double r[6]) {
    r[0] = 1.0 / sqrt(MAX(v[0], 1e-6));
    const double l10 = v[1] * r[0];
    const double l20 = v[3] * r[0];
    r[2] = 1.0 / sqrt(MAX(v[2] - l10 * l10, 1e-6));
    const double l21 = (v[4] - l20 * l10) * r[2];
    r[5] = 1.0 / sqrt(MAX(v[5] - l20 * l20 - l21 * l21, 1e-12));
    r[1] = -l10 * r[0] * r[2];
    r[4] = -l21 * r[2] * r[5];
    r[3] = -(l20 * r[0] + l21 * r[1]) * r[5];
}

PORTABLE void fit_landmark(const ReprojectionArgs *args, const ReprojectionShared *shared, int32_t slot,
                           int32_t index) {
    LandmarkFit fit = {args->landmarks[index].point, 0.0, 0.0, 0.0f, 0.0f, 0.0f, 0};
    Vec3d pull = vec3d(0, 0, 0);
    if (shared->first[slot] < shared->last[slot]) {
        const double *expected = rows_of(args, shared->first[slot], index)[2].at;
        double sums[9] = {0};
        double squares = 0.0;
        int32_t freedom = -3;
        add_point_row(sums, expected);
        fit.cost = 0.5 * expected[ROW_RESIDUAL] * expected[ROW_RESIDUAL];
        UNROLL_BY_4
        for (int32_t frame = shared->first[slot]; frame <= shared->last[slot]; frame++) {
            add_point_row(sums, rows_of(args, frame, index)[0].at);
            add_point_row(sums, rows_of(args, frame, index)[1].at);
            const double squared = shared->squares[slot][frame];
            fit.cost += shared->costs[slot][frame];
            squares += squared;
            freedom += squared > 0.0 ? 2 : 0;
            if (squared > fit.worst_square_px2) {
                fit.worst_square_px2 = (float)squared;
                fit.worst_frame = frame;
            }
        }
        double root[6];
        invert_root(sums, root);
        memcpy(args->eliminations[index].root, root, sizeof root);
        pull = apply_root(root, sums + 6);
        fit.gain = 0.5 * vec3d_dot(pull, pull);
        fit.mean_square_px2 = (float)(squares / MAX(freedom, 1));
        fit.depth_precision =
            (float)(1.0 / (root[5] * root[5]) - expected[ROW_POINT + 2] * expected[ROW_POINT + 2]);
    }
    args->fits[index] = fit;
    const double pulls[3] = {pull.x, pull.y, pull.z};
    for (int32_t k = 0; k < 3; k++) {
        double *z = z_row(args, 3 * index + k);
        for (int32_t c = 6 * args->frames; c < args->columns; c++) {
            z[c] = c == args->columns - PRODUCT_TILE ? pulls[k] : 0.0;
        }
    }
}

/* A landmark's three rows of Z, in a frame's six columns. */
PORTABLE void eliminate_sighting(const ReprojectionArgs *args, int32_t index, int32_t frame,
                                 int32_t row_count) {
    double z[3][6] = {{0}};
    for (int32_t k = 0; k < row_count; k++) {
        const double *row = rows_of(args, frame, index)[k].at;
        const Vec3d weights = apply_root(args->eliminations[index].root, row + ROW_POINT);
        UNROLL
        for (int32_t c = 0; c < 6; c++) {
            z[0][c] += weights.x * row[c];
            z[1][c] += weights.y * row[c];
            z[2][c] += weights.z * row[c];
        }
    }
    UNROLL
    for (int32_t k = 0; k < 3; k++) {
        UNROLL
        for (int32_t c = 0; c < 6; c++) {
            z_row(args, 3 * index + k)[6 * frame + c] = z[k][c];
        }
    }
}

PORTABLE int32_t row_count_of(const ReprojectionShared *shared, int32_t slot, int32_t frame) {
    return frame < shared->first[slot] || frame > shared->last[slot] ? 0
           : frame == shared->first[slot]                            ? 3
                                                                     : 2;
}
