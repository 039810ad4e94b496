/* Fitting features to a cloud or mesh, with no threshold to choose. Filled surface is left out.
 *
 * A region is grown in a sample, on the host, and then fitted to all of its points on the cloud's device.
 * Both devices give the same bits. */
#pragma once

#include "pointcloud/cloud.h"
#include "pointcloud/measure/feature.h"

typedef struct {
    FeatureKind kind;
    bool has_seed; /* Without one, it is the shape that most of the points lie on: for a selection. */
    Vec3d seed;    /* Near the feature, in true coordinates. A point is taken as it is. */
} FeatureRequest;

/* In both, points beyond `threshold` are no part of a feature. With 0 it follows from the noise, the size and
 * the feature's own warp. */
bool fit_features(const Cloud *cloud, const FeatureRequest *requests, int count, double threshold,
                  PartFeature *features, Error *error);

/* Those that have half a percent of the surface or more, largest first. Free-form surface gives few or none.
 */
bool find_features(const Cloud *cloud, double threshold, PartFeature *features, int capacity, int *count,
                   Error *error);
