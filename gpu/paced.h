/* Kernels whose items may take any time, such as walks through a tree. Windows resets a GPU that spends two
 * seconds in one launch, so these watch the GPU's clock: once a slice of time is over no further block
 * starts, and the host launches the rest. A launch then lasts a slice and one block, on any card. Where one
 * item may take seconds, its loops call mind_watchdog.
 *
 *   scale.cu   CUDA_PACED_ENTRY(scale_point, ScaleArgs)
 *   scale.c    KERNEL(scale, scale_point, ScaleArgs) ... LAUNCH_PACED(scale_point, device, count, &args);
 */
#pragma once

#include "gpu/block.h"
#include "gpu/pace.h"

#ifdef __CUDACC__

#include "gpu/entry.cuh"

constexpr uint32_t OUT_OF_TIME = UINT32_MAX;

/* Blocks start in no promised order, so each draws its number. */
PORTABLE uint32_t draw_block(Pacing pacing) {
    const uint64_t now_ns = gpu_clock_ns();
    if (is_watched()) {
        *block_watch = {&pacing.pace->gave_up, now_ns + pacing.patience_ns};
    }
    volatile Pace *pace = pacing.pace;
    const uint64_t deadline_ns = pace->deadline_ns;
    if (deadline_ns == 0) {
        pace->deadline_ns = now_ns + pacing.slice_ns;
    } else if (now_ns >= deadline_ns) {
        pace->is_unfinished = true;
        return OUT_OF_TIME;
    }
    return atomicAdd(&pacing.pace->next_block, 1);
}

/* A thread for each item, which runs `name(&args, i)`. A third argument says how many blocks a
 * multiprocessor must hold at once. */
#define CUDA_PACED_ENTRY(name, Args, ...)                                                            \
    extern "C" __global__ void __launch_bounds__(THREADS_PER_BLOCK __VA_OPT__(, ) __VA_ARGS__)       \
        name##_entry(const __grid_constant__ Args args, const uint32_t count, const Pacing pacing) { \
        await_previous_kernel();                                                                     \
        __shared__ uint32_t block;                                                                   \
        if (threadIdx.x == 0) {                                                                      \
            block = pacing.pace ? draw_block(pacing) : blockIdx.x;                                   \
        }                                                                                            \
        __syncthreads();                                                                             \
        const uint32_t i = block * THREADS_PER_BLOCK + threadIdx.x;                                  \
        if (block != OUT_OF_TIME && i < count) {                                                     \
            name(&args, i);                                                                          \
        }                                                                                            \
    }

#else

#include "gpu/kernel.h"

/* Like device_launch, but it may wait for the stream. If a thread gives up, that is a failure that
 * device_recover forgets. */
void device_launch_paced(Device *device, const Kernel *kernel, uint32_t count, const void *args);

#define LAUNCH_PACED(name, device, count, args) \
    device_launch_paced(device, &name##_kernel, count, name##_checked(args))

#endif
