/* RANSAC with local optimisation, on a sample of a cloud: the host guesses and refines; the device counts. */
#pragma once

#include "base/random.h"
#include "pointcloud/segment/segment.h"

/* `sample` is on the CPU, and finite. `best` has no inliers unless a shape scores above `score_to_beat`. */
bool ransac(Device *device, const Cloud *sample, const SegmentSettings *settings, double score_to_beat,
            Random *random, ShapeFit *best, Error *error);
