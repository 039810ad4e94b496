/* A turntable before the simulated scanner: a chequered plane that turns clockwise, and a post beside it that
 * does not. */
#pragma once

#include "scanner/simulator/simulator.h"

struct TurntableScene {
    double degrees;
    const Cloud
        *part; /* A mesh in millimetres on the CPU device, which is put a little off the axis; or NULL. */
    bool is_turned_over;
    const PrintedBoard
        *print; /* Unless NULL, it leans on the table and fills the view. Its pose is not used. */
};

/* The table's frame has its origin where the axis meets the surface, and z up. */
Pose turntable_scene_table(Pose first_from_stage, double degrees);
/* As printed_board_pose gives it. */
Pose turntable_scene_board(Pose first_from_stage, double degrees);
RodFigure turntable_scene_post(Pose first_from_stage);
