/* An IMU with white noise, and biases that wander. */
#pragma once

#include "base/random.h"
#include "scanner/simulator/motion/route.h"

#define SIMULATED_GRAVITY 9.81

typedef struct {
    double rate_hz;
    double gyro_noise, gyro_walk, accel_noise, accel_walk; /* Continuous-time densities. */
    Vec3d gyro_bias, accel_bias;                           /* As they are now. */
    Random random;
} SimulatedImu;

/* The noise that EuRoC states for its ADIS16448, and biases of the size that it shows there. */
SimulatedImu simulated_imu(uint32_t seed);

typedef struct {
    Vec3d gyro, accel;
} ImuReading;

/* Lets the biases wander for one period, and measures. */
ImuReading simulated_imu_read(SimulatedImu *imu, const Kinematics *kinematics);
