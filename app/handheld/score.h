/* How near the model of a simulated pass comes to the truth. */
#pragma once

#include "app/handheld/handheld.h"
#include "app/handheld/simulation.h"

#define STRAY_MM 0.5

typedef struct {
    double rms_mm;        /* Of all points that are off the table, from the true scene, after a best fit. */
    double stray_share;   /* Of those points: beyond STRAY_MM, as a second wall would be. */
    double coverage;      /* The share of the reachable surface that has a point within a voxel's edge. */
    double worst_shot_mm; /* How far from the truth any shot puts its middle, given the first, */
    double worst_shot_degrees; /* and how far any is turned. */
} HandheldScore;

/* Of a run that has fused a shot. */
bool handheld_score(const HandheldSimulation *simulation, Handheld *run, Device *cpu, HandheldScore *score,
                    Error *error);
