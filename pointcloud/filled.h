/* The mark on surface that no scan saw, and that was made up to close a mesh. */
#pragma once

#include "pointcloud/cloud.h"

/* "filled": one uint8_t per vertex, 1 if filled and 0 if measured. A triangle is filled if any corner is. */
extern const ColumnType FILLED_COLUMN;
