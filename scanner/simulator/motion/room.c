#include "scanner/simulator/motion/room.h"

Room room_furnished(void) {
    return (Room){
        .walls = {{-3.0f, -2.5f, 0.0f}, {2.5f, 2.5f, 2.8f}},
        .furniture = {{{-0.4f, -0.6f, 0.0f}, {0.4f, 0.6f, (float)TABLE_HEIGHT_M}},
                      {{1.2f, 0.8f, 0.0f}, {1.8f, 1.9f, 1.9f}},
                      {{0.9f, -1.7f, 0.0f}, {1.7f, -0.9f, 1.1f}}},
        .furniture_count = 3,
        .texel_m = 0.0025f,
    };
}

Room room_around(const Pose *poses, size_t count) {
    const Vec3 margin = vec3(2.0f, 2.0f, 2.0f);
    Vec3 low = vec3d_narrow(poses[0].translation);
    Vec3 high = low;
    for (size_t i = 1; i < count; i++) {
        const Vec3 p = vec3d_narrow(poses[i].translation);
        low = vec3(MIN(low.x, p.x), MIN(low.y, p.y), MIN(low.z, p.z));
        high = vec3(MAX(high.x, p.x), MAX(high.y, p.y), MAX(high.z, p.z));
    }
    return (Room){.walls = {vec3_sub(low, margin), vec3_add(high, margin)}, .texel_m = 0.008f};
}

typedef struct {
    float x[RAY_BATCH], y[RAY_BATCH], z[RAY_BATCH];
} Reciprocals;

/* How far along a ray it comes between each pair of a box's planes, and leaves them. */
typedef struct {
    Vec3 enters, leaves;
} Crossing;

PORTABLE Crossing cross(Vec3 low, Vec3 high, const Reciprocals *inverse, uint32_t i) {
    const Vec3 a = vec3(low.x * inverse->x[i], low.y * inverse->y[i], low.z * inverse->z[i]);
    const Vec3 b = vec3(high.x * inverse->x[i], high.y * inverse->y[i], high.z * inverse->z[i]);
    return (Crossing){{MIN(a.x, b.x), MIN(a.y, b.y), MIN(a.z, b.z)},
                      {MAX(a.x, b.x), MAX(a.y, b.y), MAX(a.z, b.z)}};
}

PORTABLE int32_t axis_of(Vec3 distances, float distance) {
    return (distances.x != distance) + ((distances.x != distance) & (distances.y != distance));
}

void room_cast(const Room *room, RoomRays *rays) {
    const uint32_t count = rays->count;
    Reciprocals inverse;
    Vec3 low = vec3_sub(room->walls.low, rays->origin);
    Vec3 high = vec3_sub(room->walls.high, rays->origin);
    for (uint32_t i = 0; i < count; i++) {
        inverse.x[i] = 1.0f / (rays->x[i] + TINY);
        inverse.y[i] = 1.0f / (rays->y[i] + TINY);
        inverse.z[i] = 1.0f / (rays->z[i] + TINY);
        const Vec3 leaves = cross(low, high, &inverse, i).leaves;
        const float sideways = MIN(leaves.x, leaves.y);
        rays->distance[i] = MIN(sideways, leaves.z);
        rays->axis[i] = axis_of(leaves, rays->distance[i]);
    }
    for (int box = 0; box < room->furniture_count; box++) {
        low = vec3_sub(room->furniture[box].low, rays->origin);
        high = vec3_sub(room->furniture[box].high, rays->origin);
        for (uint32_t i = 0; i < count; i++) {
            const Crossing crossing = cross(low, high, &inverse, i);
            const float enters = MAX(MAX(crossing.enters.x, crossing.enters.y), crossing.enters.z);
            const float leaves = MIN(MIN(crossing.leaves.x, crossing.leaves.y), crossing.leaves.z);
            const float meets = ((enters > 0.0f) & (enters < leaves)) ? enters : INFINITY;
            const float distance = rays->distance[i];
            const int32_t is_nearer =
                -(int32_t)(meets < distance); /* A mask, as a branch would not vectorise. */
            rays->axis[i] = (axis_of(crossing.enters, enters) & is_nearer) | (rays->axis[i] & ~is_nearer);
            rays->distance[i] = MIN(meets, distance);
        }
    }
}
