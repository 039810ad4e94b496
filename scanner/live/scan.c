/* From a scanner's frames to a cloud. */
#include "scanner/live/state.h"

typedef struct {
    const Capture *capture;
    Reconstructor *reconstructor;
    const ScanSettings *settings;
    Cloud *cloud;
    bool has_cloud;
    Error error; /* Unless it has. */
} Delivery;

static void put_frame(void *context, int camera, uint32_t frame) {
    const Delivery *delivery = context;
    reconstructor_put_from(delivery->reconstructor, delivery->capture, camera, frame);
}

/* A GPU works on the cloud while the host makes its last checks. */
static void reconstruct(void *context) {
    Delivery *delivery = context;
    cloud_free(delivery->cloud);
    delivery->has_cloud =
        reconstructor_run(delivery->reconstructor, delivery->settings, delivery->cloud, &delivery->error);
}

bool scanner_scan(Scanner *scanner, Reconstructor *reconstructor, const ScanSettings *settings, Cloud *cloud,
                  Diagnosis *diagnosis, Warnings *warnings, Error *error) {
    *cloud = (Cloud){0};
    Delivery delivery = {&scanner->capture, reconstructor, settings, .cloud = cloud};
    bool done = scanner_take(scanner, &(ScanListener){put_frame, reconstruct, &delivery}, warnings, error);
    if (done && !delivery.has_cloud) {
        *error = delivery.error;
        done = false;
    }
    if (done && diagnosis) {
        device_stage(reconstructor->device, "diagnose");
        done = diagnose_scan(&scanner->capture, reconstructor, cloud, diagnosis, warnings, error);
        device_stage(reconstructor->device, NULL);
    }
    if (!done) {
        cloud_free(cloud);
    }
    return done;
}
