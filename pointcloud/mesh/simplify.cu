#include "gpu/entry.cuh"
#include "pointcloud/mesh/simplify_kernel.h"

CUDA_ENTRY(start_quadric, SimplifyArgs)
CUDA_ENTRY(start_vertex, SimplifyArgs)
CUDA_ENTRY(pin_vertex, SimplifyArgs)
CUDA_ENTRY(classify_vertex, SimplifyArgs)
CUDA_ENTRY(price_vertex, SimplifyArgs)
CUDA_ENTRY(offer_edge, SimplifyArgs)
CUDA_ENTRY(claim_edge, SimplifyArgs)
CUDA_ENTRY(settle_edge, SimplifyArgs)
CUDA_ENTRY(collapse_edge, SimplifyArgs)
CUDA_ENTRY(count_triangle, SimplifyArgs)
CUDA_ENTRY(pack_triangle, SimplifyArgs)
CUDA_ENTRY(mark_used, SimplifyArgs)
