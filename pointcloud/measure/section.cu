#include "gpu/entry.cuh"
#include "pointcloud/measure/section_kernel.h"

CUDA_ENTRY(mark_slab_point, SectionArgs)
CUDA_ENTRY(mark_cut_triangle, SectionArgs)
CUDA_ENTRY(cut_triangle, SectionArgs)
