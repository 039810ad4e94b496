/* A part on the table of room_furnished, on the CPU. Unlike the rest of this folder it is in
 * millimetres, from the middle of the table's top. */
#pragma once

#include "scanner/simulator/motion/room.h"
#include "scanner/simulator/simulator.h"

typedef struct Tabletop Tabletop;

/* The part is a mesh on the CPU, with z up, and is copied. NULL stands for the casting. */
Tabletop *tabletop_create(Device *cpu, const Cloud *part, Error *error);
/* Accepts NULL. */
void tabletop_destroy(Tabletop *tabletop);

/* The scene for a Simulator, whose board is the table. Its mesh is the tabletop's. The rig is left to set. */
SimulatorSettings tabletop_scene(const Tabletop *tabletop);
Pose tabletop_from_mesh(const Tabletop *tabletop);

/* For a RoomShot, with the tabletop as its context. */
void tabletop_overlay(const void *context, RoomRays *rays);

/* Whether simulator_rig, held level and at least 20 degrees above the table, can see a point of the part from
 * anywhere: with both lenses and the projector, each within 70 degrees of the normal. */
bool tabletop_is_reachable(const Tabletop *tabletop, Vec3d point, Vec3d normal);
