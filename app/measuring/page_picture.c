#include "app/measuring/page_picture.h"

#include <string.h>

enum {
    MAX_PNG_BYTES = 16 << 20
};

bool picture_to_png(const Image *picture, const char *page_path, Bytes *png, Error *error) {
    Path path = path_aside(page_path);
    snprintf(strchr(path.text, 0), sizeof path.text - strlen(path.text), ".png");
    const bool done =
        image_write(path.text, picture, error) && file_read(path.text, MAX_PNG_BYTES, png, error);
    platform_remove(path.text);
    return done;
}
