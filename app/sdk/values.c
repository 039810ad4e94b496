#include "app/sdk/values.h"

#include <inttypes.h>

enum {
    MAX_STRUCT_BYTES = 4096, /* More is a struct_size that was never set. */
    MAX_ROW_BYTES = 1 << 24,
};

/* Matrices are often typed with six digits, or were float32. */
static const double RIGID_TOLERANCE = 1e-4;

static bool read_size(const char *type, size_t least, const void *theirs, uint32_t *bytes, Error *error) {
    memcpy(bytes, theirs, sizeof *bytes);
    return (*bytes >= least && *bytes <= MAX_STRUCT_BYTES) ||
           FAIL_USAGE(error, "a %s has a struct_size of %u; set it to sizeof(%s)", type, *bytes, type);
}

bool struct_take(const char *type, size_t least, void *own, size_t own_bytes, const void *theirs,
                 Error *error) {
    uint32_t bytes;
    if (!read_size(type, least, theirs, &bytes, error)) {
        return false;
    }
    for (size_t i = own_bytes; i < bytes; i++) {
        if (((const uint8_t *)theirs)[i] != 0) {
            return FAIL_USAGE(error, "a %s sets a field that Nonius " NONIUS_VERSION " lacks; update Nonius",
                              type);
        }
    }
    memset(own, 0, own_bytes);
    memcpy(own, theirs, MIN(bytes, own_bytes));
    return true;
}

bool struct_give(const char *type, size_t least, const void *own, size_t own_bytes, void *theirs,
                 Error *error) {
    uint32_t bytes;
    if (!read_size(type, least, theirs, &bytes, error)) {
        return false;
    }
    memset(theirs, 0, bytes);
    memcpy(theirs, own, MIN(bytes, own_bytes));
    memcpy(theirs, &bytes, sizeof bytes);
    return true;
}

static bool is_rotation(Mat3d matrix) {
    bool is_orthonormal = true;
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++) {
            is_orthonormal &= fabs(vec3d_dot(matrix.rows[i], matrix.rows[j]) - (i == j)) < RIGID_TOLERANCE;
        }
    }
    return is_orthonormal && vec3d_dot(vec3d_cross(matrix.rows[0], matrix.rows[1]), matrix.rows[2]) > 0.0;
}

bool pose_take(const char *name, const double matrix[16], Pose *pose, Error *error) {
    bool is_zero = true;
    for (int i = 0; i < 16; i++) {
        is_zero &= matrix[i] == 0.0;
    }
    if (is_zero) {
        *pose = (Pose){.rotation = mat3d_identity()};
        return true;
    }
    for (size_t row = 0; row < 3; row++) {
        pose->rotation.rows[row] = vec3d(matrix[4 * row], matrix[4 * row + 1], matrix[4 * row + 2]);
    }
    pose->translation = vec3d(matrix[3], matrix[7], matrix[11]);
    if (matrix[12] != 0.0 || matrix[13] != 0.0 || matrix[14] != 0.0 || matrix[15] != 1.0) {
        return FAIL_USAGE(error, "the last row of %s must be 0, 0, 0, 1; matrices go row by row", name);
    }
    return (is_rotation(pose->rotation) && isfinite(matrix[3] + matrix[7] + matrix[11])) ||
           FAIL_USAGE(error, "%s must be a rotation and a translation", name);
}

void pose_give(Pose pose, double matrix[16]) {
    const Vec3d *rows = pose.rotation.rows;
    const double values[4][4] = {
        {rows[0].x, rows[0].y, rows[0].z, pose.translation.x},
        {rows[1].x, rows[1].y, rows[1].z, pose.translation.y},
        {rows[2].x, rows[2].y, rows[2].z, pose.translation.z},
        {0.0, 0.0, 0.0, 1.0},
    };
    memcpy(matrix, values, sizeof values);
}

bool image_take(const NoniusImage *theirs, ImageView *view, Error *error) {
    NoniusImage image;
    if (!STRUCT_TAKE(NoniusImage, &image, theirs, error)) {
        return false;
    }
    if (image.format < NONIUS_PIXEL_MONO8 || image.format > NONIUS_PIXEL_RGB16) {
        return FAIL_USAGE(error, "an image's format is %d, which is no NoniusPixelFormat", (int)image.format);
    }
    if (MIN(image.width, image.height) == 0 || MAX(image.width, image.height) > MAX_IMAGE_SIDE ||
        image.width * image.height > MAX_IMAGE_PIXELS) {
        return FAIL_USAGE(error,
                          "an image is %ux%u; it must have 1 to %d pixels a side, and at most %d in all",
                          image.width, image.height, MAX_IMAGE_SIDE, MAX_IMAGE_PIXELS);
    }
    const bool is_color = image.format == NONIUS_PIXEL_RGB8 || image.format == NONIUS_PIXEL_RGB16;
    const bool is_deep = image.format == NONIUS_PIXEL_MONO16 || image.format == NONIUS_PIXEL_RGB16;
    const Image format = {.width = image.width,
                          .height = image.height,
                          .channels = is_color ? 3 : 1,
                          .type = is_deep ? SAMPLE_U16 : SAMPLE_U8};
    const size_t packed_bytes = image_bytes(&format) / format.height;
    *view = (ImageView){format, image.pixels, image.row_bytes ? image.row_bytes : packed_bytes};
    if (view->row_bytes < packed_bytes || view->row_bytes > MAX_ROW_BYTES) {
        return FAIL_USAGE(error, "an image's row_bytes is %" PRIu64 ", but the pixels of a row take %zu",
                          image.row_bytes, packed_bytes);
    }
    return view->rows || FAIL_USAGE(error, "an image's pixels are NULL");
}

void image_view_copy(const ImageView *view, void *pixels) {
    const size_t packed_bytes = image_bytes(&view->format) / view->format.height;
    for (size_t row = 0; row < view->format.height; row++) {
        memcpy((uint8_t *)pixels + row * packed_bytes, view->rows + row * view->row_bytes, packed_bytes);
    }
}
