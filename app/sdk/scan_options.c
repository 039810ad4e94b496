#include "app/sdk/scan_options.h"

#include "app/cli/arguments.h"
#include "app/sdk/cloud_handle.h"

enum {
    MAX_WORDS = 64
};

static bool take_options(const Request *request, ScanOptions *options, Error *error) {
    const ReconstructSettings *settings = request->steps[0].settings;
    if (request->step_count > 1 || request->input_count > 0 || request->output ||
        request->device != CHOOSE_AUTO || settings->calibration || settings->image != SCAN_IMAGE_DEPTH) {
        return FAIL_USAGE(error, "a scan's options take no input, -o, --device, --calibration, --image or "
                                 "\"then\"; give its cloud to nonius_run or nonius_cloud_save");
    }
    *options = (ScanOptions){settings->organized, settings->scan};
    return check_scan_settings(&options->scan, error);
}

bool scan_options_parse(const char *const *words, ScanOptions *options, Error *error) {
    const char *line[MAX_WORDS + 1] = {reconstruct_operation.name};
    int count = 1;
    for (; words && *words; words++) {
        if (count > MAX_WORDS) {
            return FAIL_USAGE(error, "a scan's options are at most %d words, and then NULL", MAX_WORDS);
        }
        line[count++] = *words;
    }
    Request request;
    const bool parsed =
        arguments_read(count, line, &request, error) && take_options(&request, options, error);
    arguments_free(&request);
    return parsed;
}

bool scan_hand_over(const Call *call, const ScanOptions *options, const Diagnosis *diagnosis, Cloud *cloud,
                    NoniusCloud **handle) {
    report_scan(call->report, diagnosis, cloud);
    if (!options->organized && !compact_scan(cloud, call->error)) {
        cloud_free(cloud);
        return false;
    }
    return cloud_hand_over(call, cloud, handle);
}
