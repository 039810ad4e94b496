#include "scanner/simulator/turntable_scene.h"

/* Between the table's normal and the way to the scanner: the part shows its top and its sides. */
static const double TILT_DEGREES = 50.0;
static const double BOARD_LEAN_DEGREES = 40.0; /* From lying flat. */

static Mat3d about_x(double degrees) {
    return mat3d_rotation(vec3d(degrees * PI / 180.0, 0, 0));
}

Pose turntable_scene_table(Pose first_from_stage, double degrees) {
    const Mat3d tilt = mat3d_multiply(mat3d_rotation(vec3d(0, 0, 0.03)), about_x(-TILT_DEGREES));
    const Pose stage_from_table = {mat3d_multiply(tilt, mat3d_rotation(vec3d(0, 0, -degrees * PI / 180.0))),
                                   mat3d_apply(tilt, vec3d(3, -2, -30))};
    return pose_multiply(first_from_stage, stage_from_table);
}

Pose turntable_scene_board(Pose first_from_stage, double degrees) {
    const Pose table_from_board = {about_x(BOARD_LEAN_DEGREES), vec3d(-4, 3, 38)};
    return pose_multiply(turntable_scene_table(first_from_stage, degrees), table_from_board);
}

RodFigure turntable_scene_post(Pose first_from_stage) {
    const Pose first_from_table = turntable_scene_table(first_from_stage, 0.0);
    return (RodFigure){{pose_apply(first_from_table, vec3d(-105, 70, -1)),
                        pose_apply(first_from_table, vec3d(-105, 70, 300))},
                       9.0};
}
