#include "gpu/entry.cuh"
#include "pointcloud/measure/surface_sample_kernel.h"

CUDA_ENTRY(sum_sampled_area, SampleArgs)
CUDA_ENTRY(weigh_element, SampleArgs)
CUDA_ENTRY(draw_from_surface, SampleArgs)
