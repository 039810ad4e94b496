/* Turns raw frames into grey ones. Samples are stretched to the whole range of their type. Colour becomes
 * (R + 2 G + B) / 4, which for Bayer is centred on each pixel, and is saturated wherever one of its samples
 * is.
 */
#pragma once

#include "gpu/device.h"
#include "scanner/camera/pixel_format.h"

/* On the host's cores. False if `data` is too short. */
bool raw_frame_unpack(const RawFrame *raw, void *grey);

/* Queues the same for a whole frame whose `data` is on the device, as `grey` is. */
void raw_frame_unpack_on(Device *device, const RawFrame *raw, void *grey);

/* For raw_sample and grey_sample, which read single pixels. `grey` is left NULL. */
UnpackArgs raw_frame_reader(const RawFrame *raw);
