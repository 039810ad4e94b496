/* Decides which frames are fit to be tracked. */
#pragma once

#include "vio/tracker/tracker.h"
#include "vio/tracker/tracks.h"

typedef struct {
    float brightest;     /* Of all tiles so far. It tells how many of 16 bits the camera uses. */
    Tile *last_tiles;    /* Of the frame before, whatever became of it. */
    Tile *earlier_tiles; /* Of the frame that the tracks stand in, */
    bool has_earlier;    /* if there is one. */
    uint32_t repeats;
    bool missed_last;
    double striped_s; /* From that frame to the last one that was widely striped. */

    /* Stripes that last are followed, but not reported, until they prove to belong to the scene. */
    bool is_on_probation;
    float suspect_grain;
} Judge;

/* A frame that the flow has collected. */
typedef struct {
    const Flow *flow;
    const TrackingLens *lens;
    const CameraStep *step;
    const Tracks *tracks;
    uint32_t corner_count;
    bool has_turned; /* Since the frame before, by more than a gyro's bias. */
} Evidence;

typedef enum {
    TRACKS_WAIT, /* In the earlier frame. */
    TRACKS_MOVE,
    TRACKS_RESTART,
} TrackFate;

typedef struct {
    FrameVerdict verdict;
    TrackFate fate;
} Ruling;

/* After a failure it must still be freed. */
bool judge_create(Judge *judge, const FrameLayout *layout, Error *error);
void judge_free(Judge *judge);

/* One 8-bit grey value, in the camera's own. Call it first for each frame. */
float judge_grey_value(Judge *judge, const Flow *flow);
Ruling judge_frame(Judge *judge, const Evidence *evidence);
