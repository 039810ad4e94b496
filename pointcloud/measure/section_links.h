/* A section before it is put in order: points, and the links between them. */
#pragma once

#include "gpu/scratch.h"
#include "pointcloud/measure/section.h"

typedef struct {
    uint32_t from, to;
} SectionLink;

/* In host memory, which the scratch of the CPU device holds. */
typedef struct {
    Scratch *on_host;
    Vec3 *points; /* From the cloud's origin. */
    uint32_t point_count;
    SectionLink *links;
    uint32_t link_count;
} SectionLinks;

/* In these two, the plane's point is from the cloud's origin. */
bool link_mesh_section(const Cloud *mesh, CuttingPlane plane, SectionLinks *links, double *filled_length,
                       Error *error);
bool link_cloud_section(const Cloud *cloud, CuttingPlane plane, SectionLinks *links, double *step,
                        Error *error);
