#include "pointcloud/align/poses_file.h"
#include "tests/fuzz/fuzzing.h"
#include "tests/support/testing.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const FILES[] = {"front.ply", "side.ply"};
    const Path path = test_write("poses.yaml", data, size);
    Pose poses[COUNT_OF(FILES)];
    Error error;
    if (poses_read(path.text, size % 2 ? FILES : NULL, poses, COUNT_OF(FILES), &error)) {
        require(fabs(mat3d_determinant(poses[1].rotation) - 1.0) < 1e-6);
        require_success(poses_write(path.text, FILES, poses, COUNT_OF(FILES), &error) &&
                            poses_read(path.text, FILES, poses, COUNT_OF(FILES), &error),
                        &error);
    }
    return 0;
}
