#include "pointcloud/fusion/one_cloud.h"

#include "pointcloud/mesh/bare_cloud.h"
#include "pointcloud/mesh/orient.h"
#include "pointcloud/survey.h"

static const double VOXEL_IN_SPACINGS = 1.25;
static const double STEP_IN_VOXELS = 0.8; /* Between the points that are added where the cloud is sparse. */
static const double FINEST_VOXEL_IN_SPACINGS = 0.05;

static bool choose_voxel(Tsdf *tsdf, const Roughness *roughness, Error *error) {
    if (tsdf->voxel == 0.0) {
        tsdf->voxel =
            VOXEL_IN_SPACINGS * roughness->spacing * sqrt((double)roughness->neighbors / NEIGHBORHOOD);
    }
    return tsdf->voxel >= FINEST_VOXEL_IN_SPACINGS * roughness->spacing ||
           FAIL(error, "a voxel of %g is too small for points that lie %.3g apart; it is in the cloud's unit",
                tsdf->voxel, roughness->spacing);
}

bool tsdf_from_cloud(Tsdf *tsdf, const Cloud *cloud, double voxel, NormalSource source, Error *error) {
    Device *device = cloud->device;
    *tsdf = tsdf_start(device, voxel);
    const bool keeps_normals = source == NORMALS_AUTO && cloud_has_normals(cloud);
    const bool needs_turning =
        source == NORMALS_AUTO ? !keeps_normals && cloud->height < 2 : source == NORMALS_OUTWARD;
    const Pose identity = {.rotation = mat3d_identity()};
    Scratch scratch = {.device = device};
    Cloud surface = {0};
    Cloud added = {0};
    Roughness roughness = {.neighbors = NEIGHBORHOOD};
    Neighborhoods around;
    device_stage(device, "normals");
    bool made = keeps_normals ? cloud_distinct_points(&surface, cloud, error) &&
                                    cloud_has_enough_points(&surface, error) &&
                                    cloud_spacing(&surface, &roughness.spacing, error) &&
                                    cloud_drop_strays(&surface, NEIGHBORHOOD, roughness.spacing, error) &&
                                    cloud_has_enough_points(&surface, error)
                              : cloud_find_surface(&surface, cloud, &roughness, error);
    made = made && choose_voxel(tsdf, &roughness, error) &&
           neighborhoods_find(&scratch, &surface, &around, error);
    device_stage(device, "orient");
    made = made && (!needs_turning || cloud_orient_normals(&surface, around, error));
    device_stage(device, "fuse");
    made = made && cloud_fill_between(&added, &surface, around, STEP_IN_VOXELS * tsdf->voxel, error) &&
           tsdf_add(tsdf, &surface, identity, NULL, error) && tsdf_add(tsdf, &added, identity, NULL, error);
    scratch_release(&scratch);
    cloud_free(&surface);
    cloud_free(&added);
    return made;
}
