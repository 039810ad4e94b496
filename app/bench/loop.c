#include "app/bench/loop.h"

static const int64_t FRAME_NS = 50000000;
static const double LONGEST_S = 86400.0;

static Jet sway(double time_s, double middle, double amplitude, int per_loop, double phase) {
    const double loop_s = 1e-9 * (double)(LOOP_FRAMES * FRAME_NS);
    return jet_add(jet_constant(middle), jet_wave(time_s, amplitude, per_loop / loop_s, phase));
}

static Kinematics loop_at(const Route *route, double time_s) {
    (void)route;
    return kinematics_of_aim(&(Aim){
        .x = sway(time_s, -0.9, 0.12, 2, 0.4),
        .y = sway(time_s, 0.0, 0.3, 1, 0.0),
        .z = sway(time_s, 1.3, 0.1, 3, 2.2),
        .yaw = sway(time_s, 0.0, 0.4, 1, 1.2),
        .pitch = sway(time_s, 0.35, 0.15, 2, 1.3),
        .roll = sway(time_s, 0.0, 0.12, 2, 5.1),
    });
}

WalkSettings loop_settings(uint32_t width, uint32_t height) {
    WalkSettings settings = walk_settings(ROUTE_HANDHELD, LONGEST_S, width, height);
    settings.route = (Route){.at = loop_at, .duration_s = LONGEST_S};
    settings.frame_rate_hz = 1e9 / (double)FRAME_NS;
    return settings;
}

bool loop_rewind(Loop *loop, Error *error) {
    feed_close(&loop->feed);
    loop->imu_ns = 0;
    return walk_feed(&loop->settings, &loop->feed, error);
}

bool loop_create(Loop *loop, const WalkSettings *settings, uint32_t frames, Error *error) {
    *loop = (Loop){.settings = *settings};
    bool created = loop_rewind(loop, error);
    for (uint32_t i = 0; created && i < frames; i++) {
        int64_t time_ns = 0;
        created = loop->feed.next_frame(loop->feed.context, &time_ns, &loop->frames[i], error) == FEED_GIVEN;
    }
    return created;
}

void loop_free(Loop *loop) {
    for (int i = 0; i < LOOP_FRAMES; i++) {
        image_free(&loop->frames[i]);
    }
    feed_close(&loop->feed);
}

int64_t loop_time_ns(const Loop *loop, uint64_t frame) {
    return loop->settings.start_ns + (int64_t)frame * FRAME_NS;
}

bool loop_play(Loop *loop, Odometry *odometry, uint64_t frame, Error *error) {
    const int64_t time_ns = loop_time_ns(loop, frame);
    ImuSample sample;
    while (loop->imu_ns < time_ns + FRAME_NS &&
           loop->feed.next_sample(loop->feed.context, &sample, error) == FEED_GIVEN) {
        odometry_add_imu(odometry, &sample);
        loop->imu_ns = sample.time_ns;
    }
    return odometry_add_frame(odometry, time_ns, &loop->frames[frame % LOOP_FRAMES], error);
}

static Pose world_from_camera(const Loop *loop, uint64_t frame) {
    const Motion truth = walk_truth(&loop->settings, loop_time_ns(loop, frame));
    return pose_multiply(truth.world_from_imu, loop->settings.imu_from_camera);
}

Mat3d loop_turn(const Loop *loop, uint64_t earlier, uint64_t later) {
    return mat3d_multiply(mat3d_transpose(world_from_camera(loop, later).rotation),
                          world_from_camera(loop, earlier).rotation);
}

Vec3d loop_point(const Loop *loop, uint64_t frame, Vec2 pixel) {
    const Pose camera = world_from_camera(loop, frame);
    const Vec3d ray =
        mat3d_apply(camera.rotation, wide_lens_ray(&loop->settings.lens, (Pair){pixel.x, pixel.y}));
    RoomRays rays = {vec3d_narrow(camera.translation), 1, .x = {(float)ray.x}, .y = {(float)ray.y},
                     .z = {(float)ray.z}};
    room_cast(&loop->settings.room, &rays);
    return vec3d_add(camera.translation, vec3d_scale(ray, rays.distance[0]));
}

Vec2 loop_pixel(const Loop *loop, uint64_t frame, Vec3d point) {
    const Vec3d seen = pose_apply(pose_inverse(world_from_camera(loop, frame)), point);
    Pair pixel;
    return wide_lens_project(&loop->settings.lens, seen, &pixel) ? vec2((float)pixel.x, (float)pixel.y)
                                                                 : vec2(NAN, NAN);
}
