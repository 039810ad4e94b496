/* The connected points of a SurfaceGraph that lie on one plane, sphere or cylinder. */
#pragma once

#include "pointcloud/measure/feature.h"
#include "pointcloud/measure/surface_graph.h"

typedef struct {
    Shape shape; /* From the cloud's origin. */
    double threshold;
    double rms;
    uint32_t *members;    /* Has room for all the graph's points. */
    uint32_t count;       /* 0 if no shape was found. */
    uint32_t inner_count; /* These come first. The others lean away, as at an edge or in a fillet. */
} SurfaceRegion;

/* Working memory, which lives as long as the graph. */
typedef struct {
    const SurfaceGraph *graph;
    SurfaceRegion best, trial;
    uint32_t *visits; /* By point: the last walk that reached it. */
    uint32_t walk;
    double given_threshold; /* Or 0. */
    uint8_t *is_taken;      /* By point. Regions keep out of these. */
} Grower;

bool grower_start(Grower *grower, SurfaceGraph *graph, double given_threshold, Error *error);

/* The given one, or else one that follows from the noise and the size. */
double first_threshold(const Grower *grower);

/* Grows the shape, or each of the three, from a point. Leaves the winner in `best`. */
void grow_from(Grower *grower, uint32_t seed, FeatureKind kind);

/* The same for the shape that most of the graph's points lie on, be they connected or not. */
bool grow_anywhere(Grower *grower, FeatureKind kind, Error *error);

/* A region that ends at its surface's edges has distances well within the threshold. One that the threshold
 * cuts out of a warped or free-form surface has them spread all through it. */
bool region_is_whole(const SurfaceRegion *region);

/* Finds the inner members of `best`, and fits it to those. Until it is whole, its threshold is doubled, at
 * most so many times; a given threshold stays. */
void complete_region(Grower *grower, int doublings, bool is_connected);

/* Of unit length: where the shape's distance grows at a place. */
Vec3 shape_normal(const Shape *shape, Vec3 place);
