/* Plays a recording through odometry, on a thread and a device of its own. The window's thread makes all
 * these calls. */
#pragma once

#include "app/request.h"
#include "app/studio/timing_report.h"
#include "pointcloud/color.h"
#include "vio/replay/replay.h"

enum {
    MAX_TRAIL = 2048
};

typedef enum {
    PLAYER_OPENING,
    PLAYER_RUNNING, /* Or paused. */
    PLAYER_ENDED,
    PLAYER_FAILED,
} PlayerPhase;

typedef struct {
    Vec3 position;
    Vec3 truth; /* In the ground truth's own frame, or NaN. */
    uint32_t restarts;
} TrailPoint;

typedef struct {
    uint64_t version; /* Of all of this. */
    PlayerPhase phase;
    Error failure;
    Warnings warnings;
    DeviceInfo device;

    double time_s, duration_s;
    ReplaySummary summary;
    Motion motion; /* At the newest frame, */
    FeatureFrame features;
    Vec2 earlier_pixels[MAX_FEATURES]; /* and where each of its features was in the one before. */
    uint32_t width, height;
    Color *picture; /* NULL before the first frame. */

    TrailPoint trail[MAX_TRAIL]; /* The whole path, thinned evenly to fit. */
    uint32_t trail_count;
    TimingReport timing; /* Its "scans" are frames. */
} PlayerView;

typedef struct Player Player;

/* An empty `path` plays a simulated walk. `wake` is called from the other thread when there is a new view. */
Player *player_open(const char *path, DeviceChoice device, void (*wake)(void *context), Error *error);
/* Accepts NULL. */
void player_close(Player *player);

/* The newest view, which lives until the next call. */
const PlayerView *player_update(Player *player);
/* Without `hurries` it keeps to the recording's own time. */
void player_set_pace(Player *player, bool is_paused, bool hurries);
/* Every pose so far, as a TUM file. */
bool player_export(Player *player, const char *path, Error *error);
