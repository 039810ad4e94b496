#define WIDE_KERNELS
#include "vio/tracker/klt.h"

#include "gpu/kernel.h"

KERNEL(klt, klt_track, KltArgs)

void klt_track_all(Device *device, const KltArgs *args, uint32_t count) {
    if (device_is_cuda(device)) {
        const LaunchShape shape = {.blocks_x = count, .threads_x = WARP_THREADS};
        LAUNCH_SHAPED(klt_track, device, shape, count, args);
    } else {
        LAUNCH(klt_track, device, count, args);
    }
}
