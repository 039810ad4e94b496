/* A grey tracking camera in a room, with a global shutter and no motion blur. It renders on the CPU. */
#pragma once

#include "base/image.h"
#include "scanner/simulator/motion/room.h"
#include "scanner/simulator/motion/wide_lens.h"

typedef struct RoomCamera RoomCamera;

typedef struct {
    Pose world_from_camera;
    float exposure; /* At 1, white is level 230. */
    float noise;    /* A standard deviation, in grey levels. */
    uint64_t seed;  /* Of this frame's noise. */

    /* Of a projector beside the camera, which covers the middle of its view; 0 turns it off. */
    float fringe_count;
    float fringe_phase;

    /* Puts more things into the room, such as a part on the table: where it is nearer than a ray's
     * `distance`, it replaces that and the `albedo`. Called from several threads. May be NULL. */
    void (*overlay)(const void *context, RoomRays *rays);
    const void *overlay_context;
} RoomShot;

/* Keeps neither pointer. */
RoomCamera *room_camera_create(const Room *room, const WideLens *lens, Error *error);
/* Accepts NULL. */
void room_camera_destroy(RoomCamera *camera);

/* Allocates the image, of 8 bits. Any thread may call it. */
bool room_camera_shoot(const RoomCamera *camera, const RoomShot *shot, Image *image, Error *error);
