#include "app/bench/bench.h"

#include "base/platform.h"
#include "base/statistics.h"

#include <stdlib.h>

#define SUITE(name) extern const Suite name##_suite;
#include "suite_list.inc"
#undef SUITE

static const Suite *const SUITES[] = {
#define SUITE(name) &name##_suite,
#include "suite_list.inc"
#undef SUITE
    NULL,
};

enum {
    MIN_REPETITIONS = 3,
    MAX_REPETITIONS = 200,
};

/* A GPU needs some work before its clocks are up. */
static const double WARM_UP_SHARE = 0.25;

typedef struct {
    double total_ms[MAX_REPETITIONS];
    Timeline timelines[MAX_REPETITIONS];
    size_t count;
} Samples;

static bool matches(const Bench *bench, const char *name, bool name_is_prefix) {
    if (!bench->only) {
        return true;
    }
    for (const char *item = bench->only; *item; item += strspn(item, ",")) {
        const size_t length = strcspn(item, ",");
        if (length > 0 && strncmp(item, name, name_is_prefix ? MIN(length, strlen(name)) : length) == 0) {
            return true;
        }
        item += length;
    }
    return false;
}

bool bench_wants(const Bench *bench, const char *prefix) {
    return matches(bench, prefix, true);
}

bool bench_names(const Bench *bench, const char *name) {
    return matches(bench, name, false);
}

static bool run_once(Device *device, const Benchmark *benchmark, Samples *samples, Error *error) {
    if (benchmark->prepare && !benchmark->prepare(benchmark->context, error)) {
        return false;
    }
    device_take_stages(device, NULL);
    const double called_ms = platform_clock_ms();
    if (!benchmark->run(benchmark->context, error) || !device_finish(device, error)) {
        return false;
    }
    const double start_ms = benchmark->started_ms ? benchmark->started_ms(benchmark->context) : called_ms;
    samples->total_ms[samples->count] = platform_clock_ms() - start_ms;
    Timeline *timeline = &samples->timelines[samples->count++];
    timeline->count = 0;
    device_take_stages(device, timeline);
    return true;
}

static bool repeat(Device *device, const Benchmark *benchmark, size_t at_least, double seconds,
                   Samples *samples, Error *error) {
    const double end_ms = platform_clock_ms() + 1e3 * seconds;
    samples->count = 0;
    while (samples->count < at_least || (samples->count < MAX_REPETITIONS && platform_clock_ms() < end_ms)) {
        if (!run_once(device, benchmark, samples, error)) {
            return false;
        }
    }
    return true;
}

static double rounded(double milliseconds) {
    return round(milliseconds * 1e4) / 1e4;
}

static cJSON *stage_medians(const Samples *samples) {
    cJSON *stages = json_timeline(&samples->timelines[0]);
    cJSON *stage = NULL;
    cJSON_ArrayForEach (stage, stages) {
        double values[MAX_REPETITIONS];
        for (size_t i = 0; i < samples->count; i++) {
            values[i] = timeline_total_ms(&samples->timelines[i], stage->string);
        }
        cJSON_SetNumberHelper(stage, rounded(quantile(values, samples->count, 0.5)));
    }
    return stages;
}

static void record(Bench *bench, const Benchmark *benchmark, Samples *samples, cJSON *stages,
                   DeviceMemory warm) {
    const double median_ms = quantile(samples->total_ms, samples->count, 0.5);
    const DeviceMemory memory = device_memory(bench->device);
    cJSON_AddNumberToObject(bench->results, benchmark->name, rounded(median_ms));
    cJSON *details = cJSON_AddObjectToObject(bench->details, benchmark->name);
    cJSON_AddNumberToObject(details, "repetitions", (double)samples->count);
    cJSON_AddNumberToObject(details, "p95_ms", rounded(quantile(samples->total_ms, samples->count, 0.95)));
    cJSON_AddNumberToObject(details, "memory_mb", round((double)memory.peak_held_bytes / 1e6));
    cJSON_AddNumberToObject(details, "allocations", (double)(memory.allocations - warm.allocations));
    if (benchmark->floor_ms > 0.0) {
        cJSON_AddNumberToObject(details, "floor_ms", rounded(benchmark->floor_ms));
    }
    cJSON_AddItemToObject(details, "stages_ms", stages);
}

bool bench_measure(Bench *bench, const Benchmark *benchmark, Error *error) {
    if (!bench_names(bench, benchmark->name)) {
        return true;
    }
    Samples *samples = malloc(sizeof *samples);
    if (!samples) {
        return FAIL_MEMORY(error);
    }
    device_trim(bench->device);
    bool measured = repeat(bench->device, benchmark, 1, WARM_UP_SHARE * bench->seconds, samples, error);
    const DeviceMemory warm = device_memory(bench->device);
    measured = measured && repeat(bench->device, benchmark, MIN_REPETITIONS, bench->seconds, samples, error);
    cJSON *stages = measured ? stage_medians(samples) : NULL;
    /* The marks between stages would add to a GPU's total, so that is taken without them. */
    if (cJSON_GetArraySize(stages) > 0 && device_is_cuda(bench->device)) {
        device_mute_stages(bench->device, true);
        measured = repeat(bench->device, benchmark, MIN_REPETITIONS, bench->seconds, samples, error);
        device_mute_stages(bench->device, false);
    }
    if (measured) {
        record(bench, benchmark, samples, stages, warm);
    } else {
        cJSON_Delete(stages);
    }
    free(samples);
    return measured || FAIL_IN(error, "%s", benchmark->name);
}

double bench_result_ms(const Bench *bench, const char *name) {
    return cJSON_GetNumberValue(cJSON_GetObjectItem(bench->results, name));
}

void bench_note(Bench *bench, const char *name, const char *key, double value) {
    cJSON *details = cJSON_GetObjectItem(bench->details, name);
    if (details) {
        cJSON_AddNumberToObject(details, key, rounded(value));
    }
}

bool bench_run_suites(Bench *bench, Error *error) {
    for (const Suite *const *suite = SUITES; *suite; suite++) {
        if (!(*suite)->run(bench, error)) {
            return false;
        }
    }
    return true;
}
