/* Studio's calls that make a handheld rig, which work as those of studio.h do. Each writes the rig's file at
 * `path`, and the scanner's set-up then names it. */
#pragma once

#include "app/studio/studio.h"

/* As KalibrFiles. */
typedef struct {
    Path chain, imu;
    uint32_t tracking_camera, scanner_camera;
    Path pair; /* Unless it is empty, it stands in for `scanner_camera`. */
} KalibrChoice;

void studio_import_kalibr(Studio *studio, const KalibrChoice *choice, const char *path);

typedef struct {
    Board board;
    double seconds;
    /* The lens, its place and the IMU's noise are those of the set-up's rig. Otherwise the first two come
     * from the scanner's calibration or, for a separate tracking camera, from `pair`. */
    bool keeps_lens;
    Path pair;
} WavingPlan;

/* Records the tracking camera and the IMU while the operator waves them before a board, which the live view
 * shows, and calibrates them. */
void studio_calibrate_rig(Studio *studio, const WavingPlan *plan, const char *path);
