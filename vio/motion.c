#include "vio/motion.h"

const char *tracking_state_name(TrackingState state) {
    static const char *const NAMES[] = {"starting", "tracking", "coasting", "lost"};
    return NAMES[state];
}

bool motion_has_pose(const Motion *motion) {
    return motion->state == TRACKING_GOOD || motion->state == TRACKING_COASTING;
}
