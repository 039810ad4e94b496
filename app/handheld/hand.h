/* The scanner's motion over a fraction of a second, at the IMU's rate. */
#pragma once

#include "app/handheld/rig.h"
#include "vio/estimator/imu_log.h"
#include "vio/motion.h"

/* Integrates the IMU from `motion`, forwards or back. The log must not be empty. */
Motion hand_carry(const ImuLog *log, Motion motion, int64_t time_ns);

/* What the IMU alone can tell at `until_ns`: that the hand is taken to have gone nowhere since `from_ns`.
 * That leaves its tremor, and which way is up. */
Motion hand_at_rest(const ImuLog *log, int64_t from_ns, int64_t until_ns);

typedef struct {
    int64_t middle_ns;
    Pose world_from_scanner; /* At that instant, in millimetres. */
    double reach_mm;         /* The farthest that it moved from there, or that it saw the scene move. */
} Sweep;

/* Over rising instants, with a scene at this depth. `moved_from_still` gets a pose for each; it may be NULL.
 */
Sweep hand_sweep(const ImuLog *log, const HandheldRig *rig, Motion known, const int64_t *times_ns,
                 uint32_t count, double depth_mm, Pose *moved_from_still);
