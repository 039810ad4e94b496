#include "base/parallel.h"

bool run_in_parallel(uint32_t count, ParallelWork *work, const void *context, Error *error) {
    uint32_t first_failure = count;
#pragma omp parallel for schedule(dynamic)
    for (uint32_t index = 0; index < count; index++) {
        Error own;
        if (!work(context, index, &own)) {
#pragma omp critical(parallel_failure)
            if (index < first_failure) {
                first_failure = index;
                *error = own;
            }
        }
    }
    return first_failure == count;
}
