/* From a shot's frames to its cloud, with the scanner's motion undone. */
#pragma once

#include "pointcloud/cloud.h"
#include "scanner/capture/capture.h"
#include "scanner/moving/light_fan.h"
#include "scanner/settings.h"

typedef struct Developer Developer;

Developer *developer_create(Device *device, const Capture *model, const ScanSettings *settings, Error *error);
/* Accepts NULL. */
void developer_destroy(Developer *developer);

/* Of the last shot's scene; before the first, where the lenses' axes come nearest. */
double developer_depth_mm(const Developer *developer);

/* Points spread over the last shot. */
const LitPoint *developer_probes(const Developer *developer, uint32_t *count);

/* `moved_from_still` is as in a ScanMotion; NULL compensates nothing. If next to nothing is in range, the
 * cloud is left zeroed. The frames are free again on return. */
bool developer_run(Developer *developer, const Capture *shot, const Pose *moved_from_still, Cloud *cloud,
                   Error *error);
