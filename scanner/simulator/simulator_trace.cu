#include "gpu/paced.h"
#include "scanner/simulator/trace_kernel.h"

CUDA_ENTRY(aim_ray, TraceArgs)
CUDA_PACED_ENTRY(trace_center, TraceArgs)
CUDA_PACED_ENTRY(gather_pixel, TraceArgs)
CUDA_PACED_ENTRY(tell_truth, TruthArgs)
