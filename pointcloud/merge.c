#include "pointcloud/merge.h"

static void keep_common_columns(Cloud *merged, const Cloud *part, Warnings *warnings) {
    for (int i = merged->column_count - 1; i > 0; i--) {
        const ColumnType type = merged->columns[i].type;
        if (!cloud_column(part, &type)) {
            cloud_remove_column(merged, type.name);
        }
    }
    for (int i = 0; warnings && i < part->column_count; i++) {
        if (!cloud_column(merged, &part->columns[i].type)) {
            warnings_add(warnings, "the column \"%s\" is left out, as not all of the scans have it",
                         part->columns[i].type.name);
        }
    }
}

static void append(Cloud *merged, const Cloud *part, uint32_t first_point, uint32_t first_face) {
    for (int i = 1; i < merged->column_count; i++) {
        const Column *column = &merged->columns[i];
        const size_t bytes = column_bytes(&column->type);
        memcpy((char *)column->data + first_point * bytes, cloud_column(part, &column->type),
               part->count * bytes);
    }
    const Vec3d shift = vec3d_sub(part->origin, merged->origin);
    for (uint32_t i = 0; i < part->count; i++) {
        cloud_positions(merged)[first_point + i] =
            vec3d_narrow(vec3d_add(vec3_widen(cloud_positions(part)[i]), shift));
    }
    for (uint32_t i = 0; i < part->triangle_count; i++) {
        const uint32_t *corners = part->triangles[i].corners;
        merged->triangles[first_face + i] =
            (Triangle){{first_point + corners[0], first_point + corners[1], first_point + corners[2]}};
    }
}

bool clouds_merge(Cloud *merged, const Cloud *parts, int count, Warnings *warnings, Error *error) {
    uint64_t points = 0;
    uint64_t faces = 0;
    for (int i = 0; i < count; i++) {
        points += parts[i].count;
        faces += parts[i].triangle_count;
    }
    if (faces > MAX_POINTS) {
        return FAIL(error, "together they have more than %d faces", MAX_POINTS);
    }
    if (!cloud_create_like(merged, &parts[0], points, error) ||
        (faces > 0 && !cloud_add_triangles(merged, (uint32_t)faces, error))) {
        cloud_free(merged);
        return false;
    }
    for (int i = 0; i < count; i++) {
        keep_common_columns(merged, &parts[i], NULL);
    }
    uint32_t first_point = 0;
    uint32_t first_face = 0;
    for (int i = 0; i < count; i++) {
        keep_common_columns(merged, &parts[i], warnings);
        append(merged, &parts[i], first_point, first_face);
        first_point += parts[i].count;
        first_face += parts[i].triangle_count;
    }
    return true;
}
