/* Checks the structs and matrices that cross the library's edge, and converts them. */
#pragma once

#include "app/sdk/nonius.h"
#include "base/image.h"
#include "base/vector.h"

/* The size of each struct in version 1 of the API: the least that a caller can have. */
enum {
    FIRST_SIZE_OF_NoniusCloudInfo = 176,
    FIRST_SIZE_OF_NoniusColumn = 24,
    FIRST_SIZE_OF_NoniusImage = 32,
    FIRST_SIZE_OF_NoniusReconstructorInfo = 12,
    FIRST_SIZE_OF_NoniusTrackerSettings = 264,
    FIRST_SIZE_OF_NoniusPose = 464,
};

/* Between the library's struct and a caller's, which may be of an older or a newer version. Fields that one
 * side lacks are zero. Taking refuses a field that this version does not know, unless it is zero. */
#define STRUCT_TAKE(Type, own, theirs, error) \
    struct_take(#Type, FIRST_SIZE_OF_##Type, own, sizeof(Type), theirs, error)
#define STRUCT_GIVE(Type, own, theirs, error) \
    struct_give(#Type, FIRST_SIZE_OF_##Type, own, sizeof(Type), theirs, error)

bool struct_take(const char *type, size_t least, void *own, size_t own_bytes, const void *theirs,
                 Error *error);
bool struct_give(const char *type, size_t least, const void *own, size_t own_bytes, void *theirs,
                 Error *error);

/* Refuses a matrix that is not rigid. All zeros give the identity. */
bool pose_take(const char *name, const double matrix[16], Pose *pose, Error *error);
void pose_give(Pose pose, double matrix[16]);

/* A caller's image. */
typedef struct {
    Image format; /* Without pixels. */
    const uint8_t *rows;
    size_t row_bytes;
} ImageView;

bool image_take(const NoniusImage *image, ImageView *view, Error *error);
/* Copies its rows back to back. */
void image_view_copy(const ImageView *view, void *pixels);
