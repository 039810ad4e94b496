#include "scanner/simulator/motion/room_camera.h"

#include "base/random.h"
#include "scanner/simulator/motion/wallpaper.h"

#include <stdlib.h>

enum {
    NOISE_COUNT = 1 << 14 /* Each batch of pixels reads a stretch of these, from a place of its own. */
};

static const float WHITE_LEVEL = 230.0f;
static const float PROJECTOR_OFFSET_M = 0.1f;     /* To the camera's right. */
static const Vec2 PROJECTOR_SLOPE = {0.6f, 0.4f}; /* Of its frustum's edges. */

struct RoomCamera {
    Room room;
    WideLens lens;
    Wallpaper *wallpaper;
    float *x, *y, *z; /* Each pixel's ray. */
    float noise[NOISE_COUNT + RAY_BATCH];
};

RoomCamera *room_camera_create(const Room *room, const WideLens *lens, Error *error) {
    if (lens->width == 0 || lens->height == 0 || (uint64_t)lens->width * lens->height > MAX_IMAGE_PIXELS) {
        error_set(error, ERROR_USAGE, "a tracking camera cannot be %ux%u", lens->width, lens->height);
        return NULL;
    }
    const size_t pixels = (size_t)lens->width * lens->height;
    RoomCamera *camera = malloc(sizeof *camera);
    if (camera) {
        camera->wallpaper = wallpaper_create();
        camera->x = malloc(3 * pixels * sizeof(float));
    }
    if (!camera || !camera->wallpaper || !camera->x) {
        room_camera_destroy(camera);
        (void)FAIL_MEMORY(error);
        return NULL;
    }
    camera->room = *room;
    camera->lens = *lens;
    camera->y = camera->x + pixels;
    camera->z = camera->y + pixels;
#pragma omp parallel for
    for (uint32_t row = 0; row < lens->height; row++) {
        const size_t first = (size_t)row * lens->width;
        wide_lens_row(lens, row, camera->x + first, camera->y + first, camera->z + first);
    }
    Random random = {11};
    for (size_t i = 0; i < COUNT_OF(camera->noise); i++) {
        camera->noise[i] = (float)random_normal(&random);
    }
    return camera;
}

void room_camera_destroy(RoomCamera *camera) {
    if (camera) {
        free(camera->wallpaper);
        free(camera->x);
        free(camera);
    }
}

/* The projector outshines the room, so the camera exposes for less time. */
static void project_fringes(const RoomCamera *camera, const RoomShot *shot, size_t first, RoomRays *rays) {
    for (uint32_t i = 0; i < rays->count; i++) {
        const float depth = camera->z[first + i] * rays->distance[i];
        const float across = (camera->x[first + i] * rays->distance[i] - PROJECTOR_OFFSET_M) / depth;
        const bool is_lit = depth > 0.0f && fabsf(across) < PROJECTOR_SLOPE.x &&
                            fabsf(camera->y[first + i]) < PROJECTOR_SLOPE.y * camera->z[first + i];
        const float phase = PI_F * shot->fringe_count * across / PROJECTOR_SLOPE.x + shot->fringe_phase;
        rays->albedo[i] *= is_lit ? 1.0f + 0.6f * cosf(phase) : 0.4f;
    }
}

static void shoot_batch(const RoomCamera *camera, const RoomShot *shot, size_t first, uint32_t count,
                        uint8_t *restrict pixels) {
    const Mat3 world_from_camera = mat3d_narrow(shot->world_from_camera.rotation);
    RoomRays rays;
    rays.origin = vec3d_narrow(shot->world_from_camera.translation);
    rays.count = count;
    for (uint32_t i = 0; i < count; i++) {
        const Vec3 ray = mat3_apply(world_from_camera,
                                    vec3(camera->x[first + i], camera->y[first + i], camera->z[first + i]));
        rays.x[i] = ray.x;
        rays.y[i] = ray.y;
        rays.z[i] = ray.z;
    }
    room_cast(&camera->room, &rays);
    wallpaper_shade(camera->wallpaper, camera->room.texel_m, (float)(1.0 / camera->lens.fx), &rays);
    if (shot->overlay) {
        shot->overlay(shot->overlay_context, &rays);
    }
    if (shot->fringe_count > 0.0f) {
        project_fringes(camera, shot, first, &rays);
    }
    Random random = random_stream(shot->seed, first);
    const float *noise = camera->noise + random_below(&random, NOISE_COUNT);
    const float gain = WHITE_LEVEL * shot->exposure;
    for (uint32_t i = 0; i < count; i++) {
        const float level = MAX(gain * rays.albedo[i] + shot->noise * noise[i] + 0.5f, 0.0f);
        pixels[i] = (uint8_t)(int32_t)MIN(level, 255.0f);
    }
}

bool room_camera_shoot(const RoomCamera *camera, const RoomShot *shot, Image *image, Error *error) {
    *image = (Image){camera->lens.width, camera->lens.height, 1, SAMPLE_U8, NULL};
    if (!image_allocate(image, error)) {
        return false;
    }
    const size_t pixels = image_bytes(image);
#pragma omp parallel for
    for (size_t first = 0; first < pixels; first += RAY_BATCH) {
        shoot_batch(camera, shot, first, (uint32_t)MIN(pixels - first, RAY_BATCH),
                    (uint8_t *)image->pixels + first);
    }
    return true;
}
