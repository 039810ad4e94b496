#include "app/handheld/trim.h"

#include "app/handheld/trim_kernel.h"
#include "gpu/kernel.h"

PIXEL_KERNEL(trim, trim_pixel, TrimArgs)

void trim_outlines(Cloud *scan) {
    const TrimArgs args = {cloud_positions(scan), cloud_column(scan, &NORMAL_COLUMN), (int32_t)scan->width,
                           (int32_t)scan->height};
    LAUNCH_PIXELS(trim_pixel, scan->device, scan->width, scan->height, &args);
}
