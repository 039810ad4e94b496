/* Telling the part from the table's surface and from the background. These do not turn with the part, so they
 * would hold the views' alignment back and smear the mesh. Scans are in the first camera's frame. */
#pragma once

#include "scanner/turntable/glimpse.h"
#include "scanner/turntable/table_setup.h"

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

/* Leaves the points in the space, less specks, and without a grid. Fails if there are none. */
bool space_keep_part(const TableSpace *space, Cloud *cloud, Error *error);
