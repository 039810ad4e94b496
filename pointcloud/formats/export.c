#include "pointcloud/formats/export.h"

#include "base/number.h"
#include "pointcloud/formats/origin.h"

#include <errno.h>
#include <stdlib.h>

/* Large enough that threads seldom hand over, small enough to stay in the cache. */
static const size_t CHUNK_BYTES = 512 << 10;

bool export_chunks(FILE *stream, uint32_t count, size_t room, ChunkFiller *fill, const void *context,
                   Error *error) {
    const uint32_t per_chunk = (uint32_t)MAX(MIN(CHUNK_BYTES / room, count), 1);
    const uint32_t chunk_count = divide_up(count, per_chunk);
    bool allocated = true;
    int write_failure = 0;
#pragma omp parallel if (chunk_count > 1) reduction(&& : allocated)
    {
        char *buffer = malloc(per_chunk * room);
        allocated = buffer != NULL;
#pragma omp for ordered schedule(dynamic)
        for (uint32_t chunk = 0; chunk < chunk_count; chunk++) {
            const uint32_t first = chunk * per_chunk;
            const size_t bytes = buffer ? fill(context, first, MIN(per_chunk, count - first), buffer) : 0;
#pragma omp ordered
            if (bytes > 0 && fwrite(buffer, 1, bytes, stream) != bytes) {
                write_failure = errno;
            }
        }
        free(buffer);
    }
    if (write_failure) {
        errno = write_failure; /* Each thread has its own, and output_close reads the caller's. */
    }
    return allocated || FAIL_MEMORY(error);
}

static double true_coordinate(const Export *export, uint32_t axis, float offset) {
    const Vec3d origin = export->cloud->origin;
    const double start = axis == 0 ? origin.x : axis == 1 ? origin.y : origin.z;
    if (export->wide && export->encoding == ENCODING_ASCII) {
        return origin_shortest_coordinate(start, offset);
    }
    return start == 0.0 ? offset : start + offset; /* Adding zero would turn -0 into 0. */
}

void export_field(const Export *export, const Field *field, uint8_t *to, size_t stride, uint32_t first,
                  uint32_t count) {
    const Cloud *cloud = export->cloud;
    const ColumnType *column = &cloud->columns[field->column].type;
    const size_t from_stride = column_bytes(column);
    const uint8_t *from = field_in_cloud(field, cloud, first);
    const bool shifted = field->role == ROLE_POSITION && vec3d_dot(cloud->origin, cloud->origin) > 0.0;
    if (field->role == ROLE_PACKED_COLOR) {
        swap_red_and_blue(to, stride, from, from_stride, count);
        return;
    }
    if (field->type == column->type && !shifted) {
        copy_strided(to, stride, from, from_stride, field_bytes(field), count);
        return;
    }
    const size_t from_bytes = scalar_bytes(column->type);
    const size_t to_bytes = scalar_bytes(field->type);
    for (uint32_t i = 0; i < count; i++, from += from_stride, to += stride) {
        for (uint32_t k = 0; k < field->count; k++) {
            const double value = scalar_load(column->type, from + k * from_bytes);
            scalar_store(field->type, to + k * to_bytes,
                         shifted ? true_coordinate(export, field->component + k, (float)value) : value);
        }
    }
}

static size_t fill_records(const void *context, uint32_t first, uint32_t count, char *buffer) {
    const Export *export = context;
    const Layout *layout = &export->layout;
    for (int i = 0; i < layout->field_count; i++) {
        const Field *field = &layout->fields[i];
        export_field(export, field, (uint8_t *)buffer + field->offset, layout->record_bytes, first, count);
    }
    return (size_t)count * layout->record_bytes;
}

/* The records go behind the room for their text. */
static size_t fill_lines(const void *context, uint32_t first, uint32_t count, char *buffer) {
    const Export *export = context;
    const Layout *layout = &export->layout;
    char *value = buffer + (size_t)count * layout->value_count * NUMBER_CAPACITY;
    fill_records(export, first, count, value);
    char *text = buffer;
    for (uint32_t point = 0; point < count; point++) {
        for (int i = 0; i < layout->field_count; i++) {
            const Field *field = &layout->fields[i];
            const size_t bytes = scalar_bytes(field->type);
            for (uint32_t k = 0; k < field->count; k++, value += bytes) {
                if (export->infinity_as_nan && isinf(scalar_load(field->type, value))) {
                    scalar_store(field->type, value, NAN);
                }
                text = scalar_format(field->type, value, text);
                *text++ = export->separator;
            }
        }
        text[-1] = '\n';
    }
    return (size_t)(text - buffer);
}

bool export_points(Export *export, Error *error) {
    Layout *layout = &export->layout;
    layout_join_fields(layout);
    const bool text = export->encoding == ENCODING_ASCII;
    const size_t room = layout->record_bytes + (text ? layout->value_count * NUMBER_CAPACITY : 0);
    return export_chunks(export->stream, export->cloud->count, room, text ? fill_lines : fill_records, export,
                         error);
}

char *export_format_position(const Export *export, uint32_t point, char *text) {
    const float *offsets = &cloud_positions(export->cloud)[point].x;
    for (uint32_t axis = 0; axis < 3; axis++) {
        const double coordinate = true_coordinate(export, axis, offsets[axis]);
        *text++ = ' ';
        text = export->wide ? number_format_double(text, coordinate)
                            : number_format_float(text, (float)coordinate);
    }
    return text;
}

char *export_format_vector(Vec3 vector, char *text) {
    const float values[] = {vector.x, vector.y, vector.z};
    for (int i = 0; i < 3; i++) {
        *text++ = ' ';
        text = number_format_float(text, values[i]);
    }
    return text;
}

bool export_has_sensor_pose(const Export *export) {
    const Pose *pose = &export->cloud->cloud_from_sensor;
    const Vec3d *rows = pose->rotation.rows;
    return vec3d_length(pose->translation) > 0.0 || rows[0].x + rows[1].y + rows[2].z < 3.0;
}
