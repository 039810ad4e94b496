/* Order statistics of host arrays. */
#pragma once

#include <stddef.h>

/* What sorting would put at `rank`, which is below `count`. It moves there, with no greater value before it
 * and no smaller one after. The time is linear. */
double value_of_rank(double *values, size_t count, size_t rank);

/* The value that `fraction` of the values lie below; 0.5 gives the median. Reorders them. NaN for none. */
double quantile(double *values, size_t count, double fraction);

/* For the end of a plot's scale: the least of 1, 2 or 5 times a power of ten that reaches a positive value.
 */
double round_up_for_scale(double value);
