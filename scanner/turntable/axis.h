/* The table's axis, from a board that turns with it. Both lenses triangulate the board's points, and each
 * point must move on a circle about the axis; so the board need not be flat, nor printed true to size. */
#pragma once

#include "scanner/calibration/sighting.h"
#include "scanner/turntable/table_setup.h"

enum {
    MIN_AXIS_STOPS = 3,
    MAX_AXIS_STOPS = 72,
    LEAST_AXIS_ARC_DEGREES = 20,
    /* Past this, a square board that has turned cannot be told from one that is numbered another way. */
    MAX_AXIS_STEP_DEGREES = 40,
};

typedef struct {
    Sighting sightings[MAX_CAMERAS];
    double commanded_degrees; /* Rising from stop to stop; or NaN at all of them. */
} AxisStop;

typedef struct {
    TableAxis axis; /* Its point is level with the board's middle. The table went the positive way. */
    double sigma_mm, sigma_degrees; /* Standard uncertainties of that point and of the direction. */
    double rms_mm;                  /* Of the board's points, from their circles. */
    double arc_degrees;
    int stops_used;
    double measured_degrees[MAX_AXIS_STOPS]; /* From the first stop used; NaN for one that is not. */
    /* NaN without commanded angles: */
    double scale;               /* Measured degrees for each commanded one. */
    double angle_error_degrees; /* The largest difference that the scale does not explain. */
} AxisFit;

/* Stops without the board, and those at which it had slipped, are left out with a warning. */
bool axis_fit(const Rig *rig, const Board *board, const AxisStop *stops, int count, AxisFit *fit,
              Warnings *warnings, Error *error);
