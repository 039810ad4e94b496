/* How a simulated scanner moves. All of this folder is in SI units, and the world's z points up.
 *
 * The scanner's frame is its IMU's: z looks ahead, y to the right and x up. */
#pragma once

#include "base/vector.h"
#include "scanner/simulator/motion/jet.h"

typedef struct {
    Pose world_from_imu;
    Vec3d velocity, acceleration; /* In the world's frame. */
    Vec3d rate;                   /* Of turn, in the IMU's. */
} Kinematics;

/* A route of one's own is a function, usually built from jets and kinematics_of_aim. */
typedef struct Route Route;
struct Route {
    Kinematics (*at)(const Route *route, double time_s); /* Also asked a little outside the duration. */
    double duration_s;
    const void *context;
};

/* At angles of 0 the scanner looks along the world's x. Yaw turns it left, and pitch then down. */
typedef struct {
    Jet x, y, z;
    Jet yaw, pitch, roll;
} Aim;

Kinematics kinematics_of_aim(const Aim *aim);

/* These all stand before the table of room_furnished. */
typedef enum {
    ROUTE_HANDHELD, /* Waved about, from the first instant. */
    ROUTE_STILL,
    ROUTE_START, /* Still for 2 s, then waved. */
    ROUTE_STOP,  /* Waved, then still for the last third. */
    ROUTE_TURN,  /* Turned about the IMU, which stays in its place. */
} RouteKind;

/* In RouteKind's order, then NULL. */
extern const char *const ROUTE_NAMES[];

Route route_of_kind(RouteKind kind, double duration_s);

typedef struct {
    const Pose *poses; /* world_from_imu, at least two. */
    size_t count;
    double step_s;
} SampledPoses;

/* A cubic B-spline, which passes near the poses and smooths their noise. It keeps the pointer. */
Route route_through(const SampledPoses *samples);
