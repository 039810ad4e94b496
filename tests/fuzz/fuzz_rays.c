#include "pointcloud/occupancy/ray_file.h"
#include "tests/fuzz/fuzzing.h"
#include "tests/support/testing.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    RayList list = {0};
    if (ray_file_read(test_write("rays.csv", data, size).text, &list, &(Warnings){0}, &(Error){0})) {
        require(list.count <= size / strlen("0,0,0,0,0,1"));
    }
    free(list.rays);
    return 0;
}
