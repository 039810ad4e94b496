/* Refining the pose of one view against another: robust point-to-plane ICP, from coarse to fine.
 *
 * Poses take true coordinates (origin + position) of the moving cloud to those of the fixed one. A small
 * motion is six numbers in the moving cloud's frame, and acts first: a rotation vector in radians about that
 * frame's (0, 0, 0), then a shift. So the changed pose is fixed_from_moving * {mat3d_rotation(first three),
 * last three}. */
#pragma once

#include "pointcloud/align/view.h"

/* The inverse covariance of such a motion. */
typedef struct {
    double at[6][6];
} PoseInformation;

/* Start from {0}. */
typedef struct {
    double reach; /* How far the start may be off, in the clouds' unit; 0 for a fifth of their radius. */
    uint32_t iterations;          /* At most; 0 for 40. */
    bool never_stops_early;       /* Nor does it thin the samples while the pose is rough: for timing. */
    const PoseInformation *prior; /* How well the starting pose is known; or NULL. */
} IcpSettings;

/* A motion that the shared surface does not resist, in the fixed cloud's frame. */
typedef struct {
    bool is_turn;
    Vec3d direction; /* Of the shift, or of the turn's axis; of unit length. */
    Vec3d through;   /* A point on that axis. */
} Slip;

typedef struct {
    Pose fixed_from_moving;
    double overlap;              /* The share of the moving view that lies on the fixed one, from 0 to 1. */
    double rms;                  /* Of that share's distances from the fixed surface; NaN if there is none. */
    PoseInformation information; /* From the surfaces alone, so it is zero along the slides. */
    int slide_count; /* 3 for a plane or sphere, 2 for a cylinder. The pose is not moved that way. */
    Slip slides[6];
    uint32_t iterations;
} IcpResult;

/* Both views are on one device, which iterates without the host. `settings` may be NULL. Views that do not
 * meet are no failure: they keep the starting pose, with an overlap of 0. */
bool align_icp(const AlignView *fixed, const AlignView *moving, Pose start, const IcpSettings *settings,
               IcpResult *result, Error *error);
