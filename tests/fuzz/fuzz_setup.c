/* A set-up that is accepted must read back once it is written. */
#include "scanner/live/setup.h"
#include "tests/fuzz/fuzzing.h"
#include "tests/support/testing.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const Bytes text = copy_input(data, size);
    ScannerSetup setup;
    Error error;
    if (setup_parse(text, "folder", &setup, &error)) {
        const Path path = test_path("scanner.yaml");
        ScannerSetup again;
        require_success(setup_write(path.text, &setup, &error) && setup_read(path.text, &again, &error),
                        &error);
        require(again.camera_count == setup.camera_count && strcmp(again.patterns, setup.patterns) == 0);
    }
    free(text.data);
    return 0;
}
