#include "app/tracking/simulate_motion.h"

#include "app/tracking/walk.h"
#include "base/output_folder.h"
#include "base/platform.h"
#include "base/words.h"

#include <inttypes.h>

const char *const TRACKING_LENS_NAMES[] = {"radial-tangential", "equidistant", NULL};

static const double USUAL_SECONDS = 10.0;
static const Size USUAL_SIZE = {752, 480};

static bool find_route(const char *name, RouteKind *kind) {
    for (*kind = 0; ROUTE_NAMES[*kind]; (*kind)++) {
        if (word_is(name, ROUTE_NAMES[*kind])) {
            return true;
        }
    }
    *kind = ROUTE_HANDHELD;
    return false;
}

bool motion_settings_check(const MotionSettings *settings, Error *error) {
    const MotionSettings usual = MOTION_DEFAULTS;
    RouteKind kind;
    if (!settings->route) {
        return (isnan(settings->seconds) && settings->rate_hz == usual.rate_hz &&
                settings->lens == usual.lens && settings->exposure_swing == 0.0f &&
                settings->fringe_every == 0 && settings->stamp_delay_ms == 0.0) ||
               FAIL_USAGE(error,
                          "--seconds, --rate, --lens, --exposure-swing, --fringe-every and --stamp-delay "
                          "are for a moving scanner: add --motion handheld");
    }
    return find_route(settings->route, &kind) || strchr(path_name(settings->route), '.') ||
           FAIL_USAGE(
               error,
               "there is no motion \"%s\"; choose handheld, still, start, stop or turn, or give a file "
               "of poses",
               settings->route);
}

bool simulate_motion(Job *job, const MotionSettings *settings, Size size, float noise, uint32_t seed,
                     Error *error) {
    OutputFolder folder;
    if (!output_folder_open(&folder, job->request->output, "simulate", error)) {
        return false;
    }
    const double start_ms = platform_clock_ms();
    RouteKind kind;
    const bool is_built_in = find_route(settings->route, &kind);
    size = size.width > 0 ? size : USUAL_SIZE;
    WalkSettings walk = walk_settings(kind, isnan(settings->seconds) ? USUAL_SECONDS : settings->seconds,
                                      size.width, size.height);
    walk.lens = wide_lens(size.width, size.height, settings->lens == DISTORTION_EQUIDISTANT);
    walk.imu = simulated_imu(seed);
    walk.frame_rate_hz = settings->rate_hz;
    walk.stamp_delay_s = 1e-3 * settings->stamp_delay_ms;
    walk.noise = noise;
    walk.exposure_swing = settings->exposure_swing;
    walk.fringe_every = settings->fringe_every;
    walk.seed = seed;

    SampledPoses samples = {0};
    bool done = is_built_in || walk_follow_file(&walk, settings->route, &samples, error);
    walk.route.duration_s = fmin(walk.route.duration_s, settings->seconds);
    done = done && walk_record(&walk, folder.aside.text, error);
    walk_free_poses(&samples);

    timeline_add_since(&job->report->timeline, "simulate", start_ms);
    report_number(job->report, "frames", (double)walk_frame_count(&walk));
    report_number(job->report, "seconds", walk.route.duration_s);
    report_line(job->report, "%s: %" PRIu64 " frames of %ux%u in %g s, with an IMU and the true path",
                job->request->output, walk_frame_count(&walk), size.width, size.height,
                walk.route.duration_s);
    return output_folder_close(&folder, done, error);
}
