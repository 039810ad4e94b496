/* The "measurements" of project.json, as docs/projects.md describes them. */
#include "app/measuring/measure_report.h"
#include "app/studio/json.h"
#include "app/studio/measurements.h"

#include <stdio.h>

static const char *const SECTION_AXES[] = {"x", "y", "z", NULL};

static cJSON *comparison_to_json(const KeptComparison *kept) {
    const ComparisonSettings *settings = &kept->settings;
    cJSON *object = cJSON_CreateObject();
    cJSON_AddNumberToObject(object, "scan", kept->scan);
    cJSON_AddStringToObject(object, "scan_name", kept->scan_name);
    cJSON_AddStringToObject(object, "reference_name", kept->reference_name);
    cJSON_AddNumberToObject(object, "tolerance", settings->tolerance);
    cJSON_AddNumberToObject(object, "range", settings->range);
    cJSON_AddNumberToObject(object, "max_distance", settings->max_distance);
    cJSON_AddBoolToObject(object, "best_fit", settings->fits_first);
    cJSON_AddStringToObject(object, "scan_unit", UNIT_CHOICES[settings->scan_unit]);
    cJSON_AddStringToObject(object, "reference_unit", UNIT_CHOICES[settings->reference_unit]);
    return object;
}

cJSON *measurements_to_json(const Measurements *measurements) {
    cJSON *json = cJSON_CreateObject();
    cJSON *list = cJSON_AddArrayToObject(json, "features");
    for (int i = 0; i < measurements->feature_count; i++) {
        const KeptFeature *kept = &measurements->features[i];
        cJSON *object = json_feature(&kept->feature);
        cJSON_AddNumberToObject(object, "number", kept->number);
        cJSON_AddNumberToObject(object, "scan", kept->scan);
        cJSON_AddBoolToObject(object, "stale", kept->is_stale);
        cJSON_AddItemToArray(list, object);
    }
    list = cJSON_AddArrayToObject(json, "pairs");
    for (int i = 0; i < measurements->pair_count; i++) {
        cJSON *object = cJSON_CreateObject();
        cJSON_AddNumberToObject(object, "first", measurements->pairs[i].first);
        cJSON_AddNumberToObject(object, "second", measurements->pairs[i].second);
        cJSON_AddItemToArray(list, object);
    }
    list = cJSON_AddArrayToObject(json, "comparisons");
    for (int i = 0; i < measurements->comparison_count; i++) {
        cJSON_AddItemToArray(list, comparison_to_json(&measurements->comparisons[i]));
    }
    if (measurements->section.axis != NO_SECTION) {
        cJSON *section = cJSON_AddObjectToObject(json, "section");
        cJSON_AddStringToObject(section, "axis", SECTION_AXES[measurements->section.axis]);
        cJSON_AddNumberToObject(section, "position", measurements->section.position);
    }
    return json;
}

static double number_or(const cJSON *object, const char *key, double fallback) {
    double value;
    return json_numbers(object, key, &value, 1, &(Error){0}) ? value : fallback;
}

static uint32_t whole_number(const cJSON *object, const char *key) {
    return (uint32_t)CLAMP(number_or(object, key, 0.0), 0.0, INT32_MAX);
}

static Vec3d direction_or(const cJSON *object, const char *key, Vec3d fallback) {
    double v[3];
    const bool is_given = json_numbers(object, key, v, 3, &(Error){0}) &&
                          fabs(vec3d_length(vec3d(v[0], v[1], v[2])) - 1.0) < 1e-6;
    return is_given ? vec3d(v[0], v[1], v[2]) : fallback;
}

/* -1 if it is none of them. */
static int choice_of(const cJSON *object, const char *key, const char *const *names) {
    for (int i = 0; names[i]; i++) {
        if (strcmp(json_text(object, key), names[i]) == 0) {
            return i;
        }
    }
    return -1;
}

static bool read_feature(const cJSON *object, Measurements *measurements, Error *error) {
    const int kind = choice_of(object, "kind", FEATURE_NAMES);
    const uint32_t number = whole_number(object, "number");
    double center[3];
    if (kind < 0 || kind == FEATURE_ANY || number == 0 || measurements_feature(measurements, number)) {
        return FAIL(error, "a feature needs a \"kind\", and a \"number\" of its own");
    }
    if (!json_numbers(object, "center", center, 3, error)) {
        return false;
    }
    const Vec3d axis = direction_or(object, kind == FEATURE_PLANE ? "normal" : "axis", vec3d(0, 0, 1));
    const PartFeature feature = {
        .kind = kind,
        .center = {center[0], center[1], center[2]},
        .axis = axis,
        .across = direction_or(object, "length_direction", direction_across(axis)),
        .radius = 0.5 * number_or(object, "diameter", 0.0),
        .length = number_or(object, "length", 0.0),
        .width = number_or(object, "width", 0.0),
        .is_hollow = cJSON_IsTrue(json_item(object, "hollow")),
        .points = whole_number(object, "points"),
        .rms = number_or(object, "rms", 0.0),
        .form = number_or(object, "form", 0.0),
        .threshold = number_or(object, "threshold", 0.0),
    };
    measurements->features[measurements->feature_count++] = (KeptFeature){
        number, whole_number(object, "scan"), feature, cJSON_IsTrue(json_item(object, "stale"))};
    return true;
}

static bool read_pair(const cJSON *object, Measurements *measurements, Error *error) {
    const KeptPair pair = {whole_number(object, "first"), whole_number(object, "second")};
    measurements->pairs[measurements->pair_count++] = pair;
    return (measurements_feature(measurements, pair.first) &&
            measurements_feature(measurements, pair.second)) ||
           FAIL(error, "a pair names a feature that is not there");
}

static bool read_comparison(const cJSON *object, Measurements *measurements, Error *error) {
    KeptComparison *kept = &measurements->comparisons[measurements->comparison_count++];
    kept->scan = whole_number(object, "scan");
    snprintf(kept->scan_name, sizeof kept->scan_name, "%s", json_text(object, "scan_name"));
    snprintf(kept->reference_name, sizeof kept->reference_name, "%s", json_text(object, "reference_name"));
    const int scan_unit = choice_of(object, "scan_unit", UNIT_CHOICES);
    const int reference_unit = choice_of(object, "reference_unit", UNIT_CHOICES);
    kept->settings = (ComparisonSettings){
        .tolerance = number_or(object, "tolerance", NAN),
        .range = number_or(object, "range", 0.0),
        .max_distance = number_or(object, "max_distance", INFINITY),
        .fits_first = cJSON_IsTrue(json_item(object, "best_fit")),
        .scan_unit = MAX(scan_unit, UNIT_UNKNOWN),
        .reference_unit = MAX(reference_unit, UNIT_UNKNOWN),
    };
    return (isnormal((float)kept->settings.range) &&
            kept->settings.range > fmax(kept->settings.tolerance, 0.0)) ||
           FAIL(error, "a comparison needs a \"range\" above its tolerance");
}

typedef bool ItemReader(const cJSON *object, Measurements *measurements, Error *error);

static bool read_list(const cJSON *json, const char *key, int most, ItemReader *read,
                      Measurements *measurements, Error *error) {
    const cJSON *list = json_item(json, key);
    if (list && (!cJSON_IsArray(list) || cJSON_GetArraySize(list) > most)) {
        return FAIL(error, "\"%s\" must be a list of at most %d", key, most);
    }
    for (const cJSON *item = list ? list->child : NULL; item; item = item->next) {
        if (!read(item, measurements, error)) {
            return false;
        }
    }
    return true;
}

bool measurements_from_json(const cJSON *json, Measurements *measurements, Error *error) {
    const cJSON *section = json_item(json, "section");
    measurements->section =
        (SectionChoice){choice_of(section, "axis", SECTION_AXES), number_or(section, "position", 0.0)};
    return read_list(json, "features", MAX_PART_FEATURES, read_feature, measurements, error) &&
           read_list(json, "pairs", MAX_KEPT_PAIRS, read_pair, measurements, error) &&
           read_list(json, "comparisons", MAX_KEPT_COMPARISONS, read_comparison, measurements, error);
}
