#include "vio/recording/layout.h"

#include "base/names.h"
#include "base/platform.h"

#include <string.h>

/* In order of preference. TUM-VI keeps Kalibr's files in dso. */
static const char *const CAMERA_FILES[] = {"*imucam*.y*ml", "*camchain*.y*ml", "dso/camchain.yaml", NULL};
static const char *const IMU_FILES[] = {"imu.y*ml",   "imu0.y*ml",        "imu-*.y*ml",          "imu_*.y*ml",
                                        "*-imu.y*ml", "*_imu_chain.y*ml", "dso/imu_config.yaml", NULL};
static const char *const SAMPLE_FILES[] = {"imu0/data.csv", "imu0.csv", NULL};
static const char *const TRUTH_FILES[] = {"state_groundtruth_estimate0/data.csv",
                                          "mocap0/data.csv",
                                          "groundtruth.csv",
                                          "groundtruth.txt",
                                          "groundtruth.tum",
                                          NULL};

static bool is_a(FileKind kind, Path path) {
    return platform_file_status(path.text).kind == kind;
}

static Path first_present(const char *folder, const char *const *names) {
    for (; *names; names++) {
        if (is_a(FILE_REGULAR, path_join(folder, *names))) {
            return path_join(folder, *names);
        }
    }
    return (Path){""};
}

static bool find_sensors_folder(const char *path, Path *folder) {
    *folder = path_join(path, "mav0");
    if (!is_a(FILE_FOLDER, path_join(folder->text, "cam0"))) {
        *folder = path_join("", path);
    }
    return is_a(FILE_FOLDER, path_join(folder->text, "cam0"));
}

bool path_is_recording(const char *path) {
    Path folder;
    return find_sensors_folder(path, &folder) && first_present(folder.text, SAMPLE_FILES).text[0];
}

/* Leaves `found` as it is if nothing matches. */
static bool find_only(const char *folder, const char *const *patterns, Path *found, Error *error) {
    for (; *patterns && !found->text[0]; patterns++) {
        Names names;
        if (!names_matching(folder, *patterns, &names, error)) {
            return false;
        }
        const bool is_clear =
            names.count <= 1 ||
            FAIL(error, "%s: both %s and %s could describe its sensors; keep only one there", folder,
                 names.items[0], names.items[1]);
        if (names.count == 1) {
            *found = path_join(folder, names.items[0]);
        }
        names_free(&names);
        if (!is_clear) {
            return false;
        }
    }
    return true;
}

static bool find_sensor_file(const char *folder, const char *own, const char *const *patterns, Path *found,
                             Error *error) {
    *found = first_present(folder, (const char *const[]){own, NULL});
    Path absolute;
    const bool is_inner =
        platform_absolute_path(folder, &absolute) && strcmp(path_name(absolute.text), "mav0") == 0;
    return find_only(folder, patterns, found, error) &&
           (!is_inner || find_only(path_folder(absolute.text).text, patterns, found, error)) &&
           (found->text[0] || FAIL(error, "%s has no %s, nor Kalibr's %s", folder, own,
                                   patterns == CAMERA_FILES ? "camchain-imucam.yaml" : "imu.yaml"));
}

bool layout_find(const char *path, const char *camera_file, const char *imu_file, RecordingLayout *layout,
                 Error *error) {
    Path folder;
    if (!find_sensors_folder(path, &folder)) {
        const FileKind kind = platform_file_status(path).kind;
        return FAIL(error, "%s %s", path,
                    kind == FILE_MISSING ? "does not exist"
                    : kind == FILE_FOLDER
                        ? "is no recording: it has neither mav0/cam0 nor cam0"
                        : "is a file; unpack it, and give the folder that holds mav0 or cam0");
    }
    layout->frame_list = first_present(folder.text, (const char *const[]){"cam0/data.csv", NULL});
    layout->images = path_join(folder.text, "cam0/data");
    if (!is_a(FILE_FOLDER, layout->images)) {
        layout->images = path_join(folder.text, "cam0");
    }
    layout->samples = first_present(folder.text, SAMPLE_FILES);
    layout->truth = first_present(folder.text, TRUTH_FILES);
    layout->camera_file = path_join("", camera_file ? camera_file : "");
    layout->imu_file = path_join("", imu_file ? imu_file : "");
    return (layout->samples.text[0] || FAIL(error, "%s has no imu0/data.csv, nor imu0.csv", folder.text)) &&
           (camera_file ||
            find_sensor_file(folder.text, "cam0/sensor.yaml", CAMERA_FILES, &layout->camera_file, error)) &&
           (imu_file ||
            find_sensor_file(folder.text, "imu0/sensor.yaml", IMU_FILES, &layout->imu_file, error));
}
