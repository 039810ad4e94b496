#include "vio/mounting/stages.h"

/* The refinement moves the time offset by far less. */
static const int64_t MARGIN_NS = 20000000;

/* Past these, an error would move a shot by about a millimetre, or spoil the odometry. */
static const double MAX_ROTATION_SIGMA_RAD = 0.3 * PI / 180.0;
static const double MAX_TRANSLATION_SIGMA_M = 0.004;
static const double MAX_TIME_SIGMA_S = 0.001;
static const double MAX_MISFIT = 3.0;
static const double MAX_SCALE_ERROR = 0.03;

static bool has_enough(const Waving *waving, const char *where, Error *error) {
    return (waving->view_count >= MIN_BOARD_VIEWS && waving->sample_count >= 2) ||
           FAIL(error, "the whole board is seen in %zu frames%s, but at least %d are needed",
                waving->view_count, where, MIN_BOARD_VIEWS);
}

static Waving within_samples(const Waving *waving, double offset_s) {
    const int64_t offset_ns = llround(1e9 * offset_s);
    const int64_t first_ns = waving->samples[0].time_ns - offset_ns + MARGIN_NS;
    const int64_t last_ns = waving->samples[waving->sample_count - 1].time_ns - offset_ns - MARGIN_NS;
    Waving part = *waving;
    while (part.view_count > 0 && part.views[0].time_ns < first_ns) {
        part.views++;
        part.view_count--;
    }
    while (part.view_count > 0 && part.views[part.view_count - 1].time_ns > last_ns) {
        part.view_count--;
    }
    return part;
}

static double largest(Vec3d v, char *axis) {
    const double most = MAX(v.x, MAX(v.y, v.z));
    *axis = (char)(most == v.x ? 'x' : most == v.y ? 'y' : 'z');
    return most;
}

static bool is_determined(const Mounting *mounting, Warnings *warnings) {
    char turn_axis;
    char shift_axis;
    const double turn_rad = largest(mounting->rotation_sigma_rad, &turn_axis);
    const double shift_m = largest(mounting->translation_sigma_m, &shift_axis);
    const bool has_turn = turn_rad <= MAX_ROTATION_SIGMA_RAD;
    const bool has_shift = shift_m <= MAX_TRANSLATION_SIGMA_M;
    const bool has_time = mounting->time_sigma_s <= MAX_TIME_SIGMA_S;
    if (!has_turn) {
        warnings_add(warnings,
                     "the motion leaves the rotation about the IMU's %c in doubt by %.2g degrees; turn the "
                     "scanner more about the other two axes",
                     turn_axis, turn_rad * 180.0 / PI);
    }
    if (!has_shift) {
        warnings_add(warnings,
                     "the motion leaves the camera's place along the IMU's %c in doubt by %.0f mm; turn the "
                     "scanner farther and more briskly about the other two axes",
                     shift_axis, 1e3 * shift_m);
    }
    if (!has_time) {
        warnings_add(warnings,
                     "the motion leaves the time offset in doubt by %.1f ms; change direction more briskly",
                     1e3 * mounting->time_sigma_s);
    }
    return has_turn && has_shift && has_time;
}

static void warn_of_misfit(const Mounting *mounting, Warnings *warnings) {
    if (mounting->misfit > MAX_MISFIT) {
        warnings_add(
            warnings,
            "the camera and the IMU disagree %.1f times as much as their noise explains; suspect a rolling "
            "shutter, a loose mount, the lens's calibration, or the IMU's axes, scales or stated noise",
            mounting->misfit);
    }
    if (fabs(mounting->board_scale - 1.0) > MAX(MAX_SCALE_ERROR, 3.0 * mounting->scale_sigma)) {
        warnings_add(warnings,
                     "by the accelerometer, the board has %.0f%% of its stated size; measure its pitch",
                     100.0 * mounting->board_scale);
    }
}

bool mounting_calibrate(const Waving *waving, Mounting *mounting, Warnings *warnings, Error *error) {
    if (!has_enough(waving, "", error) || !mounting_guess(waving, mounting, error)) {
        return false;
    }
    const Waving covered = within_samples(waving, mounting->time_offset_s);
    if (!has_enough(&covered, " while the IMU runs", error) || !mounting_refine(&covered, mounting, error)) {
        return false;
    }
    mounting->is_determined = is_determined(mounting, warnings);
    warn_of_misfit(mounting, warnings);
    return true;
}
