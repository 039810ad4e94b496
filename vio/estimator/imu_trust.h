/* How noisy the IMU is in use. Its stated densities were measured at rest; in motion, vibration and errors of
 * scale and alignment add several times as much. The residuals of its terms show how much (variance component
 * estimation). */
#pragma once

#include "vio/sensors.h"

/* Whitened residuals of one sensor in one term. */
typedef struct {
    double squares;
    double redundancy; /* What they would sum to, if the assumed noise were right. */
} Misfit;

typedef struct {
    Misfit gyro, accel;
} ImuMisfit;

/* Fading sums, in units of the stated variances. */
typedef struct {
    ImuNoise stated;
    ImuMisfit seen;
} ImuTrust;

ImuTrust imu_trust_begin(const ImuNoise *stated);
/* `assumed` is the noise that the term was whitened with. */
void imu_trust_learn(ImuTrust *trust, const ImuNoise *assumed, const ImuMisfit *misfit);
ImuNoise imu_trust_noise(const ImuTrust *trust);
