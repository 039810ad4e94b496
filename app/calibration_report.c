#include "app/calibration_report.h"

#include "scanner/calibration/advice.h"
#include "scanner/calibration/solve/projection.h"

static const char *const UNKNOWN_NAMES[LENS_UNKNOWNS] = {"fx", "fy", "cx", "cy", "k1",
                                                         "k2", "p1", "p2", "k3"};
static const char *const STATUS_NAMES[] = {[VIEW_USED] = "used",
                                           [VIEW_NO_BOARD] = "no_board",
                                           [VIEW_UNPAIRED] = "unpaired",
                                           [VIEW_MISFIT] = "misfit"};

static cJSON *report_lens(Report *report, const Calibrator *calibrator, const Calibration *calibration,
                          int index) {
    Lens lens = index == 0 ? calibration->rig.first : calibration->rig.second;
    Lens sigma = index == 0 ? calibration->sigmas.first : calibration->sigmas.second;
    const double coverage = calibrator_coverage(calibrator, index).share;
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "name", calibrator_lens_name(calibrator, index));
    cJSON_AddNumberToObject(json, "rms_px", calibration->lens_rms_px[index]);
    cJSON_AddNumberToObject(json, "coverage", coverage);
    cJSON *sigmas = cJSON_AddObjectToObject(json, "sigma");
    report_line(report, "\nThe %s, %ux%u: %.3f px, with %.0f%% of the image covered",
                calibrator_lens_name(calibrator, index), lens.width, lens.height,
                calibration->lens_rms_px[index], 100.0 * coverage);
    for (int i = 0; i < LENS_UNKNOWNS; i++) {
        const double value = *lens_unknown(&lens, i);
        const int decimals = i < PINHOLE_UNKNOWNS ? 2 : 6;
        cJSON_AddNumberToObject(json, UNKNOWN_NAMES[i], value);
        cJSON_AddNumberToObject(sigmas, UNKNOWN_NAMES[i], *lens_unknown(&sigma, i));
        if (value != 0.0) {
            report_line(report, "  %s %10.*f +- %.*f", UNKNOWN_NAMES[i], decimals, value, decimals,
                        *lens_unknown(&sigma, i));
        }
    }
    return json;
}

static cJSON *report_view(Report *report, const Calibrator *calibrator, const Calibration *calibration,
                          int index) {
    const ViewResult *result = &calibration->views[index];
    const char *name = calibrator->views[index].names[0];
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "name", name);
    if (calibrator->kind == CALIBRATE_STEREO && result->status == VIEW_USED) {
        cJSON_AddStringToObject(json, "partner", calibrator->views[result->partner].names[1]);
    }
    cJSON_AddStringToObject(json, "status", STATUS_NAMES[result->status]);
    cJSON_AddNumberToObject(json, "rms_px", result->rms_px);
    if (result->status == VIEW_USED) {
        report_line(report, "  %.3f px  %s", result->rms_px, name);
    } else {
        report_line(report, "  left out  %s", name);
    }
    return json;
}

static void report_rig(Report *report, const Calibration *calibration) {
    const Pose pose = calibration->rig.second_from_first;
    const RigSigmas *sigmas = &calibration->sigmas;
    const Vec3d *r = pose.rotation.rows;
    const double rotation[] = {r[0].x, r[0].y, r[0].z, r[1].x, r[1].y, r[1].z, r[2].x, r[2].y, r[2].z};
    report_number(report, "baseline_mm", vec3d_length(pose.translation));
    report_number(report, "baseline_sigma_mm", sigmas->baseline_mm);
    report_set(report, "rotation", cJSON_CreateDoubleArray(rotation, COUNT_OF(rotation)));
    report_set(report, "rotation_sigma_degrees", json_vector(sigmas->rotation_degrees));
    report_set(report, "translation_mm", json_vector(pose.translation));
    report_set(report, "translation_sigma_mm", json_vector(sigmas->translation_mm));
    report_number(report, "measured_pitch_mm", calibration->measured_pitch_mm);
    report_line(report, "Baseline %.3f +- %.3f mm; the board's pitch measures %.4f mm",
                vec3d_length(pose.translation), sigmas->baseline_mm, calibration->measured_pitch_mm);
}

void report_calibration(Report *report, const Calibrator *calibrator, const Calibration *calibration) {
    cJSON *views = cJSON_CreateArray();
    report_line(report, "Views");
    for (int view = 0; view < calibrator->view_count; view++) {
        cJSON_AddItemToArray(views, report_view(report, calibrator, calibration, view));
    }
    cJSON *lenses = cJSON_CreateArray();
    for (int lens = 0; lens < calibrator_lens_count(calibrator); lens++) {
        cJSON_AddItemToArray(lenses, report_lens(report, calibrator, calibration, lens));
    }
    report_number(report, "rms_px", calibration->rms_px);
    report_number(report, "views_used", calibration->views_used);
    report_number(report, "outliers", calibration->outliers);
    report_set(report, "determined", cJSON_CreateBool(calibration->is_determined));
    report_line(report, "\nRMS error %.4f px, from %d of %d views", calibration->rms_px,
                calibration->views_used, calibrator->view_count);
    if (calibrator->kind == CALIBRATE_CAMERA) {
        report_set(report, "baseline_mm", cJSON_CreateNull());
    } else {
        report_rig(report, calibration);
    }
    if (calibration->board_deviation_mm > 0.0) {
        report_number(report, "board_deviation_mm", calibration->board_deviation_mm);
        report_line(report, "The board's points are up to %.3f mm from their places",
                    calibration->board_deviation_mm);
    }
    const Advice advice = calibrator_advise(calibrator);
    report_set(report, "advice", cJSON_CreateString(advice.text));
    if (!advice.is_enough) {
        report_line(report, "To improve it, add a view. %s", advice.text);
    }
    report_set(report, "lenses", lenses);
    report_set(report, "views", views);
}
