#include "app/viewer/raster/cells_kernel.h"
#include "app/viewer/raster/resolve_kernel.h"
#include "gpu/paced.h"

CUDA_PACED_ENTRY(draw_splat, SplatArgs)
CUDA_PACED_ENTRY(blend_splat, SplatArgs)
CUDA_ENTRY(draw_small_solid, SolidArgs)
CUDA_ENTRY(draw_large_solids, SolidArgs)
CUDA_PIXEL_ENTRY(resolve_sample, ResolveArgs)
CUDA_ENTRY(mark_cell, MarkCellArgs)
CUDA_ENTRY(outline_edge, OutlineArgs)
