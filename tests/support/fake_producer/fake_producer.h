/* A GenTL producer of one camera, tests/scanner/camera/camera.xml, that misbehaves on demand. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* By a quarter of their address. */
enum {
    FAKE_WIDTH,
    FAKE_HEIGHT,
    FAKE_X,
    FAKE_Y,
    FAKE_FORMAT,
    FAKE_EXPOSURE,
    FAKE_GAIN,
    FAKE_SWITCHES,
    FAKE_BURST_MODE,
    FAKE_BURST_SOURCE,
    FAKE_TRIGGER_MODE,
    FAKE_TRIGGER_SOURCE,
    FAKE_RUN,
    FAKE_FIRE,
    FAKE_REGISTERS,
};

/* The library exports one, named fake_camera. */
typedef struct {
    const uint8_t *description;
    size_t description_bytes;
    const char *url; /* NULL: the variable FAKE_CAMERA_URL, or else the camera's memory. */
    uint32_t registers[FAKE_REGISTERS];
    int triggers;    /* That no frame has answered yet. */
    uint64_t number; /* Of the next frame. */
    bool spoils_next, cuts_next;
    bool is_unplugged, is_taken;
    bool refuses_memory; /* It takes only buffers of its own. */
    /* Of 8 bits and the frames' size. If there are any, it sends them in turn, and then again. */
    const uint8_t *pictures[64];
    uint32_t picture_count, pictures_sent;
    const uint8_t *last_filled;
    int open_handles;
    /* Waits for the next frame, and gives its stamp in ticks. If NULL, frames come at once, 10 ms apart. */
    uint64_t (*await_frame)(void);
} FakeCamera;

/* The 12 bits at a pixel of the sensor. */
static inline uint32_t fake_camera_value(uint32_t x, uint32_t y, uint64_t number) {
    return (uint32_t)((x * 61 + y * 257 + number * 16) % 4096);
}
