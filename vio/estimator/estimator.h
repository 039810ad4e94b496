/* The sliding-window estimator: feature tracks and IMU samples in, motion out. */
#pragma once

#include "gpu/device.h"
#include "vio/features.h"
#include "vio/motion.h"
#include "vio/sensors.h"

typedef struct Estimator Estimator;

typedef struct {
    uint32_t window;           /* Keyframes, from 2 to 20. More are steadier, and slower. */
    bool estimates_extrinsics; /* Else the rig's imu_from_camera is taken as exact. */
    /* Multiplies by cuBLAS and factorises by cuSOLVER, on a GPU where they are installed. */
    bool uses_cuda_libraries;
} EstimatorSettings;

extern const EstimatorSettings DEFAULT_ESTIMATOR;

Estimator *estimator_create(Device *device, const SensorRig *rig, const EstimatorSettings *settings,
                            Error *error);
/* Accepts NULL. */
void estimator_destroy(Estimator *estimator);

/* In rising time. Gaps are bridged, with the uncertainty that they bring. */
void estimator_add_imu(Estimator *estimator, const ImuSample *sample);
/* In rising time, after the samples up to the frame's instant, if there are any. Gives the motion at that
 * instant. It fails only if the device does. */
bool estimator_add_frame(Estimator *estimator, const FeatureFrame *frame, Motion *motion, Error *error);

/* The last frame's motion, carried by the IMU to `time_ns`, or to the newest sample if that is sooner. */
Motion estimator_predict(const Estimator *estimator, int64_t time_ns);
/* With the time offset and the extrinsics as now estimated. */
SensorRig estimator_rig(const Estimator *estimator);
/* Whether cuBLAS and cuSOLVER were asked for, and found. */
bool estimator_uses_cuda_libraries(const Estimator *estimator);
