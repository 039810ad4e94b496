#include "pointcloud/align/slide.h"

#include "pointcloud/align/fit.h"

enum {
    PROBES = 4,
    PROBE_SAMPLES = 32768,
};

static const double PROBE_STEPS[PROBES] = {-2.0, -1.0, 1.0, 2.0};
/* In spacings. Nearer to the peak than that, the gaps between samples round it off. */
static const double LEAST_STEP = 4.0;

/* The shared area falls off in a straight line to each side of the true place, so that is where the two lines
 * meet. In steps; 0 if the areas show no such peak. */
static double peak_of(const Evidence probes[PROBES]) {
    const double rise = probes[1].agreeing_area - probes[0].agreeing_area;
    const double fall = probes[2].agreeing_area - probes[3].agreeing_area;
    const double gap = (probes[2].agreeing_area + fall) - (probes[1].agreeing_area + rise);
    return rise > 0.0 && fall > 0.0 && fabs(gap) < rise + fall ? gap / (rise + fall) : 0.0;
}

bool centre_slide(Device *device, Contact *contact, Vec3d direction, Error *error) {
    const double step = fmax(contact_grain(contact), LEAST_STEP * contact->fixed.spacing);
    Contact shifted[PROBES];
    for (int i = 0; i < PROBES; i++) {
        shifted[i] = contact_shifted(*contact, direction, PROBE_STEPS[i] * step);
        shifted[i].samples = MIN(contact->moving.used_count, PROBE_SAMPLES);
    }
    Evidence probes[PROBES];
    if (!contacts_weigh(device, shifted, PROBES, 1.0f, probes, error)) {
        return false;
    }
    *contact = contact_shifted(*contact, direction, peak_of(probes) * step);
    return true;
}
