/* Reading and replacing a cloud's columns and triangles. */
#include "app/sdk/cloud_handle.h"
#include "app/sdk/values.h"

enum {
    MAX_COMPONENTS = 4096
};

_Static_assert(NONIUS_TYPE_INT8 == SCALAR_I8 + 1 && NONIUS_TYPE_FLOAT64 == SCALAR_F64 + 1,
               "a NoniusType is a ScalarType plus one");

/* Reading fills the handle's host copies, which its holder cannot see. */
typedef struct {
    NoniusCloud *handle;
    const char *name;
    uint32_t index;
    NoniusMemory memory;
    void *answer;
} Reading;

static bool check_memory(const Call *call, NoniusMemory memory) {
    if (memory != NONIUS_MEMORY_HOST && memory != NONIUS_MEMORY_CUDA) {
        return FAIL_USAGE(call->error, "%d is no NoniusMemory", (int)memory);
    }
    return memory == NONIUS_MEMORY_HOST || device_is_cuda(call->context->device) ||
           FAIL_USAGE(call->error, "this context is on the CPU, so it has no NONIUS_MEMORY_CUDA");
}

/* Sets `*data` to the device's array as `memory` holds it, downloading it to `*host_copy` once. */
static bool expose(const Call *call, NoniusMemory memory, size_t bytes, void **host_copy, const void **data) {
    const NoniusContext *context = call->context;
    if (!check_memory(call, memory) || !device_check(context->device, call->error)) {
        return false;
    }
    if (memory == NONIUS_MEMORY_CUDA || context->device == context->cpu || !*data) {
        return true;
    }
    if (!*host_copy) {
        *host_copy = device_alloc(context->cpu, bytes);
        if (!device_check(context->cpu, call->error)) {
            return false;
        }
        device_download(context->device, *host_copy, *data, bytes);
    }
    *data = *host_copy;
    return device_check(context->device, call->error);
}

static Column *find_column(Cloud *cloud, const char *name) {
    for (int i = 0; i < cloud->column_count; i++) {
        if (strcmp(cloud->columns[i].type.name, name) == 0) {
            return &cloud->columns[i];
        }
    }
    return NULL;
}

static bool get_name(const Call *call) {
    const Reading *reading = call->arguments;
    const Cloud *cloud = &reading->handle->cloud;
    if (reading->index >= (uint32_t)cloud->column_count) {
        return FAIL_USAGE(call->error, "the cloud has %d columns, so it has no column %u",
                          cloud->column_count, reading->index);
    }
    *(const char **)reading->answer = cloud->columns[reading->index].type.name;
    return true;
}

NoniusStatus nonius_cloud_get_column_name(const NoniusCloud *cloud, uint32_t index, const char **name) {
    REQUIRE(cloud);
    REQUIRE(name);
    Reading reading = {(NoniusCloud *)cloud, .index = index, .answer = (void *)name};
    return context_call(cloud->context, CALL_QUIET, get_name, &reading);
}

static bool get_column(const Call *call) {
    const Reading *reading = call->arguments;
    Cloud *cloud = &reading->handle->cloud;
    const Column *found = find_column(cloud, reading->name);
    if (!found) {
        return FAIL(call->error, "the cloud has no column \"%s\"", reading->name);
    }
    NoniusColumn column = {.type = (NoniusType)found->type.type + 1,
                           .components = found->type.components,
                           .memory = reading->memory,
                           .data = found->data};
    return expose(call, reading->memory, cloud->count * column_bytes(&found->type),
                  &reading->handle->host_columns[found - cloud->columns], &column.data) &&
           STRUCT_GIVE(NoniusColumn, &column, reading->answer, call->error);
}

NoniusStatus nonius_cloud_get_column(const NoniusCloud *cloud, const char *name, NoniusMemory memory,
                                     NoniusColumn *column) {
    REQUIRE(cloud);
    REQUIRE(name);
    REQUIRE(column);
    Reading reading = {(NoniusCloud *)cloud, name, .memory = memory, .answer = column};
    return context_call(cloud->context, CALL_QUIET, get_column, &reading);
}

static bool get_triangles(const Call *call) {
    const Reading *reading = call->arguments;
    const Cloud *cloud = &reading->handle->cloud;
    const void *corners = cloud->triangle_count > 0 ? cloud->triangles : NULL;
    const bool exposed = expose(call, reading->memory, cloud->triangle_count * sizeof(Triangle),
                                &reading->handle->host_triangles, &corners);
    *(const uint32_t **)reading->answer = exposed ? corners : NULL;
    return exposed;
}

NoniusStatus nonius_cloud_get_triangles(const NoniusCloud *cloud, NoniusMemory memory,
                                        const uint32_t **corners) {
    REQUIRE(cloud);
    REQUIRE(corners);
    Reading reading = {(NoniusCloud *)cloud, .memory = memory, .answer = (void *)corners};
    return context_call(cloud->context, CALL_QUIET, get_triangles, &reading);
}

typedef struct {
    NoniusCloud *handle;
    const char *name;
    const NoniusColumn *column;
    const uint32_t *corners;
    uint32_t triangle_count;
} Writing;

static bool check_known_type(const ColumnType *type, Error *error) {
    const ColumnType *known[] = {&POSITION_COLUMN,  &NORMAL_COLUMN, &COLOR_COLUMN,
                                 &CURVATURE_COLUMN, &SIGMA_COLUMN,  &LABEL_COLUMN};
    static const char *const NAMES[] = {
        [SCALAR_U8] = "UINT8", [SCALAR_U32] = "UINT32", [SCALAR_F32] = "FLOAT32"};
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        if (strcmp(type->name, known[i]->name) == 0 &&
            (type->type != known[i]->type || type->components != known[i]->components)) {
            return FAIL_USAGE(error, "the column \"%s\" must have %u NONIUS_TYPE_%s for each point",
                              type->name, known[i]->components, NAMES[known[i]->type]);
        }
    }
    return true;
}

static bool take_type(const char *name, const NoniusColumn *column, ColumnType *type, Error *error) {
    const size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
    if (length == 0 || length >= COLUMN_NAME_CAPACITY || name[length]) {
        return FAIL_USAGE(error, "a column's name has 1 to %d letters, digits and underscores, unlike \"%s\"",
                          COLUMN_NAME_CAPACITY - 1, name);
    }
    if (column->type < NONIUS_TYPE_INT8 || column->type > NONIUS_TYPE_FLOAT64) {
        return FAIL_USAGE(error, "a column's type is %d, which is no NoniusType", (int)column->type);
    }
    if (column->components < 1 || column->components > MAX_COMPONENTS) {
        return FAIL_USAGE(error, "a column has 1 to %d components, not %u", MAX_COMPONENTS,
                          column->components);
    }
    *type = (ColumnType){.type = (ScalarType)(column->type - 1), .components = column->components};
    memcpy(type->name, name, length);
    return check_known_type(type, error);
}

static bool set_column(const Call *call) {
    const Writing *writing = call->arguments;
    Cloud *cloud = &writing->handle->cloud;
    NoniusColumn column;
    ColumnType type;
    if (!STRUCT_TAKE(NoniusColumn, &column, writing->column, call->error) ||
        !take_type(writing->name, &column, &type, call->error) || !check_memory(call, column.memory)) {
        return false;
    }
    if (!column.data && cloud->count > 0) {
        return FAIL_USAGE(call->error, "a column's data is NULL");
    }
    /* The source may be the very column that is replaced, or its host copy, so those go last. */
    Column *replaced = find_column(cloud, type.name);
    const size_t bytes = cloud->count * column_bytes(&type);
    void *data = replaced ? device_alloc(cloud->device, bytes) : cloud_add_column(cloud, &type, call->error);
    if (!device_check(cloud->device, call->error) || !data) {
        return false;
    }
    (column.memory == NONIUS_MEMORY_CUDA ? device_copy : device_upload)(cloud->device, data, column.data,
                                                                        bytes);
    if (replaced) {
        device_free(cloud->device, replaced->data);
        *replaced = (Column){type, data};
    }
    cloud_forget_host_copies(writing->handle);
    return device_finish(cloud->device, call->error);
}

NoniusStatus nonius_cloud_set_column(NoniusCloud *cloud, const char *name, const NoniusColumn *column) {
    REQUIRE(cloud);
    REQUIRE(name);
    REQUIRE(column);
    return context_call(cloud->context, CALL_QUIET, set_column, &(Writing){cloud, name, .column = column});
}

static bool set_triangles(const Call *call) {
    const Writing *writing = call->arguments;
    Cloud *cloud = &writing->handle->cloud;
    const size_t count = writing->triangle_count;
    for (size_t i = 0; i < 3 * count; i++) {
        if (writing->corners[i] >= cloud->count) {
            return FAIL_USAGE(call->error, "triangle %zu has the corner %u, but the cloud has %u points",
                              i / 3, writing->corners[i], cloud->count);
        }
    }
    Triangle *triangles = count > 0 ? device_alloc(cloud->device, count * sizeof *triangles) : NULL;
    device_upload(cloud->device, triangles, writing->corners, count * sizeof *triangles);
    if (!device_finish(cloud->device, call->error)) {
        device_free(cloud->device, triangles);
        return false;
    }
    cloud_forget_host_copies(writing->handle);
    device_free(cloud->device, cloud->triangles);
    cloud->triangles = triangles;
    cloud->triangle_count = writing->triangle_count;
    return true;
}

NoniusStatus nonius_cloud_set_triangles(NoniusCloud *cloud, const uint32_t *corners,
                                        uint32_t triangle_count) {
    REQUIRE(cloud);
    if (triangle_count > 0) {
        REQUIRE(corners);
    }
    Writing writing = {cloud, .corners = corners, .triangle_count = triangle_count};
    return context_call(cloud->context, CALL_QUIET, set_triangles, &writing);
}
