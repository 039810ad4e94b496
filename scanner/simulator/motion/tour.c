#include "scanner/simulator/motion/tour.h"

#include "scanner/simulator/motion/room.h"

static const double WAVE_S = 2.5;
static const double MOVE_S = 0.75;
static const double PAUSE_S = 0.5;
static const double AIM_HEIGHT_M = TABLE_HEIGHT_M + 0.02;
static const double DRIFT_HZ = 0.31;

/* Each pause is reached by a turn about the part, from the one before. */
static const struct {
    int pauses;
    double turn_degrees, pitch_degrees;
} RINGS[] = {{1, 0, 50}, {7, 45, 50}, {11, 32.7, 25}, {3, 50, 72}};

static Jet jet_cos(Jet a) {
    return jet_sin(jet_add(a, jet_constant(PI / 2)));
}

static void follow_rings(double time_s, Aim *aim) {
    const double radians = PI / 180.0;
    double pitch = RINGS[0].pitch_degrees;
    double start_s = WAVE_S;
    aim->pitch = jet_constant(pitch * radians);
    for (size_t ring = 0; ring < COUNT_OF(RINGS); ring++) {
        for (int pause = 0; pause < RINGS[ring].pauses; pause++) {
            const Jet moved = jet_ramp(time_s, start_s, MOVE_S);
            aim->yaw = jet_add(aim->yaw, jet_scale(moved, RINGS[ring].turn_degrees * radians));
            aim->pitch = jet_add(aim->pitch, jet_scale(moved, (RINGS[ring].pitch_degrees - pitch) * radians));
            pitch = RINGS[ring].pitch_degrees;
            start_s += MOVE_S + PAUSE_S;
        }
    }
}

static void add_wave(double time_s, Aim *aim) {
    const Jet strength = jet_add(jet_constant(1.0), jet_scale(jet_ramp(time_s, WAVE_S, MOVE_S), -1.0));
    aim->yaw = jet_add(aim->yaw, jet_multiply(strength, jet_wave(time_s, 0.22, 0.7, 0.0)));
    aim->pitch = jet_add(aim->pitch, jet_multiply(strength, jet_wave(time_s, 0.1, 0.9, 1.0)));
    aim->roll = jet_multiply(strength, jet_wave(time_s, 0.1, 0.55, 2.0));
}

static void shift(Aim *aim, Vec3d direction, Jet amount) {
    aim->x = jet_add(aim->x, jet_scale(amount, direction.x));
    aim->y = jet_add(aim->y, jet_scale(amount, direction.y));
    aim->z = jet_add(aim->z, jet_scale(amount, direction.z));
}

static Kinematics tour_at(const Route *route, double time_s) {
    const Tour *tour = route->context;
    Aim aim = {0};
    follow_rings(time_s, &aim);
    add_wave(time_s, &aim);
    const Jet back = jet_scale(jet_cos(aim.pitch), -tour->distance_m);
    aim.x = jet_multiply(back, jet_cos(aim.yaw));
    aim.y = jet_multiply(back, jet_sin(aim.yaw));
    aim.z = jet_add(jet_constant(AIM_HEIGHT_M), jet_scale(jet_sin(aim.pitch), tour->distance_m));

    /* Round a tilted circle, so that the speed is the same in every pause, and the direction never. */
    const double radius = tour->drift_m_s / (2.0 * PI * DRIFT_HZ);
    shift(&aim, vec3d(0, 1, 0), jet_wave(time_s, radius, DRIFT_HZ, 0.0));
    shift(&aim, vec3d(0.6, 0, 0.8), jet_wave(time_s, radius, DRIFT_HZ, PI / 2));
    shift(&aim, vec3d_normalized(vec3d(1, 1, 1)), jet_wave(time_s, tour->tremor_m, tour->tremor_hz, 0.0));
    return kinematics_of_aim(&aim);
}

Route route_of_tour(const Tour *tour) {
    return (Route){tour_at, TOUR_SECONDS, tour};
}
