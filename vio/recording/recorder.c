#include "vio/recording/recorder.h"

#include "vio/recording/sensor_file.h"
#include "vio/recording/trajectory.h"

#include <errno.h>
#include <inttypes.h>

static const char FRAME_HEADER[] = "#timestamp [ns],filename\n";
static const char SAMPLE_HEADER[] =
    "#timestamp [ns],w_RS_S_x [rad s^-1],w_RS_S_y [rad s^-1],w_RS_S_z [rad s^-1],"
    "a_RS_S_x [m s^-2],a_RS_S_y [m s^-2],a_RS_S_z [m s^-2]\n";
static const char TRUTH_HEADER[] =
    "#timestamp [ns],p_RS_R_x [m],p_RS_R_y [m],p_RS_R_z [m],q_RS_w [],q_RS_x [],q_RS_y [],q_RS_z [],"
    "v_RS_R_x [m s^-1],v_RS_R_y [m s^-1],v_RS_R_z [m s^-1],"
    "b_w_RS_S_x [rad s^-1],b_w_RS_S_y [rad s^-1],b_w_RS_S_z [rad s^-1],"
    "b_a_RS_S_x [m s^-2],b_a_RS_S_y [m s^-2],b_a_RS_S_z [m s^-2]\n";

static bool create_folder(Path path, Error *error) {
    return platform_create_folder(path.text) ||
           FAIL(error, "cannot write %s: %s", path.text, strerror(errno));
}

static bool begin_table(const Recorder *recorder, const char *sensor, const char *header, Output *table,
                        Error *error) {
    const Path folder = path_join(recorder->folder.text, sensor);
    if (!create_folder(folder, error) ||
        !output_open(table, path_join(folder.text, "data.csv").text, error)) {
        return false;
    }
    fputs(header, table->stream);
    return true;
}

bool recorder_open(Recorder *recorder, const char *folder, const RecorderSettings *settings, Error *error) {
    *recorder = (Recorder){.folder = path_join(folder, "mav0"),
                           .extension = settings->extension ? settings->extension : ".png"};
    const char *root = recorder->folder.text;
    return create_folder(recorder->folder, error) &&
           begin_table(recorder, "cam0", FRAME_HEADER, &recorder->frames, error) &&
           create_folder(path_join(root, "cam0/data"), error) &&
           begin_table(recorder, "imu0", SAMPLE_HEADER, &recorder->samples, error) &&
           (!settings->has_truth ||
            begin_table(recorder, "state_groundtruth_estimate0", TRUTH_HEADER, &recorder->truth, error)) &&
           (settings->rig.lens.width == 0 ||
            sensor_files_write(path_join(root, "cam0/sensor.yaml").text,
                               path_join(root, "imu0/sensor.yaml").text, &settings->rig,
                               settings->frame_rate_hz, settings->imu_rate_hz, error));
}

bool recorder_close(Recorder *recorder, bool complete, Error *error) {
    Output *tables[] = {&recorder->truth, &recorder->samples, &recorder->frames};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        if (tables[i]->stream) {
            complete = output_close(tables[i], complete, error);
        }
    }
    return complete;
}

bool recorder_add_frame(Recorder *recorder, int64_t time_ns, const Image *image, Error *error) {
    char name[64];
    snprintf(name, sizeof name, "%" PRId64 "%s", time_ns, recorder->extension);
    if (!image_write(path_join(path_join(recorder->folder.text, "cam0/data").text, name).text, image,
                     error)) {
        return false;
    }
    fprintf(recorder->frames.stream, "%" PRId64 ",%s\n", time_ns, name);
    return true;
}

void recorder_add_sample(Recorder *recorder, const ImuSample *sample) {
    FILE *stream = recorder->samples.stream;
    fprintf(stream, "%" PRId64, sample->time_ns);
    row_put_vector(stream, ',', sample->gyro_rad_s);
    row_put_vector(stream, ',', sample->accel_m_s2);
    fputc('\n', stream);
}

void recorder_add_truth(Recorder *recorder, const Motion *motion) {
    fprintf(recorder->truth.stream, "%" PRId64, motion->time_ns);
    row_put_motion(recorder->truth.stream, motion);
    fputc('\n', recorder->truth.stream);
}
