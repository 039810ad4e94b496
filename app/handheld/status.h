/* What a handheld run tells its operator. Lengths are millimetres. The model's frame is fixed by the first
 * shot: its z points up, and its origin is where that shot was aimed. */
#pragma once

#include "base/vector.h"

typedef enum {
    HANDHELD_STARTING, /* Odometry has no pose yet. */
    HANDHELD_TRACKING,
    HANDHELD_COASTING,   /* The tracking camera sees nothing; the pose is the IMU's, for a moment. */
    HANDHELD_LOST,       /* No pose. */
    HANDHELD_RECOVERING, /* Odometry runs again, and a shot must now be found on the model. */
} HandheldState;

typedef enum {
    SHOT_FUSED,
    SHOT_SPOILT,    /* The cameras or the projector failed to take it. */
    SHOT_UNTRACKED, /* The motion during it is not known. */
    SHOT_SHAKEN,    /* The scanner moved too far during it. */
    SHOT_EMPTY,     /* Next to nothing was in range. */
    SHOT_APART,     /* It shares too little with the model. */
    SHOT_MISFIT,    /* It contradicts the model. */
    SHOT_NOT_FOUND, /* While recovering: it fits the model nowhere, or in several places. */
    SHOT_VERDICTS,
} ShotVerdict;

typedef struct {
    ShotVerdict verdict;
    int64_t time_ns;         /* Of its middle, on the IMU's clock. */
    double motion_mm;        /* The farthest that the scanner moved from there, or saw the scene move. */
    Pose model_from_scanner; /* This and the rest are for a fused shot. */
    double correction_mm;    /* How far ICP moved its surface from where odometry put it. */
    double overlap, rms_mm;  /* With the model before it. */
    int slides;              /* Motions that its surface leaves open, and that odometry settled. */
    bool has_recovered;      /* It was found on the model with no pose to start from. */
} ShotRecord;

/* Where to point next. */
typedef struct {
    bool has_view; /* False before the first shot, and once no viewpoint would add much. */
    Pose model_from_scanner;
    Vec3d target;      /* The middle of the region that is being scanned, which that view looks at. */
    double gain_mm2;   /* About how much of the unseen it would show, */
    double unseen_mm2; /* of all that borders on the model in that region. */
} NextView;

typedef struct {
    HandheldState state;
    double seconds; /* Since the first sample. */
    bool has_pose;
    Pose model_from_scanner; /* The last known one, without `has_pose`. */

    double speed_mm_s; /* Of the scanner, or of the scene in its view if that is more. */
    double steadiness; /* From 0 to 1. At STEADY_ENOUGH the speed is at its limit. */
    bool is_steady;
    bool is_view_new; /* No fused shot was taken from about here. */
    bool is_shooting;

    uint32_t shots;                   /* Taken, whatever became of them: */
    uint32_t verdicts[SHOT_VERDICTS]; /* so many of each. */
    ShotRecord last_shot;
    uint32_t losses, recoveries;

    NextView next_view;
    uint32_t model_revision, unseen_revision; /* Each rises when that cloud changes. */
    bool has_ended;                           /* The source has no more. */
} HandheldStatus;

#define STEADY_ENOUGH 0.5

/* One lower-case word, as in JSON. */
const char *handheld_state_name(HandheldState state);
const char *shot_verdict_name(ShotVerdict verdict);
/* For the operator, without a full stop: why a shot was rejected, and what to do at this moment. */
const char *shot_verdict_reason(ShotVerdict verdict);
const char *handheld_advice(const HandheldStatus *status);
