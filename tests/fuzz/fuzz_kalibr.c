#include "app/handheld/kalibr.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    uint8_t *text = calloc(size + 1, 1);
    if (text) {
        HandheldRig rig;
        kalibr_parse_chain((Bytes){memcpy(text, data, size), size}, 0, 1, &rig, &(Error){0});
    }
    free(text);
    return 0;
}
