/* Finding a board's points in an image or a capture. Any thread may call these. */
#pragma once

#include "gpu/device.h"
#include "scanner/calibration/board.h"
#include "scanner/calibration/spot.h"
#include "scanner/capture/capture.h"

/* What one camera, or the projector, made of the board. */
typedef struct {
    uint32_t width, height;
    /* In the board's order; NULL unless the whole board was found. A projector may have NO_SPOT for some. */
    Spot *points;
    int grid_columns, grid_rows; /* Without points: the largest full grid that was seen instead, or 0. */
} Sighting;

/* An image without the board is no error. The caller calls sighting_free. */
bool sighting_from_image(const Board *board, const Image *image, Sighting *sighting, Error *error);

/* Those of both cameras; or of the only camera and the projector, which takes patterns along both axes. The
 * capture's rig is not used, nor any exposure but its first. */
bool sightings_from_capture(const Board *board, const Capture *capture, Device *device,
                            Sighting sightings[MAX_CAMERAS], Error *error);

/* Accepts a zeroed sighting. */
void sighting_free(Sighting *sighting);
