#include "app/surface_report.h"

#include "base/path.h"
#include "pointcloud/filled.h"
#include "pointcloud/measure/mesh_size.h"

bool report_mesh(Job *job, Error *error) {
    Cloud *mesh = &job->cloud;
    Report *report = job->report;
    MeshSize size;
    device_stage(job->device, "measure");
    if (!mesh_size(mesh, &size, error)) {
        return false;
    }
    /* STL has its faces' normals, and nobody should be warned of losing a mark that no vertex has. */
    const char *output = job->request->output;
    if (output && path_has_extension(output, ".stl")) {
        cloud_remove_column(mesh, NORMAL_COLUMN.name);
    }
    if (output && !path_has_extension(output, ".ply") && size.filled_area == 0.0) {
        cloud_remove_column(mesh, FILLED_COLUMN.name);
    }
    report_number(report, "vertices", mesh->count);
    report_number(report, "triangles", mesh->triangle_count);
    report_number(report, "area", size.area);
    report_set(report, "closed", cJSON_CreateBool(size.is_closed));
    report_line(report, "%s mesh of %u vertices and %u triangles, with an area of %.6g",
                size.is_closed ? "A closed" : "An open", mesh->count, mesh->triangle_count, size.area);
    if (size.is_closed) {
        const double share = size.filled_area / size.area;
        report_number(report, "volume", size.volume);
        report_number(report, "filled_share", share);
        report_line(report, "Volume %.6g; %.1f%% of the surface is filled, not measured", size.volume,
                    100.0 * share);
    }
    return true;
}
