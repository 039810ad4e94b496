/* A picture as a PNG to put within an HTML page. */
#pragma once

#include "base/file.h"
#include "base/image.h"

/* It passes through a file beside `page_path`, as the PNG writer needs one. The caller frees `png->data`. */
bool picture_to_png(const Image *picture, const char *page_path, Bytes *png, Error *error);
