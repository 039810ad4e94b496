#include "pointcloud/measure/ring_radius.h"

#include "base/statistics.h"
#include "pointcloud/measure/surface_sample.h"
#include "pointcloud/search.h"

enum {
    TRIED_POINTS = 512,
    RING_POINTS = 7, /* With the point itself. */
};

bool find_ring_radius(const Cloud *cloud, Octree tree, float *radius, Error *error) {
    Scratch scratch = {.device = cloud->device};
    Cloud tried = {0};
    NearestPoints nearest;
    double distances[TRIED_POINTS * RING_POINTS];
    const bool found =
        sample_surface(&tried, cloud, &(Sampling){.count = TRIED_POINTS, .radius = INFINITY}, error) &&
        search_nearest(&scratch, tree, queries_from_cloud(&tried, cloud), RING_POINTS, &nearest, error);
    *radius = 0.0f;
    if (found && tried.count > 0) {
        device_download(cloud->device, distances, nearest.distances,
                        (size_t)tried.count * nearest.per_query * sizeof *distances);
        for (uint32_t i = 0; i < tried.count; i++) {
            distances[i] = distances[(i + 1) * nearest.per_query - 1];
        }
        *radius = (float)quantile(distances, tried.count, 0.5);
    }
    cloud_free(&tried);
    scratch_release(&scratch);
    return found && device_check(cloud->device, error);
}
