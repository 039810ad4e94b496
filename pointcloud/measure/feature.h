/* The planes, spheres, cylinders and points of a part, and the distances and angles between them. */
#pragma once

#include "pointcloud/segment/shape.h"

typedef enum {
    FEATURE_PLANE = SHAPE_PLANE,
    FEATURE_SPHERE = SHAPE_SPHERE,
    FEATURE_CYLINDER = SHAPE_CYLINDER,
    FEATURE_POINT,
    FEATURE_ANY, /* In a request: whichever of the three shapes fits best. */
} FeatureKind;

/* By FeatureKind, then NULL. */
extern const char *const FEATURE_NAMES[];

typedef struct {
    FeatureKind kind;
    Vec3d center; /* In true coordinates. Of a plane or a cylinder, the middle of its extent. */
    Vec3d axis;   /* A plane's normal, or a cylinder's direction. */
    Vec3d across; /* At right angles to the axis; a plane's length runs along it. */
    double radius;
    double length, width; /* The extent of the points: a plane's rectangle, or a cylinder's length. */
    bool is_hollow;       /* A bore or a socket, as far as faces or normals tell. */
    uint32_t points;
    double rms;
    double form;      /* The range of the points' distances: flatness, sphericity or cylindricity. */
    double threshold; /* Points farther from the shape were not taken for part of it. */
} PartFeature;

/* Planes and axes within this many degrees of parallel have a distance. */
#define PARALLEL_DEG 5.0

/* A sphere stands for its centre, and a cylinder for its axis. */
typedef struct {
    double distance;  /* NaN where a plane cuts the other plane or axis. */
    double angle_deg; /* From 0, parallel, to 90; NaN if either is a point. */
    Vec3d ends[2];    /* Between which to draw it. */
} Relation;

Relation features_relate(const PartFeature *first, const PartFeature *second);

PartFeature feature_moved(PartFeature feature, Pose moved_from_feature);

/* Some unit vector at right angles to a unit `axis`. */
Vec3d direction_across(Vec3d axis);
