/* Features and cutting planes as people type them. Both readers fail with an ERROR_USAGE. */
#pragma once

#include "pointcloud/measure/find_features.h"
#include "pointcloud/measure/section.h"

enum {
    MAX_PART_FEATURES = 64
};

/* Any number of "cylinder@10,0,5", "10,0,5" and "plane", with spaces or semicolons between. */
bool feature_requests_parse(const char *text, FeatureRequest requests[MAX_PART_FEATURES], int *count,
                            Error *error);

/* "z=12.5"; "z", through `middle`; or a point and a normal, "X,Y,Z,NX,NY,NZ". */
bool cutting_plane_parse(const char *text, Vec3d middle, CuttingPlane *plane, Error *error);
