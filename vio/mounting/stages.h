/* The stages of mounting_calibrate. */
#pragma once

#include "vio/mounting/mounting.h"

/* The rotation, the time offset and the gyro's bias, from the rates of turn that both sensors saw. */
bool mounting_guess(const Waving *waving, Mounting *mounting, Error *error);

/* All but `is_determined`, from that guess. Every view must lie within the samples' time. */
bool mounting_refine(const Waving *waving, Mounting *mounting, Error *error);
