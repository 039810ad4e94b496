/* Fusing views into a sparse truncated signed distance field (TSDF), and taking the surface out of it.
 *
 * A point's distance to its tangent plane is linear in its position and normal. So adding a view only adds
 * to integer sums in the voxels that its points fall in, and the distances follow from those sums when a
 * surface is asked for. Every run and both devices give the same bits. */
#pragma once

#include "pointcloud/fusion/cells.h"
#include "pointcloud/fusion/field.h"

typedef struct {
    Device *device;
    double voxel;      /* In the views' unit. If it was left to the data, 0 until a view has points. */
    Vec3d anchor;      /* Where the grid's indices are 0: near the first view. */
    float usual_sigma; /* Of the first view that has any; weights are relative to it. */
    uint32_t views;    /* That had points. */
    bool has_color;
    CellStore cells;
    DistanceField field; /* Empty while it is out of date. */
} Tsdf;

typedef struct {
    bool watertight;    /* Closes every hole, and marks what it adds in FILLED_COLUMN. */
    uint32_t triangles; /* Simplifies to at most so many; 0 keeps all. */
} MeshSettings;

/* Allocates nothing. A `voxel` of 0 becomes twice the spacing of the first view's points. */
Tsdf tsdf_start(Device *device, double voxel);
/* Accepts a zeroed one. */
void tsdf_free(Tsdf *tsdf);

/* Adds a view that is on the same device, organised or not. Its normals must face out of the material;
 * without that column, they are estimated on a copy. Sigma and colour are used if they are there. The pose
 * is in true coordinates. On failure the views so far are intact. `warnings` may be NULL. */
bool tsdf_add(Tsdf *tsdf, const Cloud *view, Pose tsdf_from_view, Warnings *warnings, Error *error);

/* Brings the distances up to date. The two below do so themselves. */
bool tsdf_update(Tsdf *tsdf, Error *error);

/* The surface so far, as a new cloud with normals and any colour: a point wherever it crosses a line of the
 * grid. Empty if there is none. More views may follow. */
bool tsdf_extract_cloud(Tsdf *tsdf, Cloud *cloud, Error *error);

/* The same as a new manifold mesh that faces outward, without crumbs. Fails if there is no surface. */
bool tsdf_extract_mesh(Tsdf *tsdf, const MeshSettings *settings, Cloud *mesh, Warnings *warnings,
                       Error *error);
