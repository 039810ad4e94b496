#include "app/job.h"
#include "app/reconstruct_settings.h"
#include "app/scan_steps.h"
#include "base/platform.h"
#include "scanner/diagnosis/diagnosis.h"
#include "scanner/scan_image.h"

static const ReconstructSettings defaults = {.scan = SCAN_DEFAULTS};

static const Parameter parameters[] = {
    {"calibration", FIELD(ReconstructSettings, calibration), .unit = "FILE",
     .help = "Use this calibration, not the one that the capture names."},
    {"image", FIELD(ReconstructSettings, image), .choices = SCAN_IMAGE_NAMES,
     .help = "What a .tif output holds, in floats on that grid."},
    SCAN_PARAMETERS(ReconstructSettings),
    {0},
};

/* One core's time for each pixel of each frame, measured on a stereo scan of 12 frames. */
static const double CPU_NS_PER_SAMPLE = 4.0;

static bool check(const void *untyped, Error *error) {
    return check_scan_settings(&((const ReconstructSettings *)untyped)->scan, error);
}

static bool choose_device(Job *job, const Capture *capture, Error *error) {
    double samples = 0.0;
    double points = 0.0;
    for (uint32_t frame = 0; frame < capture_frame_count(capture); frame++) {
        const Image *image = &capture->frames[0][frame].image;
        points = MAX(points, (double)image->width * image->height);
        samples += (double)image->width * image->height * capture->camera_count;
    }
    return job_choose_device(job, samples * CPU_NS_PER_SAMPLE * 1e-6, points, error);
}

static bool finish_cloud(Job *job, const Reconstructor *reconstructor, const ReconstructSettings *settings,
                         Error *error) {
    if (request_wants_own_format(job->request, &reconstruct_operation)) {
        device_stage(job->device, "write");
        if (!scan_image_write(job->request->output, settings->image, reconstructor, &job->cloud, error)) {
            return false;
        }
        report_line(job->report, "Wrote %s", job->request->output);
    } else if (!settings->organized) {
        return compact_scan(&job->cloud, error);
    }
    return true;
}

static bool reconstruct(Job *job, const Capture *capture, const ReconstructSettings *settings, Error *error) {
    Reconstructor *reconstructor = reconstructor_create(job->device, capture, error);
    if (!reconstructor) {
        return false;
    }
    Diagnosis diagnosis;
    bool done = reconstruct_and_diagnose(reconstructor, capture, &settings->scan, &job->cloud, &diagnosis,
                                         &job->report->warnings, error);
    if (done) {
        report_scan(job->report, &diagnosis, &job->cloud);
        done = finish_cloud(job, reconstructor, settings, error);
    }
    reconstructor_free(reconstructor);
    return done;
}

static bool run(Job *job, const void *untyped, Error *error) {
    const ReconstructSettings *settings = untyped;
    if (settings->image != SCAN_IMAGE_DEPTH &&
        !request_wants_own_format(job->request, &reconstruct_operation)) {
        return FAIL_USAGE(error, "--image needs an output that ends in .tif");
    }
    const double start_ms = platform_clock_ms();
    Capture capture;
    if (!capture_read(job->request->inputs[0], settings->calibration, &capture, &job->report->warnings,
                      error)) {
        return false;
    }
    timeline_add_since(&job->report->timeline, "read", start_ms);
    const bool done = choose_device(job, &capture, error) && reconstruct(job, &capture, settings, error);
    capture_free(&capture);
    return done;
}

const Operation reconstruct_operation = {
    .name = "reconstruct",
    .topic = TOPIC_SCANNING,
    .summary = "Turn a capture of fringes into a point cloud.",
    .details =
        "CAPTURE is a capture.yaml, or a folder that holds one. Points are in millimetres in the first "
        "camera's frame, each with a colour, a normal and a sigma: its standard uncertainty along the "
        "viewing ray. OUT is a cloud file, or a .tif image.\n\n"
        "JSON: points; width and height of the grid; median_sigma_mm; misalignment_px, between the cameras' "
        "views of the same marks, or null; missing, the pixels without a "
        "point by reason.",
    .example = "reconstruct capture -o part.ply",
    .input = INPUT_PATH,
    .input_name = "CAPTURE",
    .output = OUTPUT_CLOUD,
    .own_formats = (const char *const[]){".tif", ".tiff", NULL},
    .parameters = parameters,
    DEFAULTS(defaults),
    .check = check,
    .run = run,
};
