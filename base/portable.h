/* The common ground of the C compiler and nvcc: a header built on this one serves both devices. */
#pragma once

#include <assert.h>
#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define IS_INSTRUMENTED
#endif

/* Always inlined, so that a body takes on the instruction set of the loop that calls it. */
#ifdef __CUDACC__
#define PORTABLE static __device__ __forceinline__
#define UNROLL _Pragma("unroll")
#define DO_NOT_UNROLL _Pragma("unroll 1")
#define UNROLL_ON_GPU UNROLL            /* Keeps arrays in registers. */
#define UNROLL_BY_4 _Pragma("unroll 4") /* Keeps four loads in flight. */
#define UNROLL_BY_3_ON_CPU DO_NOT_UNROLL
#else
#define PORTABLE static inline __attribute__((always_inline))
#if defined(IS_INSTRUMENTED) || defined(__clang__) /* clang builds only the fuzzers. */
#define UNROLL /* Unrolled and instrumented, the decoder would take minutes to compile. */
#else
#define UNROLL _Pragma("GCC unroll 64")
#endif
#define DO_NOT_UNROLL _Pragma("GCC unroll 1")
#define UNROLL_ON_GPU
#define UNROLL_BY_4
#define UNROLL_BY_3_ON_CPU \
    _Pragma("GCC unroll 3") /* A loop that vanishes lets the one around it vectorise. */
#endif

/* For structs that cross to the GPU: both compilers must lay them out alike. */
#define ASSERT_SIZE(type, bytes) static_assert(sizeof(type) == (bytes), #type " changed size")

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define CLAMP(value, low, high) MIN(MAX(value, low), high)

#define PI 3.14159265358979323846
#define PI_F 3.14159265358979323846f

PORTABLE uint32_t float_bits(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

PORTABLE float float_from_bits(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

PORTABLE uint64_t double_bits(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

PORTABLE double double_from_bits(uint64_t bits) {
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

PORTABLE float square(float value) {
    return value * value;
}

PORTABLE bool is_number(float value) {
    return value == value; // NOLINT(misc-redundant-expression): false for NaN, and vectorises.
}

/* To the nearest whole number, for magnitudes under 2^22. Two additions: quicker than rintf on the GPU, and
 * it vectorises without SSE4. */
PORTABLE float round_small(float value) {
    const float no_fraction_bits = 0x1.8p23f;
    return (value + no_fraction_bits) - no_fraction_bits;
}

/* 1 / value and the square root, rounded exactly, for magnitudes from 2^-100 to 2^100. The GPU then needs no
 * branch for special cases, and a third of the instructions; it gives NaN for 0 and for infinity. */
PORTABLE float reciprocal(float value) {
#ifdef __CUDACC__
    float estimate;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(estimate) : "f"(value));
    return fmaf(estimate, fmaf(-value, estimate, 1.0f), estimate);
#else
    return 1.0f / value;
#endif
}

PORTABLE float square_root(float value) {
#ifdef __CUDACC__
    float inverse;
    asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(value));
    const float estimate = value * inverse;
    return fmaf(fmaf(-estimate, estimate, value), 0.5f * inverse, estimate);
#else
    return sqrtf(value);
#endif
}

/* Added to what might be 0, it keeps those two in range and changes nothing that is measured. */
#define TINY 1e-30f

PORTABLE uint32_t count_ones(uint32_t bits) {
#ifdef __CUDACC__
    return __popc(bits);
#else
    return (uint32_t)__builtin_popcount(bits);
#endif
}

PORTABLE uint32_t divide_up(uint32_t value, uint32_t divisor) {
    return value / divisor + (value % divisor != 0);
}

PORTABLE uint32_t bit_length(uint64_t value) {
#ifdef __CUDACC__
    return 64 - __clzll((long long)value);
#else
    return value ? 64 - (uint32_t)__builtin_clzll(value) : 0;
#endif
}

/* atan2(y, x) in turns, from -0.5 to 0.5 and within 1e-7 of a turn; 0 for (0, 0). Unlike the libraries'
 * own, it vectorises and rounds alike on both devices. */
PORTABLE float atan2_turns(float y, float x) {
    const float ax = fabsf(x);
    const float ay = fabsf(y);
    const float larger = MAX(ax, ay);
    const float ratio = MIN(ax, ay) * reciprocal(larger + TINY);
    const float r2 = ratio * ratio;
    /* A minimax fit of atan(ratio) / (2 pi) on [0, 1]. */
    float turns = 0.00108410987f;
    turns = turns * r2 - 0.00534821677f;
    turns = turns * r2 + 0.0126724325f;
    turns = turns * r2 - 0.0210614815f;
    turns = turns * r2 + 0.0315251083f;
    turns = turns * r2 - 0.0530262372f;
    turns = (turns * r2 + 0.159154324f) * ratio;
    turns = ay > ax ? 0.25f - turns : turns;
    turns = x < 0.0f ? 0.5f - turns : turns;
    return y < 0.0f ? -turns : turns;
}
