#include "gpu/kernel.h"
#include "tests/support/fake_gpu.h"
#include "tests/support/testing.h"

enum {
    MB = 1000000
};

static const KernelModule MODULE = {.fatbin = "never read"};
static const Kernel FIRST_KERNEL = {.module = &MODULE, .entry = "first_entry"};
static const Kernel SECOND_KERNEL = {.module = &MODULE, .entry = "second_entry"};

static Device *open_fake(const char *behaviour) {
    fake_gpu_use(behaviour);
    Error error;
    Device *device = device_open(DEVICE_CUDA, &error);
    assert_succeeds(device, error);
    return device;
}

static void close_without_leaks(Device *device) {
    assert_true(fake_gpu_counts().objects > 0);
    device_close(device);
    assert_int_equal(fake_gpu_counts().objects, 0);
}

static void launch(Device *device, const Kernel *kernel) {
    const int args = 0;
    device_launch(device, kernel, 1000, &args);
}

static void closing_releases_all_that_was_made(void **state) {
    (void)state;
    Device *device = open_fake("good");
    void *kept = device_alloc(device, 100);
    assert_int_equal((uintptr_t)kept % 256, 0);
    device_free(device, device_alloc(device, MB));
    device_alloc_pinned(device, MB);
    device_stage(device, "work");
    launch(device, &FIRST_KERNEL);
    launch(device, &SECOND_KERNEL);
    device_await_stream(device, STREAM_TRANSFER);
    device_stage(device, NULL);
    Error error;
    assert_succeeds(device_finish(device, &error), error);
    assert_int_equal(fake_gpu_counts().launches, 2);
    close_without_leaks(device);
}

static void idle_memory_gives_way_when_the_card_is_full(void **state) {
    (void)state;
    Device *device = open_fake("memory=10000000");
    char *kept = device_alloc(device, MB);
    device_upload(device, kept, "kept", 5);
    device_free(device, device_alloc(device, 4 * MB));
    assert_int_equal(device_memory(device).held_bytes, 5 * MB);
    assert_non_null(device_alloc(device, 8 * MB));
    assert_int_equal(device_memory(device).held_bytes, 9 * MB);
    char back[5];
    device_download(device, back, kept, sizeof back);
    assert_string_equal(back, "kept");
    close_without_leaks(device);
}

static void a_cap_makes_the_card_seem_small(void **state) {
    (void)state;
    Device *device = open_fake("good");
    test_set_environment("NONIUS_GPU_MEMORY_MB", "10");
    device_free(device, device_alloc(device, 7 * MB));
    const void *in_place_of_the_idle = device_alloc(device, 4 * MB);
    const void *too_much = device_alloc(device, 7 * MB);
    test_set_environment("NONIUS_GPU_MEMORY_MB", NULL);
    assert_non_null(in_place_of_the_idle);
    assert_null(too_much);
    close_without_leaks(device);
}

static void a_full_card_says_how_much_was_needed(void **state) {
    (void)state;
    Device *device = open_fake("memory=10000000");
    assert_non_null(device_alloc(device, 7 * MB));
    assert_null(device_alloc(device, 4 * MB));
    Error error;
    assert_fails_with(device_check(device, &error), error,
                      "the GPU is out of memory: 7 MB are in use, and 4 MB more were needed");
    assert_int_equal(error.kind, ERROR_GPU);
    close_without_leaks(device);
}

static void the_first_failure_sticks(void **state) {
    (void)state;
    Device *device = open_fake("launch=2");
    char *memory = device_alloc(device, 4);
    device_fill(device, memory, 'x', 4);
    launch(device, &FIRST_KERNEL);
    launch(device, &SECOND_KERNEL);

    launch(device, &FIRST_KERNEL);
    assert_int_equal(fake_gpu_counts().launches, 2);
    assert_null(device_alloc(device, 4));
    device_upload(device, NULL, "lost", 4);
    char back[4] = {1, 2, 3, 4};
    device_download(device, back, memory, sizeof back);
    assert_memory_equal(back, "\0\0\0\0", sizeof back);

    Error error;
    assert_fails_with(device_finish(device, &error), error, "second_entry: too few resources");
    assert_int_equal(error.kind, ERROR_GPU);
    close_without_leaks(device);
}

static void a_fault_shows_at_the_next_wait(void **state) {
    (void)state;
    Device *device = open_fake("fault=1");
    char *memory = device_alloc(device, 1);
    device_fill(device, memory, 'x', 1);
    device_stage(device, "work");
    launch(device, &FIRST_KERNEL);
    device_stage(device, NULL);
    Error error;
    assert_succeeds(device_check(device, &error), error);

    char back = 'y';
    device_download(device, &back, memory, 1);
    assert_int_equal(back, 0);
    assert_fails_with(device_check(device, &error), error, "a bad address (CUDA error 700)");
    Timeline timeline = {0};
    device_take_stages(device, &timeline);
    assert_int_equal(timeline.count, 0);
    close_without_leaks(device);
}

static void a_card_without_kernels_names_the_build_option(void **state) {
    (void)state;
    Device *device = open_fake("unknown-card");
    launch(device, &FIRST_KERNEL);
    Error error;
    assert_fails_with(device_check(device, &error), error, "86 in NONIUS_CUDA_ARCHITECTURES");
    assert_int_equal(fake_gpu_counts().launches, 0);
    close_without_leaks(device);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(closing_releases_all_that_was_made, fake_gpu_teardown),
        cmocka_unit_test_teardown(idle_memory_gives_way_when_the_card_is_full, fake_gpu_teardown),
        cmocka_unit_test_teardown(a_cap_makes_the_card_seem_small, fake_gpu_teardown),
        cmocka_unit_test_teardown(a_full_card_says_how_much_was_needed, fake_gpu_teardown),
        cmocka_unit_test_teardown(the_first_failure_sticks, fake_gpu_teardown),
        cmocka_unit_test_teardown(a_fault_shows_at_the_next_wait, fake_gpu_teardown),
        cmocka_unit_test_teardown(a_card_without_kernels_names_the_build_option, fake_gpu_teardown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
