/* Giving outward normals to a cloud that has none, whatever its noise, and without its strays. */
#pragma once

#include "pointcloud/cloud.h"

typedef struct {
    double spacing;     /* Of the points; see cloud_spacing. */
    uint32_t neighbors; /* That a normal needed to rise above the noise. */
} Roughness;

/* A new cloud of the finite points that lie on a surface, with normals that are turned to the cloud's sensor.
 * The caller frees it, whatever the outcome. */
bool cloud_find_surface(Cloud *surface, const Cloud *cloud, Roughness *roughness, Error *error);

/* Whether all of a cloud can have been seen from its cloud_from_sensor: it has a pixel grid, or the sensor
 * stands well clear of it. */
bool cloud_is_one_view(const Cloud *cloud, bool *is_one_view, Error *error);

/* Fails if there are too few points for a neighbourhood. */
bool cloud_has_enough_points(const Cloud *cloud, Error *error);
