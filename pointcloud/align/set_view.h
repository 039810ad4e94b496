/* The views of a group as one. */
#pragma once

#include "pointcloud/align/assembly.h"

/* In the group's frame, without the table, and bounded by all that its scans saw. Its normals are on the
 * group's side times `*sign`. NULL on failure. */
AlignView *set_view_create(const Assembly *assembly, int group, float *sign, Error *error);
