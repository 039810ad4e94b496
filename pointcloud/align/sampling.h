/* The first half of making a view: choosing its samples, and fitting a plane at each. */
#pragma once

#include "pointcloud/align/sketch.h"
#include "pointcloud/align/view_state.h"

enum {
    LEAST_SAMPLES = 30,
    POINTS_PER_SAMPLE = 8, /* At most so many are averaged; the rest of a large cloud is not read. */
};

typedef struct {
    const Cloud *cloud;
    AlignView *view;
    Scratch work;
    DrawArgs draw;
    Cloud drawn;
    Surfel *surfels;
    Sketch sketch;
    float typical_radius, typical_roughness, unevenness;
} Builder;

/* Needs the builder's cloud, view and work. Fills the rest, and the view's tree, spacing, noise and area. */
bool take_samples(Builder *builder, uint32_t most, Error *error);

/* Gives the surface a tree and surfels, which live in `memory`. Returns the latter, or NULL on failure. */
Surfel *describe_cloud(Scratch *memory, const Cloud *cloud, uint32_t neighbors, DescribeArgs args,
                       Surface *surface, Error *error);
