#include "gpu/paced.h"
#include "pointcloud/octree/nearest_lists_kernel.h"

#define SHORT_LIST_ENTRY(length, ...)                                               \
    PORTABLE void list_up_to_##length(const NearestLists *nearest, uint32_t item) { \
        list_packet(nearest, item, 1, length);                                      \
    }                                                                               \
    CUDA_PACED_ENTRY(list_up_to_##length, NearestLists, __VA_ARGS__)

SHORT_LIST_ENTRY(1)
SHORT_LIST_ENTRY(8)
SHORT_LIST_ENTRY(16, 3) /* Left to itself, nvcc saves registers for a fourth block, and is a tenth slower. */
SHORT_LIST_ENTRY(32)
SHORT_LIST_ENTRY(64)
CUDA_PACED_ENTRY(list_nearest, NearestLists)
