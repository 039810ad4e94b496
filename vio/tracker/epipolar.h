/* Finds the features that do not move as a rigid scene would. */
#pragma once

#include "vio/features.h"

/* A feature's rays in two frames, as x/z and y/z. */
typedef struct {
    Vec2 earlier, later;
} RayPair;

/* Two-point RANSAC for the direction of travel, given the gyro's turn; then both are refined, since the turn
 * may hold a bias or a time offset. The same pairs always give the same answer. At most MAX_FEATURES; of too
 * few to judge, all are inliers. Returns the refined turn. */
Mat3d epipolar_find_inliers(const RayPair *pairs, uint32_t count, Mat3d later_from_earlier, double focal_px,
                            bool *is_inlier);
