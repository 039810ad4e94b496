#include "gpu/paced.h"
#include "pointcloud/occupancy/insert_scan_kernel.h"

CUDA_PACED_ENTRY(trace_point, TraceArgs)
CUDA_ENTRY(update_brick, UpdateArgs)
