#include "pointcloud/align/evidence.h"
#include "pointcloud/align/fit.h"

enum {
    DEFAULT_ITERATIONS = 40,
    OVERLAP_SAMPLES = 16384,
};

static Mat6 prior_about_middle(const PoseInformation *prior, const AlignView *moving) {
    Mat6 information;
    memcpy(information.at, prior->at, sizeof information.at);
    const Mat6 adjoint =
        motion_adjoint((Pose){mat3d_identity(), view_pivot(moving)}, 1.0, moving->surface.radius);
    return information_through(&information, &adjoint);
}

bool align_icp(const AlignView *fixed, const AlignView *moving, Pose start, const IcpSettings *settings,
               IcpResult *result, Error *error) {
    const IcpSettings given = settings ? *settings : (IcpSettings){0};
    Device *device = fixed->memory.device;
    const double reach =
        given.reach > 0.0 ? given.reach : ROUGH_WIDTH * MIN(fixed->surface.radius, moving->surface.radius);
    Fit fit = fit_of(contact_of(fixed, moving, start, views_sign(fixed, moving), UINT32_MAX), reach);
    if (given.prior) {
        fit.prior = prior_about_middle(given.prior, moving);
    }
    if (given.never_stops_early) {
        fit.active = fit.contact.samples;
    }
    if (!fits_run(device, &fit, 1, given.iterations ? given.iterations : DEFAULT_ITERATIONS,
                  given.never_stops_early ? STEP_ALWAYS : STEP_UNTIL_DONE, error)) {
        return false;
    }
    *result = fit_result(&fit, fixed, moving);
    fit.contact.samples = MIN(fit.contact.samples, OVERLAP_SAMPLES);
    Tally tally;
    if (!contacts_tally(device, &fit.contact, 1, 1.0f, &tally, error)) {
        return false;
    }
    result->overlap = tally_overlap(&tally);
    result->rms = tally_rms(&tally, &fit.contact);
    return true;
}
