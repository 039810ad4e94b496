/* What a volume keeps of its views: sums over the points of each cell. A cell is a voxel together with one of
 * six facings, so that the two sides of a wall, or the faces at an edge, are never averaged. */
#pragma once

#include "pointcloud/cloud.h"
#include "pointcloud/fusion/blocks.h"
#include "pointcloud/fusion/cell_sums.h"

/* Start from {0}. */
typedef struct {
    Blocks blocks;
    CellBlock *layout; /* By block number. */
    CellSums *sums;
    uint32_t block_count; /* In `layout`. After a failure the table may hold more. */
    uint32_t count;
} CellStore;

/* How a view's points come to lie in the grid. */
typedef struct {
    Pose anchored_from_stored; /* From the view's origin to the grid's anchor, in the view's unit. */
    double voxel;
    float usual_sigma;
} Placement;

/* The view has normals. `off_grid` is how many points lay beyond GRID_REACH. */
bool cells_add(CellStore *cells, const Cloud *view, const Placement *placement, uint32_t *off_grid,
               Error *error);

void cells_free(CellStore *cells, Device *device);
