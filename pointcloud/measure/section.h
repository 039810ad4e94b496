/* Where a plane cuts a mesh or a cloud, as polylines. */
#pragma once

#include "pointcloud/cloud.h"

enum {
    MAX_SECTION_LINES = 20000
};

typedef struct {
    Vec3d point; /* In true coordinates. */
    Vec3d normal;
} CuttingPlane;

typedef struct {
    uint32_t first, count; /* Of the section's points. A closed line does not repeat its first. */
    bool is_closed;
    bool is_hole; /* Closed, and within an odd number of other closed lines. */
    double length;
    double area; /* 0 unless it is closed. */
} Polyline;

typedef struct {
    CuttingPlane plane; /* With a unit normal. */
    /* The axes of a drawing, which is seen from where the normal points: x and y across z, y and z across x,
     * and z and x across y. */
    Vec3d right, up;
    Vec3d *points; /* In true coordinates, and host memory. */
    uint32_t point_count;
    Polyline *lines; /* Longest first. */
    uint32_t line_count;
    double length;
    double filled_length; /* Of that, across filled surface. */
    double area;          /* Within the closed lines, less the holes. */
    double step;          /* Of a cloud's section, how far apart the points are; 0 for a mesh. */
} Section;

/* A mesh's section is exact. A vertex on the plane counts as on the side that the normal points to. A cloud's
 * runs through the means of small groups of points near the plane, and so rounds corners. Free the section
 * whatever the outcome. */
bool section_cut(const Cloud *cloud, CuttingPlane plane, Section *section, Error *error);
void section_free(Section *section);

/* Where the drawing has a point: its x is to the right, and its y up. */
Vec3d section_drawn_at(const Section *section, uint32_t point);
