/* Where a recording keeps its files: as EuRoC and TUM-VI do, or as the folder that Kalibr makes a bag from.
 */
#pragma once

#include "base/error.h"
#include "base/path.h"

typedef struct {
    Path frame_list; /* Empty if the images' names are their stamps. */
    Path images;
    Path samples;
    Path camera_file, imu_file;
    Path truth; /* Empty if there is none. */
} RecordingLayout;

/* `path` is the folder that holds cam0, or the one above that. A sensor file that is not NULL is taken in
 * place of the recording's own. */
bool layout_find(const char *path, const char *camera_file, const char *imu_file, RecordingLayout *layout,
                 Error *error);

/* Whether the folder seems to be one. Its files are not read. */
bool path_is_recording(const char *path);
