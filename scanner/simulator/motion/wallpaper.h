/* The pattern on a room's surfaces: overlapping patches of every size, so that it has corners from any
 * distance. It is filtered to each pixel's footprint, and so does not shimmer as the camera moves. */
#pragma once

#include "scanner/simulator/motion/room.h"

typedef struct Wallpaper Wallpaper;

/* NULL if memory is short. Release it with free. */
Wallpaper *wallpaper_create(void);

/* Fills the `albedo` of rays that have been cast. `spread` is the angle between neighbouring pixels. */
void wallpaper_shade(const Wallpaper *wallpaper, float texel_m, float spread, RoomRays *rays);
