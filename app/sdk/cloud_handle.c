/* Making, loading, saving and describing clouds. */
#include "app/sdk/cloud_handle.h"

#include "app/sdk/values.h"

void cloud_forget_host_copies(NoniusCloud *handle) {
    Device *cpu = handle->context->cpu;
    for (int i = 0; i < handle->cloud.column_count; i++) {
        device_free(cpu, handle->host_columns[i]);
        handle->host_columns[i] = NULL;
    }
    device_free(cpu, handle->host_triangles);
    handle->host_triangles = NULL;
}

static void empty_cloud(void *untyped) {
    NoniusCloud *handle = untyped;
    cloud_forget_host_copies(handle);
    cloud_free(&handle->cloud);
}

void nonius_cloud_destroy(NoniusCloud *cloud) {
    if (cloud) {
        context_destroy_handle(cloud->context, empty_cloud, cloud);
    }
}

bool cloud_hand_over(const Call *call, Cloud *cloud, NoniusCloud **handle) {
    Device *device = call->context->device;
    const bool is_whole = cloud_move(cloud, device, call->error) && device_finish(device, call->error);
    *handle = is_whole ? context_create_handle(call, sizeof **handle) : NULL;
    if (!*handle) {
        cloud_free(cloud);
        return false;
    }
    (*handle)->context = call->context;
    (*handle)->cloud = *cloud;
    *cloud = (Cloud){0};
    return true;
}

typedef struct {
    const NoniusCloudInfo *info;
    const float *positions;
    NoniusCloud **handle;
} Creation;

static bool take_info(const NoniusCloudInfo *theirs, NoniusCloudInfo *info, Pose *pose, Error *error) {
    if (!STRUCT_TAKE(NoniusCloudInfo, info, theirs, error)) {
        return false;
    }
    const uint64_t cells = (uint64_t)info->width * info->height;
    if ((info->width > 0 || info->height > 0) && (cells != info->point_count || cells == 0)) {
        return FAIL_USAGE(error, "%u points do not fill a grid of %ux%u", info->point_count, info->width,
                          info->height);
    }
    return (isfinite(info->origin[0] + info->origin[1] + info->origin[2]) ||
            FAIL_USAGE(error, "a cloud's origin must be finite")) &&
           pose_take("cloud_from_sensor", info->cloud_from_sensor, pose, error);
}

static bool create(const Call *call) {
    const Creation *creation = call->arguments;
    Device *device = call->context->device;
    NoniusCloudInfo info;
    Pose cloud_from_sensor;
    Cloud cloud;
    if (!take_info(creation->info, &info, &cloud_from_sensor, call->error) ||
        !cloud_create(&cloud, device, info.point_count, call->error)) {
        return false;
    }
    cloud.width = info.width;
    cloud.height = info.height;
    cloud.origin = vec3d(info.origin[0], info.origin[1], info.origin[2]);
    cloud.cloud_from_sensor = cloud_from_sensor;
    if (creation->positions) {
        device_upload(device, cloud_positions(&cloud), creation->positions, cloud.count * sizeof(Vec3));
    } else {
        const uint8_t nan_bytes = 0xFF;
        device_fill(device, cloud_positions(&cloud), nan_bytes, cloud.count * sizeof(Vec3));
    }
    return cloud_hand_over(call, &cloud, creation->handle);
}

NoniusStatus nonius_cloud_create(NoniusContext *context, const NoniusCloudInfo *info, const float *positions,
                                 NoniusCloud **cloud) {
    REQUIRE(cloud);
    *cloud = NULL;
    REQUIRE(context);
    REQUIRE(info);
    return context_call(context, CALL_QUIET, create, &(Creation){info, positions, cloud});
}

typedef struct {
    const char *path;
    const NoniusCloud *saved;
    NoniusCloud **loaded;
} Filing;

static bool load(const Call *call) {
    const Filing *filing = call->arguments;
    Job job = call_job(call, &(Request){0});
    return job_read_cloud(&job, filing->path, &job.cloud, call->error) &&
           cloud_hand_over(call, &job.cloud, filing->loaded);
}

NoniusStatus nonius_cloud_load(NoniusContext *context, const char *path, NoniusCloud **cloud) {
    REQUIRE(cloud);
    *cloud = NULL;
    REQUIRE(context);
    REQUIRE(path);
    return context_call(context, CALL_REPORTS, load, &(Filing){path, .loaded = cloud});
}

static bool save(const Call *call) {
    const Filing *filing = call->arguments;
    const Cloud *cloud = &filing->saved->cloud;
    const bool is_on_host = cloud->device == call->context->cpu;
    const double start_ms = platform_clock_ms();
    Cloud copy = {0};
    const bool saved = cloud_can_write(filing->path, ENCODING_BINARY, call->error) &&
                       (is_on_host || cloud_copy(&copy, cloud, call->context->cpu, call->error)) &&
                       cloud_write(filing->path, is_on_host ? cloud : &copy, ENCODING_BINARY,
                                   &call->report->warnings, call->error);
    cloud_free(&copy);
    timeline_add_since(&call->report->timeline, "write", start_ms);
    return saved;
}

NoniusStatus nonius_cloud_save(const NoniusCloud *cloud, const char *path) {
    REQUIRE(cloud);
    REQUIRE(path);
    return context_call(cloud->context, CALL_REPORTS, save, &(Filing){path, .saved = cloud});
}

typedef struct {
    const Cloud *cloud;
    NoniusCloudInfo *info;
} Description;

static bool describe(const Call *call) {
    const Description *description = call->arguments;
    const Cloud *cloud = description->cloud;
    NoniusCloudInfo info = {
        .point_count = cloud->count,
        .width = cloud->width,
        .height = cloud->height,
        .column_count = (uint32_t)cloud->column_count,
        .triangle_count = cloud->triangle_count,
        .origin = {cloud->origin.x, cloud->origin.y, cloud->origin.z},
    };
    pose_give(cloud->cloud_from_sensor, info.cloud_from_sensor);
    return STRUCT_GIVE(NoniusCloudInfo, &info, description->info, call->error);
}

NoniusStatus nonius_cloud_get_info(const NoniusCloud *cloud, NoniusCloudInfo *info) {
    REQUIRE(cloud);
    REQUIRE(info);
    return context_call(cloud->context, CALL_QUIET, describe, &(Description){&cloud->cloud, info});
}
