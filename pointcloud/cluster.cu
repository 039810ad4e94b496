#include "gpu/paced.h"
#include "pointcloud/cluster_kernel.h"

CUDA_ENTRY(seed_cluster, ClusterArgs)
CUDA_PACED_ENTRY(link_cluster, ClusterArgs)
