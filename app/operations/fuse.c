#include "app/surface_report.h"
#include "pointcloud/align/align.h"
#include "pointcloud/align/poses_file.h"
#include "pointcloud/fusion/tsdf.h"
#include "pointcloud/survey.h"

#include <stdlib.h>

/* On one core, with a share of the meshing. */
#define CPU_NS_PER_POINT 200.0

typedef struct {
    const char *poses;
    bool align;
    double voxel;
    bool cloud;
    MeshSettings mesh;
} Settings;

static const Settings defaults = {.voxel = NAN};

static const Parameter parameters[] = {
    {"poses", FIELD(Settings, poses), .unit = "FILE",
     .help = "Each view's pose, as align --save-poses writes them."},
    {"align", FIELD(Settings, align),
     .help = "First align the views to the first: from no poses, or from those given."},
    {"voxel", FIELD(Settings, voxel), POSITIVE, .unit = "V",
     .help =
         "The finest detail, in the views' unit; if left out, twice the spacing of the first view's points."},
    {"cloud", FIELD(Settings, cloud),
     .help = "Give a merged cloud, not a mesh. Formats that hold no faces get one anyway."},
    WATERTIGHT_PARAMETER(Settings, mesh.watertight),
    TRIANGLES_PARAMETER(Settings, mesh.triangles),
    {0},
};

static bool check(const void *given, Error *error) {
    const Settings *settings = given;
    return !settings->cloud || !(settings->mesh.watertight || settings->mesh.triangles) ||
           FAIL_USAGE(error, "--watertight and --triangles are for a mesh, so they cannot go with --cloud");
}

static bool wants_cloud(const Job *job, const Settings *settings) {
    const char *output = job->request->step_count == 1 ? job->request->output : NULL;
    const bool holds_faces = !output || path_has_extension(output, ".ply") ||
                             path_has_extension(output, ".stl") || path_has_extension(output, ".obj");
    return settings->cloud || (!holds_faces && !settings->mesh.watertight && !settings->mesh.triangles);
}

/* Into job->cloud, in place of the view before. The first view stands for all in choosing the device. */
static bool load_view(Job *job, int view, Error *error) {
    const Request *request = job->request;
    cloud_free(&job->cloud);
    if (!job_read_cloud(job, request->inputs[view], &job->cloud, error) ||
        !job_choose_device(job, CPU_NS_PER_POINT * 1e-6 * job->cloud.count * (request->input_count - 1),
                           job->cloud.count, error)) {
        return false;
    }
    const double start_ms = platform_clock_ms();
    const bool moved = cloud_move(&job->cloud, job->device, error);
    timeline_add_since(&job->report->timeline, "upload", start_ms);
    return moved;
}

static bool sample_view(Job *job, int index, AlignView **view, Error *error) {
    if (!load_view(job, index, error)) {
        return false;
    }
    const double start_ms = platform_clock_ms();
    *view = align_view_create(&job->cloud, NULL, error);
    timeline_add_since(&job->report->timeline, "sample", start_ms);
    return *view || FAIL_IN(error, "%s", job->request->inputs[index]);
}

static void report_poses(Report *report, const Pose *poses, int count) {
    cJSON *transforms = cJSON_CreateArray();
    for (int i = 0; i < count; i++) {
        double numbers[16];
        pose_to_numbers(poses[i], numbers);
        cJSON_AddItemToArray(transforms, cJSON_CreateDoubleArray(numbers, COUNT_OF(numbers)));
    }
    report_set(report, "transforms", transforms);
}

/* Keeps only a small sample of each view, so they are read again to be fused. */
static bool align_files(Job *job, bool has_poses, Pose *poses, int count, Error *error) {
    if (count > MAX_ALIGNED_VIEWS) {
        return FAIL_USAGE(error, "at most %d views can be aligned, and there are %d", MAX_ALIGNED_VIEWS,
                          count);
    }
    AlignView *views[MAX_ALIGNED_VIEWS] = {0};
    bool aligned = true;
    for (int i = 0; aligned && i < count; i++) {
        aligned = sample_view(job, i, &views[i], error);
    }
    const double start_ms = platform_clock_ms();
    Alignment alignment = {0};
    aligned =
        aligned &&
        align_views(views, count, &(AlignStart){.poses = has_poses ? poses : NULL}, &alignment, error) &&
        alignment_check(&alignment, job->request->inputs, &job->report->warnings, error);
    if (aligned) {
        timeline_add_since(&job->report->timeline, "align", start_ms);
        memcpy(poses, alignment.poses, (size_t)count * sizeof *poses);
        report_poses(job->report, poses, count);
    }
    alignment_free(&alignment);
    for (int i = 0; i < count; i++) {
        align_view_free(views[i]);
    }
    return aligned;
}

static bool find_poses(Job *job, const Settings *settings, Pose *poses, int count, Error *error) {
    for (int i = 0; i < count; i++) {
        poses[i] = (Pose){.rotation = mat3d_identity()};
    }
    const char *const *files = job->cloud.device ? NULL : job->request->inputs;
    return (!settings->poses || poses_read(settings->poses, files, poses, count, error)) &&
           (!settings->align || count < 2 || align_files(job, settings->poses != NULL, poses, count, error));
}

static bool add_view(Job *job, const Settings *settings, const char *name, Pose pose, Tsdf *tsdf,
                     Error *error) {
    if (!tsdf->device) {
        *tsdf = tsdf_start(job->device, fmax(settings->voxel, 0.0));
    }
    const double start_ms = platform_clock_ms();
    const uint32_t before = tsdf->views;
    if (!cloud_has_normals(&job->cloud)) {
        cloud_remove_column(&job->cloud, NORMAL_COLUMN.name);
    }
    if (!tsdf_add(tsdf, &job->cloud, pose, &job->report->warnings, error) ||
        !device_finish(job->device, error)) {
        return FAIL_IN(error, "%s", name);
    }
    if (tsdf->views == before) {
        warnings_add(&job->report->warnings, "%s has no points", name);
    }
    timeline_add_since(&job->report->timeline, "add", start_ms);
    return true;
}

static bool add_views(Job *job, const Settings *settings, Tsdf *tsdf, Error *error) {
    const bool is_piped = job->cloud.device != NULL;
    const int count = is_piped ? 1 : job->request->input_count;
    Pose *poses = calloc((size_t)count, sizeof *poses);
    bool added = poses ? find_poses(job, settings, poses, count, error) : FAIL_MEMORY(error);
    for (int i = 0; added && i < count; i++) {
        added = is_piped ? add_view(job, settings, "the cloud", poses[i], tsdf, error)
                         : load_view(job, i, error) &&
                               add_view(job, settings, job->request->inputs[i], poses[i], tsdf, error);
    }
    free(poses);
    cloud_free(&job->cloud);
    return added;
}

static bool extract_cloud(Job *job, Tsdf *tsdf, Error *error) {
    device_stage(job->device, "extract");
    if (!tsdf_extract_cloud(tsdf, &job->cloud, error)) {
        return false;
    }
    report_number(job->report, "points", job->cloud.count);
    report_line(job->report, "A merged cloud of %u points", job->cloud.count);
    return job->cloud.count > 0 || tsdf->views == 0 ||
           FAIL(error,
                "no surface was found with a voxel of %g; it should be above the spacing of the points",
                tsdf->voxel);
}

static bool run(Job *job, const void *given, Error *error) {
    const Settings *settings = given;
    Tsdf tsdf = {0};
    bool fused = add_views(job, settings, &tsdf, error);
    if (fused) {
        report_number(job->report, "views", tsdf.views);
        report_number(job->report, "voxel", tsdf.voxel);
        report_line(job->report, "Fused %u %s with a voxel of %.3g", tsdf.views,
                    tsdf.views == 1 ? "view" : "views", tsdf.voxel);
        fused = wants_cloud(job, settings)
                    ? extract_cloud(job, &tsdf, error)
                    : tsdf_extract_mesh(&tsdf, &settings->mesh, &job->cloud, &job->report->warnings, error);
    }
    tsdf_free(&tsdf);
    if (!fused || (job->cloud.triangle_count > 0 && !report_mesh(job, error))) {
        return false;
    }
    report_number(job->report, "peak_device_mb", (double)device_memory(job->device).peak_held_bytes / 1e6);
    return true;
}

const Operation fuse_operation = {
    .name = "fuse",
    .topic = TOPIC_PARTS,
    .summary = "Merge views of one object into a mesh or a cloud.",
    .details =
        "The views are in one frame already, unless their poses are given or found. Points count by their "
        "sigma, if "
        "they have one. Views are read one at a time, so memory grows with the surface, not with their "
        "number.\n\nJSON: views, voxel and peak_device_mb; with --align, transforms, 16 numbers for each "
        "view; points for a cloud; for a mesh " MESH_FIELDS_HELP ".",
    .example = "fuse view1.ply view2.ply view3.ply --align -o part.stl --watertight",
    .input = INPUT_CLOUDS,
    .input_name = "VIEW...",
    .output = OUTPUT_CLOUD,
    .parameters = parameters,
    DEFAULTS(defaults),
    .cpu_ns_per_point = CPU_NS_PER_POINT,
    .check = check,
    .run = run,
};
