/* For the tests of the shared library, which alone link it. */
#pragma once

#include "app/sdk/nonius.h"
#include "tests/support/testing.h"

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define assert_ok(call) CHECK((call) == NONIUS_OK, "%s", nonius_last_error())
#define assert_refused(call, status, part) \
    (assert_int_equal(call, status), assert_contains(nonius_last_error(), part))

/* On the device that ON_BOTH_DEVICES names. */
static inline NoniusContext *library_context(void **state) {
    const NoniusDevice device = device_is_cuda(test_device(state)) ? NONIUS_DEVICE_CUDA : NONIUS_DEVICE_CPU;
    NoniusContext *context;
    assert_ok(nonius_context_create(device, &context));
    assert_int_equal(nonius_context_device(context), device);
    return context;
}

static inline NoniusCloudInfo library_info(const NoniusCloud *cloud) {
    NoniusCloudInfo info = {.struct_size = sizeof info};
    assert_ok(nonius_cloud_get_info(cloud, &info));
    return info;
}

static inline const void *library_column(const NoniusCloud *cloud, const char *name) {
    NoniusColumn column = {.struct_size = sizeof column};
    assert_ok(nonius_cloud_get_column(cloud, name, NONIUS_MEMORY_HOST, &column));
    return column.data;
}

static inline double library_reported(const NoniusContext *context, const char *path) {
    cJSON *report = cJSON_Parse(nonius_context_report(context));
    const double number = json_number(report, path);
    cJSON_Delete(report);
    return number;
}
