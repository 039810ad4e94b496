/* Tells the projector's light from the scene. Stripes alone prove nothing, since blinds and planks have them
 * too: a pattern is what was not there a moment ago. */
#pragma once

#include "vio/tracker/tracks.h"

/* The share of the picture with stripes, all running one way, that the same parts of the scene lacked in the
 * earlier frame; 0 if it is no more than motion brings. Without one, `earlier` is NULL, and much of the
 * picture must be striped. */
float lighting_new_stripes(const FrameLayout *layout, const Tile *earlier, const Tile *later,
                           const TrackingLens *lens, const CameraStep *step);

/* How strongly the whole picture is striped one way, from 0 to 1, on the level that shows it most. */
float lighting_grain(const FrameLayout *layout, const Tile *tiles);

/* Whether some features grew much brighter or darker than the rest, as under stripes too wide for a tile. A
 * change of exposure scales all alike. */
bool lighting_is_uneven(const KltResult *results, uint32_t count);
