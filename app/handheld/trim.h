/* Where an outline passes over what lies behind it, a pixel mixes both. Its point is nearly right, but its
 * normal is not, and fusion would stand a flake on it. */
#pragma once

#include "pointcloud/cloud.h"

/* Drops the points of a reconstructed scan whose normals turn sharply from their neighbours', beside a gap
 * or at a grazing angle. Only their positions become NaN. */
void trim_outlines(Cloud *scan);
