/* Independent pieces of host work that may fail, on all cores. */
#pragma once

#include "base/error.h"

#include <stdint.h>

typedef bool ParallelWork(const void *context, uint32_t index, Error *error);

/* Does every piece. The error is that of the lowest index that failed, whatever the threads' timing. */
bool run_in_parallel(uint32_t count, ParallelWork *work, const void *context, Error *error);
