#include "app/handheld/rig_report.h"

#include "app/handheld/rig_file.h"
#include "base/quaternion.h"

static void report_mounting(Report *report, const char *name, const char *label, Pose pose) {
    const Vec3d turn = vec3d_scale(mat3d_axis_angle(pose.rotation), 180.0 / PI);
    const Vec3d shift = pose_in_millimetres(pose).translation;
    cJSON *fields = cJSON_CreateObject();
    cJSON_AddItemToObject(fields, "rotation_degrees", json_vector(turn));
    cJSON_AddItemToObject(fields, "translation_mm", json_vector(shift));
    report_set(report, name, fields);
    report_line(report, "%s: at %.1f, %.1f, %.1f mm, turned by %.2f, %.2f, %.2f degrees", label, shift.x,
                shift.y, shift.z, turn.x, turn.y, turn.z);
}

bool handheld_rig_deliver(const char *path, const HandheldRig *rig, Report *report, Error *error) {
    if (!handheld_rig_write(path, rig, error)) {
        return false;
    }
    report_mounting(report, "imu_from_camera", "The tracking camera, from the IMU",
                    rig->sensors.imu_from_camera);
    report_mounting(report, "scanner_from_imu", "The IMU, from the scanner", rig->scanner_from_imu);
    report_number(report, "time_offset_ms", 1e3 * rig->sensors.time_offset_s);
    report_number(report, "shot_offset_ms", 1e3 * rig->shot_offset_s);
    report_set(report, "shares_camera", cJSON_CreateBool(rig->shares_camera));
    report_line(report, "Time offset: %.2f ms", 1e3 * rig->sensors.time_offset_s);
    report_line(report, "%s",
                rig->shares_camera ? "The scanner's first camera tracks" : "A separate camera tracks");
    report_line(report, "Wrote %s", path);
    return true;
}
