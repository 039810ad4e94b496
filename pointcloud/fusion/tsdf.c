#include "pointcloud/fusion/tsdf.h"

#include "pointcloud/fusion/contour.h"
#include "pointcloud/fusion/fill.h"
#include "pointcloud/mesh/bare_cloud.h"
#include "pointcloud/mesh/fans.h"
#include "pointcloud/mesh/orient.h"
#include "pointcloud/mesh/simplify.h"
#include "pointcloud/mesh/tidy.h"
#include "pointcloud/survey.h"

/* A surface that is seen at 75 degrees then still has a point in every other voxel. */
static const double VOXEL_IN_SPACINGS = 2.0;

Tsdf tsdf_start(Device *device, double voxel) {
    return (Tsdf){.device = device, .voxel = voxel};
}

void tsdf_free(Tsdf *tsdf) {
    if (tsdf->device) {
        cells_free(&tsdf->cells, tsdf->device);
        field_free(&tsdf->field, tsdf->device);
    }
    *tsdf = (Tsdf){0};
}

/* Takes from a view what the views before it have left open: the voxel, the anchor and the usual sigma. */
static bool settle_grid(Tsdf *tsdf, const Cloud *view, Pose tsdf_from_view, bool *is_empty, Error *error) {
    *is_empty = view->count == 0;
    if (tsdf->views > 0 && (tsdf->usual_sigma > 0.0f || !cloud_column(view, &SIGMA_COLUMN))) {
        return true;
    }
    Survey survey;
    if (!cloud_survey(view, &survey, error)) {
        return false;
    }
    *is_empty = survey.finite == 0;
    tsdf->usual_sigma = (float)survey.sigma;
    if (tsdf->views > 0 || *is_empty) {
        return true;
    }
    if (!(tsdf->voxel > 0.0)) {
        double spacing;
        if (!cloud_spacing(view, &spacing, error)) {
            return false;
        }
        tsdf->voxel = VOXEL_IN_SPACINGS * spacing;
    }
    const Vec3d middle = vec3d_scale(pose_apply(tsdf_from_view, survey.middle), 1.0 / tsdf->voxel);
    tsdf->anchor = vec3d_scale(vec3d(round(middle.x), round(middle.y), round(middle.z)), tsdf->voxel);
    return true;
}

static bool add_with_normals(Tsdf *tsdf, const Cloud *view, Pose tsdf_from_view, Warnings *warnings,
                             Error *error) {
    const Placement placement = {
        {tsdf_from_view.rotation, vec3d_sub(pose_apply(tsdf_from_view, view->origin), tsdf->anchor)},
        tsdf->voxel,
        tsdf->usual_sigma};
    uint32_t off_grid;
    field_free(&tsdf->field, tsdf->device);
    if (!cells_add(&tsdf->cells, view, &placement, &off_grid, error)) {
        return false;
    }
    if (off_grid > 0) {
        warnings_add(warnings,
                     "%u points lie more than %d voxels of %g from the first view, and are left out",
                     off_grid, GRID_REACH, tsdf->voxel);
    }
    tsdf->views++;
    tsdf->has_color |= cloud_column(view, &COLOR_COLUMN) != NULL;
    return true;
}

static bool find_normals(Cloud *surface, const Cloud *view, Error *error) {
    Scratch scratch = {.device = view->device};
    Roughness roughness;
    Neighborhoods around;
    bool is_one_view;
    const bool found = cloud_is_one_view(view, &is_one_view, error) &&
                       cloud_find_surface(surface, view, &roughness, error) &&
                       (is_one_view || (neighborhoods_find(&scratch, surface, &around, error) &&
                                        cloud_orient_normals(surface, around, error)));
    scratch_release(&scratch);
    return found;
}

bool tsdf_add(Tsdf *tsdf, const Cloud *view, Pose tsdf_from_view, Warnings *warnings, Error *error) {
    assert(view->device == tsdf->device);
    bool is_empty;
    if (!settle_grid(tsdf, view, tsdf_from_view, &is_empty, error)) {
        return false;
    }
    if (is_empty || cloud_column(view, &NORMAL_COLUMN)) {
        return is_empty || add_with_normals(tsdf, view, tsdf_from_view, warnings, error);
    }
    Cloud surface = {0};
    const bool added = find_normals(&surface, view, error) &&
                       add_with_normals(tsdf, &surface, tsdf_from_view, warnings, error);
    cloud_free(&surface);
    return added;
}

bool tsdf_update(Tsdf *tsdf, Error *error) {
    return tsdf->field.nodes || field_compute(&tsdf->field, tsdf->device, &tsdf->cells, error);
}

static ContourSettings contour_settings(const Tsdf *tsdf) {
    return (ContourSettings){.anchor = tsdf->anchor, .voxel = tsdf->voxel, .with_color = tsdf->has_color};
}

bool tsdf_extract_cloud(Tsdf *tsdf, Cloud *cloud, Error *error) {
    const ContourSettings settings = contour_settings(tsdf);
    *cloud = (Cloud){0};
    return tsdf_update(tsdf, error) && field_contour(&tsdf->field, tsdf->device, &settings, cloud, error);
}

static bool contour_mesh(Tsdf *tsdf, bool watertight, Cloud *mesh, Error *error) {
    ContourSettings settings = contour_settings(tsdf);
    settings.with_triangles = true;
    settings.with_filled = watertight;
    device_stage(tsdf->device, "distances");
    if (!tsdf_update(tsdf, error)) {
        return false;
    }
    if (!watertight) {
        device_stage(tsdf->device, "contour");
        return field_contour(&tsdf->field, tsdf->device, &settings, mesh, error);
    }
    device_stage(tsdf->device, "fill");
    const bool filled = field_fill_holes(&tsdf->field, tsdf->device, error);
    device_stage(tsdf->device, "contour");
    const bool made = filled && field_contour(&tsdf->field, tsdf->device, &settings, mesh, error);
    field_free(&tsdf->field, tsdf->device);
    return made;
}

bool tsdf_extract_mesh(Tsdf *tsdf, const MeshSettings *settings, Cloud *mesh, Warnings *warnings,
                       Error *error) {
    *mesh = (Cloud){0};
    if (tsdf->cells.count == 0) {
        return FAIL(error, "there are no points with normals to make a surface from");
    }
    bool made = contour_mesh(tsdf, settings->watertight, mesh, error);
    device_stage(tsdf->device, "tidy");
    made = made && mesh_tidy(mesh, tsdf->voxel, settings->watertight, error) &&
           (mesh->triangle_count > 0 ||
            FAIL(error,
                 "no surface was found with a voxel of %g; it should be above the spacing of the points, "
                 "and well below the size of the part",
                 tsdf->voxel));
    if (made && settings->triangles) {
        device_stage(tsdf->device, "simplify");
        made = mesh_simplify(mesh, settings->triangles, warnings, error);
    }
    made = made && mesh_add_normals(mesh, error);
    device_stage(tsdf->device, NULL);
    if (!made) {
        cloud_free(mesh);
    }
    return made;
}
