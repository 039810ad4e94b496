/* The front end, against the simulator's truth. */
#include "app/bench/loop.h"
#include "base/statistics.h"
#include "tests/support/testing.h"
#include "vio/tracker/tracker.h"

enum {
    WIDTH = 376,
    HEIGHT = 240,
    FRAMES = 36,
    FEATURES = 80,
};

typedef struct {
    Tracker *tracker;
    uint32_t last;
    FeatureFrame frame;
} Follower;

static Loop loop;
static Error error;

static int render(void **state) {
    (void)state;
    WalkSettings settings = loop_settings(WIDTH, HEIGHT);
    settings.exposure_swing = 0.3f;
    return !loop_create(&loop, &settings, FRAMES, &error);
}

static int release(void **state) {
    (void)state;
    loop_free(&loop);
    return 0;
}

static Follower follower_of(Device *device, const TrackingLens *lens) {
    const Follower follower = {.tracker = tracker_create(device, lens, FEATURES, &error)};
    assert_succeeds(follower.tracker, error);
    return follower;
}

static FrameVerdict show_turned(Follower *follower, uint32_t index, const Image *image, Mat3d turn) {
    FrameVerdict verdict = FRAME_TRACKED;
    assert_succeeds(tracker_accepts(follower->tracker, image, &error), error);
    tracker_begin(follower->tracker, loop_time_ns(&loop, index), image, turn);
    assert_succeeds(tracker_finish(follower->tracker, &follower->frame, &verdict, &error), error);
    assert_true(verdict == FRAME_TRACKED || follower->frame.count == 0);
    follower->last = index;
    return verdict;
}

static FrameVerdict show(Follower *follower, uint32_t index, const Image *image) {
    return show_turned(follower, index, image, loop_turn(&loop, follower->last, index));
}

static void show_plainly(Follower *follower, uint32_t first, uint32_t last) {
    for (uint32_t index = first; index <= last; index++) {
        assert_int_equal(show(follower, index, &loop.frames[index]), FRAME_TRACKED);
    }
}

/* Checks the features that have lived since `first`, the loop's frame 0, in images `scale` times the loop's.
 */
static void expect_true(const Follower *follower, const FeatureFrame *first, float scale, size_t at_least,
                        double median_px) {
    double errors[MAX_FEATURES];
    size_t count = 0;
    for (uint32_t i = 0; i < follower->frame.count && follower->frame.features[i].id < first->count; i++) {
        const Feature *now = &follower->frame.features[i];
        const Vec2 was = first->features[now->id].pixel;
        const Vec3d point =
            loop_point(&loop, 0, vec2((was.x + 0.5f) / scale - 0.5f, (was.y + 0.5f) / scale - 0.5f));
        const Vec2 truth = loop_pixel(&loop, follower->last, point);
        errors[count++] = hypotf((now->pixel.x + 0.5f) / scale - 0.5f - truth.x,
                                 (now->pixel.y + 0.5f) / scale - 0.5f - truth.y);
    }
    assert_between(count, at_least, FEATURES);
    assert_between(quantile(errors, count, 0.5), 0.0, median_px);
    assert_between(quantile(errors, count, 0.8), 0.0, 4.0 * median_px);
}

static void long_tracks_do_not_drift_as_the_exposure_changes(void **state) {
    Follower follower = follower_of(test_device(state), &loop.feed.rig.lens);
    show_plainly(&follower, 0, 0);
    const FeatureFrame first = follower.frame;
    int in_region[6] = {0};
    for (uint32_t i = 0; i < first.count; i++) {
        in_region[(int)first.features[i].pixel.x * 3 / WIDTH * 2 +
                  (int)first.features[i].pixel.y * 2 / HEIGHT]++;
    }
    for (int i = 0; i < 6; i++) {
        assert_between(in_region[i], 8, 20);
    }
    show_plainly(&follower, 1, 1);
    expect_true(&follower, &first, 1.0f, 72, 0.06);
    show_plainly(&follower, 2, FRAMES - 1);
    expect_true(&follower, &first, 1.0f, 25, 0.15);
    assert_int_equal(follower.frame.count, FEATURES);
    for (uint32_t i = 1; i < FEATURES; i++) {
        assert_true(follower.frame.features[i].id > follower.frame.features[i - 1].id);
    }
    tracker_destroy(follower.tracker);
}

/* The same picture with each pixel repeated, and its values multiplied. */
static Image converted(const Image *from, uint32_t scale, uint32_t channels, SampleType type, uint32_t gain) {
    Image image = {scale * from->width, scale * from->height, channels, type, NULL};
    assert_succeeds(image_allocate(&image, &error), error);
    for (size_t y = 0, i = 0; y < image.height; y++) {
        const uint8_t *row = (const uint8_t *)from->pixels + y / scale * from->width;
        for (uint32_t x = 0; x < image.width * channels; x++, i++) {
            if (type == SAMPLE_U8) {
                ((uint8_t *)image.pixels)[i] = row[x / channels / scale];
            } else {
                ((uint16_t *)image.pixels)[i] = (uint16_t)(gain * row[x / channels / scale]);
            }
        }
    }
    return image;
}

static void colour_deep_and_large_frames_are_tracked(void **state) {
    Device *device = test_device(state);
    const uint32_t cases[][4] = {
        {1, 3, SAMPLE_U8, 1}, {1, 1, SAMPLE_U16, 16}, {1, 3, SAMPLE_U16, 257}, {4, 1, SAMPLE_U8, 1}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const uint32_t scale = cases[i][0];
        TrackingLens lens = loop.feed.rig.lens;
        lens.width *= scale;
        lens.height *= scale;
        lens.fx *= scale;
        lens.fy *= scale;
        lens.cx = (lens.cx + 0.5) * scale - 0.5;
        lens.cy = (lens.cy + 0.5) * scale - 0.5;
        Follower follower = follower_of(device, &lens);
        FeatureFrame first;
        for (uint32_t index = 0; index < 2; index++) {
            Image image =
                converted(&loop.frames[index], scale, cases[i][1], (SampleType)cases[i][2], cases[i][3]);
            first = follower.frame;
            assert_int_equal(show(&follower, index, &image), FRAME_TRACKED);
            image_free(&image);
        }
        expect_true(&follower, &first, (float)scale, 60, scale > 1 ? 0.15 : 0.06);
        tracker_destroy(follower.tracker);
    }
}

typedef struct {
    float period_px, phase; /* In turns. */
    float dark;             /* What is left of the light in the stripes. */
    float share;            /* Of each side of the picture, about its middle. */
    bool is_binary, is_level;
} Stripes;

static FrameVerdict show_striped(Follower *follower, uint32_t index, Stripes stripes) {
    Image image = converted(&loop.frames[index], 1, 1, SAMPLE_U8, 1);
    uint8_t *pixels = image.pixels;
    float light[WIDTH];
    for (int i = 0; i < WIDTH; i++) {
        const float wave = 0.5f + 0.5f * cosf(2.0f * PI_F * ((float)i / stripes.period_px + stripes.phase));
        light[i] = stripes.dark + (1.0f - stripes.dark) * (stripes.is_binary ? roundf(wave) : wave);
    }
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++) {
            if (abs(2 * x - WIDTH) <= (int)(stripes.share * WIDTH) &&
                abs(2 * y - HEIGHT) <= (int)(stripes.share * HEIGHT)) {
                pixels[y * WIDTH + x] =
                    (uint8_t)((float)pixels[y * WIDTH + x] * light[stripes.is_level ? y : x]);
            }
        }
    }
    const FrameVerdict verdict = show(follower, index, &image);
    image_free(&image);
    return verdict;
}

static void tracks_wait_out_patterns(void **state) {
    Follower follower = follower_of(test_device(state), &loop.feed.rig.lens);
    show_plainly(&follower, 0, 0);
    const FeatureFrame first = follower.frame;
    const Stripes patterns[] = {
        {12, 0.0f, 0.2f, 1.0f, false, false}, {5, 0.3f, 0.2f, 0.5f, false, false},
        {30, 0.6f, 0.2f, 0.6f, false, true},  {16, 0.0f, 0.2f, 0.5f, true, false},
        {90, 0.1f, 0.2f, 1.0f, true, true},   {WIDTH, 0.25f, 0.3f, 1.0f, true, false},
    };
    for (uint32_t i = 0; i < COUNT_OF(patterns); i++) {
        CHECK(show_striped(&follower, 2 * i + 1, patterns[i]) == FRAME_PATTERN, "pattern %u was tracked", i);
        show_plainly(&follower, 2 * i + 2, 2 * i + 2);
    }
    for (uint32_t index = 13; index < 18; index++) {
        assert_int_equal(show_striped(&follower, index, patterns[0]), FRAME_PATTERN);
    }
    show_plainly(&follower, 18, 18);
    expect_true(&follower, &first, 1.0f, 30, 0.15);
    tracker_destroy(follower.tracker);
}

static void fringes_are_not_tracked_however_long_they_last(void **state) {
    Follower follower = follower_of(test_device(state), &loop.feed.rig.lens);
    show_plainly(&follower, 0, 0);
    for (uint32_t index = 1; index < FRAMES - 2; index++) {
        const Stripes fringes = {14, 0.25f * (float)index, 0.2f, 1.0f, false, false};
        assert_int_equal(show_striped(&follower, index, fringes), FRAME_PATTERN);
    }
    show_plainly(&follower, FRAMES - 2, FRAMES - 1);
    assert_int_equal(follower.frame.features[0].age, 1);
    tracker_destroy(follower.tracker);
}

static void blinds_are_tracked_once_they_prove_to_stay(void **state) {
    Follower follower = follower_of(test_device(state), &loop.feed.rig.lens);
    Image image = converted(&loop.frames[0], 1, 1, SAMPLE_U8, 1);
    const uint8_t *wall = loop.frames[0].pixels;
    FrameVerdict verdict = FRAME_PATTERN;
    uint32_t index = 0;
    for (; index < 14 && verdict != FRAME_TRACKED; index++) {
        for (uint32_t i = 0; i < WIDTH * HEIGHT; i++) {
            const uint32_t slid = (i + index * (WIDTH + 1)) % (WIDTH * HEIGHT);
            const float slat = 0.6f + 0.4f * cosf(0.6f * floorf((float)slid / WIDTH));
            ((uint8_t *)image.pixels)[i] = (uint8_t)(slat * (64.0f + 0.5f * (float)wall[slid]));
        }
        verdict = show_turned(&follower, index, &image, mat3d_identity());
    }
    assert_int_equal(verdict, FRAME_TRACKED);
    assert_between(index, 2, 12);
    assert_between(follower.frame.count, 30, FEATURES);
    image_free(&image);
    tracker_destroy(follower.tracker);
}

static void tracks_wait_out_black_repeated_and_foreign_frames(void **state) {
    Follower follower = follower_of(test_device(state), &loop.feed.rig.lens);
    show_plainly(&follower, 0, 0);
    const FeatureFrame first = follower.frame;
    show_plainly(&follower, 1, 2);
    assert_int_equal(show(&follower, 3, &loop.frames[2]), FRAME_REPEATED);
    Image other = converted(&loop.frames[0], 1, 1, SAMPLE_U8, 1);
    uint8_t *pixels = other.pixels;
    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        pixels[i] = ((const uint8_t *)loop.frames[0].pixels)[WIDTH * HEIGHT - 1 - i];
    }
    assert_int_not_equal(show(&follower, 4, &other), FRAME_TRACKED);
    show_plainly(&follower, 5, 6);
    Random random = {1};
    for (uint32_t index = 7; index < 17; index++) {
        for (int i = 0; i < WIDTH * HEIGHT; i++) {
            pixels[i] = (uint8_t)random_below(&random, index % 2 ? 16 : 1);
        }
        assert_int_equal(show(&follower, index, &other), FRAME_BLANK);
    }
    show_plainly(&follower, 17, 17);
    expect_true(&follower, &first, 1.0f, 25, 0.2);
    image_free(&other);
    tracker_destroy(follower.tracker);
}

static void a_frozen_camera_is_told_from_a_still_one(void **state) {
    Follower follower = follower_of(test_device(state), &loop.feed.rig.lens);
    show_plainly(&follower, 0, 0);
    const FeatureFrame first = follower.frame;
    for (uint32_t index = 1; index < 6; index++) {
        const FrameVerdict verdict = show_turned(&follower, index, &loop.frames[0], mat3d_identity());
        assert_int_equal(verdict, index < 3 ? FRAME_REPEATED : FRAME_TRACKED);
    }
    follower.last = 0;
    expect_true(&follower, &first, 1.0f, FEATURES - 2, 0.001);
    assert_int_equal(show_turned(&follower, 6, &loop.frames[0], mat3d_rotation(vec3d(0, 0.02, 0))),
                     FRAME_REPEATED);
    tracker_destroy(follower.tracker);
}

static void the_gyro_carries_tracks_through_a_quarter_turn(void **state) {
    Device *device = test_device(state);
    const TrackingLens lens = {HEIGHT, HEIGHT, 200, 200, 119.5, 119.5, DISTORTION_EQUIDISTANT, {0.02}};
    static uint8_t pixels[2][HEIGHT][HEIGHT];
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < HEIGHT; x++) {
            pixels[0][y][x] = pixels[1][x][HEIGHT - 1 - y] =
                ((const uint8_t *)loop.frames[0].pixels)[y * WIDTH + x];
        }
    }
    Follower follower = follower_of(device, &lens);
    show_turned(&follower, 0, &(Image){HEIGHT, HEIGHT, 1, SAMPLE_U8, pixels[0]}, mat3d_identity());
    const FeatureFrame first = follower.frame;
    show_turned(&follower, 1, &(Image){HEIGHT, HEIGHT, 1, SAMPLE_U8, pixels[1]},
                mat3d_rotation(vec3d(0.01, 0, 1.55)));
    for (uint32_t i = 0; i < FEATURES * 9 / 10; i++) {
        const Feature *now = &follower.frame.features[i];
        assert_int_equal(now->age, 1);
        assert_near(now->pixel.x, HEIGHT - 1 - first.features[now->id].pixel.y, 0.1);
        assert_near(now->pixel.y, first.features[now->id].pixel.x, 0.1);
    }
    tracker_destroy(follower.tracker);
}

static void the_devices_agree_to_the_bit(void **state) {
    (void)state;
    Follower gpu = follower_of(test_gpu(), &loop.feed.rig.lens);
    Follower cpu = follower_of(test_cpu(), &loop.feed.rig.lens);
    for (uint32_t index = 0; index < FRAMES; index += 1 + index / 12) {
        show_plainly(&gpu, index, index);
        show_plainly(&cpu, index, index);
        assert_int_equal(gpu.frame.count, cpu.frame.count);
        assert_memory_equal(gpu.frame.features, cpu.frame.features, cpu.frame.count * sizeof(Feature));
    }
    tracker_destroy(gpu.tracker);
    tracker_destroy(cpu.tracker);
}

typedef struct {
    uint32_t count;
    Motion motions[FRAMES];
} Replayed;

static void keep_motion(void *context, const FeatureFrame *frame, const Motion *motion) {
    Replayed *path = context;
    assert_int_equal(frame->time_ns, loop_time_ns(&loop, path->count));
    path->motions[path->count++] = *motion;
}

static void replay(Device *device, bool overlaps, Replayed *path) {
    const OdometrySettings settings = {FEATURES, DEFAULT_ESTIMATOR, overlaps, keep_motion, path};
    Odometry *odometry = odometry_create(device, &loop.feed.rig, &settings, &error);
    assert_succeeds(odometry && loop_rewind(&loop, &error) && loop_play(&loop, odometry, 0, &error), error);
    const uint64_t allocations = device_memory(device).allocations;
    for (uint32_t index = 1; index < FRAMES; index++) {
        assert_succeeds(loop_play(&loop, odometry, index, &error), error);
        assert_int_equal(path->count, index + !overlaps);
    }
    assert_succeeds(odometry_flush(odometry, &error) && odometry_flush(odometry, &error), error);
    assert_int_equal(path->count, FRAMES);
    assert_int_equal(device_memory(device).allocations, allocations);
    odometry_destroy(odometry);
}

static void overlap_changes_no_pose(void **state) {
    Device *device = test_device(state);
    Replayed paths[2] = {{0}};
    replay(device, false, &paths[0]);
    replay(device, true, &paths[1]);
    assert_int_equal(paths[0].motions[FRAMES - 1].state, TRACKING_GOOD);
    for (uint32_t i = 0; i < FRAMES; i++) {
        assert_memory_equal(&paths[0].motions[i].world_from_imu, &paths[1].motions[i].world_from_imu,
                            sizeof(Pose));
    }
}

static void odometry_names_or_counts_what_it_cannot_use(void **state) {
    (void)state;
    OdometrySettings settings = DEFAULT_ODOMETRY;
    SensorRig rig = loop.feed.rig;
    Odometry *odometry = odometry_create(test_cpu(), &rig, &settings, &error);
    assert_succeeds(odometry, error);
    Image image = loop.frames[0];
    odometry_add_imu(odometry, &(ImuSample){.time_ns = 5});
    odometry_add_imu(odometry, &(ImuSample){.time_ns = 5});
    odometry_add_imu(odometry, &(ImuSample){.time_ns = 6, .gyro_rad_s = {NAN, 0, 0}});
    for (int64_t i = 0; i < 3; i++) {
        assert_succeeds(odometry_add_frame(odometry, 9 + i / 2, &image, &error), error);
    }
    assert_succeeds(odometry_flush(odometry, &error), error);
    const OdometryCounts counts = odometry_counts(odometry);
    const OdometryCounts expected = {
        .late_samples = 1, .late_frames = 1, .repeated_frames = 1, .invalid_samples = 1};
    assert_memory_equal(&counts, &expected, sizeof counts);
    image.type = SAMPLE_F32;
    assert_fails_with(odometry_add_frame(odometry, 20, &image, &error), error, "8 or 16 bits");
    image.width--;
    assert_fails_with(odometry_add_frame(odometry, 20, &image, &error), error, "375x240, but");
    odometry_destroy(odometry);

    rig.lens.height = 20;
    assert_fails_with(odometry_create(test_cpu(), &rig, &settings, &error), error, "376x20");
    settings.features = MAX_FEATURES + 1;
    assert_fails_with(odometry_create(test_cpu(), &rig, &settings, &error), error, "1 to 512");
}

static void any_size_stays_within_its_memory(void **state) {
    Device *device = test_device(state);
    const uint32_t sizes[][2] = {{96, 96}, {97, 131}, {201, 99}, {113, 239}};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        const TrackingLens lens = {sizes[i][0], sizes[i][1], 90, 90, 50, 50, DISTORTION_RADIAL_TANGENTIAL,
                                   {0}};
        Follower follower = follower_of(device, &lens);
        Image image = {lens.width, lens.height, 1, SAMPLE_U8, NULL};
        assert_succeeds(image_allocate(&image, &error), error);
        for (uint32_t index = 0; index < 6; index++) {
            for (size_t y = 0; y < lens.height; y++) {
                memcpy((uint8_t *)image.pixels + y * lens.width,
                       (const uint8_t *)loop.frames[index].pixels + y * WIDTH, lens.width);
            }
            /* Ever wilder predictions, far out of the picture. */
            show_turned(&follower, index, &image,
                        mat3d_rotation(vec3d(0.1 * index, -0.07 * index * index, 0.0)));
            assert_true(index > 0 || follower.frame.count >= 10);
        }
        image_free(&image);
        tracker_destroy(follower.tracker);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_BOTH_DEVICES(long_tracks_do_not_drift_as_the_exposure_changes),
        ON_BOTH_DEVICES(colour_deep_and_large_frames_are_tracked),
        ON_BOTH_DEVICES(any_size_stays_within_its_memory),
        ON_BOTH_DEVICES(the_gyro_carries_tracks_through_a_quarter_turn),
        ON_BOTH_DEVICES(tracks_wait_out_patterns),
        ON_BOTH_DEVICES(fringes_are_not_tracked_however_long_they_last),
        ON_BOTH_DEVICES(blinds_are_tracked_once_they_prove_to_stay),
        ON_BOTH_DEVICES(tracks_wait_out_black_repeated_and_foreign_frames),
        ON_BOTH_DEVICES(a_frozen_camera_is_told_from_a_still_one),
        cmocka_unit_test(the_devices_agree_to_the_bit),
        ON_BOTH_DEVICES(overlap_changes_no_pose),
        cmocka_unit_test(odometry_names_or_counts_what_it_cannot_use),
    };
    return cmocka_run_group_tests(tests, render, release);
}
