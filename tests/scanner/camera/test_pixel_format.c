#include "base/random.h"
#include "scanner/camera/unpack.h"
#include "tests/support/testing.h"

static PixelFormat format_named(const char *name) {
    PixelFormat format;
    Error error;
    assert_succeeds(pixel_format_parse(name, &format, &error), error);
    return format;
}

static void packed_bytes_follow_the_standard(void **state) {
    (void)state;
    static const struct {
        const char *name;
        uint8_t bytes[4];
        uint16_t values[2];
    } cases[] = {
        {"Mono12p", {0xBC, 0x3A, 0x12}, {0xABC, 0x123}},
        {"Mono12Packed", {0xAB, 0x3C, 0x12}, {0xABC, 0x123}},
        {"Mono10p", {0xAD, 0x1A, 0x05}, {0x2AD, 0x146}},
        {"Mono10Packed", {0xAB, 0x21, 0x51}, {0x2AD, 0x146}},
        {"mono12", {0xBC, 0x0A, 0x23, 0x01}, {0xABC, 0x123}},
        {"Mono16", {0xCD, 0xAB, 0x34, 0x12}, {0xABCD, 0x1234}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const RawFrame raw = {format_named(cases[i].name), 2, 1, 0, cases[i].bytes, 4};
        uint16_t grey[2];
        assert_true(raw_frame_unpack(&raw, grey));
        assert_int_equal(grey[0] >> (16 - raw.format.bits), cases[i].values[0]);
        assert_int_equal(grey[1] >> (16 - raw.format.bits), cases[i].values[1]);
    }
    PixelFormat format;
    Error error;
    assert_fails_with(pixel_format_parse("YUV422", &format, &error), error, "YUV422 cannot be read");
}

/* Writes a pixel bit by bit, and returns how many bytes from `row` are then in use. */
static size_t pack(PixelFormat format, uint8_t *row, size_t index, uint32_t value) {
    const size_t slot_bits = format.packing == PACKING_BITS ? format.bits : 8 * pixel_format_type(format);
    const uint32_t low_bits = format.bits - 8;
    for (uint32_t bit = 0; bit < format.bits; bit++) {
        const size_t in_pair = bit < low_bits ? 8 + 4 * (index % 2) + bit : 16 * (index % 2) + bit - low_bits;
        const size_t at =
            format.packing == PACKING_PAIRS ? index / 2 * 24 + in_pair : index * slot_bits + bit;
        row[at / 8] |= (value >> bit & 1) << at % 8;
    }
    return ((index + 1) * (format.packing == PACKING_PAIRS ? 12 : slot_bits) + 7) / 8;
}

static void any_size_and_padding_comes_back(void **state) {
    (void)state;
    static const char *const names[] = {"Mono8",   "Mono10",  "Mono12",       "Mono14",      "Mono16",
                                        "Mono10p", "Mono12p", "Mono10Packed", "Mono12Packed"};
    Random random = {1};
    for (int trial = 0; trial < 900; trial++) {
        RawFrame raw = {.format = format_named(names[trial % COUNT_OF(names)])};
        raw.width = 1 + random_below(&random, 9);
        raw.height = 1 + random_below(&random, 5);
        raw.padding = random_below(&random, 3);
        const uint32_t largest = (1U << raw.format.bits) - 1;
        const uint32_t count = raw.width * raw.height;
        uint32_t values[64];
        uint8_t bytes[256] = {0};
        for (size_t i = 0, row = 0; i < count; i++) {
            row = raw.padding && i > 0 && i % raw.width == 0 ? raw.size + raw.padding : row;
            values[i] = i == 0 ? largest : random_below(&random, largest + 1);
            raw.size = row + pack(raw.format, bytes + row, raw.padding ? i % raw.width : i, values[i]);
        }
        uint8_t *exact = test_malloc(raw.size);
        uint8_t *grey = test_malloc(count * pixel_format_type(raw.format));
        raw.data = memcpy(exact, bytes, raw.size);
        assert_true(raw_frame_unpack(&raw, grey));
        for (uint32_t i = 0; i < count; i++) {
            const double level = raw.format.bits == 8 ? grey[i] * 257.0 : ((uint16_t *)grey)[i];
            assert_near(level, values[i] * 65535.0 / largest, i == 0 ? 0 : 1);
        }
        raw.size--;
        assert_false(raw_frame_unpack(&raw, grey));
        test_free(exact);
        test_free(grey);
    }
}

static void bayer_leaves_no_mosaic_and_no_shift(void **state) {
    (void)state;
    enum {
        WIDTH = 9,
        HEIGHT = 70 /* More than one band of rows. */
    };
    static const uint8_t colours[2][2] = {{120, 60}, {60, 16}};
    uint8_t mosaic[HEIGHT][WIDTH];
    uint8_t grey[HEIGHT][WIDTH];
    const RawFrame raw = {format_named("BayerRG8"), WIDTH, HEIGHT, 0, &mosaic[0][0], sizeof mosaic};
    for (int slope = 0; slope <= 1; slope++) {
        for (int i = 0; i < WIDTH * HEIGHT; i++) {
            mosaic[i / WIDTH][i % WIDTH] =
                colours[i / WIDTH % 2][i % WIDTH % 2] + slope * (i % WIDTH + i / WIDTH);
        }
        assert_true(raw_frame_unpack(&raw, grey));
        const int margin = slope > 0;
        for (int y = margin; y < HEIGHT - margin; y++) {
            for (int x = margin; x < WIDTH - margin; x++) {
                assert_int_equal(grey[y][x], (120 + 2 * 60 + 16) / 4 + slope * (x + y));
            }
        }
    }
    mosaic[2][4] = 255;
    assert_true(raw_frame_unpack(&raw, grey));
    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        assert_int_equal(grey[i / WIDTH][i % WIDTH] == 255,
                         abs(i / WIDTH - 2) <= 1 && abs(i % WIDTH - 4) <= 1);
    }
}

static void the_kernel_agrees_with_single_pixels_and_the_host(void **state) {
    Device *device = test_device(state);
    static const char *const names[] = {"Mono8",     "Mono10",       "Mono16",       "Mono10p",
                                        "Mono12p",   "Mono10Packed", "Mono12Packed", "BayerRG8",
                                        "BayerGB12", "BayerGR10p",   "BayerBG12p",   "BayerRG12Packed",
                                        "RGB8"};
    static uint8_t bytes[1 << 16];
    static uint16_t on_host[1 << 14];
    static uint16_t from_device[1 << 14];
    Random random = {2};
    for (size_t trial = 0; trial < 8 * COUNT_OF(names); trial++) {
        RawFrame raw = {.format = format_named(names[trial % COUNT_OF(names)]), .data = bytes};
        raw.width = 1 + random_below(&random, 70);
        raw.height = 1 + random_below(&random, 150);
        raw.padding = random_below(&random, 3);
        raw.size = raw_frame_bytes(&raw);
        for (size_t i = 0; i < raw.size; i++) {
            bytes[i] = (uint8_t)random_below(&random, i % 2 && raw.format.bits == 12 ? 17 : 256);
        }
        assert_true(raw_frame_unpack(&raw, on_host));
        const UnpackArgs reader = raw_frame_reader(&raw);
        const uint32_t count = raw.width * raw.height;
        for (uint32_t i = 0; i < count; i++) {
            const uint16_t sample = grey_sample(&reader, (int32_t)(i % raw.width), (int32_t)(i / raw.width));
            assert_true(raw.format.bits > 8 ? on_host[i] == sample
                                            : ((uint8_t *)on_host)[i] == narrow_sample(sample));
        }

        const size_t grey_bytes = (size_t)count * pixel_format_type(raw.format);
        uint8_t *data = device_alloc(device, raw.size);
        void *grey = device_alloc(device, grey_bytes);
        device_upload(device, data, bytes, raw.size);
        device_fill(device, grey, 0xA5, grey_bytes);
        raw.data = data;
        raw_frame_unpack_on(device, &raw, grey);
        device_download(device, from_device, grey, grey_bytes);
        assert_memory_equal(from_device, on_host, grey_bytes);
        device_free(device, data);
        device_free(device, grey);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(packed_bytes_follow_the_standard),
        cmocka_unit_test(any_size_and_padding_comes_back),
        cmocka_unit_test(bayer_leaves_no_mosaic_and_no_shift),
        ON_BOTH_DEVICES(the_kernel_agrees_with_single_pixels_and_the_host),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
