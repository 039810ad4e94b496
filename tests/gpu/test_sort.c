#include "base/random.h"
#include "gpu/scratch.h"
#include "gpu/sort.h"
#include "gpu/sort_lists.h"
#include "tests/support/testing.h"

#include <stdlib.h>

static uint64_t key_at(const void *keys, size_t key_bytes, uint32_t i) {
    return key_bytes == sizeof(uint64_t) ? ((const uint64_t *)keys)[i] : ((const uint32_t *)keys)[i];
}

/* Sorts random keys that have only the bits of `pattern`, with their places as values. */
static void check_sort(Device *device, size_t key_bytes, uint32_t count, uint32_t bits, uint64_t pattern) {
    Scratch host = {.device = test_cpu()};
    Scratch scratch = {.device = device};
    char *keys = scratch_alloc(&host, count * key_bytes);
    char *sorted = scratch_alloc(&host, count * key_bytes);
    uint32_t *places = scratch_alloc(&host, count * sizeof *places);
    Random random = {count + bits};
    for (uint32_t i = 0; i < count; i++) {
        const uint64_t key = random_bits(&random) & pattern;
        memcpy(keys + i * key_bytes, &key, key_bytes);
        places[i] = i;
    }
    void *device_keys = scratch_upload(&scratch, keys, count * key_bytes);
    uint32_t *device_places = scratch_upload(&scratch, places, count * sizeof *places);
    if (key_bytes == sizeof(uint64_t)) {
        sort_pairs64(device, device_keys, device_places, count, bits);
    } else {
        sort_pairs32(device, device_keys, device_places, count, bits);
    }
    device_download(device, sorted, device_keys, count * key_bytes);
    device_download(device, places, device_places, count * sizeof *places);
    Error error;
    assert_succeeds(device_check(device, &error), error);

    const uint64_t mask = UINT64_MAX >> (64 - bits);
    for (uint32_t i = 0; i < count; i++) {
        const uint64_t key = key_at(sorted, key_bytes, i);
        CHECK(places[i] < count && key == key_at(keys, key_bytes, places[i]), "pair %u came apart", i);
        if (i > 0) {
            const uint64_t before = key_at(sorted, key_bytes, i - 1) & mask;
            CHECK(before < (key & mask) || (before == (key & mask) && places[i - 1] < places[i]),
                  "pair %u of %u is out of order with %u bits", i, count, bits);
        }
    }
    scratch_release(&scratch);
    scratch_release(&host);
}

static void any_count_is_sorted(void **state) {
    const uint32_t counts[] = {0, 1, 2, 33, 3071, 3072, 3073, 100003};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        check_sort(test_device(state), sizeof(uint32_t), counts[i], 32, UINT64_MAX);
        check_sort(test_device(state), sizeof(uint64_t), counts[i], 64, UINT64_MAX);
    }
}

static void higher_bits_are_ignored(void **state) {
    for (uint32_t bits = 1; bits < 32; bits += 5) {
        check_sort(test_device(state), sizeof(uint32_t), 7001, bits, UINT64_MAX);
        check_sort(test_device(state), sizeof(uint64_t), 7001, 2 * bits + 1, UINT64_MAX);
    }
}

static void equal_keys_keep_their_order(void **state) {
    check_sort(test_device(state), sizeof(uint32_t), 50021, 32, 0);
    check_sort(test_device(state), sizeof(uint64_t), 50021, 64, 0x8000000100000003);
}

static int compare_values(const void *a, const void *b) {
    return (*(const uint32_t *)a > *(const uint32_t *)b) - (*(const uint32_t *)a < *(const uint32_t *)b);
}

static void each_list_is_sorted_alone(void **state) {
    enum {
        VALUE_COUNT = 5000
    };
    const uint32_t starts[] = {0, 0, 1, 18, 18, 18, 146, 275, 300, VALUE_COUNT, VALUE_COUNT};
    const uint32_t patterns[] = {UINT32_MAX, 0x80000101, 0x7FFFF, 0x3FFFF, 0x1FFF, 0xFFF, 0};
    for (size_t i = 0; i < COUNT_OF(patterns); i++) {
        uint32_t values[VALUE_COUNT];
        for (uint32_t k = 0; k < VALUE_COUNT; k++) {
            values[k] = k * 2654435761U & patterns[i]; /* Distinct, as far as the low bits allow. */
        }
        Scratch scratch = {.device = test_device(state)};
        uint32_t *lists = scratch_upload(&scratch, values, sizeof values);
        sort_lists(scratch.device, lists, VALUE_COUNT, scratch_upload(&scratch, starts, sizeof starts),
                   COUNT_OF(starts) - 1);
        uint32_t sorted[VALUE_COUNT];
        device_download(scratch.device, sorted, lists, sizeof sorted);
        scratch_release(&scratch);
        for (size_t list = 0; list + 1 < COUNT_OF(starts); list++) {
            qsort(values + starts[list], starts[list + 1] - starts[list], sizeof *values, compare_values);
        }
        assert_memory_equal(sorted, values, sizeof values);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_BOTH_DEVICES(any_count_is_sorted),
        ON_BOTH_DEVICES(higher_bits_are_ignored),
        ON_BOTH_DEVICES(equal_keys_keep_their_order),
        ON_BOTH_DEVICES(each_list_is_sorted_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
