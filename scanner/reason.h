/* Why a pixel has no point. */
#pragma once

#include "gpu/block.h"

/* The values are stored in files. */
typedef enum {
    REASON_NONE,
    REASON_DARK,         /* Too little contrast: shadow, or a black or distant surface. */
    REASON_SATURATED,    /* Too many samples are clipped. */
    REASON_AMBIGUOUS,    /* The patterns fit no projector column, or fit several; or several pixels match. */
    REASON_UNMATCHED,    /* The second camera does not see it. */
    REASON_FILTERED,     /* Too uncertain, a flying pixel, or part of an island. */
    REASON_OUT_OF_RANGE, /* Outside the depth range, or behind the scanner. */
    REASON_COUNT,
    REASON_UNDECIDED =
        REASON_COUNT, /* Within a kernel: the quick path passes the pixel to the careful one. */
} Reason;

/* The per-pixel maps carry the reason in the payload of their NaN, which costs no memory traffic. It
 * survives copies and selections, but not arithmetic. */
PORTABLE float missing(uint32_t reason) {
    return float_from_bits(0x7FC00000U | reason);
}

PORTABLE uint32_t reason_of(float value) {
    return is_number(value) ? (uint32_t)REASON_NONE : float_bits(value) & 7U;
}

PORTABLE bool is_undecided(float value) {
    return float_bits(value) == float_bits(missing(REASON_UNDECIDED));
}

PORTABLE bool any_undecided(const float *values, int32_t count) {
    uint32_t undecided = 0;
    FOR_LANES (i, count) {
        undecided += is_undecided(values[i]);
    }
    return undecided > 0;
}
