/* A room: the inside of a box, with smaller boxes standing in it. */
#pragma once

#include "base/vector.h"

enum {
    MAX_FURNITURE = 8,
    RAY_BATCH = 256,
};

#define TABLE_HEIGHT_M 0.75

typedef struct {
    Vec3 low, high;
} RoomBox;

typedef struct {
    RoomBox walls;
    RoomBox furniture[MAX_FURNITURE];
    int furniture_count;
    float texel_m; /* The finest detail of the pattern on all of it. */
} Room;

/* 5.5 x 5 x 2.8 m, with two cupboards, and a table whose top is centred at (0, 0, TABLE_HEIGHT_M). */
Room room_furnished(void);
/* A bare hall that leaves 2 m around the poses. */
Room room_around(const Pose *poses, size_t count);

/* Rays from one point, and what they meet. Each quantity is an array, so that loops over them vectorise. */
typedef struct {
    Vec3 origin;
    uint32_t count;
    float x[RAY_BATCH], y[RAY_BATCH], z[RAY_BATCH]; /* Unit directions. */
    float distance[RAY_BATCH];
    int32_t axis[RAY_BATCH]; /* That the surface faces along: 0 for x. */
    float albedo[RAY_BATCH];
} RoomRays;

/* Fills `distance` and `axis`. The origin is inside the walls. */
void room_cast(const Room *room, RoomRays *rays);
