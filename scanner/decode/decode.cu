#include "gpu/entry.cuh"
#include "scanner/decode/decode_kernel.h"
#include "scanner/decode/merge_kernel.h"
#include "scanner/decode/stripes_kernel.h"

/* The 4 holds a thread to 64 registers, so that enough threads hide the loads. */
#define DECODE_ENTRY(frequencies)                                                   \
    CUDA_ENTRY_HEAD(decode_##frequencies, DecodeArgs, THREADS_PER_BLOCK, 4) {       \
        const uint32_t strip = blockIdx.x * THREADS_PER_BLOCK + threadIdx.x;        \
        if (strip < count) {                                                        \
            decode_strip(&args, frequencies, strip *STRIP);                         \
        }                                                                           \
    }                                                                               \
    PORTABLE void undecided_##frequencies(const DecodeArgs *args, uint32_t pixel) { \
        decode_undecided(args, frequencies, pixel, args->map.variances[pixel]);     \
    }                                                                               \
    CUDA_DEFERRED_ENTRY(undecided_##frequencies, DecodeArgs)
FOR_EACH_FREQUENCY_COUNT(DECODE_ENTRY)

CUDA_ENTRY(settle_stripe_edge, StripeArgs)
CUDA_ENTRY(interpolate_stripe, StripeArgs)
CUDA_ENTRY(merge_exposures, MergeArgs)
