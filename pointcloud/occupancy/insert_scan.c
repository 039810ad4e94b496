#include "pointcloud/occupancy/insert_scan.h"

#include "gpu/paced.h"
#include "gpu/scratch.h"
#include "pointcloud/occupancy/ray_bundle.h"
#include "pointcloud/summary.h"

SPAN_KERNEL(insert_scan, trace_point, TraceArgs, trace_bundles)
KERNEL(insert_scan, update_brick, UpdateArgs)

static void download_counters(OccupancyMap *map) {
    device_download(map->device, &map->counters, map->table.counters, sizeof map->counters);
}

static double most_steps(const TraceArgs *args, const CloudSummary *summary) {
    const Vec3 sensor = vec3d_narrow(vec3d_sub(vec3_widen(args->sensor), args->origin));
    double steps = 0.0;
    for (int axis = 0; axis < 3; axis++) {
        const double reach = fmaxf(coordinate(vec3_sub(summary->max, sensor), axis),
                                   coordinate(vec3_sub(sensor, summary->min), axis));
        const double limited = args->max_range > 0.0 ? fmin(reach, args->max_range) : reach;
        steps += fmin(limited / args->resolution, GRID_SIDE);
    }
    return steps;
}

/* A batch is what a full table makes start again. */
static uint32_t rays_per_batch(double steps) {
    const double steps_per_batch = 1e9;
    const double cost_of_starting = 100.0;
    return (uint32_t)(steps_per_batch / (steps + cost_of_starting));
}

/* Marks are only ever set, so rays that found the table full simply start again in a larger one. */
static bool trace_batch(OccupancyMap *map, TraceArgs *args, uint32_t count, Error *error) {
    for (;;) {
        args->table = map->table;
        LAUNCH_PACED(trace_point, map->device, count, args);
        download_counters(map);
        if (!map->counters.overflowed && map->counters.bricks <= map->table.capacity / 2) {
            return device_check(map->device, error);
        }
        if (!occupancy_grow(map, error)) {
            return false;
        }
    }
}

static bool trace_scan(OccupancyMap *map, const Cloud *scan, const ScanSettings *settings,
                       const CloudSummary *summary, Error *error) {
    map->counters.listed = map->counters.points_off_grid = map->counters.points_out_of_range = 0;
    device_upload(map->device, map->table.counters, &map->counters, sizeof map->counters);

    Scratch scratch = {.device = map->device};
    uint8_t *is_traced = scratch_zeroed(&scratch, scan->count);
    TraceArgs args = {
        .origin = scan->origin,
        .resolution = map->resolution,
        .max_range = settings->max_range,
        .sensor = vec3d_narrow(settings->sensor),
    };
    const uint32_t batch = rays_per_batch(most_steps(&args, summary));
    bool traced = device_check(map->device, error);
    for (uint32_t first = 0; traced && first < scan->count; first += batch) {
        args.positions = cloud_positions(scan) + first;
        args.is_traced = is_traced + first;
        traced = trace_batch(map, &args, MIN(batch, scan->count - first), error);
    }
    scratch_release(&scratch);
    return traced;
}

static void reserve_odds(OccupancyMap *map) {
    const uint32_t needed = MIN(map->counters.bricks, map->counters.odds_rows + map->counters.listed);
    if (needed <= map->odds_capacity) {
        return;
    }
    const size_t row_bytes = BRICK_CELLS * sizeof *map->log_odds;
    map->odds_capacity = MAX(needed, 2 * map->odds_capacity);
    float *log_odds = device_alloc(map->device, map->odds_capacity * row_bytes);
    device_copy(map->device, log_odds, map->log_odds, map->counters.odds_rows * row_bytes);
    device_free(map->device, map->log_odds);
    map->log_odds = log_odds;
}

static bool refuse_off_grid(const OccupancyMap *map, const char *what, Vec3d where, Error *error) {
    return FAIL(
        error,
        "%s, at (%.10g, %.10g, %.10g), is outside the map, which at a resolution of %g reaches %g from "
        "zero; move the scans near zero with transform --translate, or choose a coarser resolution",
        what, where.x, where.y, where.z, map->resolution, 0.5 * GRID_SIDE * map->resolution);
}

static void warn_of_unused_points(const OccupancyMap *map, uint32_t finite, Warnings *warnings) {
    const MapCounters *counters = &map->counters;
    if (counters->points_off_grid > 0) {
        warnings_add(warnings,
                     "%u of %u points are left out: at a resolution of %g the map reaches %g from zero",
                     counters->points_off_grid, finite, map->resolution, 0.5 * GRID_SIDE * map->resolution);
    }
    if (counters->points_off_grid + counters->points_out_of_range == finite) {
        warnings_add(warnings,
                     "no point of a scan is within range of its sensor; check the origin and the range");
    }
}

bool occupancy_insert(OccupancyMap *map, const Cloud *scan, const ScanSettings *settings, Warnings *warnings,
                      Error *error) {
    if (voxel_at(vec3d_narrow(settings->sensor), map->resolution) & OFF_GRID) {
        return refuse_off_grid(map, "the sensor", settings->sensor, error);
    }
    CloudSummary summary;
    if (!cloud_summarize(scan, &summary, error)) {
        return false;
    }
    if (summary.finite == 0) {
        return true;
    }
    if (!trace_scan(map, scan, settings, &summary, error)) {
        return false;
    }
    if (map->counters.points_off_grid == summary.finite) {
        return refuse_off_grid(map, "the scan", vec3d_add(scan->origin, summary.centroid), error);
    }
    warn_of_unused_points(map, summary.finite, warnings);

    reserve_odds(map);
    const UpdateArgs args = {map->table, map->log_odds};
    LAUNCH(update_brick, map->device, map->counters.listed, &args);
    download_counters(map);
    map->is_as_read = false;
    return device_check(map->device, error);
}
