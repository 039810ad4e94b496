#include "app/job.h"
#include "app/pattern_settings.h"
#include "base/output_folder.h"
#include "base/parallel.h"
#include "scanner/capture/capture.h"
#include "scanner/capture/description.h"

typedef struct {
    const char *patterns;
    Axis axis;
    bool both_axes;
    Size projector;
    uint32_t format; /* An index into FORMATS. */
} PatternsSettings;

static const char *const FORMATS[] = {"png", "bmp", NULL};

static const PatternsSettings defaults = {.patterns = DEFAULT_PATTERNS, .projector = {1920, 1080}};

static const Parameter parameters[] = {
    PATTERNS_PARAMETER(PatternsSettings),
    {"axis", FIELD(PatternsSettings, axis), .choices = AXIS_NAMES,
     .help = "x codes the projector's columns, for a side-by-side rig; y its rows, for a stacked one."},
    {"both-axes", FIELD(PatternsSettings, both_axes),
     .help = "A white frame, then the set along x and along y: for calibrating the projector."},
    {"projector", FIELD(PatternsSettings, projector), .unit = "WxH", .min = 16, .max = 16384,
     .help = "The projector's own resolution."},
    {"format", FIELD(PatternsSettings, format), .choices = FORMATS,
     .help = "Of the images, which are 8-bit grey. The software of DLP projectors takes bmp."},
    {0},
};

typedef struct {
    Sequence sequence;
    const char *folder;
    const char *extension;
} Drawing;

static uint8_t grey_level(const Sequence *sequence, uint32_t frame, uint32_t x, uint32_t y) {
    return (uint8_t)lround(UINT8_MAX * sequence_brightness(sequence, frame, x, y));
}

/* A pattern varies along one axis only. */
static void draw(const Sequence *sequence, uint32_t frame, Image *image) {
    uint8_t *first_row = image->pixels;
    for (uint32_t x = 0; x < image->width; x++) {
        first_row[x] = grey_level(sequence, frame, x, 0);
    }
    for (uint32_t y = 1; y < image->height; y++) {
        uint8_t *row = first_row + (size_t)y * image->width;
        if (sequence_group_of(sequence, frame)->axis == AXIS_X) {
            memcpy(row, first_row, image->width);
        } else {
            memset(row, grey_level(sequence, frame, 0, y), image->width);
        }
    }
}

static bool write_pattern(const void *context, uint32_t frame, Error *error) {
    const Drawing *drawing = context;
    const Sequence *sequence = &drawing->sequence;
    Image image = {sequence->projector_width, sequence->projector_height, .channels = 1, .type = SAMPLE_U8};
    if (!image_allocate(&image, error)) {
        return false;
    }
    draw(sequence, frame, &image);
    const Path name = description_frame_name(sequence->frame_count, frame, drawing->extension);
    const bool written = image_write(path_join(drawing->folder, name.text).text, &image, error);
    image_free(&image);
    return written;
}

static bool choose_sequence(const PatternsSettings *settings, Sequence *sequence, Error *error) {
    return settings->both_axes
               ? patterns_for_calibration(settings->patterns, settings->projector, sequence, error)
               : patterns_to_sequence(settings->patterns, settings->axis, settings->projector, sequence,
                                      error);
}

static bool run(Job *job, const void *raw_settings, Error *error) {
    const PatternsSettings *settings = raw_settings;
    const double start_ms = platform_clock_ms();
    OutputFolder output;
    Drawing drawing = {.folder = output.aside.text, .extension = FORMATS[settings->format]};
    if (!choose_sequence(settings, &drawing.sequence, error) ||
        !output_folder_open(&output, job->request->output, "patterns", error)) {
        return false;
    }
    const uint32_t frames = drawing.sequence.frame_count;
    const bool written =
        run_in_parallel(frames, write_pattern, &drawing, error) &&
        description_write(drawing.folder, &drawing.sequence, settings->both_axes ? 1 : MAX_CAMERAS, error);
    if (!output_folder_close(&output, written, error)) {
        return false;
    }
    timeline_add_since(&job->report->timeline, "write", start_ms);
    report_number(job->report, "frames", frames);
    report_line(job->report, "%u patterns of %ux%u, and a %s to go with the frames that you record", frames,
                settings->projector.width, settings->projector.height, CAPTURE_FILE_NAME);
    return true;
}

const Operation patterns_operation = {
    .name = "patterns",
    .topic = TOPIC_SCANNING,
    .summary = "Write a set of patterns as images for a projector.",
    .details =
        "Show the images in the order of their names, pixel for pixel, and record one frame of each. The "
        "capture.yaml beside them describes the set: edit its calibration and cameras to name your "
        "files.\n\n"
        "JSON: frames.",
    .example = "patterns --projector 1280x720 -o patterns",
    .output = OUTPUT_OWN,
    .output_name = "FOLDER",
    .parameters = parameters,
    DEFAULTS(defaults),
    .run = run,
};
