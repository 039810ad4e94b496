/* Reconstructing a scan during which the scanner moved in a known way. docs/handheld.md describes the method.
 */
#pragma once

#include "scanner/moving/light_fan.h"
#include "scanner/reconstructor.h"

typedef struct {
    /* For each frame of the capture: from the first camera at the instant that the cloud is to show, to the
     * same camera when it took that frame. */
    const Pose *moved_from_still;
    /* Of the scene, roughly. Where it is a tenth off, a tenth of a shift is left; a turn is undone anyway. */
    double depth_mm;
    const LightFan *light; /* Known. */
} ScanMotion;

/* As reconstructor_run, after the stage "compensate". The frames stay as they are. Only fringes are
 * compensated: the stripes of a Gray code move with the scanner, and are best read where they are. */
bool reconstructor_run_steadied(Reconstructor *reconstructor, const ScanMotion *motion,
                                const ScanSettings *settings, Cloud *cloud, Error *error);

enum {
    PROBE_SIDE = 48,
    SCAN_PROBES = PROBE_SIDE * PROBE_SIDE,
};

/* Those pixels of a coarse grid that have a point, in the reconstructor's last cloud. Returns their number.
 */
uint32_t reconstructor_probe(const Reconstructor *reconstructor, const Cloud *cloud,
                             LitPoint points[SCAN_PROBES]);
