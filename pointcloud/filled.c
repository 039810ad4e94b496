#include "pointcloud/filled.h"

const ColumnType FILLED_COLUMN = {"filled", SCALAR_U8, 1};
