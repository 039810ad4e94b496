/* A board's points in space at each stop, numbered alike throughout. */
#pragma once

#include "scanner/turntable/axis.h"

typedef struct {
    int count;                 /* Of the stops at which the board was found. */
    int stops[MAX_AXIS_STOPS]; /* Their places among all. */
    int point_count;
    Vec3d *points;              /* Stop by stop; NaN where a projector gave none. */
    Pose steps[MAX_AXIS_STOPS]; /* From the stop before; unset for the first. */
} BoardTrack;

/* Passes over the stops that `is_left_out` marks. The caller frees `points`, whatever the outcome. */
bool board_track(const Rig *rig, const Board *board, const AxisStop *stops, const bool *is_left_out,
                 int count, BoardTrack *track, Warnings *warnings, Error *error);

static inline Vec3d *track_points(const BoardTrack *track, int stop) {
    return track->points + (size_t)stop * (size_t)track->point_count;
}
