#include "app/tracking/feature_walk.h"

static const double TRACK_LIFE_S = 4.0;

void feature_walk_begin(FeatureWalk *walk, const WalkSettings *settings, uint32_t features, double noise_px) {
    *walk = (FeatureWalk){
        .settings = *settings,
        .landmarks = {.count = features,
                      .noise_px = noise_px,
                      .loss = 1.0 / (TRACK_LIFE_S * settings->frame_rate_hz),
                      .random = {settings->seed}},
    };
}

bool feature_walk_advance(FeatureWalk *walk, Estimator *estimator) {
    WalkSettings *settings = &walk->settings;
    if (walk->frames_taken == walk_frame_count(settings)) {
        return false;
    }
    walk_features(settings, walk->frames_taken++, &walk->landmarks, &walk->frame);
    for (;; walk->samples_taken++) {
        const double time_s = (double)walk->samples_taken / settings->imu.rate_hz;
        const int64_t time_ns = settings->start_ns + llround(1e9 * time_s);
        if (time_ns > walk->frame.time_ns) {
            return true;
        }
        const Kinematics kinematics = settings->route.at(&settings->route, time_s);
        const ImuReading reading = simulated_imu_read(&settings->imu, &kinematics);
        if (time_s <= walk->imu_gap_s[0] || time_s >= walk->imu_gap_s[1]) {
            estimator_add_imu(estimator, &(ImuSample){time_ns, reading.gyro, reading.accel});
        }
    }
}
