/* A simulated walk with a tracking camera and an IMU: scanner/simulator/motion in the types of vio/.
 *
 *   WalkSettings settings = walk_settings(ROUTE_HANDHELD, 10.0, 752, 480);
 *   walk_feed(&settings, &feed, error);
 */
#pragma once

#include "scanner/simulator/motion/imu.h"
#include "scanner/simulator/motion/landmarks.h"
#include "scanner/simulator/motion/room_camera.h"
#include "vio/features.h"
#include "vio/motion.h"
#include "vio/recording/feed.h"

typedef struct {
    Route route;
    Room room;
    WideLens lens;
    Pose imu_from_camera;
    SimulatedImu imu;
    int64_t start_ns; /* The IMU's clock at the route's time 0, when the first frame is taken. */
    double frame_rate_hz;
    double stamp_delay_s;  /* Frames are stamped this late. The rig that is handed out does not tell. */
    float noise;           /* In grey levels. */
    float exposure_swing;  /* The exposure drifts and jumps by up to this share. */
    uint32_t fringe_every; /* The projector lights the last frame in each so many; 0 for none. */
    uint32_t seed;         /* Of the frames' noise. */
    /* May change a frame before it is rendered, from the thread that takes the frames. May be NULL. */
    void (*adjust_shot)(const void *context, uint64_t frame, RoomShot *shot);
    const void *adjust_context;
} WalkSettings;

/* In the furnished room, at 20 frames a second, with a radial-tangential lens and EuRoC's IMU. */
WalkSettings walk_settings(RouteKind route, double duration_s, uint32_t width, uint32_t height);

SensorRig walk_rig(const WalkSettings *settings);
uint64_t walk_frame_count(const WalkSettings *settings);
/* Without the biases. */
Motion walk_truth(const WalkSettings *settings, int64_t time_ns);

/* Renders each frame when it is asked for. It copies the settings, but not what they point to. */
bool walk_feed(const WalkSettings *settings, Feed *feed, Error *error);
/* Writes all of it into an existing folder, in EuRoC's layout, with ground truth. */
bool walk_record(const WalkSettings *settings, const char *folder, Error *error);

/* A frame's features, without rendering it. Ask for rising frames. */
void walk_features(const WalkSettings *settings, uint64_t frame, Landmarks *landmarks,
                   FeatureFrame *features);

/* Takes the route, its stamps and a hall around it from a file of poses, in TUM's or EuRoC's form. The caller
 * keeps `samples` while the settings are in use, and then calls walk_free_poses, whatever the outcome. */
bool walk_follow_file(WalkSettings *settings, const char *path, SampledPoses *samples, Error *error);
void walk_free_poses(SampledPoses *samples);
