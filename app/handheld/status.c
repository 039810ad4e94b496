#include "app/handheld/status.h"

static const struct {
    const char *name, *reason;
} VERDICTS[SHOT_VERDICTS] = {
    [SHOT_FUSED] = {"fused", "it is part of the model"},
    [SHOT_SPOILT] = {"spoilt", "the cameras or the projector failed to take it"},
    [SHOT_UNTRACKED] = {"untracked", "the motion during it is not known"},
    [SHOT_SHAKEN] = {"shaken", "the scanner moved too far during it"},
    [SHOT_EMPTY] = {"empty", "next to nothing was in range"},
    [SHOT_APART] = {"apart", "it shares too little with the model"},
    [SHOT_MISFIT] = {"misfit", "it contradicts the model"},
    [SHOT_NOT_FOUND] = {"not_found", "it fits the model nowhere, or in several places"},
};

const char *handheld_state_name(HandheldState state) {
    static const char *const NAMES[] = {"starting", "tracking", "coasting", "lost", "recovering"};
    return NAMES[state];
}

const char *shot_verdict_name(ShotVerdict verdict) {
    return VERDICTS[verdict].name;
}

const char *shot_verdict_reason(ShotVerdict verdict) {
    return VERDICTS[verdict].reason;
}

const char *handheld_advice(const HandheldStatus *status) {
    switch (status->state) {
    case HANDHELD_STARTING:
        return "Move the scanner gently from side to side";
    case HANDHELD_COASTING:
    case HANDHELD_LOST:
        return "Tracking is lost: give the tracking camera something to see";
    case HANDHELD_RECOVERING:
        return "Hold still on a distinctive place that is already scanned";
    case HANDHELD_TRACKING:
        break;
    }
    if (status->is_shooting) {
        return "Hold still";
    }
    if (status->last_shot.verdict == SHOT_APART) {
        return "Go back towards what is already scanned";
    }
    return status->is_view_new ? "Hold still to scan" : "Move on to a new view";
}
