#include "vio/estimator/preintegration.h"

#include "vio/estimator/dense.h"

enum {
    BY_GYRO = 0,
    BY_ACCEL = 3,
    BIAS_COLUMNS = 6,
};

/* How one step passes an error on. */
typedef struct {
    double dt;
    Mat3d turn_by_turn, turn_by_gyro;
    Mat3d force_by_turn, force_by_gyro, force_by_accel; /* The specific force, in the frame at the start. */
} Transition;

void preintegration_begin(Preintegration *sum, int64_t start_ns, const State *state) {
    *sum = (Preintegration){.start_ns = start_ns,
                            .end_ns = start_ns,
                            .known_ns = start_ns,
                            .gyro_bias = state->gyro_bias,
                            .accel_bias = state->accel_bias,
                            .turn = mat3d_identity()};
    for (int i = 0; i < 3; i++) {
        sum->by_bias[ROW_GYRO_BIAS + i][BY_GYRO + i] = 1.0;
        sum->by_bias[ROW_ACCEL_BIAS + i][BY_ACCEL + i] = 1.0;
    }
}

PORTABLE Vec3d column_at(StateMatrix m, int row, int column) {
    return vec3d(m[row][column], m[row + 1][column], m[row + 2][column]);
}

PORTABLE void set_column(StateMatrix m, int row, int column, Vec3d v) {
    m[row][column] = v.x;
    m[row + 1][column] = v.y;
    m[row + 2][column] = v.z;
}

/* m = F m */
static void pass_on(const Transition *restrict f, StateMatrix m, int columns) {
    for (int c = 0; c < columns; c++) {
        const Vec3d turn = column_at(m, ROW_TURN, c);
        const Vec3d gyro = column_at(m, ROW_GYRO_BIAS, c);
        const Vec3d velocity = column_at(m, ROW_VELOCITY, c);
        const Vec3d force =
            vec3d_add(vec3d_add(mat3d_apply(f->force_by_turn, turn), mat3d_apply(f->force_by_gyro, gyro)),
                      mat3d_apply(f->force_by_accel, column_at(m, ROW_ACCEL_BIAS, c)));
        const Vec3d mean_velocity = vec3d_add_scaled(velocity, force, 0.5 * f->dt);
        set_column(m, ROW_TURN, c,
                   vec3d_add(mat3d_apply(f->turn_by_turn, turn), mat3d_apply(f->turn_by_gyro, gyro)));
        set_column(m, ROW_VELOCITY, c, vec3d_add_scaled(velocity, force, f->dt));
        set_column(m, ROW_POSITION, c, vec3d_add_scaled(column_at(m, ROW_POSITION, c), mean_velocity, f->dt));
    }
}

static void transpose(StateMatrix m) {
    for (int i = 0; i < STATE_SIZE; i++) {
        for (int j = 0; j < i; j++) {
            const double kept = m[i][j];
            m[i][j] = m[j][i];
            m[j][i] = kept;
        }
    }
}

static void add_noise(StateMatrix covariance, const ImuNoise *noise, const ImuStep *step, double dt) {
    const double accel = (noise->accel_noise * noise->accel_noise + step->accel_doubt) * dt;
    for (int i = 0; i < 3; i++) {
        covariance[ROW_TURN + i][ROW_TURN + i] +=
            (noise->gyro_noise * noise->gyro_noise + step->gyro_doubt) * dt;
        covariance[ROW_GYRO_BIAS + i][ROW_GYRO_BIAS + i] += noise->gyro_walk * noise->gyro_walk * dt;
        covariance[ROW_ACCEL_BIAS + i][ROW_ACCEL_BIAS + i] += noise->accel_walk * noise->accel_walk * dt;
        covariance[ROW_VELOCITY + i][ROW_VELOCITY + i] += accel;
        covariance[ROW_VELOCITY + i][ROW_POSITION + i] += accel * dt / 2.0;
        covariance[ROW_POSITION + i][ROW_VELOCITY + i] += accel * dt / 2.0;
        covariance[ROW_POSITION + i][ROW_POSITION + i] += accel * dt * dt / 3.0;
    }
}

/* By the midpoint rule. */
static void add_step(Preintegration *sum, const ImuStep *step, const ImuNoise *noise) {
    const double dt = seconds_between(sum->end_ns, step->end_ns);
    const Vec3d half_angle = vec3d_scale(vec3d_sub(step->gyro, sum->gyro_bias), 0.5 * dt);
    const Vec3d accel = vec3d_sub(step->accel, sum->accel_bias);
    const Mat3d half_turn = mat3d_rotation(half_angle);
    const Mat3d midway = mat3d_multiply(sum->turn, half_turn);
    const Vec3d force = mat3d_apply(midway, accel);
    if (noise) {
        const Mat3d back = mat3d_transpose(half_turn);
        const Mat3d by_midway = mat3d_times(mat3d_multiply(midway, cross_matrix(accel)), -1.0);
        const Transition transition = {
            .dt = dt,
            .turn_by_turn = mat3d_multiply(back, back),
            .turn_by_gyro = mat3d_times(rotation_right_jacobian(vec3d_scale(half_angle, 2.0)), -dt),
            .force_by_turn = mat3d_multiply(by_midway, back),
            .force_by_gyro =
                mat3d_multiply(by_midway, mat3d_times(rotation_right_jacobian(half_angle), -0.5 * dt)),
            .force_by_accel = mat3d_times(midway, -1.0),
        };
        pass_on(&transition, sum->by_bias, BIAS_COLUMNS);
        pass_on(&transition, sum->covariance, PADDED_STATE);
        transpose(sum->covariance);
        pass_on(&transition, sum->covariance, PADDED_STATE);
        add_noise(sum->covariance, noise, step, dt);
    }
    sum->position = vec3d_add_scaled(sum->position, vec3d_add_scaled(sum->velocity, force, 0.5 * dt), dt);
    sum->velocity = vec3d_add_scaled(sum->velocity, force, dt);
    sum->turn = mat3d_multiply(midway, half_turn);
    sum->end_ns = step->end_ns;
}

void preintegration_extend(Preintegration *sum, const ImuLog *log, const ImuNoise *noise, int64_t end_ns) {
    while (sum->end_ns < end_ns) {
        const ImuStep step = imu_log_step(log, sum->end_ns, end_ns, sum->gyro_bias);
        add_step(sum, &step, noise);
    }
    sum->known_ns = imu_log_newest_ns(log);
    if (noise) {
        sum->noise = *noise;
    }
}

static Mat3d by_bias(const Preintegration *sum, int row, int column) {
    return mat3d_from_rows(vec3d_load(&sum->by_bias[row][column]), vec3d_load(&sum->by_bias[row + 1][column]),
                           vec3d_load(&sum->by_bias[row + 2][column]));
}

/* What the biases of `start` change in three rows. */
static Vec3d correction(const Preintegration *sum, const State *start, int row) {
    return vec3d_add(mat3d_apply(by_bias(sum, row, BY_GYRO), vec3d_sub(start->gyro_bias, sum->gyro_bias)),
                     mat3d_apply(by_bias(sum, row, BY_ACCEL), vec3d_sub(start->accel_bias, sum->accel_bias)));
}

State preintegration_predict(const Preintegration *sum, const State *start) {
    const double dt = seconds_between(sum->start_ns, sum->end_ns);
    const Vec3d fall = vec3d(0, 0, -GRAVITY_M_S2 * dt);
    const Pose moved = {mat3d_multiply(sum->turn, mat3d_rotation(correction(sum, start, ROW_TURN))),
                        vec3d_add(sum->position, correction(sum, start, ROW_POSITION))};
    const Vec3d gained = vec3d_add(sum->velocity, correction(sum, start, ROW_VELOCITY));
    State end = *start;
    end.pose = pose_multiply(start->pose, moved);
    end.pose.translation =
        vec3d_add_scaled(end.pose.translation, vec3d_add_scaled(start->velocity, fall, 0.5), dt);
    end.velocity = vec3d_add(vec3d_add(start->velocity, fall), mat3d_apply(start->pose.rotation, gained));
    return end;
}

static void set_block(InertialTerm term, int row, int column, Mat3d block, double factor) {
    mat3d_store(&term[row][column], TERM_STRIDE, mat3d_times(block, factor));
}

/* The rows of the velocity or of the position: `actual` against `predicted`, in the start's frame. */
static void linearize_vector(const Preintegration *sum, Mat3d back, int row, int column, Vec3d actual,
                             Vec3d predicted, Vec3d by_gravity, InertialTerm term) {
    const Vec3d residual = mat3d_apply(back, vec3d_sub(actual, predicted));
    term[row][TERM_RESIDUAL] = residual.x;
    term[row + 1][TERM_RESIDUAL] = residual.y;
    term[row + 2][TERM_RESIDUAL] = residual.z;
    set_block(term, row, TURN, mat3d_multiply(back, cross_matrix(vec3d_sub(actual, by_gravity))), 1.0);
    set_block(term, row, TERM_LATER + TURN, mat3d_multiply(back, cross_matrix(actual)), -1.0);
    set_block(term, row, column, back, -1.0);
    set_block(term, row, TERM_LATER + column, back, 1.0);
    set_block(term, row, GYRO_BIAS, by_bias(sum, row, BY_GYRO), -1.0);
    set_block(term, row, ACCEL_BIAS, by_bias(sum, row, BY_ACCEL), -1.0);
}

void preintegration_linearize(const Preintegration *sum, const State *start, const State *end,
                              InertialTerm term) {
    memset(term, 0, sizeof(InertialTerm));
    const double dt = seconds_between(sum->start_ns, sum->end_ns);
    const State predicted = preintegration_predict(sum, start);
    const Mat3d back = mat3d_transpose(start->pose.rotation);
    const Vec3d fall = vec3d(0, 0, -GRAVITY_M_S2 * dt);
    linearize_vector(sum, back, ROW_VELOCITY, VELOCITY, end->velocity, predicted.velocity, fall, term);
    linearize_vector(sum, back, ROW_POSITION, SHIFT, end->pose.translation, predicted.pose.translation,
                     vec3d_scale(fall, 0.5 * dt), term);
    set_block(term, ROW_POSITION, VELOCITY, back, -dt);

    const Mat3d missed = mat3d_multiply(mat3d_transpose(predicted.pose.rotation), end->pose.rotation);
    const Vec3d angle = mat3d_axis_angle(missed);
    const Mat3d by_end = mat3d_inverse(rotation_right_jacobian(angle));
    const Mat3d by_turn = mat3d_multiply(by_end, mat3d_transpose(end->pose.rotation));
    const Mat3d by_gyro = mat3d_multiply(rotation_right_jacobian(correction(sum, start, ROW_TURN)),
                                         by_bias(sum, ROW_TURN, BY_GYRO));
    set_block(term, ROW_TURN, TURN, by_turn, -1.0);
    set_block(term, ROW_TURN, TERM_LATER + TURN, by_turn, 1.0);
    set_block(term, ROW_TURN, GYRO_BIAS, mat3d_multiply(mat3d_transpose(by_end), by_gyro), -1.0);

    double residuals[GYRO_ROWS];
    vec3d_store(residuals + ROW_TURN, angle);
    vec3d_store(residuals + ROW_GYRO_BIAS, vec3d_sub(end->gyro_bias, start->gyro_bias));
    vec3d_store(residuals + ROW_ACCEL_BIAS, vec3d_sub(end->accel_bias, start->accel_bias));
    for (int i = 0; i < GYRO_ROWS; i++) {
        term[i][TERM_RESIDUAL] = residuals[i];
    }
    for (int i = 0; i < BIAS_COLUMNS; i++) {
        term[ROW_GYRO_BIAS + i][GYRO_BIAS + i] = -1.0;
        term[ROW_GYRO_BIAS + i][TERM_LATER + GYRO_BIAS + i] = 1.0;
    }
}

bool preintegration_whiten(const Preintegration *sum, InertialTerm term) {
    StateMatrix root;
    memcpy(root, sum->covariance, sizeof root);
    const Dense factor = {&root[0][0], STATE_SIZE, PADDED_STATE};
    if (!dense_eliminate(factor, STATE_SIZE)) {
        return false;
    }
    dense_forward_substitute(factor, (Dense){&term[0][0], STATE_SIZE, TERM_STRIDE});
    return true;
}

static Dense dense_of(StateMatrix m) {
    return (Dense){&m[0][0], STATE_SIZE, PADDED_STATE};
}

/* covariance = At covariance A */
static void transform_covariance(StateMatrix covariance, StateMatrix a) {
    StateMatrix half;
    dense_multiply_transposed(dense_of(half), dense_of(covariance), dense_of(a));
    dense_multiply_transposed(dense_of(covariance), dense_of(a), dense_of(half));
}

/* The residual is the noise. So the change at the end is that which undoes the residual of the change at the
 * start, and adds the noise. */
void preintegration_carry(const Preintegration *sum, const State *start, StateMatrix covariance) {
    const State end = preintegration_predict(sum, start);
    InertialTerm term;
    preintegration_linearize(sum, start, &end, term);
    StateMatrix map = {{0}};
    for (int i = 0; i < STATE_SIZE; i++) {
        for (int j = 0; j < STATE_SIZE; j++) {
            map[j][i] = term[i][j];
        }
    }
    transform_covariance(covariance, map);
    for (int i = 0; i < STATE_SIZE; i++) {
        for (int j = 0; j < STATE_SIZE; j++) {
            covariance[i][j] += sum->covariance[i][j];
            map[i][j] = i >= ROW_GYRO_BIAS && i < GYRO_ROWS && j == i - ROW_GYRO_BIAS + GYRO_BIAS;
        }
    }
    const Mat3d end_back = mat3d_transpose(end.pose.rotation);
    const Mat3d start_back = mat3d_transpose(start->pose.rotation);
    mat3d_store(&map[ROW_TURN][TURN], PADDED_STATE, end_back);
    mat3d_store(&map[ROW_TURN][SHIFT], PADDED_STATE,
                mat3d_multiply(end_back, mat3d_transpose(cross_matrix(end.pose.translation))));
    mat3d_store(&map[ROW_TURN][VELOCITY], PADDED_STATE,
                mat3d_multiply(end_back, mat3d_transpose(cross_matrix(end.velocity))));
    mat3d_store(&map[ROW_POSITION][SHIFT], PADDED_STATE, start_back);
    mat3d_store(&map[ROW_VELOCITY][VELOCITY], PADDED_STATE, start_back);
    transform_covariance(covariance, map);
}
