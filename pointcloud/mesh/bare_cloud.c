#include "pointcloud/mesh/bare_cloud.h"

#include "pointcloud/mesh/neighborhoods.h"
#include "pointcloud/normals.h"
#include "pointcloud/select.h"
#include "pointcloud/summary.h"
#include "pointcloud/survey.h"

enum {
    MOST_NEIGHBORS = 256,
    POINTS_PER_NEIGHBOR = 200, /* In a smaller cloud, it is the shape that looks rough. */
};

/* At this median curvature, noise is a tenth of a neighbourhood's radius. */
static const double MOST_CURVATURE = 0.02;

bool cloud_has_enough_points(const Cloud *cloud, Error *error) {
    return cloud->count > NEIGHBORHOOD ||
           FAIL(error, "a surface needs more than %d points, and the cloud has %u that can be used",
                NEIGHBORHOOD, cloud->count);
}

static bool fit_normals(Cloud *cloud, uint32_t neighbors, Error *error) {
    const NormalSettings settings = {.neighbors = neighbors,
                                     .viewpoint = cloud->cloud_from_sensor.translation};
    uint32_t unfitted;
    return cloud_estimate_normals(cloud, &settings, &unfitted, error);
}

static bool choose_neighbors(Cloud *cloud, uint32_t *neighbors, Error *error) {
    const uint32_t most = MIN(MOST_NEIGHBORS, cloud->count / POINTS_PER_NEIGHBOR);
    for (*neighbors = NEIGHBORHOOD; 2 * *neighbors <= most; *neighbors *= 2) {
        if (!fit_normals(cloud, *neighbors, error)) {
            return false;
        }
        const float *curvatures = cloud_column(cloud, &CURVATURE_COLUMN);
        if (sampled_quantile(cloud->device, curvatures, cloud->count, 0.5) <= MOST_CURVATURE) {
            break;
        }
    }
    return true;
}

bool cloud_find_surface(Cloud *surface, const Cloud *cloud, Roughness *roughness, Error *error) {
    return cloud_distinct_points(surface, cloud, error) && cloud_has_enough_points(surface, error) &&
           cloud_spacing(surface, &roughness->spacing, error) &&
           choose_neighbors(surface, &roughness->neighbors, error) &&
           cloud_drop_strays(surface, roughness->neighbors, roughness->spacing, error) &&
           cloud_has_enough_points(surface, error) && fit_normals(surface, roughness->neighbors, error);
}

bool cloud_is_one_view(const Cloud *cloud, bool *is_one_view, Error *error) {
    CloudSummary summary;
    if (!cloud_summarize(cloud, &summary, error)) {
        return false;
    }
    const Vec3d sensor = vec3d_sub(cloud->cloud_from_sensor.translation, cloud->origin);
    const double size = vec3d_length(vec3d_sub(vec3_widen(summary.max), vec3_widen(summary.min)));
    *is_one_view = cloud->height > 1 || vec3d_length(vec3d_sub(sensor, summary.centroid)) > 0.75 * size;
    return true;
}
