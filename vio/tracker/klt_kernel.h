/* Pyramidal Lucas-Kanade tracking of one feature: forward, backward as a check, and against its anchor. */
#pragma once

#include "vio/tracker/anchor.h"

enum {
    MAX_KLT_STEPS = 8,
    NEAR_LEVEL = 2,   /* Where the first attempt begins, which trusts the prediction. */
    RETURN_LEVEL = 1, /* Where the way back begins. */
};

/* Positions are in the first level's pixels. */
typedef struct {
    Vec2 from;
    Vec2 guess;
    Mat2 turn;         /* How the camera's rotation warps the surroundings. */
    Mat2 anchor_shape; /* In the earlier image. */
    uint32_t anchor;
    uint32_t renews_anchor; /* From the earlier image. */
} KltJob;
ASSERT_SIZE(KltJob, 56);

typedef struct {
    uint32_t is_found;
    Vec2 to;
    float gain;        /* The ratios of the later patch's contrast */
    float brightening; /* and mean to the earlier one's. */
    Alignment anchored;
} KltResult;
ASSERT_SIZE(KltResult, 48);

typedef struct {
    Pyramid earlier, later;
    const KltJob *jobs;
    KltResult *results;
    Anchor *anchors;
} KltArgs;
ASSERT_SIZE(KltArgs, 264);

typedef struct {
    Vec2 centre;
    float correlation, gain, brightening;
} Match;

/* Whether the warp moves a patch's rim by so little that the quicker upright sampling will do. */
PORTABLE bool is_upright(Mat2 m) {
    const float max_change = 0.1f;
    return square(m.xx - 1.0f) + square(m.xy) + square(m.yx) + square(m.yy - 1.0f) < square(max_change);
}

PORTABLE Match match_on_level(const Level *source, const Level *target, Vec2 from, Vec2 guess, Mat2 turn,
                              float settled_px, const Patch *window) {
    /* Along a straight edge the slopes say nothing; this keeps the guess there. */
    const float damping = 1e-3f;
    Template sought;
    template_create(&sought, source, from, window);
    remove_lighting(&sought.slope_x, &sought, window);
    remove_lighting(&sought.slope_y, &sought, window);
    const float mixed = patch_dot(&sought.slope_x, &sought.slope_y);
    const Mat2 hessian = {patch_dot(&sought.slope_x, &sought.slope_x) + damping, mixed, mixed,
                          patch_dot(&sought.slope_y, &sought.slope_y) + damping};
    const Mat2 step_from_pull = mat2_multiply(turn, mat2_inverse(hessian));
    Likeness likeness = {0.0f, 0.0f, 0.0f};
    Vec2 last_step = vec2(0.0f, 0.0f);
    DO_NOT_UNROLL
    for (int32_t round = 0; round < MAX_KLT_STEPS; round++) {
        Patch seen;
        if (is_upright(turn)) {
            patch_sample(&seen, target, guess, 0, 0);
        } else {
            patch_sample_warped(&seen, target, guess, turn);
        }
        likeness = template_compare(&sought, &seen, window);
        const Vec2 pull = vec2(patch_dot(&sought.slope_x, &seen), patch_dot(&sought.slope_y, &seen));
        const Vec2 full = mat2_apply(step_from_pull, pull);
        /* Central differences understate fine slopes, so steps can overshoot and swing back. */
        const bool swings = full.x * last_step.x + full.y * last_step.y < 0.0f;
        const float scale = (swings ? 0.6f : 1.0f) * reciprocal(likeness.contrast);
        last_step = vec2(full.x * scale, full.y * scale);
        guess = vec2_sub(guess, last_step);
        if (vec2_length_squared(last_step) < square(settled_px)) {
            break;
        }
    }
    const Match match = {guess, likeness.correlation, likeness.contrast * reciprocal(sought.contrast),
                         likeness.brightness * reciprocal(sought.brightness + TINY)};
    return match;
}

PORTABLE Match match_down_from(int32_t top, const Pyramid *source, const Pyramid *target, Vec2 from,
                               Vec2 guess, Mat2 turn, const Patch *window) {
    const float min_coarse_correlation = 0.5f;
    const float coarse_settled_px = 0.15f;
    const float fine_settled_px = 0.05f;
    Match match = {guess, 0.0f, 1.0f, 1.0f};
    DO_NOT_UNROLL
    for (int32_t level = top; level >= 0; level--) {
        match = match_on_level(&source->levels[level], &target->levels[level], to_level(from, level),
                               to_level(guess, level), turn, level > 0 ? coarse_settled_px : fine_settled_px,
                               window);
        if (level == 0 || match.correlation > min_coarse_correlation) {
            guess = from_level(match.centre, level);
        }
    }
    return match;
}

PORTABLE bool is_in_view(const Level *level, Vec2 point) {
    const float rim = 7.0f;
    return point.x >= rim && point.y >= rim && point.x <= (float)(level->width - 1) - rim &&
           point.y <= (float)(level->height - 1) - rim;
}

/* Finds the feature, and then its way back. A correlation of 0 marks a failure. */
PORTABLE Match match_both_ways(const KltArgs *args, const KltJob *job, int32_t top, const Patch *window) {
    const float min_correlation = 0.8f;
    const float max_return_miss_px = 0.5f;
    Match forward = {job->guess, 0.0f, 1.0f, 1.0f};
    DO_NOT_UNROLL
    for (int32_t way = 0; way < 2; way++) {
        const bool is_back = way == 1;
        const Match match = match_down_from(
            is_back ? RETURN_LEVEL : top, is_back ? &args->later : &args->earlier,
            is_back ? &args->earlier : &args->later, is_back ? forward.centre : job->from,
            is_back ? job->from : job->guess, is_back ? mat2_inverse(job->turn) : job->turn, window);
        const bool holds =
            is_back ? vec2_length_squared(vec2_sub(match.centre, job->from)) < square(max_return_miss_px)
                    : match.correlation > min_correlation && is_in_view(&args->later.levels[0], match.centre);
        if (!holds) {
            forward.correlation = 0.0f;
            break;
        }
        forward = is_back ? forward : match;
    }
    return forward;
}

PORTABLE void klt_track(const KltArgs *args, uint32_t index) {
    const KltJob job = args->jobs[index];
    Patch window;
    window_create(&window);
    Match match = {job.guess, 0.0f, 1.0f, 1.0f};
    /* NaN marks a feature that the turn took far out of view. */
    const int32_t attempts = is_number(job.turn.xx + job.turn.yy) ? 2 : 0;
    DO_NOT_UNROLL
    for (int32_t attempt = 0; attempt < attempts; attempt++) {
        match = match_both_ways(args, &job, attempt == 0 ? NEAR_LEVEL : PYRAMID_LEVELS - 1, &window);
        if (match.correlation > 0.0f) {
            break;
        }
    }
    const Alignment predicted = {match.centre, mat2_multiply(job.turn, job.anchor_shape), 0.0f};
    KltResult result = {match.correlation > 0.0f, match.centre, match.gain, match.brightening, predicted};
    if (result.is_found) {
        Template sought;
        if (job.renews_anchor) {
            template_create(&sought, &args->earlier.levels[0], job.from, &window);
            anchor_store(&args->anchors[job.anchor], &sought);
        } else {
            anchor_load(&args->anchors[job.anchor], &sought);
        }
        result.anchored = anchor_align(&sought, &args->later.levels[0], predicted, &window);
    }
    if (leads_warp()) {
        args->results[index] = result;
    }
}
