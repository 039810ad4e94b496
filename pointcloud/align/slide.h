/* A scan that looks squarely at a block sees nothing that resists a shift along it, but it does see where the
 * block ends. */
#pragma once

#include "pointcloud/align/evidence.h"

/* Shifts the contact along a direction to where its two surfaces end together, if that is about a grain away
 * or less. */
bool centre_slide(Device *device, Contact *contact, Vec3d direction, Error *error);
