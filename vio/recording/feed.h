/* Frames and IMU samples, each in rising time, from files or from a simulator. */
#pragma once

#include "base/image.h"
#include "vio/sensors.h"

typedef enum {
    FEED_GIVEN,
    FEED_UNREADABLE, /* Of a frame: its stamp is given, and the error says why there is no image. */
    FEED_ENDED,
    FEED_FAILED,
} FeedOutcome;

/* One thread may take the frames while another takes the samples. */
typedef struct {
    SensorRig rig;
    uint64_t frame_count;
    int64_t first_frame_ns, last_frame_ns;

    void *context;
    /* The caller frees the image, which has the lens's size. */
    FeedOutcome (*next_frame)(void *context, int64_t *time_ns, Image *image, Error *error);
    FeedOutcome (*next_sample)(void *context, ImuSample *sample, Error *error);
    /* Asked in rising time, by the thread that takes the samples. NULL, or false, where it is not known. */
    bool (*true_pose)(void *context, int64_t time_ns, Pose *world_from_imu);
    void (*close)(void *context);
} Feed;

/* Accepts a zeroed one. */
static inline void feed_close(Feed *feed) {
    if (feed->close) {
        feed->close(feed->context);
    }
    *feed = (Feed){0};
}
