#include "gpu/entry.cuh"
#include "pointcloud/segment/segment_kernel.h"

CUDA_ENTRY(draw_for_guesses, DrawArgs)
CUDA_ENTRY(mark_by_shape, InlierArgs)
