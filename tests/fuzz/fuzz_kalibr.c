/* A chain that is accepted must give rigid mountings. */
#include "app/handheld/kalibr.h"
#include "tests/fuzz/fuzzing.h"

static bool is_rigid(Pose pose) {
    return fabs(mat3d_determinant(pose.rotation) - 1.0) < 1e-6 && isfinite(vec3d_length(pose.translation));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const Bytes text = copy_input(data, size);
    HandheldRig rig;
    if (kalibr_parse_chain(text, 0, 1, &rig, &(Error){0})) {
        require(is_rigid(rig.scanner_from_imu) && is_rigid(rig.sensors.imu_from_camera));
    }
    free(text.data);
    return 0;
}
