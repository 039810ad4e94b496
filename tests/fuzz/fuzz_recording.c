/* Each input is tried as every file of a recording but the images. */
#include "tests/fuzz/fuzzing.h"
#include "tests/support/testing.h"
#include "vio/recording/imu_file.h"
#include "vio/recording/sensor_file.h"
#include "vio/recording/trajectory.h"

static void read_as_sensor_files(const uint8_t *data, size_t size) {
    const Bytes camera = copy_input(data, size);
    const Bytes imu = copy_input(data, size);
    Error error;
    SensorRig rig;
    Pose body_from_imu = {.rotation = mat3d_identity()};
    sensor_parse_camera(camera, body_from_imu, &rig, &error);
    sensor_parse_imu(imu, &rig.imu_noise, &body_from_imu, &error);
    free(camera.data);
    free(imu.data);
}

static void read_as_tables(const char *path) {
    Error error;
    ImuFile imu;
    imu_file_open(&imu, path, NULL, &error);
    imu_file_close(&imu);

    PoseStream poses;
    StampedPose first;
    if (pose_stream_open(&poses, path, &error) && pose_stream_next(&poses, &first)) {
        pose_stream_at(&poses, first.time_ns + 1, &first.pose);
    }
    pose_stream_close(&poses);

    const RowFormat list = {"frames", (const char *const[]){"filename", NULL}, 0, 1e6, 1e9};
    Rows *rows = rows_open(path, &list, &error);
    int64_t before_ns = INT64_MIN;
    for (const Row *row; rows && (row = rows_next(rows)); before_ns = row->time_ns) {
        if (row->time_ns <= before_ns) {
            abort();
        }
    }
    rows_close(rows);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    read_as_sensor_files(data, size);
    read_as_tables(test_write("data.csv", data, size).text);
    return 0;
}
