/* The image readers that are our own code. The first byte picks one. */
#include "base/image/codecs.h"
#include "tests/fuzz/fuzzing.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size < 2) {
        return 0;
    }
    const Bytes file = copy_input(data, size);
    ImageDecoder *decode = data[0] == 'B'   ? image_decode_bmp
                           : data[0] == 'P' ? image_decode_pgm
                                            : image_decode_png;
    Image image = {0};
    decode(file, &image, &(Error){0});
    image_free(&image);
    free(file.data);
    return 0;
}
