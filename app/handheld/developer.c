#include "app/handheld/developer.h"

#include "app/handheld/trim.h"
#include "base/statistics.h"
#include "scanner/moving/steady.h"

#include <stdlib.h>

/* Of SCAN_PROBES: 2% of the view. */
enum {
    LEAST_PROBES = 46
};

struct Developer {
    Reconstructor *reconstructor;
    ScanSettings settings;
    LightFan light;
    double depth_mm;
    LitPoint probes[SCAN_PROBES];
    uint32_t probe_count;
};

/* Lenses that look the same way are given a scene at three baselines. */
static double working_depth_mm(const Rig *rig) {
    const Pose second = pose_inverse(rig->second_from_first);
    const Vec3d axis = mat3d_apply(second.rotation, vec3d(0, 0, 1));
    const Vec3d from = second.translation;
    const double along = -(from.x * axis.x + from.y * axis.y) / (axis.x * axis.x + axis.y * axis.y);
    const double depth = from.z + along * axis.z;
    const double baseline = vec3d_length(from);
    return depth > baseline / 2.0 && depth < 10.0 * baseline ? depth : 3.0 * baseline;
}

Developer *developer_create(Device *device, const Capture *model, const ScanSettings *settings,
                            Error *error) {
    Developer *developer = calloc(1, sizeof *developer);
    if (!developer) {
        (void)FAIL_MEMORY(error);
        return NULL;
    }
    developer->reconstructor = reconstructor_create(device, model, error);
    if (!developer->reconstructor) {
        free(developer);
        return NULL;
    }
    developer->settings = *settings;
    developer->light = light_fan_start(&model->rig, &developer->reconstructor->decoders[0].code);
    developer->depth_mm = working_depth_mm(&model->rig);
    /* Points that are less certain than they are far apart would only leave crumbs in the model. */
    const float spacing_mm = (float)(developer->depth_mm / model->rig.first.fx);
    developer->settings.max_sigma_mm = MIN(settings->max_sigma_mm, spacing_mm);
    return developer;
}

void developer_destroy(Developer *developer) {
    if (developer) {
        reconstructor_free(developer->reconstructor);
        free(developer);
    }
}

double developer_depth_mm(const Developer *developer) {
    return developer->depth_mm;
}

const LitPoint *developer_probes(const Developer *developer, uint32_t *count) {
    *count = developer->probe_count;
    return developer->probes;
}

/* The part is likelier in the middle of the view than the table is, so the depth comes from there if it can.
 */
static void learn(Developer *developer) {
    const float middle_slope = 0.1f;
    double depths[SCAN_PROBES];
    size_t count = 0;
    for (int takes_all = 0; takes_all <= 1 && count < LEAST_PROBES; takes_all++) {
        count = 0;
        for (uint32_t i = 0; i < developer->probe_count; i++) {
            const Vec3 point = developer->probes[i].point;
            depths[count] = point.z;
            count += takes_all || hypotf(point.x, point.y) < middle_slope * point.z;
        }
    }
    developer->depth_mm = quantile(depths, count, 0.5);
    light_fan_learn(&developer->light, developer->probes, developer->probe_count);
}

static bool reconstruct(Developer *developer, const Pose *moved_from_still, Cloud *cloud, Error *error) {
    Reconstructor *reconstructor = developer->reconstructor;
    const ScanMotion motion = {moved_from_still, developer->depth_mm, &developer->light};
    if (moved_from_still && developer->light.is_known
            ? !reconstructor_run_steadied(reconstructor, &motion, &developer->settings, cloud, error)
            : !reconstructor_run(reconstructor, &developer->settings, cloud, error)) {
        return false;
    }
    trim_outlines(cloud);
    developer->probe_count = reconstructor_probe(reconstructor, cloud, developer->probes);
    const bool done = device_check(reconstructor->device, error);
    if (done && developer->probe_count >= LEAST_PROBES) {
        learn(developer);
    } else {
        cloud_free(cloud);
    }
    return done;
}

bool developer_run(Developer *developer, const Capture *shot, const Pose *moved_from_still, Cloud *cloud,
                   Error *error) {
    const double most_depth_change = 0.15;
    const bool knew_light = developer->light.is_known;
    const double assumed_mm = developer->depth_mm;
    reconstructor_put_capture(developer->reconstructor, shot);
    if (!reconstruct(developer, moved_from_still, cloud, error)) {
        return false;
    }
    const bool knows_better =
        developer->light.is_known &&
        (!knew_light || fabs(developer->depth_mm / assumed_mm - 1.0) > most_depth_change);
    if (!moved_from_still || !knows_better) {
        return true;
    }
    cloud_free(cloud);
    return reconstruct(developer, moved_from_still, cloud, error);
}
