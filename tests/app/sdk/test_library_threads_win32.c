/* A thread that is still ending when the program exits can leave a lock held, and the exit then hangs. */
#include "app/sdk/nonius.h"
#include "tests/support/testing.h"

#include <windows.h>

#include <tlhelp32.h>

static int count_threads(void) {
    HANDLE snapshot = CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0);
    THREADENTRY32 entry = {.dwSize = sizeof entry};
    int count = 0;
    for (bool found = Thread32First(snapshot, &entry); found; found = Thread32Next(snapshot, &entry)) {
        count += entry.th32OwnerProcessID == GetCurrentProcessId();
    }
    CloseHandle(snapshot);
    return count;
}

static void no_thread_outlives_its_context(void **state) {
    (void)state;
    const float positions[] = {1, 2, 3, 4, 5, 6};
    const char *const words[] = {"transform", "--scale", "7", NULL};
    const int before = count_threads();
    for (int round = 0; round < 100; round++) {
        NoniusContext *context;
        NoniusCloud *cloud;
        NoniusCloud *scaled;
        const NoniusCloudInfo info = {.struct_size = sizeof info, .point_count = 2};
        assert_int_equal(nonius_context_create(NONIUS_DEVICE_CPU, &context), NONIUS_OK);
        assert_int_equal(nonius_cloud_create(context, &info, positions, &cloud), NONIUS_OK);
        assert_int_equal(nonius_run(context, words, &cloud, 1, &scaled), NONIUS_OK);
        nonius_cloud_destroy(scaled);
        nonius_cloud_destroy(cloud);
        assert_true(count_threads() > before);
        nonius_context_destroy(context);
        assert_int_equal(count_threads(), before);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(no_thread_outlives_its_context)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
