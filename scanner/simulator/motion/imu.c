#include "scanner/simulator/motion/imu.h"

SimulatedImu simulated_imu(uint32_t seed) {
    return (SimulatedImu){
        .rate_hz = 200.0,
        .gyro_noise = 1.6968e-4,
        .gyro_walk = 1.9393e-5,
        .accel_noise = 2.0e-3,
        .accel_walk = 3.0e-3,
        .gyro_bias = {-0.003, 0.02, 0.075},
        .accel_bias = {-0.025, 0.12, 0.07},
        .random = random_stream(seed, UINT64_MAX),
    };
}

static Vec3d disturb(Vec3d vector, double sigma, Random *random) {
    vector.x += sigma * random_normal(random);
    vector.y += sigma * random_normal(random);
    vector.z += sigma * random_normal(random);
    return vector;
}

ImuReading simulated_imu_read(SimulatedImu *imu, const Kinematics *kinematics) {
    const double root_rate = sqrt(imu->rate_hz);
    const Vec3d force = mat3d_apply(mat3d_transpose(kinematics->world_from_imu.rotation),
                                    vec3d_add(kinematics->acceleration, vec3d(0, 0, SIMULATED_GRAVITY)));
    imu->gyro_bias = disturb(imu->gyro_bias, imu->gyro_walk / root_rate, &imu->random);
    imu->accel_bias = disturb(imu->accel_bias, imu->accel_walk / root_rate, &imu->random);
    ImuReading reading;
    reading.gyro =
        disturb(vec3d_add(kinematics->rate, imu->gyro_bias), imu->gyro_noise * root_rate, &imu->random);
    reading.accel = disturb(vec3d_add(force, imu->accel_bias), imu->accel_noise * root_rate, &imu->random);
    return reading;
}
