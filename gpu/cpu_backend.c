/* The CPU as a device: work is done when it is queued, on OpenMP's threads. */
#include "gpu/backend.h"

#include "base/platform.h"
#include "base/portable.h"

#include <omp.h>
#include <stdlib.h>
#ifdef __x86_64__
#include <cpuid.h>
#endif

enum {
    ALIGNMENT = 256,       /* As on the GPU. */
    MAX_SPAN_ITEMS = 8192, /* A stop is noticed between spans. */
    SPANS_PER_THREAD = 16, /* Enough to even out items of uneven cost. */
};

#ifdef __x86_64__
static void describe_processor(DeviceInfo *info) {
    const unsigned first_brand_leaf = 0x80000002;
    unsigned brand[13] = {0};
    for (size_t i = 0; i < 3; i++) {
        unsigned *words = &brand[4 * i];
        __get_cpuid(first_brand_leaf + (unsigned)i, &words[0], &words[1], &words[2], &words[3]);
    }
    const char *name = (const char *)brand + strspn((const char *)brand, " ");
    int length = (int)strlen(name);
    while (length > 0 && name[length - 1] == ' ') {
        length--;
    }
    snprintf(info->name, sizeof info->name, "%.*s", length, name);
    info->has_avx2 =
        __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") && !getenv("NONIUS_NO_AVX2");
    /* Processors from before VBMI2 slow their clocks for AVX-512. */
    info->has_avx512 = info->has_avx2 && __builtin_cpu_supports("avx512vbmi2") &&
                       __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl") &&
                       !getenv("NONIUS_NO_AVX512");
}
#else
static void describe_processor(DeviceInfo *info) {
    snprintf(info->name, sizeof info->name, "CPU");
}
#endif

static bool cpu_open(Device *device) {
    describe_processor(&device->info);
    device->info.processors = omp_get_max_threads();
    return true;
}

static void *cpu_allocate(Device *device, size_t bytes, bool pinned) {
    (void)device, (void)pinned;
    return platform_allocate_aligned(bytes, ALIGNMENT);
}

static void cpu_release(Device *device, void *memory, bool pinned) {
    (void)device, (void)pinned;
    platform_free_aligned(memory);
}

static void cpu_copy(Device *device, void *to, const void *from, size_t bytes, CopyKind kind) {
    (void)device, (void)kind;
    memcpy(to, from, bytes);
}

static void cpu_fill(Device *device, void *to, uint8_t value, size_t bytes) {
    (void)device;
    memset(to, value, bytes);
}

static void cpu_launch(Device *device, const Kernel *kernel, LaunchShape shape, uint32_t count,
                       const void *args) {
    (void)shape;
    KernelSpan *run = device->info.has_avx512 ? kernel->avx512
                      : device->info.has_avx2 ? kernel->avx2
                                              : kernel->baseline;
    assert(run);
    const uint32_t for_balance = (uint32_t)device->info.processors * SPANS_PER_THREAD;
    const uint64_t spans = MIN(count, MAX(for_balance, count / MAX_SPAN_ITEMS));
    bool is_cut_short = false;
#pragma omp parallel for schedule(dynamic) reduction(|| : is_cut_short) if (spans > 1)
    for (uint64_t span = 0; span < spans; span++) {
        is_cut_short = is_cut_short || device_is_told_to_stop(device);
        if (!is_cut_short) {
            run(args, (uint32_t)(span * count / spans), (uint32_t)((span + 1) * count / spans));
        }
    }
    if (is_cut_short) {
        device_stop(device);
    }
}

static void cpu_do_nothing(Device *device) {
    (void)device;
}

static void cpu_await_stream(Device *device, Stream other) {
    (void)device, (void)other;
}

static void cpu_mark(Device *device, int index) {
    (void)device, (void)index;
}

static double cpu_mark_time_ms(Device *device, int index) {
    return device->marks[index].host_ms;
}

const Backend cpu_backend = {
    .open = cpu_open,
    .close = cpu_do_nothing,
    .allocate = cpu_allocate,
    .release = cpu_release,
    .copy = cpu_copy,
    .fill = cpu_fill,
    .launch = cpu_launch,
    .await_stream = cpu_await_stream,
    .wait = cpu_do_nothing,
    .mark = cpu_mark,
    .mark_time_ms = cpu_mark_time_ms,
};
