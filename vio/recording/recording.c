#include "vio/recording/recording.h"

#include "vio/recording/imu_file.h"
#include "vio/recording/layout.h"
#include "vio/recording/sensor_file.h"
#include "vio/recording/trajectory.h"

#include <inttypes.h>
#include <stdlib.h>

static const char *const FRAME_NAMES[] = {"filename", "file", "name", "image", NULL};
/* From 1 to 950 frames a second. */
static const RowFormat FRAME_FORMAT = {"frames", FRAME_NAMES, 0, 1.05e6, 1.04e9};

/* The samples begin this long before the first frame chosen: more than any offset between the clocks. */
static const int64_t LEAD_NS = 250000000;
/* Sensors are switched on and off one after the other; less than this between them is not worth a word. */
static const double MAX_UNCOVERED_S = 0.1;
/* If none of the first so many images can be read, the list does not belong to the folder. */
static const int MAX_UNREADABLE_AT_START = 20;

typedef struct {
    RecordingLayout layout;
    RecordingOptions options; /* Its paths are not used after opening. */
    SensorRig rig;
    Rows *frames;
    RowTally frame_tally;
    uint64_t frames_in_range; /* So far. */
    ImuFile imu;
    int64_t first_sample_ns;
    PoseStream truth;
    Pose body_from_imu;
} Recording;

static void close_recording(void *context) {
    Recording *recording = context;
    rows_close(recording->frames);
    imu_file_close(&recording->imu);
    pose_stream_close(&recording->truth);
    free(recording);
}

static const Row *next_chosen(Recording *recording) {
    const RecordingOptions *options = &recording->options;
    const double slack_s = 1e-4; /* Stamps jitter about the round times that people ask for. */
    for (const Row *row; (row = rows_next(recording->frames));) {
        const double time_s = seconds_between(recording->frame_tally.first_ns, row->time_ns);
        if (options->end_s > 0.0 && time_s > options->end_s + slack_s) {
            break;
        }
        if (time_s >= options->start_s - slack_s &&
            recording->frames_in_range++ % MAX(options->every, 1) == 0) {
            return row;
        }
    }
    return NULL;
}

static void rewind_frames(Recording *recording) {
    rows_rewind(recording->frames);
    recording->frames_in_range = 0;
}

static FeedOutcome next_frame(void *context, int64_t *time_ns, Image *image, Error *error) {
    Recording *recording = context;
    const Row *row = next_chosen(recording);
    if (!row) {
        return rows_check(recording->frames, error) ? FEED_ENDED : FEED_FAILED;
    }
    *time_ns = row->time_ns;
    char by_stamp[32];
    snprintf(by_stamp, sizeof by_stamp, "%" PRId64 ".png", row->time_ns);
    const Path path = path_join(recording->layout.images.text, row->name[0] ? row->name : by_stamp);
    if (!image_read(path.text, 0, image, error)) {
        return FEED_UNREADABLE;
    }
    const TrackingLens *lens = &recording->rig.lens;
    if (image->width == lens->width && image->height == lens->height) {
        return FEED_GIVEN;
    }
    error_set(error, ERROR_FAILED,
              "%s is %ux%u, but %s gives a resolution of %ux%u; use the calibration for this image size",
              path.text, image->width, image->height, recording->layout.camera_file.text, lens->width,
              lens->height);
    image_free(image);
    return FEED_FAILED;
}

static FeedOutcome next_sample(void *context, ImuSample *sample, Error *error) {
    Recording *recording = context;
    while (imu_file_next(&recording->imu, sample)) {
        if (sample->time_ns >= recording->first_sample_ns) {
            return FEED_GIVEN;
        }
    }
    return rows_check(recording->imu.rows, error) ? FEED_ENDED : FEED_FAILED;
}

static bool true_pose(void *context, int64_t time_ns, Pose *world_from_imu) {
    Recording *recording = context;
    Pose world_from_body;
    if (!pose_stream_at(&recording->truth, time_ns, &world_from_body)) {
        return false;
    }
    *world_from_imu = pose_multiply(world_from_body, recording->body_from_imu);
    return true;
}

static bool open_frames(Recording *recording, Warnings *warnings, Error *error) {
    const RecordingLayout *layout = &recording->layout;
    recording->frames = layout->frame_list.text[0]
                            ? rows_open(layout->frame_list.text, &FRAME_FORMAT, error)
                            : rows_open_folder(layout->images.text, &FRAME_FORMAT, error);
    if (!recording->frames) {
        return false;
    }
    while (rows_next(recording->frames)) {
    }
    recording->frame_tally = *rows_tally(recording->frames);
    return rows_judge(recording->frames, warnings, error);
}

static bool choose_frames(Recording *recording, Feed *feed, Error *error) {
    rewind_frames(recording);
    for (const Row *row; (row = next_chosen(recording)); feed->frame_count++) {
        feed->first_frame_ns = feed->frame_count == 0 ? row->time_ns : feed->first_frame_ns;
        feed->last_frame_ns = row->time_ns;
    }
    return feed->frame_count > 0 ||
           FAIL(error, "no frame lies in the time asked for: the recording is %.2f s long",
                seconds_between(recording->frame_tally.first_ns, recording->frame_tally.last_ns));
}

static bool check_clocks(Recording *recording, const Feed *feed, Warnings *warnings, Error *error) {
    const RowTally *imu = &recording->imu.tally;
    const char *path = recording->layout.samples.text;
    if (recording->options.replaces_time_offset) {
        recording->rig.time_offset_s = recording->options.time_offset_s;
    }
    const int64_t offset_ns = llround(1e9 * recording->rig.time_offset_s);
    const int64_t first_ns = feed->first_frame_ns + offset_ns;
    const int64_t last_ns = feed->last_frame_ns + offset_ns;
    if (imu->last_ns <= first_ns || imu->first_ns >= last_ns) {
        return FAIL(
            error,
            "%s: its samples, from %s to %s s, do not overlap the frames, from %s to %s s; both must be "
            "stamped by one clock",
            path, stamp_in_seconds(imu->first_ns).text, stamp_in_seconds(imu->last_ns).text,
            stamp_in_seconds(first_ns).text, stamp_in_seconds(last_ns).text);
    }
    if (seconds_between(first_ns, imu->first_ns) > MAX_UNCOVERED_S) {
        warnings_add(warnings, "%s: the IMU starts %.2f s after the first frame", path,
                     seconds_between(first_ns, imu->first_ns));
    }
    if (seconds_between(imu->last_ns, last_ns) > MAX_UNCOVERED_S) {
        warnings_add(warnings, "%s: the IMU ends %.2f s before the last frame", path,
                     seconds_between(imu->last_ns, last_ns));
    }
    recording->first_sample_ns = first_ns - LEAD_NS;
    return true;
}

static bool check_first_image(Recording *recording, Error *error) {
    rewind_frames(recording);
    FeedOutcome outcome = FEED_UNREADABLE;
    for (int i = 0; outcome == FEED_UNREADABLE && i < MAX_UNREADABLE_AT_START; i++) {
        int64_t time_ns;
        Image image = {0};
        Error cause = {0};
        outcome = next_frame(recording, &time_ns, &image, &cause);
        *error = i == 0 || outcome == FEED_FAILED ? cause : *error;
        image_free(&image);
    }
    rewind_frames(recording);
    return outcome == FEED_GIVEN;
}

/* The recording's own ground truth is only a bonus. */
static bool open_truth(Recording *recording, Warnings *warnings, Error *error) {
    const char *given = recording->options.truth_file;
    const char *path = given ? given : recording->layout.truth.text;
    if (!path[0] || pose_stream_open(&recording->truth, path, error)) {
        return true;
    }
    if (!given) {
        warnings_add(warnings, "the ground truth is not used: %s", error->message);
    }
    return !given;
}

static bool find_sensors(Recording *recording, const char *path, Error *error) {
    const RecordingOptions *options = &recording->options;
    RecordingLayout *layout = &recording->layout;
    if (options->rig) {
        recording->rig = *options->rig;
        recording->body_from_imu.rotation = mat3d_identity();
        return layout_find(path, options->camera_file, "", layout, error);
    }
    return layout_find(path, options->camera_file, options->imu_file, layout, error) &&
           sensor_files_read(layout->camera_file.text, layout->imu_file.text, &recording->rig,
                             &recording->body_from_imu, error);
}

bool recording_open(const char *path, const RecordingOptions *options, Feed *feed, RecordingSurvey *survey,
                    Warnings *warnings, Error *error) {
    *feed = (Feed){0};
    Recording *recording = calloc(1, sizeof *recording);
    if (!recording) {
        return FAIL_MEMORY(error);
    }
    recording->options = *options;
    *feed = (Feed){
        .context = recording, .next_frame = next_frame, .next_sample = next_sample, .close = close_recording};
    const RecordingLayout *layout = &recording->layout;
    if (!find_sensors(recording, path, error) || !open_frames(recording, warnings, error) ||
        !choose_frames(recording, feed, error) ||
        !imu_file_open(&recording->imu, layout->samples.text, warnings, error) ||
        !check_clocks(recording, feed, warnings, error) || !check_first_image(recording, error) ||
        !open_truth(recording, warnings, error)) {
        feed_close(feed);
        return false;
    }
    feed->rig = recording->rig;
    feed->true_pose = recording->truth.rows ? true_pose : NULL;
    if (survey) {
        *survey = (RecordingSurvey){recording->frame_tally, recording->imu.tally};
    }
    return true;
}
