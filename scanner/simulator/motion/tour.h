/* An operator's pass around a part on the table of room_furnished: a wave of the scanner, and then 22 pauses
 * of half a second, on three rings. The hand drifts and trembles throughout. */
#pragma once

#include "scanner/simulator/motion/route.h"

#define TOUR_SECONDS 30.0

typedef struct {
    double distance_m; /* From the IMU to what it is aimed at. */
    double drift_m_s;
    double tremor_m, tremor_hz;
} Tour;

/* It keeps the pointer. */
Route route_of_tour(const Tour *tour);
