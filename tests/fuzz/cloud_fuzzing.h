/* What the fuzzers of all cloud formats do with an input. */
#pragma once

#include "pointcloud/formats/cloud_file.h"
#include "tests/fuzz/fuzzing.h"

static inline void check_cloud(const Cloud *cloud) {
    require(cloud->width == 0 || (uint64_t)cloud->width * cloud->height == cloud->count);
    require(cloud_column(cloud, &POSITION_COLUMN) == cloud_positions(cloud));
    for (uint32_t i = 0; i < cloud->triangle_count; i++) {
        const uint32_t *corners = cloud->triangles[i].corners;
        require(corners[0] < cloud->count && corners[1] < cloud->count && corners[2] < cloud->count);
    }
}

static inline FILE *open_bytes(const uint8_t *data, size_t size) {
#ifdef _WIN32
    FILE *stream = tmpfile();
    require(stream && fwrite(data, 1, size, stream) == size);
    return stream;
#else
    return fmemopen((void *)data, size, "rb");
#endif
}

static inline int fuzz_cloud_file(const char *name, const uint8_t *data, size_t size) {
    static Device *cpu;
    static Warnings warnings;
    Error error = {0};
    cpu = cpu ? cpu : device_open(DEVICE_CPU, &error);
    warnings.count = 0;

    Reader reader;
    Cloud cloud;
    require(reader_adopt(&reader, open_bytes(data, size), size, &error));
    if (cloud_read_from(&reader, name, cpu, &cloud, &warnings, &error)) {
        check_cloud(&cloud);
        cloud_free(&cloud);
    } else {
        require(error.kind == ERROR_FAILED && strstr(error.message, name) == error.message);
    }
    reader_close(&reader);

    /* The densest input is compressed bytes that become floats: 88 * 4 times its size. */
    require(device_memory(cpu).peak_held_bytes <= 4096 + 400 * size);
    device_trim(cpu);
    require(device_memory(cpu).held_bytes == 0);
    return 0;
}
