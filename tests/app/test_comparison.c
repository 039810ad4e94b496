#include "app/measuring/comparison.h"
#include "base/random.h"
#include "base/statistics.h"
#include "pointcloud/transform.h"
#include "tests/support/known_meshes.h"
#include "tests/support/testing.h"

typedef struct {
    Comparison comparison;
    Warnings warnings;
    Cloud colored; /* On the CPU. */
    const float *deviations;
} Outcome;

static bool try_comparing(Device *device, const Cloud *scan, const Cloud *reference,
                          ComparisonSettings settings, Outcome *outcome, Error *error) {
    *outcome = (Outcome){.colored = copy_on(device, scan)};
    Cloud copy = copy_on(device, reference);
    const bool done = compare_with_reference(&outcome->colored, &copy, &settings, &outcome->comparison,
                                             &outcome->warnings, error) &&
                      cloud_move(&outcome->colored, test_cpu(), error);
    outcome->deviations = cloud_column(&outcome->colored, &DEVIATION_COLUMN);
    cloud_free(&copy);
    if (!done) {
        cloud_free(&outcome->colored);
    }
    return done;
}

/* Valid until the next call. */
static const Outcome *compare_on(Device *device, const Cloud *scan, const Cloud *reference,
                                 ComparisonSettings settings) {
    static Outcome outcome;
    Error error;
    cloud_free(&outcome.colored);
    assert_succeeds(try_comparing(device, scan, reference, settings, &outcome, &error), error);
    return &outcome;
}

static const ComparisonSettings PLAIN = COMPARISON_DEFAULTS;

static Cloud scatter_in(Vec3 low, Vec3 size, uint32_t count) {
    Cloud cloud;
    Error error;
    assert_succeeds(cloud_create(&cloud, test_cpu(), count, &error), error);
    Random random = {7};
    for (uint32_t i = 0; i < count; i++) {
        Vec3 *point = &cloud_positions(&cloud)[i];
        point->x = low.x + size.x * (float)random_uniform(&random);
        point->y = low.y + size.y * (float)random_uniform(&random);
        point->z = low.z + size.z * (float)random_uniform(&random);
    }
    return cloud;
}

static double box_distance(Vec3 point, Vec3 size) {
    const Vec3d past =
        vec3d(fabs(point.x - size.x / 2.0) - size.x / 2, fabs(point.y - size.y / 2.0) - size.y / 2,
              fabs(point.z - size.z / 2.0) - size.z / 2);
    return vec3d_length(vec3d(fmax(past.x, 0), fmax(past.y, 0), fmax(past.z, 0))) +
           fmin(fmax(past.x, fmax(past.y, past.z)), 0);
}

static void distances_from_a_box_are_exact_whichever_way_it_faces(void **state) {
    Device *device = test_device(state);
    const Vec3 size = vec3(10, 20, 5);
    Cloud points = scatter_in(vec3(-4, -4, -4), vec3(18, 28, 13), 5003);
    cloud_positions(&points)[0] = vec3(10, 20, 5);
    for (uint32_t cuts = 1; cuts <= 13; cuts += 12) {
        Cloud box = box_mesh(size, cuts);
        for (uint32_t t = 0; cuts > 1 && t < box.triangle_count; t++) {
            box.triangles[t] = (Triangle){{3 * t, 3 * t + 2, 3 * t + 1}};
        }
        const Outcome *outcome = compare_on(device, &points, &box, PLAIN);
        for (uint32_t i = 0; i < points.count; i++) {
            assert_near(outcome->deviations[i], box_distance(cloud_positions(&points)[i], size), 2e-6);
        }
        assert_int_equal(strstr(outcome->warnings.messages[0], "face inwards") != NULL, cuts > 1);
        cloud_free(&box);
    }
    cloud_free(&points);
}

/* Here the normal of the nearest triangle alone would often give the wrong side. */
static void signs_are_right_about_a_spike_a_pit_and_a_knife_edge(void **state) {
    Device *device = test_device(state);
    Cloud shell = turned_mesh((Vec2[]){{0, 12}, {3, 0}, {0, 20}}, 3, 4, 100);
    Cloud points = scatter_in(vec3(-4, -4, -3), vec3(8, 8, 27), 20000);
    const Outcome *outcome = compare_on(device, &points, &shell, PLAIN);
    for (uint32_t i = 0; i < points.count; i++) {
        const Vec3 p = cloud_positions(&points)[i];
        const double height = 1.0 - (fabsf(p.x) + fabsf(p.y)) / 3.0;
        CHECK(fabsf(outcome->deviations[i]) < 1e-5 ||
                  (outcome->deviations[i] < 0) == (p.z > 12 * height && p.z < 20 * height),
              "%g at %g, %g, %g", outcome->deviations[i], p.x, p.y, p.z);
    }
    const DeviationSummary summary = outcome->comparison.summary;
    assert_true(summary.rms == compare_on(test_cpu(), &points, &shell, PLAIN)->comparison.summary.rms);
    cloud_free(&shell);
    cloud_free(&points);
}

static void figures_and_colours_leave_out_the_filled_the_far_and_the_missing(void **state) {
    Device *device = test_device(state);
    Cloud box = box_mesh(vec3(100, 100, 100), 1);
    Cloud points = scatter_in(vec3(10, 10, -1.5f), vec3(80, 80, 2.5f), 3001);
    fill_above(&points, 0.8f);
    cloud_positions(&points)[5].x = NAN;
    const Outcome *outcome = compare_on(
        device, &points, &box, (ComparisonSettings){.tolerance = 0.25, .range = 1, .max_distance = 1.2});
    double magnitudes[3001];
    DeviationSummary expected = {0};
    for (uint32_t i = 0; i < points.count; i++) {
        const double deviation = -cloud_positions(&points)[i].z;
        const bool counts = i != 5 && deviation >= -0.8 && deviation <= 1.2;
        const Color color = ((const Color *)cloud_column(&outcome->colored, &COLOR_COLUMN))[i];
        assert_int_equal(is_number(outcome->deviations[i]), counts);
        assert_int_equal(color.red > 200, counts && deviation > 0.25);
        assert_int_equal(color.blue > 200, counts && deviation < -0.25);
        if (counts) {
            magnitudes[expected.compared++] = fabs(deviation);
            expected.mean += deviation;
            expected.max = fmax(expected.max, deviation);
            expected.above += deviation > 0.25;
            expected.below += deviation < -0.25;
            expected.histogram[(int)fmin((deviation + 1) * DEVIATION_BINS / 2, DEVIATION_BINS - 1)]++;
        }
    }
    const DeviationSummary *summary = &outcome->comparison.summary;
    assert_true(summary->compared == expected.compared && summary->above == expected.above &&
                summary->below == expected.below);
    assert_memory_equal(summary->histogram, expected.histogram, sizeof expected.histogram);
    assert_near(summary->mean, expected.mean / expected.compared, 1e-9);
    assert_near(summary->max, expected.max, 0);
    assert_near(summary->absolute_95, quantile(magnitudes, expected.compared, 0.95), 0.003);

    fill_above(&box, 50);
    cloud_positions(&points)[0] = vec3(-1, 50, 0.5f);
    assert_true(isnan(compare_on(device, &points, &box, PLAIN)->deviations[0]));
    cloud_free(&box);
    cloud_free(&points);
}

static void a_bare_cloud_serves_as_the_reference(void **state) {
    Device *device = test_device(state);
    Cloud box = box_mesh(vec3(20, 20, 20), 1);
    Cloud reference = noisy_samples(&box, 6000, 0);
    Cloud points = scatter_in(vec3(4, 4, -1), vec3(12, 12, 2), 500);
    for (uint32_t i = 0; i < points.count; i += 2) {
        cloud_positions(&points)[i].z += 20;
    }
    const Outcome *outcome = compare_on(device, &points, &reference, PLAIN);
    uint32_t exact = 0;
    for (uint32_t i = 0; i < points.count; i++) {
        exact +=
            fabs(outcome->deviations[i] - box_distance(cloud_positions(&points)[i], vec3(20, 20, 20))) < 1e-4;
    }
    assert_between(exact, 495, 500);
    cloud_free(&box);
    cloud_free(&reference);
    cloud_free(&points);
}

static void move_by(Cloud *cloud, Mat3d linear, Vec3d shift) {
    Error error;
    assert_succeeds(cloud_transform(cloud, &(Affine){linear, shift}, &error), error);
}

static void a_best_fit_ignores_a_dent_and_finds_a_scan_anywhere(void **state) {
    Device *device = test_device(state);
    Cloud knob = knob_mesh(48, 100);
    Cloud scan = noisy_samples(&knob, 8000, 0.01);
    for (uint32_t i = 0; i < scan.count; i++) {
        cloud_positions(&scan)[i].z -= cloud_positions(&scan)[i].z > 44 ? 0.5f : 0.0f;
    }
    const double in_place = compare_on(device, &scan, &knob, PLAIN)->comparison.summary.absolute_50;
    ComparisonSettings settings = PLAIN;
    settings.fits_first = true;
    move_by(&scan, mat3d_rotation(vec3d(0.03, -0.02, 0)), vec3d(1, -0.5, 0.8));
    const Outcome *outcome = compare_on(device, &scan, &knob, settings);
    assert_near(outcome->comparison.summary.absolute_50, in_place, 2e-4);
    assert_near(outcome->comparison.summary.min, -0.5, 0.04);
    assert_near(cloud_positions(&outcome->colored)[0].z, 20, 0.04);

    move_by(&scan, mat3d_rotation(vec3d(2, 1, 0)), vec3d(300, 0, -90));
    assert_near(compare_on(device, &scan, &knob, settings)->comparison.summary.absolute_50, in_place, 5e-4);
    cloud_free(&knob);
    cloud_free(&scan);
}

static void a_reference_in_another_unit_is_named_and_converted(void **state) {
    (void)state;
    Cloud box = box_mesh(vec3(50.8f, 25.4f, 127), 1);
    Cloud scan = noisy_samples(&box, 2000, 0.01);
    const struct {
        LengthUnit unit;
        float millimetres;
    } cases[] = {{UNIT_INCH, 25.4f}, {UNIT_M, 1000}, {UNIT_CM, 10}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Cloud other = box_mesh(vec3_scale(vec3(50.8f, 25.4f, 127), 1 / cases[i].millimetres), 1);
        ComparisonSettings settings = PLAIN;
        assert_contains(compare_on(test_cpu(), &scan, &other, settings)->warnings.messages[0],
                        unit_in_words(cases[i].unit));
        settings.reference_unit = cases[i].unit;
        const Outcome *outcome = compare_on(test_cpu(), &scan, &other, settings);
        assert_near(outcome->comparison.summary.rms, 0.01, 0.001);
        assert_int_equal(outcome->warnings.count, 0);
        move_by(&other, mat3d_identity(), vec3d(1, 1, 1));
        assert_contains(compare_on(test_cpu(), &other, &box, PLAIN)->warnings.messages[0],
                        "the scan seems to be in");
        cloud_free(&other);
    }
    Outcome outcome;
    Error error;
    move_by(&scan, mat3d_identity(), vec3d(500, 0, 0));
    assert_contains(compare_on(test_cpu(), &scan, &box, PLAIN)->warnings.messages[0], "--best-fit");
    assert_fails_with(try_comparing(test_cpu(), &scan, &box,
                                    (ComparisonSettings){NAN, NAN, .max_distance = 1}, &outcome, &error),
                      error, "no measured point");
    cloud_free(&box);
    cloud_free(&scan);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_BOTH_DEVICES(distances_from_a_box_are_exact_whichever_way_it_faces),
        ON_BOTH_DEVICES(signs_are_right_about_a_spike_a_pit_and_a_knife_edge),
        ON_BOTH_DEVICES(figures_and_colours_leave_out_the_filled_the_far_and_the_missing),
        ON_BOTH_DEVICES(a_bare_cloud_serves_as_the_reference),
        ON_BOTH_DEVICES(a_best_fit_ignores_a_dent_and_finds_a_scan_anywhere),
        cmocka_unit_test(a_reference_in_another_unit_is_named_and_converted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
