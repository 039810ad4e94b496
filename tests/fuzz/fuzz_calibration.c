#include "scanner/calibration_file.h"
#include "tests/support/testing.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    /* Under this name, the content decides between YAML, XML and Xema's numbers. */
    const Path path = test_write("input.txt", data, size);
    Error error;
    Rig rig;
    calibration_read((const char *[]){path.text}, 1, RIG_STEREO, &rig, &error);
    calibration_read((const char *[]){path.text}, 1, RIG_MONO, &rig, &error);
    return 0;
}
