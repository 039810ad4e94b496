/* Tracks features from one pyramid to another. */
#pragma once

#include "gpu/device.h"
#include "vio/tracker/klt_kernel.h"

void klt_track_all(Device *device, const KltArgs *args, uint32_t count);
