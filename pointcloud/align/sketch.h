/* A few samples of a view on the host, to judge it as a whole: which side is out, and whether it has a table.
 */
#pragma once

#include "pointcloud/align/samples_kernel.h"

enum {
    SKETCH_SAMPLES = 2048,
    SKETCH_NEIGHBORS = 7, /* With the sample itself. */
};

typedef struct {
    uint32_t count;
    Vec3 positions[SKETCH_SAMPLES];
    Surfel surfels[SKETCH_SAMPLES];
    uint32_t neighbors[SKETCH_SAMPLES][SKETCH_NEIGHBORS];
} Sketch;

typedef struct {
    Vec3 middle;
    float radius; /* RMS. */
    uint32_t count;
} Extent;

typedef struct {
    Vec3 normal;     /* Towards the part. */
    float offset;    /* Of the plane, along that. */
    float thickness; /* To each side; 0 if there is no backdrop. */
} Backdrop;

/* A plane that reaches past the rest, all of which is on one side of it. Flags its samples. */
Backdrop sketch_find_backdrop(Sketch *sketch, float noise);

/* Of the samples whose SURFEL_BACKDROP flag equals `flag`. */
Extent sketch_extent(const Sketch *sketch, uint32_t flag);

/* What a cloud says of its sides, which may have lost its meaning. */
typedef struct {
    Vec3 eye;
    bool has_normals; /* The sketch's then have their signs. */
    bool is_scan;     /* It has a grid or a sigma, so it once had a true eye. */
} SideClaims;

typedef struct {
    SignSource source;
    float sign;
    bool is_sided; /* A claim and the shape agree on which side is out. */
    bool trusts_eye;
} Sides;

/* Turns the sketch's normals to one side of the surface; `sign` then turns them to the likely outside. */
Sides sketch_orient(Sketch *sketch, SideClaims claims, Backdrop backdrop);
