#pragma once

#include "pointcloud/cloud.h"

/* Evenly spread pixels of a scan, on the host: enough to find the space by. */
typedef struct {
    uint32_t count;
    Vec3 *points, *normals; /* NaN for a pixel without. */
    float *sigmas;
} Glimpse;

/* `scan` is as the reconstructor gives it. The caller calls glimpse_free, whatever the outcome. */
bool glimpse_take(const Cloud *scan, Glimpse *glimpse, Error *error);
void glimpse_free(Glimpse *glimpse);

/* A host copy of a column of floats; zeros if there is none. The caller frees it. NULL if memory is short. */
float *download_column(const Cloud *cloud, const ColumnType *type);
