/* What a run has not seen yet, and from where it could: an occupancy map of its shots, and rays cast through
 * it towards candidate viewpoints. */
#pragma once

#include "app/handheld/status.h"
#include "pointcloud/occupancy/occupancy.h"
#include "scanner/moving/light_fan.h"

typedef struct {
    Pose model_from_scanner;
    double depth_mm; /* Of its scene. */
} Viewpoint;

/* Start from the first two fields. */
typedef struct {
    Rig rig;
    double new_view_degrees;

    OccupancyMap map;
    Viewpoint *taken;
    uint32_t taken_count;
    Cloud unseen;
} Guide;

void guide_free(Guide *guide);

/* Whether it differs from every shot so far: in its direction, or by that angle in where it is aimed. */
bool guide_is_new(const Guide *guide, Viewpoint view);

/* The share of a shot's points that lie well behind known surface, where the scanner could not have seen
 * them. */
bool guide_hidden_share(const Guide *guide, const LitPoint *points, uint32_t count, Pose model_from_scanner,
                        double *share, Error *error);

/* Adds a shot, which is in the scanner's frame, and brings `unseen` and `next` up to date. */
bool guide_add(Guide *guide, const Cloud *shot, Viewpoint view, NextView *next, Error *error);
