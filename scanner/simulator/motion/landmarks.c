#include "scanner/simulator/motion/landmarks.h"

/* Of a ray along the axis. Trackers give x/z and y/z, which lose their meaning towards 90 degrees. */
static const double MIN_FORWARD = 0.2;

static void sight(Landmarks *landmarks, const WideLens *lens, Pair pixel, Landmark *landmark) {
    pixel.x += landmarks->noise_px * random_normal(&landmarks->random);
    pixel.y += landmarks->noise_px * random_normal(&landmarks->random);
    landmark->pixel = pixel;
    landmark->ray = wide_lens_ray(lens, pixel);
}

static Landmark discover(Landmarks *landmarks, const Room *room, const WideLens *lens,
                         Pose world_from_camera) {
    Pair pixel;
    Vec3d ray;
    do {
        pixel.x = (lens->width - 1) * random_uniform(&landmarks->random);
        pixel.y = (lens->height - 1) * random_uniform(&landmarks->random);
        ray = wide_lens_ray(lens, pixel);
    } while (ray.z < MIN_FORWARD);
    const Vec3 direction = vec3d_narrow(mat3d_apply(world_from_camera.rotation, ray));
    RoomRays rays = {.origin = vec3d_narrow(world_from_camera.translation),
                     .count = 1,
                     .x = {direction.x},
                     .y = {direction.y},
                     .z = {direction.z}};
    room_cast(room, &rays);
    Landmark landmark = {.id = ++landmarks->last_id,
                         .point = pose_apply(world_from_camera, vec3d_scale(ray, rays.distance[0]))};
    sight(landmarks, lens, pixel, &landmark);
    return landmark;
}

void landmarks_observe(Landmarks *landmarks, const Room *room, const WideLens *lens, Pose world_from_camera) {
    assert(landmarks->count <= MAX_LANDMARKS);
    const Pose camera_from_world = pose_inverse(world_from_camera);
    uint32_t kept = 0;
    for (uint32_t i = 0; landmarks->last_id > 0 && i < landmarks->count; i++) {
        Landmark landmark = landmarks->seen[i];
        const Vec3d point = pose_apply(camera_from_world, landmark.point);
        Pair pixel;
        if (random_uniform(&landmarks->random) >= landmarks->loss &&
            point.z >= MIN_FORWARD * vec3d_length(point) && wide_lens_project(lens, point, &pixel)) {
            landmark.age++;
            sight(landmarks, lens, pixel, &landmark);
            landmarks->seen[kept++] = landmark;
        }
    }
    while (kept < landmarks->count) {
        landmarks->seen[kept++] = discover(landmarks, room, lens, world_from_camera);
    }
}
