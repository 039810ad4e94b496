#include "gpu/entry.cuh"
#include "pointcloud/align/samples_kernel.h"

CUDA_ENTRY(draw_point, DrawArgs)
CUDA_ENTRY(describe_sample, DescribeArgs)
CUDA_ENTRY(pick_sample, SketchArgs)
CUDA_ENTRY(settle_sample, SettleArgs)
CUDA_ENTRY(count_hidden, HiddenArgs)
CUDA_ENTRY(export_part, PartArgs)
