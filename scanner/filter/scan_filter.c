#define WIDE_KERNELS
#include "scanner/filter/scan_filter.h"

#include "gpu/kernel.h"
#include "scanner/filter/islands_kernel.h"
#include "scanner/filter/points_kernel.h"
#include "scanner/filter/smooth_kernel.h"

enum {
    RUN = 128
};

typedef struct {
    float x[RUN], y[RUN], z[RUN];
} VectorRun;

PORTABLE void set_vector(VectorRun *run, int32_t i, Vec3 vector) {
    run->x[i] = vector.x;
    run->y[i] = vector.y;
    run->z[i] = vector.z;
}

/* In a loop of its own this compiles to shuffles; within make_point's, to a store for each number. */
PORTABLE void interleave(Vec3 *to, const VectorRun *run, int32_t count) {
    FOR_LANES (i, count) {
        to[i].x = run->x[i];
        to[i].y = run->y[i];
        to[i].z = run->z[i];
    }
}

PORTABLE void write_row(const PointArgs *args, uint32_t y) {
    for (int32_t first = 0; first < args->width; first += RUN) {
        const int32_t count = MIN(args->width - first, RUN);
        VectorRun positions;
        VectorRun normals;
        FOR_LANES (i, count) {
            const OrientedPoint point = make_point(args, first + i, (int32_t)y);
            set_vector(&positions, i, point.position);
            set_vector(&normals, i, point.normal);
        }
        const int32_t pixel = (int32_t)y * args->width + first;
        interleave(&args->positions[pixel], &positions, count);
        interleave(&args->normals[pixel], &normals, count);
    }
}

PIXEL_KERNEL(scan_filter, link_pixel, LinkArgs)
KERNEL(scan_filter, find_runs, IslandArgs)
KERNEL(scan_filter, seed_runs, IslandArgs)
KERNEL(scan_filter, join_runs, IslandArgs)
KERNEL(scan_filter, measure_runs, IslandArgs)
KERNEL(scan_filter, drop_islands, IslandArgs)
PIXEL_KERNEL(scan_filter, smooth_pixel, SmoothArgs)
ROW_KERNEL(scan_filter, write_point, PointArgs, write_row)

const ColumnType REASON_COLUMN = {"reason", SCALAR_U8, 1};

static const float RIGHT_ANGLE_DEGREES = 90.0f;

void *surface_map_create(Scratch *memory, const Surface *surface, size_t pixel_bytes, uint8_t fill) {
    const size_t row_bytes = (size_t)surface->pitch * pixel_bytes;
    const size_t bytes = row_bytes * (size_t)(surface->height + 2 * SURFACE_GUARD_ROWS);
    uint8_t *map = scratch_alloc(memory, bytes);
    device_fill(memory->device, map, fill, bytes);
    return map ? map + SURFACE_GUARD_ROWS * row_bytes : NULL;
}

static uint32_t word_count(const Surface *surface) {
    return (uint32_t)(surface->pitch / SURFACE_ALIGNMENT * surface->height);
}

void scan_filter_create(ScanFilter *filter, Scratch *memory, const Surface *surface) {
    const size_t most_runs = (size_t)word_count(surface) * SURFACE_ALIGNMENT + 1;
    const size_t spare_words = (size_t)LOOK_ROWS * (size_t)(surface->pitch / SURFACE_ALIGNMENT);
    *filter = (ScanFilter){.memory = memory, .links = surface_map_create(memory, surface, 1, 0)};
    filter->words = scratch_zeroed(memory, (word_count(surface) + spare_words) * sizeof(LinkWord));
    filter->parents = scratch_alloc(memory, most_runs * sizeof(uint32_t));
    device_fill(memory->device, filter->parents, MAINLAND, sizeof(uint32_t));
    filter->areas = scratch_alloc(memory, most_runs * sizeof(uint32_t));
}

static void link_pixels(const ScanFilter *filter, const Surface *surface, float max_slope_degrees) {
    const float max_slope = (float)fabs(tan(max_slope_degrees * PI / 180.0));
    const LinkArgs args = {*surface, filter->links, filter->words, max_slope, surface->width};
    LAUNCH_PIXELS(link_pixel, filter->memory->device, (uint32_t)surface->width, (uint32_t)surface->height,
                  &args);
}

static void write_points(Device *device, const PointArgs *args) {
    LAUNCH_PIXELS(write_point, device, (uint32_t)args->surface.width, (uint32_t)args->surface.height, args);
}

/* Finding islands is mostly waiting for memory, so it runs beside the writing of the points. */
static void write_all_but_islands(const ScanFilter *filter, const PointArgs *points, float min_area_mm2) {
    Device *device = filter->memory->device;
    const IslandArgs args = {
        .points = *points,
        .words = filter->words,
        .parents = filter->parents,
        .areas = filter->areas,
        .word_count = word_count(&points->surface),
        .area_per_pixel = square(points->surface.ideal_per_pixel) * MAINLAND_AREA / min_area_mm2,
        .share_bits = device_is_cuda(device) ? 2 : 0,
    };
    const uint32_t items = args.word_count << args.share_bits;
    device_use_stream(device, STREAM_SIDE);
    device_await_stream(device, STREAM_COMPUTE);
    write_points(device, points);
    device_use_stream(device, STREAM_COMPUTE);
    if (!device_is_cuda(device)) {
        LAUNCH(find_runs, device, args.word_count, &args);
    }
    LAUNCH(seed_runs, device, items, &args);
    LAUNCH(join_runs, device, items, &args);
    LAUNCH(measure_runs, device, items, &args);
    device_await_stream(device, STREAM_SIDE);
    LAUNCH(drop_islands, device, items, &args);
}

static void smooth(ScanFilter *filter, const Surface *surface, float radius_mm) {
    if (!filter->smoothed) {
        filter->smoothed = surface_map_create(filter->memory, surface, sizeof(float), 0);
    }
    const SmoothArgs rows = {*surface, filter->links, filter->smoothed, radius_mm,
                             1,        LINK_RIGHT,    surface->width};
    SmoothArgs columns = {*surface,       filter->links, surface->inverse_depths, radius_mm,
                          surface->pitch, LINK_DOWN,     surface->width};
    columns.surface.inverse_depths = filter->smoothed;
    LAUNCH_PIXELS(smooth_pixel, filter->memory->device, (uint32_t)surface->width, (uint32_t)surface->height,
                  &rows);
    LAUNCH_PIXELS(smooth_pixel, filter->memory->device, (uint32_t)surface->width, (uint32_t)surface->height,
                  &columns);
}

void scan_filter_run(ScanFilter *filter, const Surface *surface, const uint8_t *brightness,
                     const ScanSettings *settings, Cloud *cloud) {
    link_pixels(filter, surface, settings->max_slope_degrees);
    if (settings->smoothing_mm > 0.0f) {
        smooth(filter, surface, settings->smoothing_mm);
    }
    const PointArgs args = {
        .surface = *surface,
        .links = filter->links,
        .brightness = brightness,
        .positions = cloud_positions(cloud),
        .normals = cloud_column(cloud, &NORMAL_COLUMN),
        .colors = cloud_column(cloud, &COLOR_COLUMN),
        .reasons = cloud_column(cloud, &REASON_COLUMN),
        .keeps_flying = settings->max_slope_degrees >= RIGHT_ANGLE_DEGREES,
        .width = surface->width,
    };
    if (settings->min_island_mm2 > 0.0f) {
        write_all_but_islands(filter, &args, settings->min_island_mm2);
    } else {
        write_points(cloud->device, &args);
    }
}
