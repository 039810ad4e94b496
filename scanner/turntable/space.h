/* Telling the part from the table's surface and from the background. These do not turn with the part, so they
 * would hold the views' alignment back and smear the mesh. Scans are in the first camera's frame. */
#pragma once

#include "pointcloud/cloud.h"
#include "scanner/turntable/table_setup.h"

/* Evenly spread pixels of a scan, on the host: enough to find the space by. */
typedef struct {
    uint32_t count;
    Vec3 *points, *normals; /* NaN for a pixel without. */
    float *sigmas;
} Glimpse;

/* `scan` is as the reconstructor gives it. The caller calls glimpse_free, whatever the outcome. */
bool glimpse_take(const Cloud *scan, Glimpse *glimpse, Error *error);
void glimpse_free(Glimpse *glimpse);

/* About a known axis, from a scan of the empty table. */
bool space_of_empty_table(const Glimpse *empty, TableAxis axis, TableSpace *space, Error *error);

/* A calibrated table's space is known from the start. Any other's follows from the first two scans: the part
 * is what has moved, and the table is the plane at its foot. */
typedef struct {
    bool is_known;
    TableSpace space;
    Glimpse first; /* The caller frees it. */
} SpaceFinder;

SpaceFinder space_finder(const TableSetup *setup);
/* Give it each scan as the reconstructor gives it. Fails if nothing has moved. */
bool space_learn(SpaceFinder *finder, const Cloud *scan, Error *error);

/* Leaves the points in the space, without a grid. On failure the cloud is as it was. */
bool space_crop(const TableSpace *space, Cloud *cloud, Error *error);
