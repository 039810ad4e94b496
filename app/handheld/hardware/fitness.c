#include "app/handheld/hardware/fitness.h"

#include "app/handheld/rig_file.h"

#include <strings.h>

static bool is_watched_folder(const char *name) {
    return strncasecmp(name, FOLDER_CAMERA_PREFIX, strlen(FOLDER_CAMERA_PREFIX)) == 0;
}

bool setup_can_track(const ScannerSetup *setup, Error *error) {
    const HandheldSetup *handheld = &setup->handheld;
    const char *own_name = handheld->camera.name;
    if (!handheld->imu_port[0]) {
        return FAIL(error, "the set-up has no IMU; add a section such as `handheld: {imu: COM3}`");
    }
    for (int i = 0; i < setup->camera_count; i++) {
        if (strcmp(own_name, setup->cameras[i].name) == 0) {
            return FAIL(error,
                        "%s is one of the scanner's cameras; to track with the first, leave `camera` out of "
                        "`handheld`",
                        own_name);
        }
    }
    if (is_watched_folder(own_name[0] ? own_name : setup->cameras[0].name)) {
        return FAIL(error, "a watched folder cannot track: it does not tell when a picture was taken");
    }
    return own_name[0] || setup->projector.kind == PROJECTOR_DISPLAY || setup->trigger == TRIGGER_HARDWARE ||
           FAIL(error,
                "with stored patterns, the scanner's own camera can only track if the trigger is hardware");
}

static bool can_shoot(const ScannerSetup *setup, Error *error) {
    const bool is_simulated = setup_is_simulated(setup);
    const bool is_started =
        setup->projector.kind == PROJECTOR_DISPLAY || setup->trigger == TRIGGER_SOFTWARE ||
        (setup->trigger == TRIGGER_HARDWARE && (setup->projector.port[0] || is_simulated));
    if (!is_started || is_watched_folder(setup->cameras[0].name)) {
        return FAIL(error,
                    "handheld scanning must start each sequence itself; stored patterns need the software "
                    "trigger, or the hardware trigger with the projector's port and start");
    }
    return is_simulated || setup->calibration.text[0] ||
           FAIL(error, "the set-up names no calibration; make one with `nonius calibrate`");
}

bool setup_can_be_carried(const ScannerSetup *setup, HandheldRig *rig, Error *error) {
    const HandheldSetup *handheld = &setup->handheld;
    if (!setup_can_track(setup, error) || !can_shoot(setup, error)) {
        return false;
    }
    if (!handheld->rig.text[0]) {
        return FAIL(error,
                    "`handheld` names no rig; make one with `nonius record-imu` and `nonius calibrate-imu`, "
                    "or with `nonius import-kalibr`");
    }
    return handheld_rig_read(handheld->rig.text, rig, error) &&
           (rig->shares_camera == !handheld->camera.name[0] ||
            FAIL(error, "%s is for tracking with %s", handheld->rig.text,
                 rig->shares_camera ? "the scanner's own camera, but `handheld` names another"
                                    : "a separate camera, but `handheld` names none"));
}

bool rig_fits_frames(const ScannerSetup *setup, const HandheldRig *rig, uint32_t width, uint32_t height,
                     Error *error) {
    const TrackingLens *lens = &rig->sensors.lens;
    return (lens->width == width && lens->height == height) ||
           FAIL(error,
                "%s is a calibration for %ux%u pixels, but the tracking camera has %ux%u; calibrate as you "
                "scan",
                setup->handheld.rig.text, lens->width, lens->height, width, height);
}
