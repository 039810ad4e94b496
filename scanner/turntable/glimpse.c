#include "scanner/turntable/glimpse.h"

#include <stdlib.h>

enum {
    GLIMPSE_PIXELS = 40000
};

float *download_column(const Cloud *cloud, const ColumnType *type) {
    const void *column = cloud_column(cloud, type);
    float *values = calloc(MAX(cloud->count, 1), column_bytes(type));
    if (values && column) {
        device_download(cloud->device, values, column, cloud->count * column_bytes(type));
    }
    return values;
}

bool glimpse_take(const Cloud *scan, Glimpse *glimpse, Error *error) {
    *glimpse = (Glimpse){.points = (Vec3 *)download_column(scan, &POSITION_COLUMN),
                         .normals = (Vec3 *)download_column(scan, &NORMAL_COLUMN),
                         .sigmas = download_column(scan, &SIGMA_COLUMN)};
    if (!glimpse->points || !glimpse->normals || !glimpse->sigmas) {
        return FAIL_MEMORY(error);
    }
    const uint32_t stride = (uint32_t)ceil(sqrt((double)scan->count / GLIMPSE_PIXELS));
    for (uint32_t y = 0; y < scan->height; y += stride) {
        for (uint32_t i = y * scan->width; i < (y + 1) * scan->width; i += stride) {
            glimpse->points[glimpse->count] = glimpse->points[i];
            glimpse->normals[glimpse->count] = glimpse->normals[i];
            glimpse->sigmas[glimpse->count++] = glimpse->sigmas[i];
        }
    }
    return device_check(scan->device, error);
}

void glimpse_free(Glimpse *glimpse) {
    free(glimpse->points);
    free(glimpse->normals);
    free(glimpse->sigmas);
    *glimpse = (Glimpse){0};
}
