#include "gpu/paced.h"
#include "pointcloud/measure/reference_kernel.h"

CUDA_ENTRY(weigh_corners, PseudonormalArgs)
CUDA_ENTRY(sum_edge_normal, PseudonormalArgs)
CUDA_ENTRY(key_probe, ProbeArgs)
CUDA_PACED_ENTRY(probe_mesh, ProbeArgs)
CUDA_PACED_ENTRY(probe_cloud, ProbeArgs)
