/* The front end's geometry: lenses and outliers. */
#include "app/tracking/walk.h"
#include "tests/support/testing.h"
#include "vio/lens.h"
#include "vio/tracker/epipolar.h"

enum {
    PAIRS = 150
};

static const double FOCAL_PX = 450.0;

static void lenses_agree_with_the_simulator(void **state) {
    (void)state;
    for (int is_equidistant = 0; is_equidistant < 2; is_equidistant++) {
        WalkSettings settings = walk_settings(ROUTE_STILL, 1.0, 752, 480);
        settings.lens = wide_lens(752, 480, is_equidistant);
        const TrackingLens lens = walk_rig(&settings).lens;
        for (int y = 8; y < 480; y += 29) {
            for (int x = 12; x < 752; x += 52) {
                const Vec3d ray = wide_lens_ray(&settings.lens, (Pair){x, y});
                const Vec2 pixel = tracking_lens_project(&lens, ray);
                const Vec2 back = tracking_lens_unproject(&lens, vec2((float)x, (float)y));
                assert_near(hypotf(pixel.x - (float)x, pixel.y - (float)y), 0.0, 1e-3);
                assert_near(hypot(back.x - ray.x / ray.z, back.y - ray.y / ray.z), 0.0, 2e-5);
            }
        }
        assert_false(is_number(tracking_lens_project(&lens, vec3d(0, 0, -1)).x));
        assert_near(tracking_lens_unproject(&lens, vec2((float)lens.cx, (float)lens.cy)).x, 0.0, 1e-6);
    }
}

static void a_lens_that_folds_back_gives_no_false_rays(void **state) {
    (void)state;
    for (int is_equidistant = 0; is_equidistant < 2; is_equidistant++) {
        const TrackingLens lens = {752, 480, 400, 400, 376, 240, (Distortion)is_equidistant, {-0.4}};
        assert_false(is_number(tracking_lens_project(&lens, vec3d(1.5, 0, 1)).x));
        assert_false(is_number(tracking_lens_unproject(&lens, vec2(0, 0)).x));
        assert_true(is_number(tracking_lens_unproject(&lens, vec2(200, 200)).x));
    }
}

/* One pair in `spoiled_every` is moved 5 to 20 pixels off its epipolar line. Returns the mistakes. */
static int misjudged(Vec3d turn, Vec3d travel, Vec3d gyro_error, uint32_t spoiled_every, uint64_t seed) {
    Random random = {seed};
    RayPair pairs[PAIRS];
    for (uint32_t i = 0; i < PAIRS; i++) {
        const Vec3d ray = {1.4 * random_uniform(&random) - 0.7, random_uniform(&random) - 0.5, 1.0};
        const Vec3d turned = mat3d_apply(mat3d_rotation(turn), ray);
        const Vec3d seen = vec3d_add(vec3d_scale(turned, 0.6 + 4.0 * random_uniform(&random)), travel);
        const Vec3d line = vec3d_cross(travel, turned);
        const double away =
            vec3d_length(travel) > 0.0 ? atan2(line.y, line.x) : 2.0 * PI * random_uniform(&random);
        const double miss_px =
            i % spoiled_every ? 0.0
                              : (5.0 + 15.0 * random_uniform(&random)) * (random_below(&random, 2) ? 1 : -1);
        const double x = seen.x / seen.z + (miss_px * cos(away) + 0.15 * random_normal(&random)) / FOCAL_PX;
        const double y = seen.y / seen.z + (miss_px * sin(away) + 0.15 * random_normal(&random)) / FOCAL_PX;
        pairs[i] = (RayPair){vec2((float)ray.x, (float)ray.y), vec2((float)x, (float)y)};
    }
    bool is_inlier[PAIRS];
    epipolar_find_inliers(pairs, PAIRS, mat3d_rotation(vec3d_add(turn, gyro_error)), FOCAL_PX, is_inlier);
    int mistakes = 0;
    for (uint32_t i = 0; i < PAIRS; i++) {
        mistakes += is_inlier[i] == (i % spoiled_every == 0);
    }
    return mistakes;
}

static void outliers_are_found_in_any_motion(void **state) {
    (void)state;
    const Vec3d none = {0};
    const Vec3d turn = {0.03, -0.05, 0.02};
    const Vec3d bias = {0.004, 0.003, -0.004};
    const Vec3d cases[][3] = {
        {turn, {0.03, 0.01, 0.0}, none},
        {turn, {0.0, 0.0, -0.04}, none},
        {turn, {0.01, -0.03, 0.01}, bias},
        {turn, none, none},
        {turn, none, bias},
        {none, none, none},
        {none, none, bias},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        for (uint32_t spoiled_every = 5; spoiled_every <= 20; spoiled_every *= 4) {
            int mistakes = 0;
            for (uint64_t seed = 0; seed < 10; seed++) {
                mistakes += misjudged(cases[i][0], cases[i][1], cases[i][2], spoiled_every, seed);
            }
            CHECK(mistakes <= 8, "%d of 1500 are misjudged in case %zu, with 1 in %u spoiled", mistakes, i,
                  spoiled_every);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lenses_agree_with_the_simulator),
        cmocka_unit_test(a_lens_that_folds_back_gives_no_false_rays),
        cmocka_unit_test(outliers_are_found_in_any_motion),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
