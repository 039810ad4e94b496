/* A rig that is accepted must read back once it is written. */
#include "app/handheld/rig_file.h"
#include "tests/fuzz/fuzzing.h"
#include "tests/support/testing.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const Bytes text = copy_input(data, size);
    HandheldRig rig;
    Error error;
    if (handheld_rig_parse(text, &rig, &error)) {
        const Path path = test_path("rig.yaml");
        require_success(handheld_rig_write(path.text, &rig, &error) &&
                            handheld_rig_read(path.text, &rig, &error),
                        &error);
    }
    free(text.data);
    return 0;
}
