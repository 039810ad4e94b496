#include "base/random.h"
#include "base/statistics.h"
#include "tests/support/testing.h"

enum {
    MOST_VALUES = 60,
    TRIALS = 3000,
};

static size_t count_below(const double *values, size_t count, double limit) {
    size_t below = 0;
    for (size_t i = 0; i < count; i++) {
        below += values[i] < limit;
    }
    return below;
}

static void a_rank_splits_the_values_however_many_repeat(void **state) {
    (void)state;
    Random random = {1};
    for (int trial = 0; trial < TRIALS; trial++) {
        const uint32_t count = 1 + random_below(&random, MOST_VALUES);
        const uint32_t levels = 1 + random_below(&random, 2 * count);
        double given[MOST_VALUES] = {0};
        for (uint32_t i = 0; i < count; i++) {
            given[i] = random_below(&random, levels);
        }
        double values[MOST_VALUES];
        memcpy(values, given, sizeof values);
        const uint32_t rank = random_below(&random, count);
        const double found = value_of_rank(values, count, rank);
        assert_true(count_below(given, count, found) <= rank && count_below(given, count, found + 1) > rank);
        for (uint32_t i = 0; i < count; i++) {
            assert_true(i <= rank ? values[i] <= found : values[i] >= found);
            assert_int_equal(count_below(values, count, given[i]), count_below(given, count, given[i]));
        }
    }
}

static void nans_are_kept_and_nothing_beside_the_values_is_touched(void **state) {
    (void)state;
    Random random = {2};
    for (int trial = 0; trial < TRIALS; trial++) {
        double values[MOST_VALUES] = {[0] = INFINITY, [MOST_VALUES - 1] = -INFINITY};
        for (int i = 1; i < MOST_VALUES - 1; i++) {
            values[i] = random_below(&random, 4) ? random_normal(&random) : NAN;
        }
        const size_t numbers = count_below(values, MOST_VALUES, INFINITY);
        value_of_rank(values + 1, MOST_VALUES - 2, random_below(&random, MOST_VALUES - 2));
        assert_true(values[0] == INFINITY && values[MOST_VALUES - 1] == -INFINITY);
        assert_int_equal(count_below(values, MOST_VALUES, INFINITY), numbers);
    }
}

static void a_quantile_is_the_value_of_the_nearest_rank(void **state) {
    (void)state;
    double values[] = {40, 10, 50, 30, 20};
    assert_true(quantile(values, COUNT_OF(values), 0.0) == 10);
    assert_true(quantile(values, COUNT_OF(values), 0.4) == 30);
    assert_true(quantile(values, COUNT_OF(values), 1.0) == 50);
    assert_true(isnan(quantile(values, 0, 0.5)));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_rank_splits_the_values_however_many_repeat),
        cmocka_unit_test(nans_are_kept_and_nothing_beside_the_values_is_touched),
        cmocka_unit_test(a_quantile_is_the_value_of_the_nearest_rank),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
