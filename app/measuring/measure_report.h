/* Measurements as fields and lines of a report. */
#pragma once

#include "app/report.h"
#include "pointcloud/measure/feature.h"
#include "pointcloud/measure/mesh_size.h"
#include "pointcloud/measure/section.h"

/* `size` is NULL for a cloud without faces. */
void report_mesh_size(Report *report, const MeshSize *size);

/* With the distance and angle of every pair; of which the text has only the telling ones, unless `lists_all`.
 */
void report_features(Report *report, const PartFeature *features, int count, bool lists_all);

void report_section(Report *report, const Section *section);

/* "Plane", "Bore" and so on. */
const char *feature_title(const PartFeature *feature);
/* "flatness", "sphericity" or "cylindricity". */
const char *feature_form_name(const PartFeature *feature);

cJSON *json_feature(const PartFeature *feature);
