/* The inside of an AlignView. */
#pragma once

#include "gpu/scratch.h"
#include "pointcloud/align/bounds.h"
#include "pointcloud/align/view.h"

struct AlignView {
    Scratch memory;
    Surface surface;
    Vec3d centre;  /* The true coordinates that the surface's are measured from. */
    bool is_sided; /* Its normals are known to point outwards. Otherwise they only agree with each other. */
    bool is_set;   /* Made by set_view_create. */
    Bounds bounds;
};

/* As align_view_create, but faces are ignored. */
AlignView *view_of_points(const Cloud *cloud, const AlignViewSettings *settings, bool may_have_table,
                          Error *error);

/* The true coordinates of the surface's middle. */
Vec3d view_pivot(const AlignView *view);

/* The part without its table, at one point with a normal for each voxel: as a cloud, and as a surface that
 * lives in `memory`. The caller frees the cloud, whatever the outcome. */
bool view_coarsen(const AlignView *view, double voxel, Scratch *memory, Cloud *cloud, Surface *surface,
                  Error *error);
