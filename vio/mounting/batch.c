#include "vio/mounting/batch.h"

#include "vio/estimator/dense.h"

static const double NUDGE = 1e-6;
/* What is believed beforehand, so that the equations can be solved whatever the motion. */
static const double LEVER_SIGMA_M = 0.3;
static const double SCALE_SIGMA = 0.02;
static const double ACCEL_BIAS_SIGMA_M_S2 = 1.0;
/* These only damp a step. */
static const double ANGLE_SIGMA_RAD = 0.3;
static const double TIME_SIGMA_S = 0.1;

typedef double Front[COLUMN_RIGHT][FRONT_STRIDE];

static Shared shared_plus(const Shared *shared, const double change[SHARED_SIZE]) {
    const Pose *mount = &shared->imu_from_camera;
    return (Shared){
        {mat3d_multiply(mat3d_rotation(vec3d_load(change + MOUNT_TURN)), mount->rotation),
         vec3d_add(mount->translation, vec3d_load(change + MOUNT_SHIFT))},
        shared->time_offset_s + change[TIME_OFFSET],
        shared->board_scale + change[BOARD_SCALE],
        mat3d_multiply(mat3d_rotation(vec3d(change[BOARD_TILT], change[BOARD_TILT + 1], 0)),
                       shared->world_from_board),
    };
}

void batch_view_residual(const Station *station, const State *state, const Shared *shared,
                         double residual[POSE_SIZE]) {
    const BoardView *view = station->view;
    const double later_s = shared->time_offset_s - seconds_between(view->time_ns, station->time_ns);
    const Vec3d turn = vec3d_scale(vec3d_sub(station->gyro, state->gyro_bias), later_s);
    const Pose world_from_imu = {mat3d_multiply(state->pose.rotation, mat3d_rotation(turn)),
                                 vec3d_add_scaled(state->pose.translation, state->velocity, later_s)};
    Pose camera_from_board =
        pose_multiply(pose_inverse(pose_multiply(world_from_imu, shared->imu_from_camera)),
                      (Pose){.rotation = shared->world_from_board});
    camera_from_board.translation = vec3d_scale(camera_from_board.translation, 1.0 / shared->board_scale);
    double miss[POSE_SIZE];
    pose_minus(camera_from_board, view->camera_from_board, miss);
    for (int i = 0; i < POSE_SIZE; i++) {
        residual[i] = 0.0;
        for (int j = 0; j < POSE_SIZE; j++) {
            residual[i] += view->whitening[i][j] * miss[j];
        }
    }
}

/* `row` is a residual's derivatives, and then the residual. */
static void add_row(Batch *batch, Front front, const double row[COLUMN_RIGHT + 1], double weight) {
    for (int i = 0; i < COLUMN_RIGHT; i++) {
        for (int j = i; row[i] != 0.0 && j <= COLUMN_RIGHT; j++) {
            front[i][j] += weight * row[i] * row[j];
        }
    }
    batch->squares += weight * row[COLUMN_RIGHT] * row[COLUMN_RIGHT];
}

static void add_prior(Batch *batch, Front front, int column, double residual, double sigma) {
    double row[COLUMN_RIGHT + 1] = {[COLUMN_RIGHT] = residual};
    row[column] = 1.0;
    add_row(batch, front, row, 1.0 / (sigma * sigma));
}

static void add_priors(Batch *batch, Front front) {
    double lever[3];
    double bias[3];
    vec3d_store(lever, batch->shared.imu_from_camera.translation);
    vec3d_store(bias, batch->stations[0].state.accel_bias);
    for (int i = 0; i < 3; i++) {
        add_prior(batch, front, ACCEL_BIAS + i, bias[i], ACCEL_BIAS_SIGMA_M_S2);
        add_prior(batch, front, COLUMN_SHARED + MOUNT_SHIFT + i, lever[i], LEVER_SIGMA_M);
        add_prior(batch, front, COLUMN_SHARED + MOUNT_TURN + i, 0.0, ANGLE_SIGMA_RAD);
    }
    add_prior(batch, front, COLUMN_SHARED + TIME_OFFSET, 0.0, TIME_SIGMA_S);
    add_prior(batch, front, COLUMN_SHARED + BOARD_SCALE, batch->shared.board_scale - 1.0, SCALE_SIGMA);
    add_prior(batch, front, COLUMN_SHARED + BOARD_TILT, 0.0, ANGLE_SIGMA_RAD);
    add_prior(batch, front, COLUMN_SHARED + BOARD_TILT + 1, 0.0, ANGLE_SIGMA_RAD);
}

/* By finite differences. Velocity and biases act only through a change of the time offset, which tends to 0.
 */
static void add_view(Batch *batch, Front front, const Station *station) {
    double rows[POSE_SIZE][COLUMN_RIGHT + 1] = {{0}};
    double residual[POSE_SIZE];
    batch_view_residual(station, &station->state, &batch->shared, residual);
    for (int unknown = 0; unknown < POSE_SIZE + SHARED_SIZE; unknown++) {
        const int column = unknown < POSE_SIZE ? unknown : COLUMN_SHARED + unknown - POSE_SIZE;
        double change[COLUMN_RIGHT] = {0};
        change[column] = NUDGE;
        const State state = state_plus(&station->state, change);
        const Shared shared = shared_plus(&batch->shared, change + COLUMN_SHARED);
        double nudged[POSE_SIZE];
        batch_view_residual(station, &state, &shared, nudged);
        for (int i = 0; i < POSE_SIZE; i++) {
            rows[i][column] = (nudged[i] - residual[i]) / NUDGE;
        }
    }
    for (int i = 0; i < POSE_SIZE; i++) {
        rows[i][COLUMN_RIGHT] = residual[i];
        add_row(batch, front, rows[i], station->weight);
    }
}

static bool add_motion(Batch *batch, Front front, const Station *station) {
    InertialTerm term;
    preintegration_linearize(&station->sum, &station->state, &station[1].state, term);
    if (!preintegration_whiten(&station->sum, term)) {
        return false;
    }
    for (int i = 0; i < STATE_SIZE; i++) {
        double row[COLUMN_RIGHT + 1] = {[COLUMN_RIGHT] = term[i][TERM_RESIDUAL]};
        memcpy(row, term[i], TERM_RESIDUAL * sizeof *row);
        add_row(batch, front, row, 1.0);
    }
    return true;
}

/* What is left after a state is eliminated, with the next state in its place. */
static void move_on(Front front) {
    Front next = {{0}};
    for (int i = STATE_SIZE; i < COLUMN_RIGHT; i++) {
        for (int j = i; j <= COLUMN_RIGHT; j++) {
            next[i < COLUMN_SHARED ? i - STATE_SIZE : i][j < COLUMN_SHARED ? j - STATE_SIZE : j] =
                front[i][j];
        }
    }
    memcpy(front, next, sizeof next);
}

/* Solves the rows of a triangular factor for the step's parts from `first` on, given those after them. */
static void substitute(double (*factor)[FRONT_STRIDE], int first, int count, double step[COLUMN_RIGHT]) {
    for (int i = first + count - 1; i >= first; i--) {
        double sum = -factor[i][COLUMN_RIGHT];
        for (int j = i + 1; j < COLUMN_RIGHT; j++) {
            sum -= factor[i][j] * step[j];
        }
        step[i] = sum / factor[i][i];
    }
}

/* The covariance is the factor's inverse times the transpose of that. Spoils the right side. */
static void find_variances(Front front, double variance[SHARED_SIZE]) {
    memset(variance, 0, SHARED_SIZE * sizeof *variance);
    for (int unit = COLUMN_SHARED; unit < COLUMN_RIGHT; unit++) {
        double column[COLUMN_RIGHT] = {0};
        for (int i = COLUMN_SHARED; i < COLUMN_RIGHT; i++) {
            front[i][COLUMN_RIGHT] = i == unit;
        }
        substitute(front, COLUMN_SHARED, SHARED_SIZE, column);
        for (int i = 0; i < SHARED_SIZE; i++) {
            variance[i] += column[COLUMN_SHARED + i] * column[COLUMN_SHARED + i];
        }
    }
}

bool batch_step(Batch *batch) {
    Front front = {{0}};
    const Dense dense = {&front[0][0], COLUMN_RIGHT, FRONT_STRIDE};
    batch->squares = 0.0;
    add_priors(batch, front);
    for (size_t i = 0; i < batch->count; i++) {
        Station *station = &batch->stations[i];
        add_view(batch, front, station);
        if ((i + 1 < batch->count && !add_motion(batch, front, station)) ||
            !dense_eliminate(dense, STATE_SIZE)) {
            return false;
        }
        memcpy(station->factor, front, sizeof station->factor);
        move_on(front);
    }
    for (int i = 0; i < COLUMN_SHARED; i++) {
        front[i][i] = 1.0; /* No state is left. */
    }
    if (!dense_eliminate(dense, COLUMN_RIGHT)) {
        return false;
    }
    double step[COLUMN_RIGHT] = {0};
    substitute(front, COLUMN_SHARED, SHARED_SIZE, step);
    batch->shared = shared_plus(&batch->shared, step + COLUMN_SHARED);
    for (size_t i = batch->count; i-- > 0;) {
        Station *station = &batch->stations[i];
        memcpy(step + STATE_SIZE, step, STATE_SIZE * sizeof *step);
        substitute(station->factor, 0, STATE_SIZE, step);
        station->state = state_plus(&station->state, step);
    }
    find_variances(front, batch->variance);
    return isfinite(batch->squares + batch->shared.time_offset_s);
}
