/* Finding a shot's pose on the model so far. Both functions fill the record's verdict, and for SHOT_FUSED its
 * pose and figures. */
#pragma once

#include "app/handheld/status.h"
#include "pointcloud/align/view.h"

/* Standard deviations, along and about each axis. */
typedef struct {
    Pose model_from_scanner;
    double shift_mm, turn_rad;
    double depth_mm; /* Of the scene. */
} PoseGuess;

/* By ICP from the guess, which decides whatever the surface leaves open. */
bool place_near(const AlignView *model, const AlignView *shot, const PoseGuess *guess, ShotRecord *record,
                Error *error);

/* By shape alone; what could lie elsewhere too is not found. `up`, in the scanner's frame, must come to point
 * along the model's z. */
bool place_anywhere(const AlignView *model, const AlignView *shot, Vec3d up, ShotRecord *record,
                    Error *error);
