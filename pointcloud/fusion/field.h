/* The signed distances near the surface, from the cells' sums. */
#pragma once

#include "pointcloud/fusion/cells.h"
#include "pointcloud/fusion/nodes.h"

/* Start from {0}. */
typedef struct {
    Blocks blocks;
    FieldNode *nodes;
    Signs *signs;
    uint32_t room; /* For so many blocks in those two. */
} DistanceField;

/* Into an empty field, which on failure is left empty. */
bool field_compute(DistanceField *field, Device *device, const CellStore *cells, Error *error);
void field_free(DistanceField *field, Device *device);

FieldNodes field_nodes(const DistanceField *field);
/* How many items a kernel over the nodes of so many blocks has. */
uint32_t field_items(const Device *device, uint32_t blocks);
