/* The window's landmarks: their birth from tracks, their sightings, and their end. */
#pragma once

#include "vio/estimator/window.h"
#include "vio/features.h"

/* Adds the newest frame's sightings. `triangulates` if its pose is already good. */
void landmarks_add_frame(Window *window, const FeatureFrame *frame, bool triangulates);

/* Takes a frame's sightings away and closes the gap, before the frame itself goes. */
void landmarks_remove_frame(Window *window, int frame);

/* After a solve: learns the image noise and the depths, and drops what does not fit. */
void landmarks_review(Window *window, const LandmarkFit *fits);

/* How many tie the newest frame to an earlier one. */
int landmarks_shared(const Window *window);
/* How many of those go on in the frame that comes next. */
int landmarks_continued(const Window *window, const FeatureFrame *next);
/* How many the frame saw. */
int landmarks_seen(const Window *window, int frame);
/* By how much the shift between two frames moves a landmark at the typical depth. */
double landmarks_parallax_px(const Window *window, int frame, int other);
