#include "app/surface_report.h"
#include "pointcloud/fusion/one_cloud.h"
#include "pointcloud/mesh/simplify.h"

typedef struct {
    double voxel;
    MeshSettings mesh;
    uint32_t normals;
} Settings;

static const Settings defaults = {.voxel = NAN};

static const Parameter parameters[] = {
    {"voxel", FIELD(Settings, voxel), POSITIVE, .unit = "V",
     .help = "The finest detail, in the cloud's unit; if left out, it follows from the points' spacing and "
             "noise."},
    WATERTIGHT_PARAMETER(Settings, mesh.watertight),
    TRIANGLES_PARAMETER(Settings, mesh.triangles),
    {"normals", FIELD(Settings, normals), .choices = (const char *const[]){"auto", "outward", "sensor", NULL},
     .help = "auto keeps the cloud's normals if it has any. The others estimate them anew, facing out of an "
             "object "
             "or towards the cloud's viewpoint."},
    {0},
};

static bool only_simplifies(const Job *job, const Settings *settings) {
    return job->cloud.triangle_count > 0 && settings->mesh.triangles && !settings->mesh.watertight &&
           isnan(settings->voxel) && settings->normals == NORMALS_AUTO;
}

static bool run(Job *job, const void *given, Error *error) {
    const Settings *settings = given;
    Warnings *warnings = &job->report->warnings;
    if (only_simplifies(job, settings)) {
        return mesh_simplify(&job->cloud, settings->mesh.triangles, warnings, error) &&
               report_mesh(job, error);
    }
    if (job->cloud.triangle_count > 0) {
        warnings_add(warnings, "the input's faces are ignored, and a new mesh is made from its vertices");
    }
    Tsdf tsdf;
    Cloud mesh;
    const bool made = tsdf_from_cloud(&tsdf, &job->cloud, fmax(settings->voxel, 0.0),
                                      (NormalSource)settings->normals, error) &&
                      tsdf_extract_mesh(&tsdf, &settings->mesh, &mesh, warnings, error);
    if (made) {
        cloud_free(&job->cloud);
        job->cloud = mesh;
        report_number(job->report, "voxel", tsdf.voxel);
        report_line(job->report, "Meshed with a voxel of %.3g", tsdf.voxel);
    }
    tsdf_free(&tsdf);
    return made && report_mesh(job, error);
}

const Operation mesh_operation = {
    .name = "mesh",
    .topic = TOPIC_PARTS,
    .summary = "Make a manifold mesh from one cloud, or simplify a mesh.",
    .details =
        "The cloud may be a whole object or one side of one, and needs no normals, order or viewpoint. "
        "Given a mesh and only --triangles, it simplifies that mesh.\n\nJSON: voxel, " MESH_FIELDS_HELP ".",
    .example = "mesh cloud.ply -o part.stl --watertight --triangles 200000",
    .input = INPUT_CLOUD,
    .input_name = "CLOUD",
    .output = OUTPUT_CLOUD,
    .parameters = parameters,
    DEFAULTS(defaults),
    .cpu_ns_per_point = 5000,
    .run = run,
};
