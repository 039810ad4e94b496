#include "app/verification_report.h"

#include <stdio.h>

static void add_error(cJSON *object, Characteristic characteristic, const double *errors_mm) {
    char key[64];
    snprintf(key, sizeof key, "%s_mm", CHARACTERISTICS[characteristic].key);
    cJSON_AddNumberToObject(object, key, errors_mm[characteristic]);
}

static cJSON *json_surface(const FittedSurface *surface, const double *errors_mm) {
    cJSON *object = cJSON_CreateObject();
    cJSON_AddItemToObject(object, "center", json_vector(surface->shape.center));
    if (surface->shape.kind == SHAPE_SPHERE) {
        cJSON_AddNumberToObject(object, "diameter_mm", 2.0 * surface->shape.radius);
        add_error(object, PROBING_FORM, errors_mm);
        add_error(object, PROBING_SIZE, errors_mm);
    } else {
        cJSON_AddItemToObject(object, "normal", json_vector(surface->shape.axis));
        add_error(object, FLATNESS, errors_mm);
    }
    cJSON_AddNumberToObject(object, "rms_mm", surface->rms_mm);
    cJSON_AddNumberToObject(object, "points", surface->points);
    cJSON_AddNumberToObject(object, "dropped", surface->dropped);
    cJSON_AddNumberToObject(object, "left_out", surface->left_out);
    return object;
}

static cJSON *json_measurement(const Measurement *measurement) {
    cJSON *object = cJSON_CreateObject();
    cJSON_AddStringToObject(object, "scan", measurement->scan);
    cJSON_AddStringToObject(object, "kind", ARTEFACT_NAMES[measurement->kind]);
    if (measurement->kind == ARTEFACT_BAR) {
        cJSON_AddNumberToObject(object, "distance_mm", measurement->distance_mm);
        add_error(object, SPHERE_SPACING, measurement->errors_mm[0]);
    }
    cJSON *surfaces = cJSON_AddArrayToObject(object, "surfaces");
    for (int i = 0; i < measurement->surface_count; i++) {
        cJSON_AddItemToArray(surfaces, json_surface(&measurement->surfaces[i], measurement->errors_mm[i]));
    }
    return object;
}

static void report_outcome(Report *report, const Verification *verification, Characteristic characteristic) {
    const CharacteristicInfo *info = &CHARACTERISTICS[characteristic];
    const Outcome outcome = verification_outcome(verification, characteristic);
    const double limit_mm = verification->settings.limits_mm[characteristic];
    cJSON *object = cJSON_CreateObject();
    cJSON_AddNumberToObject(object, "worst_mm", outcome.worst_mm);
    cJSON_AddNumberToObject(object, "limit_mm", limit_mm);
    cJSON_AddNumberToObject(object, "positions", outcome.count);
    cJSON_AddStringToObject(object, "verdict", VERDICT_NAMES[outcome.verdict]);
    report_set(report, info->key, object);
    char judgement[64] = "";
    if (outcome.verdict != VERDICT_NONE) {
        snprintf(judgement, sizeof judgement, ", limit %g: %s", limit_mm, VERDICT_NAMES[outcome.verdict]);
    }
    if (outcome.count > 0) {
        report_line(report, "%s: %s%.4f mm%s (positions measured: %d; the guideline asks for %d)",
                    info->title, info->is_signed && outcome.worst_mm > 0.0 ? "+" : "", outcome.worst_mm,
                    judgement, outcome.count, info->positions);
    }
}

static void describe_measurement(Report *report, int number, const Measurement *measurement) {
    const FittedSurface *surfaces = measurement->surfaces;
    if (measurement->kind == ARTEFACT_BAR) {
        report_line(report, "%3d. %s: ball bar of %.4f mm, with spheres of %.4f and %.4f mm", number,
                    measurement->scan, measurement->distance_mm, 2.0 * surfaces[0].shape.radius,
                    2.0 * surfaces[1].shape.radius);
    } else if (measurement->kind == ARTEFACT_SPHERE) {
        report_line(report, "%3d. %s: sphere of %.4f mm, form %.4f mm", number, measurement->scan,
                    2.0 * surfaces->shape.radius, measurement->errors_mm[0][PROBING_FORM]);
    } else {
        report_line(report, "%3d. %s: flat of %u points, flatness %.4f mm", number, measurement->scan,
                    surfaces->points, measurement->errors_mm[0][FLATNESS]);
    }
}

void report_verification(Report *report, const Verification *verification) {
    static const char *const VERDICTS[] = {
        [VERDICT_NONE] = "Measured, but not judged, as no limits were given",
        [VERDICT_PASS] = "PASS: every error that has a limit is within it",
        [VERDICT_FAIL] = "FAIL: at least one error exceeds its limit",
    };
    const Verdict verdict = verification_verdict(verification);
    report->is_outside_limits = verdict == VERDICT_FAIL;
    report_set(report, "verdict", cJSON_CreateString(VERDICT_NAMES[verdict]));
    report_line(report, "%s", VERDICTS[verdict]);
    for (int i = 0; i < CHARACTERISTIC_COUNT; i++) {
        report_outcome(report, verification, i);
    }
    cJSON *artefacts = cJSON_CreateArray();
    for (int i = 0; i < verification->count; i++) {
        cJSON_AddItemToArray(artefacts, json_measurement(&verification->measurements[i]));
        describe_measurement(report, i + 1, &verification->measurements[i]);
    }
    report_set(report, "artefacts", artefacts);
}
