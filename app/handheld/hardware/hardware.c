/* Merges what the IMU's, the tracking camera's and the scanner's threads bring into one stream. */
#include "app/handheld/hardware.h"

#include "app/handheld/hardware/fitness.h"
#include "app/handheld/hardware/lookout.h"
#include "app/handheld/hardware/shooter.h"
#include "vio/serial/serial_imu.h"

#include <inttypes.h>
#include <stdlib.h>

static const double IDLE_MS = 30.0;

typedef struct {
    ScannerSetup setup;
    Warnings *warnings;
    int64_t frame_offset_ns, shot_offset_ns;
    Desk desk;
    Shooter shooter;
    Lookout lookout;
    SerialImu *imu;

    int64_t sampled_ns; /* Of the last sample that was given. */
    Image lent;         /* The last frame that was. */
} Hardware;

static void warn_of_losses(Hardware *hardware) {
    const ImuTally tally = serial_imu_tally(hardware->imu);
    const Desk *desk = &hardware->desk;
    Warnings *warnings = hardware->warnings;
    /* The first line is usually joined in its middle. */
    if (tally.missing > 0 || tally.damaged > 1) {
        warnings_add(warnings,
                     "%" PRIu64 " of the IMU's %" PRIu64 " samples are missing, and %" PRIu64
                     " damaged lines were passed over",
                     tally.missing, tally.samples + tally.missing, tally.damaged);
    }
    if (tally.restarts > 0) {
        warnings_add(warnings, "the IMU's clock started anew %" PRIu64 " times; check its power",
                     tally.restarts);
    }
    if (desk->incomplete > 0) {
        warnings_add(warnings, "%" PRIu64 " tracking frames were damaged on the way", desk->incomplete);
    }
    if (desk->overrun > 0) {
        warnings_add(warnings, "%" PRIu64 " tracking frames came faster than they were used; lower rate_hz",
                     desk->overrun);
    }
}

static void close_hardware(void *context) {
    Hardware *hardware = context;
    desk_lock(&hardware->desk);
    hardware->desk.is_closing = true;
    desk_unlock(&hardware->desk);
    lookout_close(&hardware->lookout);
    shooter_close(&hardware->shooter);
    if (hardware->imu) {
        warn_of_losses(hardware);
    }
    serial_imu_close(hardware->imu);
    image_free(&hardware->lent);
    desk_close(&hardware->desk);
    free(hardware);
}

/* Under the lock: the earlier of the next frame and the shot, once the samples have reached it. */
static void take_from_desk(Hardware *hardware, SourceEvent *event) {
    Desk *desk = &hardware->desk;
    const Shooter *shooter = &hardware->shooter;
    const StampedFrame *frame = &desk->frames[desk->taken % QUEUED_FRAMES];
    const int64_t frame_ns =
        desk->taken < desk->filled ? frame->time_ns + hardware->frame_offset_ns : INT64_MAX;
    const int64_t shot_ns =
        desk->order == ORDER_READY
            ? shooter->stamps_ns[capture_frame_count(&shooter->model) - 1] + hardware->shot_offset_ns
            : INT64_MAX;
    if (desk->order == ORDER_SPOILT) {
        desk->order = ORDER_NONE;
        event->kind = SOURCE_SHOT_FAILED;
        warnings_add(hardware->warnings, "a shot failed: %s", desk->spoilt.message);
    } else if (shot_ns <= MIN(frame_ns, hardware->sampled_ns)) {
        desk->order = ORDER_NONE;
        desk->is_shot_lent = true;
        *event = (SourceEvent){SOURCE_SHOT, .shot = scanner_capture(shooter->scanner),
                               .stamps_ns = shooter->stamps_ns};
    } else if (frame_ns <= hardware->sampled_ns) {
        desk->taken++;
        hardware->lent = frame->image;
        *event = (SourceEvent){SOURCE_FRAME, .frame_ns = frame->time_ns, .frame = &hardware->lent};
    }
}

static bool next_event(void *context, SourceEvent *event, Error *error) {
    Hardware *hardware = context;
    Desk *desk = &hardware->desk;
    *event = (SourceEvent){.kind = SOURCE_IDLE};
    image_free(&hardware->lent);
    desk_lock(desk);
    desk->is_shot_lent = false;
    take_from_desk(hardware, event);
    const bool has_failed = event->kind == SOURCE_IDLE && desk->failure.kind;
    if (has_failed) {
        *error = desk->failure;
    }
    desk_unlock(desk);
    if (has_failed || event->kind != SOURCE_IDLE) {
        return !has_failed;
    }
    const ImuOutcome outcome = serial_imu_next(hardware->imu, IDLE_MS, &event->sample, error);
    if (outcome == IMU_SAMPLE) {
        event->kind = SOURCE_SAMPLE;
        hardware->sampled_ns = event->sample.time_ns;
    }
    return outcome != IMU_FAILED;
}

static void request_shot(void *context) {
    Desk *desk = &((Hardware *)context)->desk;
    desk_lock(desk);
    desk->order = ORDER_PLACED;
    desk_unlock(desk);
}

static bool check_frames(const Hardware *hardware, const HandheldRig *rig, Error *error) {
    const Camera *camera = hardware->lookout.camera;
    const Image *own = &hardware->shooter.model.frames[0][0].image;
    return rig_fits_frames(&hardware->setup, rig, camera ? camera->mode.region.width : own->width,
                           camera ? camera->mode.region.height : own->height, error);
}

/* Without a rig, only what tracks. */
static bool open_parts(Hardware *hardware, Device *device, const HandheldRig *rig, Error *error) {
    const ScannerSetup *setup = &hardware->setup;
    const bool is_separate = setup->handheld.camera.name[0];
    if (is_separate && !lookout_open(&hardware->lookout, &hardware->desk, setup, error)) {
        return false;
    }
    hardware->imu =
        serial_imu_open(setup->handheld.imu_port, setup->handheld.imu_baud, setup->timeout_s, error);
    return hardware->imu &&
           ((is_separate && !rig) ||
            shooter_open(&hardware->shooter, &hardware->desk, setup, device, error)) &&
           (!rig || check_frames(hardware, rig, error)) &&
           (!is_separate || lookout_start(&hardware->lookout, rig ? rig->sensors.time_offset_s : 0.0, error));
}

static bool connect_to(Device *device, const ScannerSetup *setup, const HandheldRig *rig,
                       HandheldSource *source, Warnings *warnings, Error *error) {
    Hardware *hardware = calloc(1, sizeof *hardware);
    if (!hardware) {
        return FAIL_MEMORY(error);
    }
    hardware->setup = *setup;
    hardware->sampled_ns = INT64_MIN;
    desk_open(&hardware->desk);
    if (!open_parts(hardware, device, rig, error)) {
        error->kind = error->kind == ERROR_USAGE ? ERROR_FAILED : error->kind; /* The mistake is in a file. */
        close_hardware(hardware);
        return false;
    }
    /* The run's time starts now, not while the scanner was being opened. */
    while (serial_imu_next(hardware->imu, 0.0, &(ImuSample){0}, &(Error){0}) == IMU_SAMPLE) {
    }
    hardware->warnings = warnings;
    *source = (HandheldSource){.is_simulated = hardware->shooter.own_device != NULL,
                               .context = hardware,
                               .next = next_event,
                               .close = close_hardware};
    if (rig) {
        hardware->frame_offset_ns = llround(1e9 * rig->sensors.time_offset_s);
        hardware->shot_offset_ns = llround(1e9 * rig->shot_offset_s);
        source->rig = *rig;
        source->model = &hardware->shooter.model;
        source->request_shot = request_shot;
    }
    return true;
}

bool handheld_connect(Device *device, const ScannerSetup *setup, HandheldSource *source, Warnings *warnings,
                      Error *error) {
    HandheldRig rig;
    *source = (HandheldSource){0};
    return setup_can_be_carried(setup, &rig, error) &&
           connect_to(device, setup, &rig, source, warnings, error);
}

bool handheld_connect_sensors(Device *device, const ScannerSetup *setup, HandheldSource *source,
                              Warnings *warnings, Error *error) {
    *source = (HandheldSource){0};
    return setup_can_track(setup, error) && connect_to(device, setup, NULL, source, warnings, error);
}
