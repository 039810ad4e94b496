#include "scanner/capture/description.h"
#include "tests/fuzz/fuzzing.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const Bytes text = copy_input(data, size);
    Description description;
    if (description_parse(text, &description, &(Error){0})) {
        sequence_brightness(&description.sequence, description.sequence.frame_count - 1, 999, 999);
        description_free(&description);
    }
    free(text.data);
    return 0;
}
