/* Kernels, as the host sees them. A formula is written once and mapped onto each device:
 *
 *   scale_kernel.h   PORTABLE void scale_point(const ScaleArgs *args, uint32_t i) { ... }
 *   scale.cu         CUDA_ENTRY(scale_point, ScaleArgs)
 *   scale.c          KERNEL(scale, scale_point, ScaleArgs)
 *                    ... LAUNCH(scale_point, device, count, &args);
 *
 * The first argument of KERNEL names the .cu file, so those names are unique across the project. */
#pragma once

#include "gpu/block.h"
#include "gpu/device.h"

typedef struct {
    const void *fatbin;
} KernelModule;

/* Does items `begin` to `end` - 1 on the calling thread. */
typedef void KernelSpan(const void *args, uint32_t begin, uint32_t end);

typedef struct {
    const KernelModule *module;
    const char *entry;
    KernelSpan *baseline;
    KernelSpan *avx2;
    KernelSpan *avx512;
} Kernel;

typedef struct {
    uint32_t blocks_x, blocks_y;   /* A y of 0 means 1, */
    uint32_t threads_x, threads_y; /* here too. */
    uint32_t shared_bytes;         /* Dynamic shared memory, up to the 64 kB that every card has. */
} LaunchShape;

/* Runs `count` items: a GPU thread each, or spans of them on the CPU's threads. */
void device_launch(Device *device, const Kernel *kernel, uint32_t count, const void *args);

/* GPU only: for kernels whose threads cooperate. The entry receives `count` as it is. */
void device_launch_shaped(Device *device, const Kernel *kernel, LaunchShape shape, uint32_t count,
                          const void *args);

void device_launch_pixels(Device *device, const Kernel *kernel, uint32_t width, uint32_t height,
                          const void *args);
void device_launch_blocks(Device *device, const Kernel *kernel, uint32_t blocks, uint32_t shared_bytes,
                          const void *args);

#define LAUNCH_PIXELS(name, device, width, height, args) \
    device_launch_pixels(device, &name##_kernel, width, height, name##_checked(args))
#define LAUNCH_BLOCKS(name, device, blocks, args) \
    device_launch_blocks(device, &name##_kernel, blocks, name##_shared_bytes, name##_checked(args))
#define LAUNCH(name, device, count, args) device_launch(device, &name##_kernel, count, name##_checked(args))
#define LAUNCH_SHAPED(name, device, shape, count, args) \
    device_launch_shaped(device, &name##_kernel, shape, count, name##_checked(args))

#ifdef __x86_64__
#define TARGET_AVX2 __attribute__((target("avx2,bmi,bmi2,lzcnt,popcnt")))
#define TARGET_AVX512 __attribute__((target("avx512f,avx512vl,avx512bw,avx512dq,bmi,bmi2,lzcnt,popcnt")))
#else
#define TARGET_AVX2
#define TARGET_AVX512
#endif

// NOLINTBEGIN(bugprone-macro-parentheses): Args is a type.
#define KERNEL_RECORD(module, name, Args, ...)                                           \
    extern const KernelModule module##_module;                                           \
    static const Kernel name##_kernel = {&module##_module, #name "_entry", __VA_ARGS__}; \
    static inline const void *name##_checked(const Args *args) {                         \
        return args;                                                                     \
    }

/* The local copy of the arguments tells the compiler that no store changes them. */
#define SPAN_VARIANT(target, variant, Args, span)                                \
    target static void variant(const void *args, uint32_t begin, uint32_t end) { \
        const Args local = *(const Args *)args;                                  \
        span(&local, begin, end);                                                \
    }

/* The CPU runs `span(args, begin, end)`, a PORTABLE function, compiled for baseline and for AVX2. A file
 * whose kernels gain from AVX-512 defines WIDE_KERNELS before its includes. */
#if defined(WIDE_KERNELS) && !defined(IS_INSTRUMENTED)
#define SPAN_KERNEL(module, name, Args, span)              \
    SPAN_VARIANT(, name##_baseline, Args, span)            \
    SPAN_VARIANT(TARGET_AVX2, name##_avx2, Args, span)     \
    SPAN_VARIANT(TARGET_AVX512, name##_avx512, Args, span) \
    KERNEL_RECORD(module, name, Args, name##_baseline, name##_avx2, name##_avx512)
#elif !defined(IS_INSTRUMENTED)
#define SPAN_KERNEL(module, name, Args, span)          \
    SPAN_VARIANT(, name##_baseline, Args, span)        \
    SPAN_VARIANT(TARGET_AVX2, name##_avx2, Args, span) \
    KERNEL_RECORD(module, name, Args, name##_baseline, name##_avx2, name##_avx2)
#else
/* Instrumented loops do not vectorise, so one variant will do. */
#define SPAN_KERNEL(module, name, Args, span)   \
    SPAN_VARIANT(, name##_baseline, Args, span) \
    KERNEL_RECORD(module, name, Args, name##_baseline, name##_baseline, name##_baseline)
#endif

/* The CPU runs `name(args, i)` for each item. */
#define KERNEL(module, name, Args)                                                                        \
    static inline                                                                                         \
        __attribute__((always_inline)) void name##_span(const Args *args, uint32_t begin, uint32_t end) { \
        for (uint32_t i = begin; i < end; i++) {                                                          \
            name(args, i);                                                                                \
        }                                                                                                 \
    }                                                                                                     \
    SPAN_KERNEL(module, name, Args, name##_span)

/* For a grid of pixels: the CPU runs `row(args, y)` for each row. The GPU's entry is a CUDA_PIXEL_ENTRY. */
#define ROW_KERNEL(module, name, Args, row)                                     \
    PORTABLE void name##_span(const Args *args, uint32_t begin, uint32_t end) { \
        for (uint32_t y = begin; y < end; y++) {                                \
            row(args, y);                                                       \
        }                                                                       \
    }                                                                           \
    SPAN_KERNEL(module, name, Args, name##_span)

/* The same for a body `name(args, x, y)` that vectorises. `Args` has a `width`. */
#define PIXEL_KERNEL(module, name, Args)                     \
    PORTABLE void name##_row(const Args *args, uint32_t y) { \
        FOR_LANES (x, args->width) {                         \
            name(args, x, (int32_t)y);                       \
        }                                                    \
    }                                                        \
    ROW_KERNEL(module, name, Args, name##_row)

/* For a body `name(args, shared, block)` written with block.h: on the CPU, one thread does a whole block. */
#define BLOCK_KERNEL(module, name, Args, Shared)                   \
    enum {                                                         \
        name##_shared_bytes = sizeof(Shared)                       \
    };                                                             \
    PORTABLE void name##_block(const Args *args, uint32_t block) { \
        Shared shared;                                             \
        name(args, &shared, block);                                \
    }                                                              \
    ROW_KERNEL(module, name, Args, name##_block)

/* No CPU side: the host code does the same job in its own way when the device is the CPU. */
#define GPU_KERNEL(module, name, Args) KERNEL_RECORD(module, name, Args, NULL, NULL, NULL)
// NOLINTEND(bugprone-macro-parentheses)
