/* Visual-inertial odometry, fed by the caller. */
#include "app/sdk/context.h"
#include "app/sdk/values.h"
#include "vio/odometry.h"
#include "vio/recording/plausible.h"
#include "vio/recording/sensor_file.h"

_Static_assert((int)NONIUS_LENS_EQUIDISTANT == DISTORTION_EQUIDISTANT &&
                   (int)NONIUS_TRACKING_GOOD == TRACKING_GOOD &&
                   (int)NONIUS_TRACKING_COASTING == TRACKING_COASTING &&
                   (int)NONIUS_TRACKING_LOST == TRACKING_LOST,
               "the public enums are numbered as vio's");

struct NoniusTracker {
    NoniusContext *context;
    Odometry *odometry;
    Motion newest;
};

static void empty_tracker(void *untyped) {
    odometry_destroy(((NoniusTracker *)untyped)->odometry);
}

void nonius_tracker_destroy(NoniusTracker *tracker) {
    if (tracker) {
        context_destroy_handle(tracker->context, empty_tracker, tracker);
    }
}

typedef struct {
    const char *camera_file, *imu_file;
    NoniusTrackerSettings *settings;
} Loading;

static bool load_settings(const Call *call) {
    const Loading *loading = call->arguments;
    SensorRig rig;
    if (!sensor_files_read(loading->camera_file, loading->imu_file, &rig, NULL, call->error)) {
        return false;
    }
    NoniusTrackerSettings settings = {
        .lens_model = (NoniusLensModel)rig.lens.distortion,
        .width = rig.lens.width,
        .height = rig.lens.height,
        .fx = rig.lens.fx,
        .fy = rig.lens.fy,
        .cx = rig.lens.cx,
        .cy = rig.lens.cy,
        .time_offset_s = rig.time_offset_s,
        .gyro_noise = rig.imu_noise.gyro_noise,
        .gyro_walk = rig.imu_noise.gyro_walk,
        .accel_noise = rig.imu_noise.accel_noise,
        .accel_walk = rig.imu_noise.accel_walk,
    };
    memcpy(settings.distortion, rig.lens.terms, sizeof settings.distortion);
    pose_give(rig.imu_from_camera, settings.imu_from_camera);
    return STRUCT_GIVE(NoniusTrackerSettings, &settings, loading->settings, call->error);
}

NoniusStatus nonius_tracker_settings_load(NoniusContext *context, const char *camera_file,
                                          const char *imu_file, NoniusTrackerSettings *settings) {
    REQUIRE(context);
    REQUIRE(camera_file);
    REQUIRE(imu_file);
    REQUIRE(settings);
    return context_call(context, CALL_QUIET, load_settings, &(Loading){camera_file, imu_file, settings});
}

static bool take_rig(const NoniusTrackerSettings *settings, SensorRig *rig, Error *error) {
    if (settings->lens_model != NONIUS_LENS_RADIAL_TANGENTIAL &&
        settings->lens_model != NONIUS_LENS_EQUIDISTANT) {
        return FAIL_USAGE(error, "%d is no NoniusLensModel", (int)settings->lens_model);
    }
    *rig = (SensorRig){
        .lens = {settings->width, settings->height, settings->fx, settings->fy, settings->cx, settings->cy,
                 .distortion = (Distortion)settings->lens_model},
        .imu_noise = {settings->gyro_noise, settings->gyro_walk, settings->accel_noise, settings->accel_walk},
        .time_offset_s = settings->time_offset_s,
    };
    memcpy(rig->lens.terms, settings->distortion, sizeof rig->lens.terms);
    const double densities[] = {settings->gyro_noise, settings->gyro_walk, settings->accel_noise,
                                settings->accel_walk};
    for (size_t i = 0; i < COUNT_OF(densities); i++) {
        if (!(densities[i] > 0.0 && densities[i] <= 1.0)) {
            return FAIL(error,
                        "gyro_noise, gyro_walk, accel_noise and accel_walk must be above 0 and at most 1, "
                        "in SI units");
        }
    }
    return (fabs(rig->time_offset_s) <= 1.0 ||
            FAIL(error, "time_offset_s must be in seconds, and within 1")) &&
           lens_is_plausible(&rig->lens, error) &&
           (mounting_from_matrix(settings->imu_from_camera, &rig->imu_from_camera, error) ||
            FAIL_IN(error, "imu_from_camera"));
}

static void keep_motion(void *handle, const FeatureFrame *frame, const Motion *motion) {
    (void)frame;
    ((NoniusTracker *)handle)->newest = *motion;
}

typedef struct {
    const NoniusTrackerSettings *settings;
    NoniusTracker **handle;
} Creation;

static bool create(const Call *call) {
    const Creation *creation = call->arguments;
    NoniusTrackerSettings given;
    SensorRig rig;
    if (!STRUCT_TAKE(NoniusTrackerSettings, &given, creation->settings, call->error) ||
        !take_rig(&given, &rig, call->error)) {
        call->error->kind = ERROR_USAGE;
        return false;
    }
    NoniusTracker *handle = context_create_handle(call, sizeof *handle);
    if (!handle) {
        return false;
    }
    OdometrySettings settings = DEFAULT_ODOMETRY;
    settings.features = given.feature_count > 0 ? given.feature_count : settings.features;
    settings.estimator.estimates_extrinsics = given.refine_imu_from_camera != 0;
    settings.overlaps = false; /* A live caller wants this frame's pose, not the one before. */
    settings.on_frame = keep_motion;
    settings.context = handle;
    handle->context = call->context;
    handle->odometry = odometry_create(call->context->device, &rig, &settings, call->error);
    if (!handle->odometry) {
        context_drop_handle(call->context, handle);
        return false;
    }
    *creation->handle = handle;
    return true;
}

NoniusStatus nonius_tracker_create(NoniusContext *context, const NoniusTrackerSettings *settings,
                                   NoniusTracker **tracker) {
    REQUIRE(tracker);
    *tracker = NULL;
    REQUIRE(context);
    REQUIRE(settings);
    return context_call(context, CALL_QUIET, create, &(Creation){settings, tracker});
}

typedef struct {
    NoniusTracker *handle;
    ImuSample sample;
} Sampling;

static bool add_imu(const Call *call) {
    const Sampling *sampling = call->arguments;
    if (!isfinite(vec3d_length(sampling->sample.gyro_rad_s) + vec3d_length(sampling->sample.accel_m_s2))) {
        return FAIL(call->error, "an IMU sample is not finite");
    }
    odometry_add_imu(sampling->handle->odometry, &sampling->sample);
    return true;
}

NoniusStatus nonius_tracker_add_imu(NoniusTracker *tracker, int64_t time_ns, const double gyro_rad_s[3],
                                    const double accel_m_s2[3]) {
    REQUIRE(tracker);
    REQUIRE(gyro_rad_s);
    REQUIRE(accel_m_s2);
    const ImuSample sample = {time_ns, vec3d(gyro_rad_s[0], gyro_rad_s[1], gyro_rad_s[2]),
                              vec3d(accel_m_s2[0], accel_m_s2[1], accel_m_s2[2])};
    return context_call(tracker->context, CALL_QUIET, add_imu, &(Sampling){tracker, sample});
}

static bool give_motion(const Motion *motion, NoniusPose *theirs, Error *error) {
    NoniusPose pose = {.state = (NoniusTrackingState)motion->state,
                       .time_ns = motion->time_ns,
                       .restarts = motion->restarts};
    if (motion_has_pose(motion)) {
        pose_give(motion->world_from_imu, pose.world_from_imu);
        memcpy(pose.velocity_m_s, &motion->velocity_m_s, sizeof pose.velocity_m_s);
        memcpy(pose.covariance, motion->covariance, sizeof pose.covariance);
    }
    return STRUCT_GIVE(NoniusPose, &pose, theirs, error);
}

typedef struct {
    const NoniusTracker *handle;
    int64_t time_ns;
    const NoniusImage *image;
    NoniusPose *pose;
} Instant;

static bool add_frame(const Call *call) {
    const Instant *instant = call->arguments;
    const NoniusTracker *handle = instant->handle;
    ImageView view;
    /* The pose's size is checked before the frame is used up. */
    if ((instant->pose && !give_motion(&handle->newest, instant->pose, call->error)) ||
        !image_take(instant->image, &view, call->error)) {
        return false;
    }
    Image image = view.format;
    image.pixels = device_alloc(call->context->cpu, image_bytes(&image));
    if (!device_check(call->context->cpu, call->error)) {
        return false;
    }
    image_view_copy(&view, image.pixels);
    const bool added = odometry_add_frame(handle->odometry, instant->time_ns, &image, call->error);
    device_free(call->context->cpu, image.pixels);
    return added && (!instant->pose || give_motion(&handle->newest, instant->pose, call->error));
}

NoniusStatus nonius_tracker_add_frame(NoniusTracker *tracker, int64_t time_ns, const NoniusImage *image,
                                      NoniusPose *pose) {
    REQUIRE(tracker);
    REQUIRE(image);
    return context_call(tracker->context, CALL_QUIET, add_frame, &(Instant){tracker, time_ns, image, pose});
}

static bool predict(const Call *call) {
    const Instant *instant = call->arguments;
    const Motion motion = odometry_predict(instant->handle->odometry, instant->time_ns);
    return give_motion(&motion, instant->pose, call->error);
}

NoniusStatus nonius_tracker_predict(const NoniusTracker *tracker, int64_t time_ns, NoniusPose *pose) {
    REQUIRE(tracker);
    REQUIRE(pose);
    return context_call(tracker->context, CALL_QUIET, predict, &(Instant){tracker, time_ns, .pose = pose});
}
