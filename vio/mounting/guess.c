/* The camera's rates of turn are the gyro's, turned, shifted by its bias, and late. So each time offset in
 * turn gets a rigid fit between the two, and the closest wins. */
#include "base/quaternion.h"
#include "base/statistics.h"
#include "vio/mounting/stages.h"
#include "vio/recording/stamp.h"
#include "vio/replay/path_error.h"

#include <stdlib.h>

static const int64_t OFFSET_STEP_NS = 4000000;
/* Of a pair of views: long enough to rise above their noise, and short enough for turns to add as vectors. */
static const double MIN_PAIR_S = 0.09;
static const double MAX_PAIR_S = 0.3;
static const size_t MIN_PAIRS = 15;
/* The RMS rate about its mean, below which the camera's noise would decide. */
static const double MIN_RATE_RAD_S = 0.05;
/* The share of that which a fit may leave unexplained. */
static const double MAX_UNEXPLAINED = 0.5;
static const double MAX_SCALE_ERROR = 0.2;
static const double OUTLIER_MEDIANS = 5.0;

typedef struct {
    int64_t start_ns, end_ns;
    Vec3d rate; /* The camera's mean. */
} Pair;

typedef struct {
    const Waving *waving;
    Vec3d *angles; /* The gyro's integral up to each sample. */
    Pair *pairs;
    double *misses; /* Room for a number for each. */
    size_t pair_count;
} Rates;

typedef struct {
    int64_t offset_ns;
    double unexplained; /* At the best scale, so that wrong units still fit. */
    double rate_rad_s;
    PathError fit;
} Match;

static Vec3d angle_at(const Rates *rates, int64_t time_ns) {
    const ImuSample *samples = rates->waving->samples;
    size_t low = 0;
    for (size_t high = rates->waving->sample_count - 1; high - low > 1;) {
        const size_t middle = (low + high) / 2;
        *(samples[middle].time_ns <= time_ns ? &low : &high) = middle;
    }
    const double share =
        (double)(time_ns - samples[low].time_ns) / (double)(samples[low + 1].time_ns - samples[low].time_ns);
    return vec3d_add_scaled(rates->angles[low], vec3d_sub(rates->angles[low + 1], rates->angles[low]),
                            CLAMP(share, 0.0, 1.0));
}

static Vec3d gyro_rate(const Rates *rates, const Pair *pair, int64_t offset_ns) {
    const Vec3d turn =
        vec3d_sub(angle_at(rates, pair->end_ns + offset_ns), angle_at(rates, pair->start_ns + offset_ns));
    return vec3d_scale(turn, 1.0 / seconds_between(pair->start_ns, pair->end_ns));
}

static void gather(Rates *rates) {
    const Waving *waving = rates->waving;
    for (size_t i = 1; i < waving->sample_count; i++) {
        const ImuSample *sample = &waving->samples[i];
        rates->angles[i] =
            vec3d_add_scaled(rates->angles[i - 1], vec3d_add(sample[-1].gyro_rad_s, sample->gyro_rad_s),
                             0.5 * seconds_between(sample[-1].time_ns, sample->time_ns));
    }
    const BoardView *end = waving->views + waving->view_count;
    for (const BoardView *from = waving->views, *to = from; to < end;) {
        const double span_s = seconds_between(from->time_ns, to->time_ns);
        if (span_s < MIN_PAIR_S) {
            to++;
            continue;
        }
        if (span_s <= MAX_PAIR_S) {
            const Mat3d turn = mat3d_multiply(from->camera_from_board.rotation,
                                              mat3d_transpose(to->camera_from_board.rotation));
            rates->pairs[rates->pair_count++] =
                (Pair){from->time_ns, to->time_ns, vec3d_scale(mat3d_axis_angle(turn), 1.0 / span_s)};
        }
        from++;
    }
}

static Match match_at(const Rates *rates, int64_t offset_ns, double gyro_sign) {
    PathSums sums = {0};
    for (const Pair *pair = rates->pairs; pair < rates->pairs + rates->pair_count; pair++) {
        path_sums_add(&sums, pair->rate, vec3d_scale(gyro_rate(rates, pair, offset_ns), gyro_sign));
    }
    const PathError fit = path_error(&sums);
    const double explained = fit.scale * fit.scale * sums.spread / sums.true_spread;
    return (Match){offset_ns, isfinite(explained) ? sqrt(MAX(1.0 - explained, 0.0)) : 1.0,
                   sqrt(sums.spread / (double)sums.count), fit};
}

static Match best_match(const Rates *rates, double gyro_sign) {
    const int64_t reach_ns = llround(1e9 * MAX_SOUGHT_OFFSET_S);
    Match best = match_at(rates, 0, gyro_sign);
    for (int64_t offset_ns = -reach_ns; offset_ns <= reach_ns; offset_ns += OFFSET_STEP_NS) {
        const Match match = match_at(rates, offset_ns, gyro_sign);
        best = match.unexplained < best.unexplained ? match : best;
    }
    return best;
}

/* No fit is needed to tell a view that leaps: the sizes of the two rates disagree. */
static void drop_leaps(Rates *rates) {
    for (size_t i = 0; i < rates->pair_count; i++) {
        rates->misses[i] = vec3d_length(rates->pairs[i].rate);
    }
    const double limit = OUTLIER_MEDIANS * quantile(rates->misses, rates->pair_count, 0.8);
    size_t kept = 0;
    for (size_t i = 0; i < rates->pair_count; i++) {
        rates->pairs[kept] = rates->pairs[i];
        kept += vec3d_length(rates->pairs[i].rate) <= limit;
    }
    rates->pair_count = kept;
}

static double miss_of(const Rates *rates, const Match *match, const Pair *pair) {
    const Vec3d expected = pose_apply(match->fit.truth_from_estimate, pair->rate);
    return vec3d_length(vec3d_sub(gyro_rate(rates, pair, match->offset_ns), expected));
}

static void drop_outliers(Rates *rates, const Match *match) {
    for (size_t i = 0; i < rates->pair_count; i++) {
        rates->misses[i] = miss_of(rates, match, &rates->pairs[i]);
    }
    const double limit = OUTLIER_MEDIANS * quantile(rates->misses, rates->pair_count, 0.5);
    size_t kept = 0;
    for (size_t i = 0; i < rates->pair_count; i++) {
        rates->pairs[kept] = rates->pairs[i];
        kept += miss_of(rates, match, &rates->pairs[i]) <= limit;
    }
    rates->pair_count = kept;
}

static bool check_match(const Rates *rates, const Match *match, Error *error) {
    const double scale = match->fit.scale;
    if (match->rate_rad_s < MIN_RATE_RAD_S) {
        return FAIL(error, "the camera hardly turned; turn it to and fro about all three axes");
    }
    if (best_match(rates, -1.0).unexplained < 0.5 * match->unexplained) {
        return FAIL(error, "the gyro's axes are left-handed: one has the wrong sign, or two are swapped");
    }
    if (match->unexplained > MAX_UNEXPLAINED) {
        return FAIL(error,
                    "the gyro does not show the camera's turns at any time offset within %g s; the board "
                    "must stand still, and the IMU be fixed to the camera",
                    MAX_SOUGHT_OFFSET_S);
    }
    return fabs(scale - 1.0) <= MAX_SCALE_ERROR || FAIL(error,
                                                        "the gyro reads %.3g times the camera's turns; it "
                                                        "must give rad/s, at the range that it is set to",
                                                        scale);
}

static bool guess(Rates *rates, Mounting *mounting, Error *error) {
    gather(rates);
    if (rates->pair_count < MIN_PAIRS) {
        return FAIL(
            error,
            "the board is too seldom seen twice within %g s; keep all of it in view, move more slowly, "
            "or shorten the exposure",
            MAX_PAIR_S);
    }
    drop_leaps(rates);
    Match match = best_match(rates, 1.0);
    drop_outliers(rates, &match);
    match = best_match(rates, 1.0);
    *mounting = (Mounting){.imu_from_camera.rotation = match.fit.truth_from_estimate.rotation,
                           .time_offset_s = 1e-9 * (double)match.offset_ns,
                           .board_scale = 1.0,
                           .gyro_bias = match.fit.truth_from_estimate.translation};
    return check_match(rates, &match, error);
}

bool mounting_guess(const Waving *waving, Mounting *mounting, Error *error) {
    Rates rates = {waving, calloc(waving->sample_count, sizeof(Vec3d)),
                   calloc(waving->view_count, sizeof(Pair)), calloc(waving->view_count, sizeof(double)), 0};
    const bool done =
        rates.angles && rates.pairs && rates.misses ? guess(&rates, mounting, error) : FAIL_MEMORY(error);
    free(rates.angles);
    free(rates.pairs);
    free(rates.misses);
    return done;
}
