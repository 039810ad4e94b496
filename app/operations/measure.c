#include "app/job.h"
#include "app/measuring/measure_report.h"
#include "app/measuring/measure_words.h"
#include "pointcloud/measure/section_file.h"
#include "pointcloud/summary.h"

enum {
    USUAL_FEATURES = 12
};

typedef struct {
    const char *fit;
    const char *section;
    uint32_t most_features;
    double threshold;
} Settings;

static const Settings defaults = {.most_features = UINT32_MAX, .threshold = NAN};

static const Parameter parameters[] = {
    {"fit", FIELD(Settings, fit), .unit = "\"KIND@X,Y,Z ...\"",
     .help =
         "Fit a plane, sphere or cylinder at each place on the surface, or take a point. Without a kind, the "
         "best of the three; without a place, to the whole input."},
    {"features", FIELD(Settings, most_features), .max = MAX_PART_FEATURES, .unit = "N",
     .help = "Find up to so many of the largest features. Without it 12, or none beside --fit or --section."},
    {"threshold", FIELD(Settings, threshold), POSITIVE, .unit = "T",
     .help =
         "Points farther from a feature are no part of it. Without it, this follows from noise and size."},
    {"section", FIELD(Settings, section), .unit = "PLANE",
     .help = "Cut at z=12.5, at z for the middle, or by a point and a normal: X,Y,Z,NX,NY,NZ."},
    {0},
};

static bool check(const void *untyped, Error *error) {
    const Settings *settings = untyped;
    FeatureRequest requests[MAX_PART_FEATURES];
    int count;
    CuttingPlane plane;
    return (!settings->fit || feature_requests_parse(settings->fit, requests, &count, error)) &&
           (!settings->section || cutting_plane_parse(settings->section, vec3d(0, 0, 0), &plane, error));
}

static bool measure_size(Job *job, Vec3d *middle, Error *error) {
    const Cloud *cloud = &job->cloud;
    CloudSummary summary;
    MeshSize size;
    if (!cloud_summarize(cloud, &summary, error) || !mesh_size(cloud, &size, error)) {
        return false;
    }
    if (summary.finite == 0) {
        return FAIL(error, "there are no points to measure");
    }
    const Vec3d low = vec3d_add(cloud->origin, vec3_widen(summary.min));
    const Vec3d extent = vec3d_sub(vec3_widen(summary.max), vec3_widen(summary.min));
    *middle = vec3d_add(low, vec3d_scale(extent, 0.5));
    report_number(job->report, "points", summary.finite);
    report_number(job->report, "triangles", cloud->triangle_count);
    report_set(job->report, "min", json_vector(low));
    report_set(job->report, "max", json_vector(vec3d_add(low, extent)));
    report_set(job->report, "size", json_vector(extent));
    report_line(job->report, "Size        %.6g x %.6g x %.6g", extent.x, extent.y, extent.z);
    report_mesh_size(job->report, cloud->triangle_count > 0 ? &size : NULL);
    return true;
}

static bool measure_features(Job *job, const Settings *settings, Error *error) {
    const uint32_t unasked = settings->fit || settings->section ? 0 : USUAL_FEATURES;
    const int most = (int)(settings->most_features <= MAX_PART_FEATURES ? settings->most_features : unasked);
    const double threshold = fmax(settings->threshold, 0.0);
    FeatureRequest requests[MAX_PART_FEATURES];
    PartFeature features[2 * MAX_PART_FEATURES];
    int fitted = 0;
    int found = 0;
    if ((settings->fit && (!feature_requests_parse(settings->fit, requests, &fitted, error) ||
                           !fit_features(&job->cloud, requests, fitted, threshold, features, error))) ||
        (most > 0 && !find_features(&job->cloud, threshold, features + fitted, most, &found, error))) {
        return false;
    }
    report_features(job->report, features, fitted + found, most == 0);
    if (most > 0 && found == 0) {
        report_line(job->report,
                    "Features    no plane, sphere or cylinder stands out; --fit takes one at a place");
    }
    return true;
}

static bool measure_section(Job *job, const char *words, Vec3d middle, Error *error) {
    const char *output = job->request->output;
    CuttingPlane plane;
    Section section = {0};
    const bool done = cutting_plane_parse(words, middle, &plane, error) &&
                      section_cut(&job->cloud, plane, &section, error) &&
                      (!output || section_write(output, &section, error));
    if (done) {
        report_section(job->report, &section);
    }
    if (done && output) {
        report_line(job->report, "Wrote %s", output);
    }
    section_free(&section);
    return done;
}

static bool run(Job *job, const void *untyped, Error *error) {
    const Settings *settings = untyped;
    if (job->request->output && !settings->section) {
        return FAIL_USAGE(
            error, "the output is a section's drawing, so -o needs --section; --json prints the figures");
    }
    Vec3d middle;
    return measure_size(job, &middle, error) && measure_features(job, settings, error) &&
           (!settings->section || measure_section(job, settings->section, middle, error));
}

const Operation measure_operation = {
    .name = "measure",
    .topic = TOPIC_PARTS,
    .summary = "Measure size, area, volume, planes, spheres, cylinders and sections.",
    .details =
        "With no options it finds the main features itself. Filled surface is left out of fits; area and "
        "volume include it. The output is the section, as .svg, .dxf or .csv.\n\n"
        "JSON: points, triangles, min, max, size; area, volume (null unless closed), closed, open_edges, "
        "filled_share; features, each with kind, center, normal or axis, diameter, hollow, length, width, "
        "form, rms, points and threshold; relations, with between, distance and angle_deg for every pair; "
        "section, with point, normal, length, filled_length, area and lines.",
    .example = "measure part.stl --fit \"plane@0,20,10 cylinder@15,0,25\" --section z=25 -o cut.dxf",
    .input = INPUT_CLOUD,
    .output = OUTPUT_OWN,
    .output_name = "SECTION.svg",
    .output_is_optional = true,
    .own_formats = SECTION_FORMATS,
    .parameters = parameters,
    DEFAULTS(defaults),
    .cpu_ns_per_point = 400,
    .check = check,
    .run = run,
};
