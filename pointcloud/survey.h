/* What a sample of a cloud's points says about its scale. */
#pragma once

#include "pointcloud/cloud.h"

typedef struct {
    uint32_t finite; /* Of the whole cloud. Without any, all the rest is 0. */
    Vec3d middle;    /* The median of each coordinate, in true coordinates. */
    double sigma;    /* The median; 0 if there is none. */
} Survey;

bool cloud_survey(const Cloud *cloud, Survey *survey, Error *error);

/* The median side of the square of surface that a point has to itself. Repeated points count once. Fails if
 * all are at one place. */
bool cloud_spacing(const Cloud *cloud, double *spacing, Error *error);

/* A quantile of a sample of floats on the device, leaving out NaN; NaN if that leaves none. */
double sampled_quantile(Device *device, const float *values, uint32_t count, double fraction);

/* False also for a column of zeros or NaN, which programs write for normals that they do not have. */
bool cloud_has_normals(const Cloud *cloud);
