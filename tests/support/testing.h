/* What every test program uses: cmocka, devices, data, scratch files and the command line. */
#pragma once

#include "base/file.h"
#include "base/portable.h"
#include "gpu/device.h"

#include <cJSON.h>
#include <stdlib.h>

// clang-format off
#include <setjmp.h>
#include <stdarg.h>
#include <cmocka.h>
// clang-format on

/* A failed check leaves the test by longjmp; these say so to the compiler and the analyser. */
_Noreturn void test_fail(const char *file, int line, const char *format, ...) PRINTF_LIKE(3);
_Noreturn void test_skip(const char *reason);
/* For a slow test whose code quicker ones reach too. */
void test_skip_if_sanitised(void);

#define CHECK(condition, ...) ((condition) ? (void)0 : test_fail(__FILE__, __LINE__, __VA_ARGS__))
#define assert_succeeds(call, error) CHECK(call, "%s", (error).message)
#define assert_contains(text, part) CHECK(strstr(text, part), "\"%s\" lacks \"%s\"", text, part)
#define assert_fails_with(call, error, part)                            \
    (CHECK(!(call), "it succeeded, but should fail with \"%s\"", part), \
     assert_contains((error).message, part))
#define assert_between(value, low, high) check_between(__FILE__, __LINE__, #value, value, low, high)
#define assert_near(value, expected, tolerance) \
    assert_between(value, (double)(expected) - (tolerance), (double)(expected) + (tolerance))

void check_between(const char *file, int line, const char *name, double value, double low, double high);

/* Open until the program ends. test_gpu skips the test where there is none, or fails it if the environment
 * variable NONIUS_REQUIRE_GPU is set. */
Device *test_cpu(void);
Device *test_gpu(void);

/* ON_BOTH_DEVICES(f) lists a test twice; in it, test_device(state) is the CPU and then the GPU. The
 * environment variable NONIUS_ONLY_GPU skips the first. */
#define ON_BOTH_DEVICES(function)                         \
    {#function " (cpu)", function, NULL, NULL, NULL}, {   \
#function " (cuda)", function, NULL, NULL, "cuda" \
    }
Device *test_device(void **state);

/* A path below the folder of real data, NONIUS_DATA. Without it the test is skipped, or failed in CI. */
Path test_data(const char *relative);

/* A file that is stored below tests/. The environment variable NONIUS_TESTS names a copy of that folder. */
Path test_source(const char *relative);

/* A path in this program's own scratch folder, which is removed when the program ends. */
Path test_path(const char *name);
Path test_write(const char *name, const void *data, size_t size);
Path test_write_text(const char *name, const char *text);

/* NULL removes the variable. */
void test_set_environment(const char *name, const char *value);

/* Valid until the next run. */
typedef struct {
    int status;
    const char *out;
    const char *messages;
    const cJSON *json; /* `out` parsed, or NULL. */
} Run;

/* Runs a command line in this process: NONIUS("info", path.text, "--json"). */
#define NONIUS(...) test_run((const char *const[]){__VA_ARGS__, NULL})
Run test_run(const char *const *words);
#define assert_ran(run) CHECK((run).status == 0, "exit status %d: %s", (run).status, (run).messages)

/* The item at a slash-separated path such as "sizes/0". Fails the test if there is none. */
const cJSON *json_at(const cJSON *json, const char *path);
double json_number(const cJSON *json, const char *path);
