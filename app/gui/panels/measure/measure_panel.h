/* What the Measure panel remembers between frames. */
#pragma once

#include "app/gui/ui/rect.h"
#include "app/studio/measuring.h"

typedef enum {
    PAGE_FEATURES,
    PAGE_SECTION,
    PAGE_COMPARE,
} MeasurePage;

/* Start from {0}. */
typedef struct {
    int page;
    uint32_t asked_for; /* The scan whose measures the model keeps up. */

    int fitted_kind;                /* Among the panel's choices. */
    uint32_t picked[2];             /* Numbers of features, the older first; or 0. */
    uint32_t hovered;               /* In the list, in the last frame. */
    int listed;                     /* Features, in the last frame. */
    Rect labels[MAX_PART_FEATURES]; /* By feature, in the 3D view. */

    SectionChoice section; /* Ahead of the model's, while it is dragged. */
    bool is_sliding;

    uint32_t reference; /* A scan; or 0 for the file. */
    Path reference_file;
    char tolerance[32], max_distance[32];
    bool stays_put;
    int reference_unit;
} MeasurePanel;
