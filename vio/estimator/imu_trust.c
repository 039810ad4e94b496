#include "vio/estimator/imu_trust.h"

/* Multiples of the stated densities. */
static const double FIRST_GYRO_FACTOR = 2.5;
static const double FIRST_ACCEL_FACTOR = 4.0;
static const double LEAST_FACTOR = 1.5;
static const double MOST_FACTOR = 50.0;
static const double GYRO_WALK_FACTOR = 2.0;

/* The excess errors are slow rather than white, so they add up to more than one term shows. */
static const double GYRO_MARGIN = 1.15;
static const double ACCEL_MARGIN = 1.25;

/* In degrees of freedom; a second of tracking brings about ten. */
static const double FIRST_WEIGHT = 8.0;
static const double MEMORY = 100.0;

static Misfit first_guess(double factor) {
    return (Misfit){factor * factor * FIRST_WEIGHT, FIRST_WEIGHT};
}

ImuTrust imu_trust_begin(const ImuNoise *stated) {
    return (ImuTrust){
        *stated,
        {first_guess(FIRST_GYRO_FACTOR / GYRO_MARGIN), first_guess(FIRST_ACCEL_FACTOR / ACCEL_MARGIN)}};
}

static void learn(Misfit *seen, Misfit misfit, double assumed_factor) {
    if (misfit.redundancy > 0.0 && isfinite(misfit.squares)) {
        const double kept = 1.0 - misfit.redundancy / MEMORY;
        const double squares = MIN(misfit.squares, 25.0 * misfit.redundancy); /* One knock is no new habit. */
        seen->squares = kept * seen->squares + squares * assumed_factor * assumed_factor;
        seen->redundancy = kept * seen->redundancy + misfit.redundancy;
    }
}

void imu_trust_learn(ImuTrust *trust, const ImuNoise *assumed, const ImuMisfit *misfit) {
    learn(&trust->seen.gyro, misfit->gyro, assumed->gyro_noise / trust->stated.gyro_noise);
    learn(&trust->seen.accel, misfit->accel, assumed->accel_noise / trust->stated.accel_noise);
}

static double factor_of(Misfit seen, double margin) {
    const double factor = margin * sqrt(seen.squares / seen.redundancy);
    return CLAMP(factor, LEAST_FACTOR, MOST_FACTOR);
}

ImuNoise imu_trust_noise(const ImuTrust *trust) {
    ImuNoise noise = trust->stated;
    noise.gyro_noise *= factor_of(trust->seen.gyro, GYRO_MARGIN);
    noise.accel_noise *= factor_of(trust->seen.accel, ACCEL_MARGIN);
    noise.gyro_walk *= GYRO_WALK_FACTOR;
    return noise;
}
