/* The top and the bottom of a machined part may share only upright walls, which leave the height open. */
#pragma once

#include "pointcloud/align/align.h"
#include "pointcloud/align/bounds.h"

enum {
    MOST_SEATS = 3
};

typedef struct {
    double shift; /* Of the moving view, along the open direction. */
    SeamHold hold;
} Seat;

/* The shifts at which a face lies on the other view's table, or at which the two views end together. Returns
 * their number. */
int find_seats(const Bounds *fixed, const Bounds *moving, const Contact *contact, Vec3d direction,
               Seat seats[MOST_SEATS]);

/* The share of the moving view that is a wall along the direction, in line with one of the fixed view. The
 * two ends of a hole are in line, though neither view saw the other's. */
double aligned_wall_share(const Bounds *fixed, const Bounds *moving, const Contact *contact, Vec3d direction);
