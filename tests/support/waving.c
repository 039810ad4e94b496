#include "tests/support/waving.h"

#include "base/quaternion.h"
#include "tests/support/testing.h"

static const double DISTANCE_M = 0.35;

WavedRig waved_rig(uint32_t seed, const char *board, uint32_t width, uint32_t height) {
    Random random = random_stream(seed, 0);
    double draws[7];
    for (size_t i = 0; i < COUNT_OF(draws); i++) {
        draws[i] = i < 4 ? random_normal(&random) : 0.12 * (random_uniform(&random) - 0.5);
    }
    WavedRig rig = {
        .lens = wide_lens(width, height, false),
        .imu_from_camera = {mat3d_from_quaternion((Quaternion){draws[0], {draws[1], draws[2], draws[3]}}),
                            {draws[4], draws[5], draws[6]}},
        .turning = {0.35, 0.3, 0.5},
        .imu = simulated_imu(seed),
    };
    Error error;
    assert_succeeds(board_parse(board, &rig.board, &error), error);
    return rig;
}

TrackingLens waved_rig_lens(const WavedRig *rig) {
    const WideLens *from = &rig->lens;
    TrackingLens lens = {from->width,
                         from->height,
                         from->fx,
                         from->fy,
                         from->cx,
                         from->cy,
                         .distortion =
                             from->is_equidistant ? DISTORTION_EQUIDISTANT : DISTORTION_RADIAL_TANGENTIAL};
    memcpy(lens.terms, from->terms, sizeof lens.terms);
    return lens;
}

/* The IMU swings about the board as it turns, so that the board stays in view. */
static Kinematics kinematics_at(const WavedRig *rig, double time_s) {
    const Jet yaw = jet_wave(time_s, rig->turning.x, 0.53, 0.3);
    const Jet pitch = jet_wave(time_s, rig->turning.y, 0.71, 1.9);
    Kinematics kinematics = kinematics_of_aim(&(Aim){
        .x = jet_add(jet_constant(-DISTANCE_M), jet_wave(time_s, 0.04, 0.83, 1.0)),
        .y = jet_add(jet_scale(yaw, -0.8 * DISTANCE_M), jet_wave(time_s, 0.02, 0.97, 4.0)),
        .z = jet_add(jet_scale(pitch, 0.8 * DISTANCE_M), jet_wave(time_s, 0.02, 0.61, 2.5)),
        .yaw = yaw,
        .pitch = pitch,
        .roll = jet_wave(time_s, rig->turning.z, 0.43, 5.0),
    });
    const Mat3d aim_from_camera = mat3d_from_rows(vec3d(0, -1, 0), vec3d(1, 0, 0), vec3d(0, 0, 1));
    const Mat3d aim_from_imu =
        mat3d_multiply(aim_from_camera, mat3d_transpose(rig->imu_from_camera.rotation));
    kinematics.world_from_imu.rotation = mat3d_multiply(kinematics.world_from_imu.rotation, aim_from_imu);
    kinematics.rate = mat3d_apply(mat3d_transpose(aim_from_imu), kinematics.rate);
    return kinematics;
}

ImuSample waved_rig_sample(WavedRig *rig, double time_s) {
    const Kinematics kinematics = kinematics_at(rig, time_s);
    const ImuReading reading = simulated_imu_read(&rig->imu, &kinematics);
    return (ImuSample){0, reading.gyro, reading.accel};
}

Pose waved_rig_camera_from_board(const WavedRig *rig, double time_s) {
    const Pose world_from_board = {.rotation =
                                       mat3d_from_rows(vec3d(0, 0, 1), vec3d(-1, 0, 0), vec3d(0, -1, 0))};
    const Pose world_from_camera =
        pose_multiply(kinematics_at(rig, time_s).world_from_imu, rig->imu_from_camera);
    return pose_multiply(pose_inverse(world_from_camera), world_from_board);
}

/* From -1 to 1 along one axis of the squares, and 0 beyond them. Edges are `blur` squares wide. */
static double stripes(double place, int corners, double blur) {
    const double square = place + 0.5 * (corners + 1);
    if (square < 0.0 || square > corners + 1) {
        return 0.0;
    }
    const double from_edge = MIN(fabs(square - round(square)) / blur, 1.0);
    return ((int)square % 2 ? -1.0 : 1.0) * from_edge * (1.5 - 0.5 * from_edge * from_edge);
}

Image waved_rig_picture(const WavedRig *rig, double time_s) {
    Image image = {rig->lens.width, rig->lens.height, .channels = 1, .type = SAMPLE_U8};
    Error error;
    assert_succeeds(image.width <= 1024 && image_allocate(&image, &error), error);
    const Pose board_from_camera = pose_inverse(waved_rig_camera_from_board(rig, time_s));
    const Vec3d eye = vec3d_scale(board_from_camera.translation, 1e3 / rig->board.pitch_mm);
    const double blur = 1.5 * vec3d_length(eye) / rig->lens.fx;
    Random random = random_stream((uint64_t)(1e6 * time_s), 1);
    uint8_t *pixel = image.pixels;
    for (uint32_t row = 0; row < image.height; row++) {
        float rays[3][1024];
        wide_lens_row(&rig->lens, row, rays[0], rays[1], rays[2]);
        for (uint32_t x = 0; x < image.width; x++) {
            const Vec3d ray =
                mat3d_apply(board_from_camera.rotation, vec3d(rays[0][x], rays[1][x], rays[2][x]));
            const Vec3d hit = vec3d_add(eye, vec3d_scale(ray, -eye.z / MAX(ray.z, 1e-3)));
            const double shade =
                stripes(hit.x, rig->board.columns, blur) * stripes(hit.y, rig->board.rows, blur);
            *pixel++ = (uint8_t)(128.0 - 90.0 * shade + 5.2 * (random_uniform(&random) - 0.5));
        }
    }
    return image;
}

void assert_poses_near(Pose found, Pose truth, double degrees, double millimetres) {
    const Vec3d turn = mat3d_axis_angle(mat3d_multiply(found.rotation, mat3d_transpose(truth.rotation)));
    assert_between(vec3d_length(turn) * 180.0 / PI, 0.0, degrees);
    assert_between(1e3 * vec3d_length(vec3d_sub(found.translation, truth.translation)), 0.0, millimetres);
}
