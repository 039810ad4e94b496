/* A cloud made ready for alignment: even samples of its surface, with normals, noise and an index. It is made
 * once, takes a few megabytes whatever the cloud's size, and serves as the fixed or the moving side. */
#pragma once

#include "pointcloud/cloud.h"

enum {
    DEFAULT_ALIGN_SAMPLES = 100000
};

typedef struct AlignView AlignView;

/* Start from {0}. */
typedef struct {
    uint32_t most_samples; /* Roughly; 0 for the default. Fewer are quicker, and average out less noise. */
    /* A promise that saves time: the cloud's normals point outwards or, if it has none, all of it was seen
     * from its cloud_from_sensor. Otherwise both are tested before they are believed. */
    bool is_oriented;
} AlignViewSettings;

/* On the cloud's device. The view keeps nothing of the cloud, which needs no normals and no grid; its sigma
 * is used if it has one. A mesh counts as its faces, less those that are filled. `settings` may be NULL. NULL
 * on failure, as when the points form no surface. */
AlignView *align_view_create(const Cloud *cloud, const AlignViewSettings *settings, Error *error);

/* The plane that the part stands on, in the cloud's true coordinates. */
typedef struct {
    Vec3d normal;     /* Towards the part. */
    double offset;    /* Along that. */
    double thickness; /* To each side; 0 if there is no table. */
} TablePlane;

TablePlane align_view_table(const AlignView *view);

/* Accepts NULL. */
void align_view_free(AlignView *view);
