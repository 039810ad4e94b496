#include "vio/tracker/judge.h"

#include "vio/tracker/lighting.h"

#include <stdlib.h>

enum {
    MIN_CORNERS = 8, /* Of a frame that is not blank. */
    MIN_TRACKS_TO_JUDGE = 20,
    MAX_PASSED_REPEATS = 2,
    MIN_LASTING_FRAMES = 4,
};

static const float MIN_DEVIATION = 1.5f; /* Of a tile on the coarsest level, in 8-bit grey values. */
static const float MIN_FOUND_SHARE = 0.1f;
static const float MIN_WIDE_SHARE = 0.1f;
/* Tracks wait this long for widely striped frames to end, and for slighter signs of a pattern. */
static const double MAX_STRIPED_S = 0.8;
static const double MAX_DOUBTFUL_S = 0.3;
/* Fringes that shift over a texture can be followed from frame to frame too, but not for long. */
static const double MIN_LASTING_S = 0.4;
static const float MIN_LASTING_SHARE = 0.4f;
static const float MIN_KEPT_GRAIN = 0.6f;

bool judge_create(Judge *judge, const FrameLayout *layout, Error *error) {
    *judge = (Judge){
        .last_tiles = calloc(layout->tile_count, sizeof(Tile)),
        .earlier_tiles = calloc(layout->tile_count, sizeof(Tile)),
    };
    return (judge->last_tiles && judge->earlier_tiles) || FAIL_MEMORY(error);
}

void judge_free(Judge *judge) {
    free(judge->last_tiles);
    free(judge->earlier_tiles);
}

static float grey_value(const Judge *judge) {
    const uint32_t bits = bit_length((uint32_t)judge->brightest);
    return (float)(1u << (MAX(bits, 8) - 8));
}

float judge_grey_value(Judge *judge, const Flow *flow) {
    for (int32_t i = 0; i < flow->layout.tile_count; i++) {
        judge->brightest = MAX(judge->brightest, flow->tiles[i].mean);
    }
    return grey_value(judge);
}

/* Noise makes corners too, but it does not reach the coarsest level. */
static bool has_contrast(const Judge *judge, const Flow *flow) {
    float most = 0.0f;
    for (int32_t i = flow->layout.grids[STRIPE_LEVELS - 1].first; i < flow->layout.tile_count; i++) {
        most = MAX(most, flow->tiles[i].deviation);
    }
    return most >= MIN_DEVIATION * grey_value(judge);
}

/* A camera without noise, simulated or compressed, also repeats itself when it is truly still. */
static bool is_repeated(Judge *judge, const Evidence *evidence) {
    const size_t bytes = evidence->flow->layout.tile_count * sizeof(Tile);
    const bool is_same = memcmp(judge->last_tiles, evidence->flow->tiles, bytes) == 0;
    memcpy(judge->last_tiles, evidence->flow->tiles, bytes);
    judge->repeats = is_same ? judge->repeats + 1 : 0;
    return is_same && (judge->repeats <= MAX_PASSED_REPEATS || evidence->has_turned);
}

/* Whether the tracks should wait where they are for a pattern to end. If wide stripes outlast that, tracks
 * start on them, on probation. */
static bool awaits_pattern(Judge *judge, const Evidence *evidence) {
    const Flow *flow = evidence->flow;
    const double waited_s = evidence->step->seconds;
    const float striped =
        lighting_new_stripes(&flow->layout, judge->has_earlier ? judge->earlier_tiles : NULL, flow->tiles,
                             evidence->lens, evidence->step);
    if (striped >= MIN_WIDE_SHARE) {
        judge->striped_s = waited_s;
        const bool waits = judge->has_earlier && waited_s <= MAX_STRIPED_S;
        judge->is_on_probation = !waits;
        judge->suspect_grain = lighting_grain(&flow->layout, flow->tiles);
        return waits;
    }
    return waited_s <= MIN(judge->striped_s + MAX_DOUBTFUL_S, MAX_STRIPED_S) &&
           (striped > 0.0f || lighting_is_uneven(flow->results, evidence->tracks->count));
}

static bool tracks_last(const Evidence *evidence) {
    const Tracks *tracks = evidence->tracks;
    const double frames = MAX(MIN_LASTING_S / evidence->step->seconds, MIN_LASTING_FRAMES);
    uint32_t lasting = 0;
    for (uint32_t i = 0; i < tracks->count; i++) {
        lasting += tracks->tracks[i].feature.age + 0.5 >= frames;
    }
    return (float)lasting > MIN_LASTING_SHARE * (float)tracks->count;
}

/* It ends when the stripes go, or when tracks last on them as they would on blinds. */
static Ruling rule_on_probation(Judge *judge, const Evidence *evidence) {
    const Flow *flow = evidence->flow;
    const bool are_gone = lighting_grain(&flow->layout, flow->tiles) < MIN_KEPT_GRAIN * judge->suspect_grain;
    judge->is_on_probation = !are_gone && !tracks_last(evidence);
    return (Ruling){judge->is_on_probation ? FRAME_PATTERN : FRAME_TRACKED,
                    are_gone ? TRACKS_RESTART : TRACKS_MOVE};
}

static float found_share(const Evidence *evidence) {
    uint32_t found = 0;
    for (uint32_t i = 0; i < evidence->tracks->count; i++) {
        found += evidence->flow->results[i].is_found;
    }
    return (float)found / (float)MAX(evidence->tracks->count, 1);
}

static Ruling rule(Judge *judge, const Evidence *evidence) {
    const bool repeats = is_repeated(judge, evidence);
    if (!has_contrast(judge, evidence->flow)) {
        return (Ruling){FRAME_BLANK, TRACKS_WAIT};
    }
    if (repeats) {
        return (Ruling){FRAME_REPEATED, TRACKS_WAIT};
    }
    if (judge->is_on_probation) {
        return rule_on_probation(judge, evidence);
    }
    const bool waits = awaits_pattern(judge, evidence);
    if (waits || judge->is_on_probation) {
        return (Ruling){FRAME_PATTERN, waits ? TRACKS_WAIT : TRACKS_RESTART};
    }
    if (evidence->corner_count < MIN_CORNERS) {
        return (Ruling){FRAME_BLANK, TRACKS_WAIT};
    }
    judge->missed_last = !judge->missed_last && evidence->tracks->count >= MIN_TRACKS_TO_JUDGE &&
                         found_share(evidence) < MIN_FOUND_SHARE;
    return judge->missed_last ? (Ruling){FRAME_UNMATCHED, TRACKS_WAIT} : (Ruling){FRAME_TRACKED, TRACKS_MOVE};
}

Ruling judge_frame(Judge *judge, const Evidence *evidence) {
    const Ruling ruling = rule(judge, evidence);
    if (ruling.fate != TRACKS_WAIT) {
        memcpy(judge->earlier_tiles, evidence->flow->tiles, evidence->flow->layout.tile_count * sizeof(Tile));
        judge->has_earlier = true;
        judge->striped_s = 0.0;
    }
    return ruling;
}
