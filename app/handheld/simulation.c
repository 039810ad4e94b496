#include "app/handheld/simulation.h"

#include "app/tracking/walk.h"
#include "scanner/simulator/motion/tabletop.h"
#include "scanner/simulator/motion/tour.h"
#include "vio/recording/stamp.h"

#include <stdlib.h>

static const int64_t START_NS = 1000000000;
static const int64_t SHOT_DELAY_NS = 10000000; /* From the request to the first frame. */
/* The IMU is midway between the two lenses. */
static const double HALF_BASELINE_M = 0.09;

typedef struct {
    HandheldSimulation settings;
    WalkSettings walk; /* Its IMU is advanced. */
    Device *cpu;
    Tabletop *tabletop;
    RoomCamera *camera;
    Simulator *simulator;
    Capture capture;
    Image frame;
    int64_t stamps_ns[MAX_FRAMES];
    int64_t now_ns; /* Of the last sample. */
    uint64_t samples, frames;
    uint32_t shots;
    bool is_shooting;
} Pass;

static double toe_in(void) {
    return asin(HALF_BASELINE_M * MM_PER_M / SIMULATOR_DISTANCE_MM);
}

static Pose imu_from_scanner(void) {
    const Mat3d upright = mat3d_rotation(vec3d(0, 0, PI / 2));
    return (Pose){mat3d_multiply(upright, mat3d_rotation(vec3d(0, toe_in(), 0))), {0, -HALF_BASELINE_M, 0}};
}

static Tour tour_of(const HandheldSimulation *simulation) {
    return (Tour){SIMULATOR_DISTANCE_MM * cos(toe_in()) / MM_PER_M, simulation->drift_mm_s / MM_PER_M,
                  simulation->tremor_mm / MM_PER_M, simulation->tremor_hz};
}

static Kinematics kinematics_at(const HandheldSimulation *simulation, int64_t time_ns) {
    const Tour tour = tour_of(simulation);
    const Route route = route_of_tour(&tour);
    return route.at(&route, seconds_between(START_NS, time_ns));
}

Pose simulated_table_from_scanner(const HandheldSimulation *simulation, int64_t time_ns) {
    Pose pose = pose_multiply(kinematics_at(simulation, time_ns).world_from_imu, imu_from_scanner());
    pose.translation.z -= TABLE_HEIGHT_M;
    return pose_in_millimetres(pose);
}

static int64_t tick_ns(uint64_t tick, double rate_hz) {
    return llround(1e9 * (double)tick / rate_hz);
}

static int64_t last_stamp_ns(const Pass *pass) {
    return pass->stamps_ns[pass->capture.sequence.frame_count - 1];
}

static void request_shot(void *context) {
    Pass *pass = context;
    for (uint32_t frame = 0; frame < pass->capture.sequence.frame_count; frame++) {
        pass->stamps_ns[frame] = pass->now_ns + SHOT_DELAY_NS + tick_ns(frame, pass->settings.frame_rate_hz);
    }
    pass->is_shooting = true;
}

static bool give_shot(Pass *pass, SourceEvent *event, Error *error) {
    bool done = true;
    for (uint32_t frame = 0; done && frame < pass->capture.sequence.frame_count; frame++) {
        const Pose pose = pose_inverse(simulated_table_from_scanner(&pass->settings, pass->stamps_ns[frame]));
        done = simulator_move(pass->simulator, pose, error) &&
               simulator_recapture_frame(pass->simulator, pass->shots, frame, &pass->capture, error);
    }
    pass->shots++;
    pass->is_shooting = false;
    *event = (SourceEvent){SOURCE_SHOT, .shot = &pass->capture, .stamps_ns = pass->stamps_ns};
    return done;
}

static bool give_frame(Pass *pass, int64_t time_ns, bool has_fringes, SourceEvent *event, Error *error) {
    const HandheldSimulation *settings = &pass->settings;
    const double time_s = seconds_between(START_NS, time_ns);
    const RoomShot shot = {
        .world_from_camera =
            pose_multiply(kinematics_at(settings, time_ns).world_from_imu, pass->walk.imu_from_camera),
        .exposure = time_s >= settings->blind_from_s && time_s < settings->blind_until_s ? 0.0f : 1.0f,
        .noise = settings->noise,
        .seed = (uint64_t)settings->seed << 32 | pass->frames,
        .fringe_count = has_fringes ? 35.0f : 0.0f,
        .fringe_phase = 0.5f * PI_F * (float)(pass->frames % 4),
        .overlay = tabletop_overlay,
        .overlay_context = pass->tabletop,
    };
    image_free(&pass->frame);
    *event = (SourceEvent){SOURCE_FRAME, .frame_ns = time_ns, .frame = &pass->frame};
    return room_camera_shoot(pass->camera, &shot, &pass->frame, error);
}

static bool next(void *context, SourceEvent *event, Error *error) {
    Pass *pass = context;
    const int64_t frame_ns = START_NS + tick_ns(pass->frames, pass->walk.frame_rate_hz);
    if (frame_ns <= pass->now_ns) {
        pass->frames++;
        const bool is_lit =
            pass->is_shooting && frame_ns >= pass->stamps_ns[0] && frame_ns <= last_stamp_ns(pass);
        if (!is_lit || !pass->settings.shares_camera) {
            return give_frame(pass, frame_ns, is_lit, event, error);
        }
    }
    if (pass->is_shooting && last_stamp_ns(pass) <= pass->now_ns) {
        return give_shot(pass, event, error);
    }
    if (seconds_between(START_NS, pass->now_ns) >= pass->settings.seconds) {
        *event = (SourceEvent){.kind = SOURCE_ENDED};
        return true;
    }
    const int64_t lead_ns = 100000000;
    pass->now_ns = START_NS - lead_ns + tick_ns(pass->samples++, pass->walk.imu.rate_hz);
    const Kinematics kinematics = kinematics_at(&pass->settings, pass->now_ns);
    const ImuReading reading = simulated_imu_read(&pass->walk.imu, &kinematics);
    *event = (SourceEvent){SOURCE_SAMPLE, .sample = {pass->now_ns, reading.gyro, reading.accel}};
    return true;
}

static void close_pass(void *context) {
    Pass *pass = context;
    image_free(&pass->frame);
    capture_free(&pass->capture);
    simulator_close(pass->simulator);
    room_camera_destroy(pass->camera);
    tabletop_destroy(pass->tabletop);
    device_close(pass->cpu);
    free(pass);
}

/* So that a fringe is at least seven pixels wide. */
static const char *patterns_for(uint32_t width) {
    return width >= 320 ? "70/64/59:4" : "24/20/17:4";
}

static bool open_scanner(Pass *pass, Device *device, Error *error) {
    const HandheldSimulation *settings = &pass->settings;
    SimulatorSettings scene = tabletop_scene(pass->tabletop);
    scene.rig = simulator_rig(settings->kind, LAYOUT_SIDE_BY_SIDE, settings->width, settings->height);
    scene.noise = settings->noise;
    scene.seed = settings->seed;
    Sequence sequence;
    if (!sequence_from_text(settings->patterns ? settings->patterns : patterns_for(settings->width), AXIS_X,
                            SIMULATOR_PROJECTOR_WIDTH, SIMULATOR_PROJECTOR_HEIGHT, &sequence, error)) {
        return false;
    }
    pass->simulator = simulator_open(device, &scene, &sequence, error);
    return pass->simulator && simulator_capture(pass->simulator, 0, &pass->capture, error);
}

static bool open_tracking(Pass *pass, Error *error) {
    const HandheldSimulation *settings = &pass->settings;
    WalkSettings *walk = &pass->walk;
    *walk =
        walk_settings(ROUTE_STILL, settings->seconds, settings->tracking_width, settings->tracking_height);
    walk->imu = simulated_imu(settings->seed);
    if (settings->shares_camera) {
        const Lens *lens = &pass->capture.rig.first;
        walk->lens =
            (WideLens){lens->width, lens->height, lens->fx, lens->fy, lens->cx, lens->cy, false, {0}};
        memcpy(walk->lens.terms, lens->distortion, sizeof walk->lens.terms);
        walk->imu_from_camera = imu_from_scanner();
        walk->room.texel_m = 0.001f; /* So narrow a view needs a finer print on the table. */
    }
    pass->camera = room_camera_create(&walk->room, &walk->lens, error);
    return pass->camera != NULL;
}

bool handheld_simulate(Device *device, const HandheldSimulation *simulation, HandheldSource *source,
                       Error *error) {
    *source = (HandheldSource){0};
    Pass *pass = calloc(1, sizeof *pass);
    if (!pass) {
        return FAIL_MEMORY(error);
    }
    pass->settings = *simulation;
    pass->cpu = device_open(DEVICE_CPU, error);
    pass->tabletop = pass->cpu ? tabletop_create(pass->cpu, simulation->part, error) : NULL;
    if (!pass->tabletop || !open_scanner(pass, device, error) || !open_tracking(pass, error)) {
        close_pass(pass);
        return false;
    }
    *source = (HandheldSource){
        .rig = {walk_rig(&pass->walk), pose_inverse(imu_from_scanner()), simulation->shares_camera, 0.0},
        .model = &pass->capture,
        .is_simulated = true,
        .context = pass,
        .next = next,
        .request_shot = request_shot,
        .close = close_pass,
    };
    return true;
}
