#include "base/statistics.h"

#include "base/random.h"

#include <math.h>

/* Quickselect. Pivots are drawn at random, so that no order of the values is slow. Both scans stop at a value
 * that equals the pivot, or is NaN, so repeats split evenly and neither scan runs off the end. */
double value_of_rank(double *values, size_t count, size_t rank) {
    Random random = {count};
    ptrdiff_t first = 0;
    ptrdiff_t last = (ptrdiff_t)count - 1;
    while (first < last) {
        const double pivot = values[first + (ptrdiff_t)(random_bits(&random) % (uint64_t)(last - first + 1))];
        ptrdiff_t rising = first;
        ptrdiff_t falling = last;
        while (rising <= falling) {
            while (values[rising] < pivot) {
                rising++;
            }
            while (values[falling] > pivot) {
                falling--;
            }
            if (rising <= falling) {
                const double swapped = values[rising];
                values[rising++] = values[falling];
                values[falling--] = swapped;
            }
        }
        first = (ptrdiff_t)rank > falling ? rising : first;
        last = (ptrdiff_t)rank < rising ? falling : last;
    }
    return values[rank];
}

double quantile(double *values, size_t count, double fraction) {
    return count > 0 ? value_of_rank(values, count, (size_t)(fraction * (double)(count - 1) + 0.5)) : NAN;
}

double round_up_for_scale(double value) {
    const double power = pow(10.0, floor(log10(value)));
    return power * (value <= power ? 1 : value <= 2 * power ? 2 : value <= 5 * power ? 5 : 10);
}
