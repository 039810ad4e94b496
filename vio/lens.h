/* Between the tracking camera's pixels and its rays. */
#pragma once

#include "vio/sensors.h"

/* The pixel that sees a point in the camera's frame; it may lie outside the image. NaN for a point behind the
 * camera, or so far off the axis that the model has folded back. */
Vec2 tracking_lens_project(const TrackingLens *lens, Vec3d point);

/* The pixel's ray, as x/z and y/z. NaN where the model has no inverse, and beyond 80 degrees from the axis.
 */
Vec2 tracking_lens_unproject(const TrackingLens *lens, Vec2 pixel);
