/* The IMU's samples between two states, summed into one measurement of their relative motion. */
#pragma once

#include "vio/estimator/imu_log.h"
#include "vio/estimator/state.h"

/* The rows of the residual and its covariance. The first nine owe nothing to the accelerometer's readings. */
enum {
    ROW_TURN = 0,
    ROW_GYRO_BIAS = 3,
    ROW_ACCEL_BIAS = 6,
    ROW_VELOCITY = 9,
    ROW_POSITION = 12,
    GYRO_ROWS = 9,
    PADDED_STATE = 16,
};

/* The columns of a linearised term: the changes of both states, then the residual. */
enum {
    TERM_LATER = STATE_SIZE,
    TERM_RESIDUAL = 2 * STATE_SIZE,
    TERM_STRIDE = 32,
};

typedef double StateMatrix[STATE_SIZE][PADDED_STATE];
typedef double InertialTerm[STATE_SIZE][TERM_STRIDE];

typedef struct {
    int64_t start_ns, end_ns;
    int64_t known_ns;            /* The newest sample at the time: what follows it was guessed. */
    Vec3d gyro_bias, accel_bias; /* That were taken off. Others are corrected for to first order. */
    Mat3d turn;                  /* These three are in the frame at the start, and leave gravity out. */
    Vec3d velocity, position;
    StateMatrix by_bias; /* Their derivatives: the gyro's bias in columns 0 to 2, the accelerometer's next. */
    StateMatrix covariance;
    ImuNoise noise; /* That it was last extended with. */
} Preintegration;

/* Empty, at a state's instant and with its biases. */
void preintegration_begin(Preintegration *sum, int64_t start_ns, const State *state);
/* `noise` may be NULL, if no covariance and no change of bias will be asked for. */
void preintegration_extend(Preintegration *sum, const ImuLog *log, const ImuNoise *noise, int64_t end_ns);

/* The state at its end. */
State preintegration_predict(const Preintegration *sum, const State *start);
/* Carries the covariance of a change of `start` to that of the predicted state. */
void preintegration_carry(const Preintegration *sum, const State *start, StateMatrix covariance);

/* The residual and its Jacobian, unweighted. */
void preintegration_linearize(const Preintegration *sum, const State *start, const State *end,
                              InertialTerm term);
/* Weighs them, so that each row has unit variance given those before it. */
bool preintegration_whiten(const Preintegration *sum, InertialTerm term);
