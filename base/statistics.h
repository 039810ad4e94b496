/* Order statistics of host arrays. */
#pragma once

#include <stddef.h>

/* The value that `fraction` of the values lie below; 0.5 gives the median. Sorts them. NaN for none. */
double quantile(double *values, size_t count, double fraction);

/* For the end of a plot's scale: the least of 1, 2 or 5 times a power of ten that reaches a positive value.
 */
double round_up_for_scale(double value);
