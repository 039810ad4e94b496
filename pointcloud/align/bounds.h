/* Where a view says that its part cannot be: under its table, or in space that its sensors saw through. It is
 * kept on the host, with a few samples to try against another view's. */
#pragma once

#include "pointcloud/align/contact.h"
#include "pointcloud/align/sketch.h"

enum {
    MOST_WITNESSES = 16
};

/* What one scan of a set saw. */
typedef struct {
    Sight sight; /* With its depths on the host. */
    Pose scan_from_set;
} Witness;

/* In the coordinates of the view's surface. */
typedef struct {
    uint32_t count;
    Vec3 positions[SKETCH_SAMPLES]; /* Of the part. */
    Vec3 normals[SKETCH_SAMPLES];   /* Their signs hold only for a set. */
    Backdrop table;
    Witness *witnesses; /* Only a set has them; a single scan's sight is tested on the device. */
    int witness_count;
    Vec3 *points; /* Of a set too: many more than the samples, and not averaged, to show where it ends. */
    uint32_t point_count;
} Bounds;

void bounds_from_sketch(Bounds *bounds, const Sketch *sketch, Backdrop table);
void bounds_free(Bounds *bounds);

/* From the coordinates of the moving surface to those of the fixed one. */
Pose contact_surface_pose(const Contact *contact);

Backdrop backdrop_moved(Backdrop table, Pose pose);
double backdrop_height(Backdrop table, Vec3d point);
/* Whether they are one plane, within `margin`, as far as `radius` from `middle`. */
bool backdrops_coincide(Backdrop a, Backdrop b, Vec3d middle, double radius, double margin);

/* The area of both parts that lies out of the other's bounds. */
double trespassing_area(const Bounds *fixed, const Bounds *moving, const Contact *contact);
