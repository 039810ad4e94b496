#include "app/measuring/measure_report.h"

#include "base/number.h"

#include <stdio.h>

enum {
    LISTED_LINES = 8
};

void report_mesh_size(Report *report, const MeshSize *size) {
    const double filled_share = size && size->area > 0.0 ? size->filled_area / size->area : NAN;
    report_number(report, "area", size ? size->area : NAN);
    report_number(report, "volume", size ? size->volume : NAN);
    report_number(report, "filled_share", filled_share);
    report_set(report, "closed", cJSON_CreateBool(size && size->is_closed));
    report_number(report, "open_edges", size ? (double)size->open_edges : NAN);
    if (!size) {
        report_line(report, "Area        none, as it has no faces; nonius mesh makes them");
        return;
    }
    char remark[128] = "";
    if (filled_share > 0.0) {
        snprintf(remark, sizeof remark, "; %.3g%% of the surface is filled, not measured",
                 100.0 * filled_share);
    }
    report_line(report, "Area        %.7g%s", size->area, size->is_closed ? "" : remark);
    if (size->is_closed) {
        report_line(report, "Volume      %.7g%s", size->volume, remark);
    } else {
        mesh_size_explain(size, remark, sizeof remark);
        report_line(report, "Volume      none, as %s", remark);
    }
    if (size->is_inside_out) {
        warnings_add(&report->warnings, "the mesh's triangles face inwards");
    }
}

const char *feature_title(const PartFeature *feature) {
    static const char *const TITLES[][2] = {
        {"Plane", "Plane"}, {"Sphere", "Socket"}, {"Cylinder", "Bore"}, {"Point", "Point"}};
    return TITLES[feature->kind][feature->is_hollow];
}

const char *feature_form_name(const PartFeature *feature) {
    return feature->kind == FEATURE_PLANE    ? "flatness"
           : feature->kind == FEATURE_SPHERE ? "sphericity"
                                             : "cylindricity";
}

cJSON *json_feature(const PartFeature *feature) {
    const FeatureKind kind = feature->kind;
    cJSON *object = cJSON_CreateObject();
    cJSON_AddStringToObject(object, "kind", FEATURE_NAMES[kind]);
    cJSON_AddItemToObject(object, "center", json_vector(feature->center));
    if (kind == FEATURE_PLANE || kind == FEATURE_CYLINDER) {
        cJSON_AddItemToObject(object, kind == FEATURE_PLANE ? "normal" : "axis", json_vector(feature->axis));
        cJSON_AddNumberToObject(object, "length", feature->length);
    }
    if (kind == FEATURE_PLANE) {
        cJSON_AddNumberToObject(object, "width", feature->width);
        cJSON_AddItemToObject(object, "length_direction", json_vector(feature->across));
    } else if (kind != FEATURE_POINT) {
        cJSON_AddNumberToObject(object, "diameter", 2.0 * feature->radius);
        cJSON_AddBoolToObject(object, "hollow", feature->is_hollow);
    }
    if (kind != FEATURE_POINT) {
        cJSON_AddNumberToObject(object, "form", feature->form);
        cJSON_AddNumberToObject(object, "rms", feature->rms);
        cJSON_AddNumberToObject(object, "points", feature->points);
        cJSON_AddNumberToObject(object, "threshold", feature->threshold);
    }
    return object;
}

/* Without the noise of rounding, or a minus before zero. */
static Vec3d tidy(Vec3d v, int decimals) {
    return vec3d(number_round(v.x, decimals) + 0.0, number_round(v.y, decimals) + 0.0,
                 number_round(v.z, decimals) + 0.0);
}

/* About six digits of the largest feature. */
static int decimals_for(const PartFeature *features, int count) {
    double size = 0.0;
    for (int i = 0; i < count; i++) {
        size = fmax(size, fmax(features[i].length, 2.0 * features[i].radius));
    }
    return size > 0.0 ? (int)CLAMP(5.0 - floor(log10(size)), 0.0, 12.0) : 6;
}

static void describe_feature(Report *report, int number, const PartFeature *feature, int decimals) {
    const Vec3d c = tidy(feature->center, decimals);
    const Vec3d a = tidy(feature->axis, 5);
    char size[128] = "";
    char direction[128] = "";
    if (feature->kind == FEATURE_PLANE) {
        snprintf(size, sizeof size, "%.3g x %.3g ", feature->length, feature->width);
    } else if (feature->kind != FEATURE_POINT) {
        snprintf(size, sizeof size, "diameter %.*f ", decimals, 2.0 * feature->radius);
    }
    if (feature->kind == FEATURE_PLANE || feature->kind == FEATURE_CYLINDER) {
        snprintf(direction, sizeof direction, ", %s (%.5f, %.5f, %.5f)",
                 feature->kind == FEATURE_PLANE ? "normal" : "axis", a.x, a.y, a.z);
    }
    report_line(report, "%2d %-9s%sat (%.*f, %.*f, %.*f)%s", number, feature_title(feature), size, decimals,
                c.x, decimals, c.y, decimals, c.z, direction);
    if (feature->kind != FEATURE_POINT) {
        report_line(report, "%12s%s %.*f, RMS %.*f, %u points", "", feature_form_name(feature), decimals,
                    feature->form, decimals, feature->rms, feature->points);
    }
}

static void describe_relation(Report *report, int first, int second, Relation relation, int decimals) {
    char distance[64] = "";
    char angle[64] = "";
    if (!isnan(relation.distance)) {
        snprintf(distance, sizeof distance, "distance %.*f%s", decimals, relation.distance,
                 isnan(relation.angle_deg) ? "" : ", ");
    }
    if (!isnan(relation.angle_deg)) {
        snprintf(angle, sizeof angle, "angle %.3f degrees", relation.angle_deg);
    }
    report_line(report, "%2d to %-6d%s%s", first, second, distance, angle);
}

void report_features(Report *report, const PartFeature *features, int count, bool lists_all) {
    const int decimals = decimals_for(features, count);
    cJSON *list = cJSON_CreateArray();
    for (int i = 0; i < count; i++) {
        cJSON_AddItemToArray(list, json_feature(&features[i]));
        describe_feature(report, i + 1, &features[i], decimals);
    }
    report_set(report, "features", list);
    list = cJSON_CreateArray();
    for (int first = 0; first < count; first++) {
        for (int second = first + 1; second < count; second++) {
            const Relation relation = features_relate(&features[first], &features[second]);
            cJSON *object = cJSON_CreateObject();
            cJSON_AddItemToObject(object, "between", cJSON_CreateIntArray((int[]){first, second}, 2));
            cJSON_AddNumberToObject(object, "distance", relation.distance);
            cJSON_AddNumberToObject(object, "angle_deg", relation.angle_deg);
            cJSON_AddItemToArray(list, object);
            if (lists_all ||
                (features[first].kind == features[second].kind && !(relation.angle_deg > PARALLEL_DEG))) {
                describe_relation(report, first + 1, second + 1, relation, decimals);
            }
        }
    }
    report_set(report, "relations", list);
}

static cJSON *json_line(const Polyline *line) {
    cJSON *object = cJSON_CreateObject();
    cJSON_AddNumberToObject(object, "points", line->count);
    cJSON_AddBoolToObject(object, "closed", line->is_closed);
    cJSON_AddBoolToObject(object, "hole", line->is_hole);
    cJSON_AddNumberToObject(object, "length", line->length);
    cJSON_AddNumberToObject(object, "area", line->is_closed ? line->area : NAN);
    return object;
}

void report_section(Report *report, const Section *section) {
    cJSON *object = cJSON_CreateObject();
    cJSON_AddItemToObject(object, "point", json_vector(section->plane.point));
    cJSON_AddItemToObject(object, "normal", json_vector(section->plane.normal));
    cJSON_AddNumberToObject(object, "length", section->length);
    cJSON_AddNumberToObject(object, "filled_length", section->filled_length);
    cJSON_AddNumberToObject(object, "area", section->area);
    cJSON *lines = cJSON_AddArrayToObject(object, "lines");
    report_line(report, "Section     %u line%s, length %.7g, enclosing %.7g", section->line_count,
                section->line_count == 1 ? "" : "s", section->length, section->area);
    for (uint32_t i = 0; i < section->line_count; i++) {
        const Polyline *line = &section->lines[i];
        cJSON_AddItemToArray(lines, json_line(line));
        if (i < LISTED_LINES && line->is_closed) {
            report_line(report, "%12s%s, length %.7g, area %.7g", "", line->is_hole ? "hole" : "outline",
                        line->length, line->area);
        } else if (i < LISTED_LINES) {
            report_line(report, "%12sopen, length %.7g", "", line->length);
        }
    }
    if (section->filled_length > 0.0) {
        report_line(report, "%12s%.3g%% of it crosses filled surface", "",
                    100.0 * section->filled_length / section->length);
    }
    if (section->line_count == 0) {
        warnings_add(&report->warnings, "the section's plane cuts nothing");
    }
    report_set(report, "section", object);
}
