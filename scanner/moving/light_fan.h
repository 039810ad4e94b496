/* Which projector column (or row) lights a point of the first camera's frame, without the lens's distortion.
 * That is exact enough for how the column changes over a millimetre or two. */
#pragma once

#include "base/least_squares.h"
#include "scanner/decode/code.h"
#include "scanner/rig.h"

/* Its value at a point is factors . point + constant. */
typedef struct {
    Vec3d factors;
    double constant;
} LinearForm;

typedef struct {
    bool is_known;
    LinearForm numerator, denominator; /* Of the column, up to a constant. */

    /* A stereo rig's calibration does not hold its projector, which is learnt from its scans. */
    bool learns;
    Vec3d midway; /* Between the cameras, where it is taken to be until the scans say otherwise. */
    double extent_px, period_px;
    LeastSquares evidence;
} LightFan;

typedef struct {
    Vec3 point;
    float column;
} LitPoint;

LightFan light_fan_start(const Rig *rig, const Code *code);

/* From finite points spread over a scan, of which up to half may have a wrong fringe order. */
void light_fan_learn(LightFan *fan, const LitPoint *points, uint32_t count);
