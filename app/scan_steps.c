#include "app/scan_steps.h"

#include "pointcloud/select.h"

bool check_scan_settings(const ScanSettings *settings, Error *error) {
    return settings->min_depth_mm < settings->max_depth_mm ||
           FAIL_USAGE(error, "--min-depth must be less than --max-depth");
}

bool reconstruct_and_diagnose(Reconstructor *reconstructor, const Capture *capture,
                              const ScanSettings *settings, Cloud *cloud, Diagnosis *diagnosis,
                              Warnings *warnings, Error *error) {
    reconstructor_put_capture(reconstructor, capture);
    const bool made = reconstructor_run(reconstructor, settings, cloud, error);
    device_stage(reconstructor->device, "diagnose");
    return made && diagnose_scan(capture, reconstructor, cloud, diagnosis, warnings, error);
}

void report_scan(Report *report, const Diagnosis *diagnosis, const Cloud *cloud) {
    const uint32_t *pixels = diagnosis->pixels_by_reason;
    report_number(report, "points", pixels[REASON_NONE]);
    report_number(report, "width", cloud->width);
    report_number(report, "height", cloud->height);
    report_number(report, "median_sigma_mm", diagnosis->median_sigma_mm);
    report_number(report, "misalignment_px", diagnosis->misalignment_px);
    report_line(report, "%u points on %ux%u pixels, median sigma %.3f mm", pixels[REASON_NONE], cloud->width,
                cloud->height, diagnosis->median_sigma_mm);
    cJSON *missing_pixels = cJSON_CreateObject();
    for (int reason = REASON_NONE + 1; reason < REASON_COUNT; reason++) {
        cJSON_AddNumberToObject(missing_pixels, REASON_NAMES[reason], pixels[reason]);
        if (pixels[reason] > 0) {
            report_line(report, "  %9u %s", pixels[reason], REASON_NAMES[reason]);
        }
    }
    report_set(report, "missing", missing_pixels);
}

bool compact_scan(Cloud *cloud, Error *error) {
    device_stage(cloud->device, "compact");
    cloud_remove_column(cloud, REASON_COLUMN.name);
    return cloud_drop_missing(cloud, error);
}
