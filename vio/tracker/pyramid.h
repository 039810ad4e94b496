/* Grey image pyramids on the device. */
#pragma once

#include "base/image.h"
#include "gpu/scratch.h"
#include "vio/tracker/pyramid_kernel.h"

Pyramid pyramid_create(Scratch *memory, uint32_t width, uint32_t height);

/* `image` has 8 or 16 bits, and its pixels on the device. Squares of `binning` pixels a side become the
 * pixels of the first level. */
void pyramid_build(Device *device, const Pyramid *pyramid, const Image *image, uint32_t binning);
