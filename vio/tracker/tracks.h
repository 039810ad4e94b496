/* The features that are being followed. Pixels here are those of the pyramid's first level, and so is `lens`.
 */
#pragma once

#include "vio/lens.h"
#include "vio/tracker/flow.h"

enum {
    HISTORY = 6 /* The frames over which tracks must also fit the scene. */
};

typedef struct {
    Feature feature;
    Vec2 past_rays[HISTORY]; /* By age, modulo HISTORY. */
    Vec2 parallax_per_s;     /* How its ray last moved, beyond what the gyro explained. */
    Mat2 anchor_shape;
    uint32_t anchor; /* Its place among the Flow's anchors. */
    bool renews_anchor;
} Track;

typedef struct {
    Track tracks[MAX_FEATURES]; /* By rising id. */
    uint32_t count;
    uint32_t next_id;
    Mat3d turns[HISTORY]; /* The last frames' later_from_earlier, newest first. */
} Tracks;

/* From the frame that the tracks stand in to the new one. */
typedef struct {
    Mat3d later_from_earlier;
    double seconds;
} CameraStep;

/* A job for each track. */
void tracks_predict(const Tracks *tracks, const TrackingLens *lens, const CameraStep *step, KltJob *jobs);

/* Moves the tracks to the new frame, and ends those that were lost or move unlike the scene. */
void tracks_update(Tracks *tracks, const TrackingLens *lens, const CameraStep *step,
                   const KltResult *results);

typedef struct {
    Vec2 pixel;
    float score;
    float
        clearance_squared; /* From the nearest track. It starts infinite, or 0 if the corner is of no use. */
} Corner;

typedef struct {
    int32_t columns, rows;
    Corner *corners;     /* One for each cell. */
    uint32_t *shortlist; /* Room for as many. */
} CornerGrid;

/* Ends the younger of tracks that have run together, and starts new ones at the best corners where the
 * picture has fewest, up to `wanted` in all. */
void tracks_replenish(Tracks *tracks, const TrackingLens *lens, CornerGrid *grid, uint32_t wanted);
