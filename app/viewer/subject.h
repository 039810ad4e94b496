/* A cloud made ready for drawing: its columns on the viewer's device, and what a sample of it tells. */
#pragma once

#include "app/viewer/raster/raster.h"
#include "app/viewer/viewer.h"

enum {
    MAX_LANDMARKS = 1024
};

typedef struct {
    const Cloud *source; /* With `version`, tells whether an item is still this subject. Never read. */
    uint64_t version;
    Scratch copies; /* Of columns that were on the host. */
    ModelColumns columns;
    uint32_t point_count;
    uint32_t element_count;
    uint32_t drawable_count; /* Faces, or finite points. */
    Vec3d origin;
    Vec3 low, high;
    Vec3 sensor;
    float sensor_distance; /* The median; 0 unless it is a scan. */
    float spacing;         /* Between neighbours, as seen from the sensor if it is a scan. */
    float sigma_low, sigma_high;
    float brightness; /* Of the brightest channel, in all but highlights; 0 unless a camera gave it. */
    bool has_camera_colors;
    bool is_color_map;             /* Its colours stand for deviations, and are shown as they are. */
    Vec3 landmarks[MAX_LANDMARKS]; /* Points from all over it, but no strays. */
    uint32_t landmark_count;
    OctreeCells cells;
} Subject;

/* The cloud is on the host, or on the same kind of device. NULL on failure. */
Subject *subject_create(Device *device, const ViewerItem *item, Error *error);
/* Accepts NULL. */
void subject_destroy(Subject *subject);

/* Fills `cells`, unless they are those of this level already. Level 0 has none. */
void subject_find_cells(Subject *subject, uint32_t level);
