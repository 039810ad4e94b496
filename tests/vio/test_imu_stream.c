#include "tests/support/spoil.h"
#include "tests/support/testing.h"
#include "vio/serial/imu_stream.h"

/* A device, its link, and what became of its lines. */
typedef struct {
    double rate_hz, drift, burst_s;
    double ticks_per_us;
    uint32_t first_tick;
    const char *readings;
    bool adds_checksum;

    ImuStream stream;
    Random random;
    double time_s, arrival_s; /* On the host's clock. */
    ImuSample sample;
    Error error;
    char line[128];
} Link;

static Link usual_link(void) {
    return (Link){.rate_hz = 200,
                  .burst_s = 0.001,
                  .ticks_per_us = 1,
                  .readings = "0.01,-0.02,0.03,0.1,0.2,9.8",
                  .random = random_stream(1, 0)};
}

static void measure(Link *link) {
    link->time_s += 1.0 / link->rate_hz;
    const uint64_t ticks = (uint64_t)(1e6 * link->time_s * (1.0 + link->drift) * link->ticks_per_us);
    const int length = snprintf(link->line, sizeof link->line, "%u,%s", (uint32_t)(link->first_tick + ticks),
                                link->readings);
    unsigned sum = 0;
    for (int i = 0; i < length; i++) {
        sum ^= (unsigned char)link->line[i];
    }
    if (link->adds_checksum) {
        snprintf(link->line + length, sizeof link->line - (size_t)length, "*%02X", sum);
    }
}

/* In bursts, with jitter, and now and then after a stall of the host. */
static ImuOutcome deliver(Link *link, const char *line) {
    const double stall_s = random_below(&link->random, 400) == 0 ? 0.15 : 0.0;
    const double due_s =
        ceil(link->time_s / link->burst_s) * link->burst_s + 3e-4 * random_uniform(&link->random);
    link->arrival_s = MAX(link->arrival_s, due_s + stall_s);
    const int64_t before_ns = link->sample.time_ns;
    const ImuOutcome outcome =
        imu_stream_put(&link->stream, line, llround(1e9 * link->arrival_s), &link->sample, &link->error);
    CHECK(outcome != IMU_SAMPLE || link->sample.time_ns > before_ns, "the time did not rise");
    return outcome;
}

/* The largest error of a stamp in seconds, or NaN after a failure. */
static double run_for(Link *link, double seconds) {
    double worst_s = 0.0;
    for (int i = 0; i < seconds * link->rate_hz; i++) {
        measure(link);
        const ImuOutcome outcome = deliver(link, link->line);
        if (outcome == IMU_FAILED) {
            return NAN;
        }
        const double miss_s = fabs(1e-9 * (double)link->sample.time_ns - link->time_s);
        worst_s = outcome == IMU_SAMPLE ? MAX(worst_s, miss_s) : worst_s;
    }
    return worst_s;
}

static void lines_are_read_as_people_print_them(void **state) {
    (void)state;
    const char *const same[] = {"12,1,2,3,4,5,-6.5", " 12 1 2 3 4 5 -6.5 ", "12\t1\t2\t3\t4\t5\t-6.5",
                                "12, 1.0, 2, 3, 4, 5, -65e-1,", "12;1;2;3;4;5;-6.5"};
    ImuLine line;
    for (size_t i = 0; i < COUNT_OF(same); i++) {
        assert_int_equal(imu_line_parse(same[i], &line), LINE_SAMPLE);
        CHECK(line.time_us == 12 && line.gyro_rad_s.x == 1 && line.accel_m_s2.z == -6.5, "%s", same[i]);
    }
    const char *const damaged[] = {"12,1,2,3,4,5",    "12,1,2,3,4,5,6,7",           "1.5,1,2,3,4,5,6",
                                   "12,1,,3,4,5,6,7", "12,nan,2,3,4,5,6",           "12,1,2,3,4,5,6*00",
                                   "12,1-2,3,4,5,6",  "12;1,5;2,5;3,5;4,5;5,5;6,5", "-12,1,2,3,4,5,6"};
    for (size_t i = 0; i < COUNT_OF(damaged); i++) {
        CHECK(imu_line_parse(damaged[i], &line) == LINE_DAMAGED, "%s", damaged[i]);
    }
    assert_int_equal(imu_line_parse("IMU ready", &line), LINE_REMARK);
    assert_int_equal(imu_line_parse("\xF8\x80x", &line), LINE_GARBLED);
}

static void stamps_follow_the_host_through_drift_bursts_and_wrapping(void **state) {
    (void)state;
    double worst_s = 0.0;
    for (uint32_t seed = 0; seed < 20; seed++) {
        Link link = usual_link();
        link.random = random_stream(seed, 1);
        link.rate_hz = 100.0 + 400.0 * random_uniform(&link.random);
        link.drift = 0.01 * (random_uniform(&link.random) - 0.5);
        link.burst_s = seed % 2 ? 0.016 : 0.001;
        link.first_tick = UINT32_MAX - random_below(&link.random, 20000000);
        assert_between(run_for(&link, 5.0), 0.0, 0.02);
        const double miss_s = run_for(&link, 40.0);
        assert_between(miss_s, 0.0, 1e-3);
        worst_s = MAX(worst_s, miss_s);
        assert_near(link.stream.tally.rate_hz, link.rate_hz, 0.01 * link.rate_hz);
        assert_int_equal(link.stream.tally.damaged + link.stream.tally.missing + link.stream.tally.restarts,
                         0);
    }
    print_message("the worst stamp is %.2f ms off\n", 1e3 * worst_s);
}

static void pauses_and_restarts_are_counted_and_survived(void **state) {
    (void)state;
    Link link = usual_link();
    deliver(&link, "IMU ready");
    run_for(&link, 3.0);
    link.time_s += 0.5;
    assert_between(run_for(&link, 1.0), 0.0, 2e-3);
    assert_int_equal(link.stream.tally.missing, 101);
    link.time_s += 1.0;
    link.first_tick = (uint32_t) - (int64_t)(1e6 * link.time_s);
    run_for(&link, 3.0);
    assert_between(run_for(&link, 1.0), 0.0, 2e-3);
    const ImuTally tally = link.stream.tally;
    CHECK(tally.restarts == 1 && tally.remarks == 1 && tally.damaged == 0, "the tally is wrong");
}

static void damage_costs_only_the_damaged_lines(void **state) {
    (void)state;
    for (int has_checksum = 0; has_checksum < 2; has_checksum++) {
        Link link = usual_link();
        link.adds_checksum = has_checksum;
        run_for(&link, 3.0);
        int wrong = 0;
        for (int i = 0; i < 2000; i++) {
            measure(&link);
            const Bytes line = spoil(link.line, strlen(link.line), &link.random);
            wrong += deliver(&link, (const char *)line.data) == IMU_SAMPLE && link.sample.accel_m_s2.z != 9.8;
            free(line.data);
            assert_between(run_for(&link, 0.05), 0.0, 0.03);
        }
        assert_between(wrong, 0, has_checksum ? 5 : 200);
        assert_between((double)link.stream.tally.missing, 1500, 2100);
        assert_int_equal(link.stream.tally.restarts, 0);
    }
}

static void wrong_units_are_named(void **state) {
    (void)state;
    const struct {
        const char *readings;
        double ticks_per_us, rate_hz;
        const char *message;
    } cases[] = {
        {"0,0,0,0,0,1.01", 1, 200, "give g"},           {"0,0,0,0,0,16384", 1, 200, "raw counts"},
        {"0,0,0,0,0,0.1", 1, 200, "gravity out"},       {"0,0,9.8,0,0,0.1", 1, 200, "gyro's first"},
        {"3,-5,2,0,0,9.8", 1, 200, "degrees a second"}, {"0,0,0,0,0,9.8", 1e-3, 200, "milliseconds"},
        {"0,0,0,0,0,9.8", 1e3, 200, "nanoseconds"},     {"0,0,0,0,0,9.8", 1, 20, "20 samples a second"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Link link = usual_link();
        link.readings = cases[i].readings;
        link.ticks_per_us = cases[i].ticks_per_us;
        link.rate_hz = cases[i].rate_hz;
        assert_fails_with(!isnan(run_for(&link, 1.0)), link.error, cases[i].message);
    }
    Link picked_up = usual_link();
    run_for(&picked_up, 1.0);
    picked_up.readings = "80,10,0,0,0,9.8";
    assert_fails_with(!isnan(run_for(&picked_up, 1.0)), picked_up.error, "degrees a second");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lines_are_read_as_people_print_them),
        cmocka_unit_test(stamps_follow_the_host_through_drift_bursts_and_wrapping),
        cmocka_unit_test(pauses_and_restarts_are_counted_and_survived),
        cmocka_unit_test(damage_costs_only_the_damaged_lines),
        cmocka_unit_test(wrong_units_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
