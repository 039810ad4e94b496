/* What an operator has measured, as one HTML page: size, features, distances, the section and deviations. */
#pragma once

#include "app/studio/measurements.h"
#include "app/viewer/viewer.h"

/* Reports on `state->measured`, with all features and kept distances. The features are pictured from the
 * direction of `camera`. `viewer` is left showing something else. */
bool measurements_page_write(const char *path, const StudioState *state, Viewer *viewer, ViewCamera camera,
                             Warnings *warnings, Error *error);
