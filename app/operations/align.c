#include "pointcloud/align/align.h"
#include "app/job.h"
#include "base/number.h"
#include "pointcloud/align/poses_file.h"
#include "pointcloud/merge.h"
#include "pointcloud/transform.h"

#include <stdlib.h>

enum {
    MAX_PICKED_PAIRS = 64
};

/* On one core: making a view, and its share of the search and the refinement. */
static const double CPU_MS_PER_VIEW = 500.0;

typedef struct {
    const char *poses;
    const char *save_poses;
    const char *fixed_points;
    const char *moving_points;
} Settings;

static const Settings defaults = {0};

static const Parameter parameters[] = {
    {"poses", FIELD(Settings, poses), .unit = "FILE",
     .help = "Rough poses to start from, in place of the search."},
    {"save-poses", FIELD(Settings, save_poses), .unit = "FILE",
     .help = "Write the poses found, for fuse --poses."},
    {"fixed-points", FIELD(Settings, fixed_points), .unit = "X,Y,Z,...",
     .help = "In place of the search, for two scans: three or more points on the fixed one."},
    {"moving-points", FIELD(Settings, moving_points), .unit = "X,Y,Z,...",
     .help = "The same places on the moving one, in the same order."},
    {0},
};

typedef struct {
    int count;
    const char *const *paths;
    AlignView *views[MAX_ALIGNED_VIEWS];
    Cloud *clouds; /* On the CPU. NULL unless they are to be merged. */
    Pose starts[MAX_ALIGNED_VIEWS];
} Inputs;

static bool parse_points(const char *flag, const char *text, Vec3d *points, int *count, Error *error) {
    const char *separators = ",; ";
    double numbers[3 * MAX_PICKED_PAIRS];
    size_t found = 0;
    while (*(text += strspn(text, separators))) {
        text = found < COUNT_OF(numbers) ? number_parse(text, &numbers[found]) : NULL;
        if (!text || !isfinite(numbers[found++]) || !strchr(separators, *text)) {
            return FAIL_USAGE(error, "--%s takes numbers between commas, for at most %d points", flag,
                              MAX_PICKED_PAIRS);
        }
    }
    memcpy(points, numbers, found * sizeof *numbers);
    *count = (int)found / 3;
    return found % 3 == 0 ||
           FAIL_USAGE(error, "--%s has %zu numbers; give X,Y,Z for each point", flag, found);
}

static bool pose_of_picks(const Settings *settings, Pose *pose, Error *error) {
    Vec3d fixed[MAX_PICKED_PAIRS];
    Vec3d moving[MAX_PICKED_PAIRS];
    int counts[2];
    const bool done = parse_points("fixed-points", settings->fixed_points, fixed, &counts[0], error) &&
                      parse_points("moving-points", settings->moving_points, moving, &counts[1], error) &&
                      (counts[0] == counts[1] ||
                       FAIL(error, "there are %d fixed points and %d moving ones; give them in pairs",
                            counts[0], counts[1])) &&
                      align_picked_points(fixed, moving, counts[0], pose, error);
    if (!done) {
        error->kind = ERROR_USAGE;
    }
    return done;
}

static bool check(const void *untyped, Error *error) {
    const Settings *settings = untyped;
    if (!settings->fixed_points != !settings->moving_points) {
        return FAIL_USAGE(error, "--fixed-points and --moving-points go together; give both");
    }
    if (settings->fixed_points && settings->poses) {
        return FAIL_USAGE(error, "picked points take the place of --poses, so give only one of them");
    }
    Pose pose;
    return !settings->fixed_points || pose_of_picks(settings, &pose, error);
}

static bool read_starts(const Settings *settings, Inputs *inputs, Error *error) {
    if (settings->fixed_points) {
        inputs->starts[0] = (Pose){mat3d_identity(), {0, 0, 0}};
        return (inputs->count == 2 ||
                FAIL_USAGE(error, "picked points are for two scans, and there are %d", inputs->count)) &&
               pose_of_picks(settings, &inputs->starts[1], error);
    }
    if (!settings->poses ||
        !poses_read(settings->poses, inputs->paths, inputs->starts, inputs->count, error)) {
        return !settings->poses;
    }
    for (int i = 1; i < inputs->count; i++) {
        inputs->starts[i] = pose_multiply(pose_inverse(inputs->starts[0]), inputs->starts[i]);
    }
    inputs->starts[0] = (Pose){mat3d_identity(), {0, 0, 0}};
    return true;
}

/* One cloud at a time is on the device. */
static bool load_view(Job *job, Inputs *inputs, int index, Error *error) {
    Cloud cloud = {0};
    Cloud copy = {0};
    bool done = job_read_cloud(job, inputs->paths[index], &cloud, error);
    const double start_ms = platform_clock_ms();
    const bool is_there = job->device == job->cpu;
    done = done && (is_there || cloud_copy(&copy, &cloud, job->device, error));
    if (done) {
        inputs->views[index] = align_view_create(is_there ? &cloud : &copy, NULL, error);
        done = inputs->views[index] || FAIL_IN(error, "%s", inputs->paths[index]);
        timeline_add_since(&job->report->timeline, "sample", start_ms);
    }
    cloud_free(&copy);
    if (inputs->clouds) {
        inputs->clouds[index] = cloud;
    } else {
        cloud_free(&cloud);
    }
    return done;
}

static cJSON *json_pair(const AlignedPair *pair) {
    cJSON *json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "fixed", pair->fixed);
    cJSON_AddNumberToObject(json, "moving", pair->moving);
    cJSON_AddNumberToObject(json, "overlap", pair->fit.overlap);
    cJSON_AddNumberToObject(json, "rms", pair->fit.rms);
    cJSON_AddNumberToObject(json, "conflict", pair->conflict);
    cJSON_AddStringToObject(json, "grade", align_grade_name(pair->grade));
    cJSON_AddBoolToObject(json, "ambiguous", pair->is_ambiguous);
    cJSON *slides = cJSON_AddArrayToObject(json, "slides");
    for (const Slip *slide = pair->fit.slides; slide < pair->fit.slides + pair->fit.slide_count; slide++) {
        cJSON *item = cJSON_CreateObject();
        cJSON_AddStringToObject(item, "kind", slide->is_turn ? "turn" : "shift");
        cJSON_AddItemToObject(item, "direction", json_vector(slide->direction));
        if (slide->is_turn) {
            cJSON_AddItemToObject(item, "through", json_vector(slide->through));
        }
        cJSON_AddItemToArray(slides, item);
    }
    return json;
}

static void report_alignment(Report *report, const Alignment *alignment, const char *const *paths) {
    cJSON *pairs = cJSON_CreateArray();
    report_line(report, "Overlap         RMS  Grade    Pair");
    for (const AlignedPair *pair = alignment->pairs; pair < alignment->pairs + alignment->pair_count;
         pair++) {
        cJSON_AddItemToArray(pairs, json_pair(pair));
        report_line(report, "%6.0f%%  %10.3g  %-7s  %s, %s", 100.0 * pair->fit.overlap, pair->fit.rms,
                    align_grade_name(pair->grade), paths[pair->fixed], paths[pair->moving]);
    }
    cJSON *transforms = cJSON_CreateArray();
    for (int view = 0; view < alignment->view_count; view++) {
        double m[16];
        pose_to_numbers(alignment->poses[view], m);
        cJSON_AddItemToArray(transforms, cJSON_CreateDoubleArray(m, COUNT_OF(m)));
        char text[COUNT_OF(m) * NUMBER_CAPACITY];
        char *end = text;
        for (size_t i = 0; i < COUNT_OF(m); i++) {
            end = number_format_double(end, m[i]);
            *end++ = i + 1 < COUNT_OF(m) ? ',' : '\0';
        }
        if (view > 0) {
            report_line(report, "Matrix of %s: %s", paths[view], text);
        }
    }
    report_set(report, "transforms", transforms);
    report_set(report, "pairs", pairs);
}

static bool merge(Job *job, const Inputs *inputs, const Alignment *alignment, Error *error) {
    for (int i = 1; i < inputs->count; i++) {
        const Affine motion = {alignment->poses[i].rotation, alignment->poses[i].translation};
        cloud_transform_to_origin(&inputs->clouds[i], &motion, inputs->clouds[0].origin);
    }
    const bool merged =
        clouds_merge(&job->cloud, inputs->clouds, inputs->count, &job->report->warnings, error);
    report_number(job->report, "points", job->cloud.count);
    const bool is_last = request_last_operation(job->request) == job->request->steps[0].operation;
    return merged && (is_last || cloud_move(&job->cloud, job->device, error));
}

static bool align_inputs(Job *job, const Settings *settings, Inputs *inputs, Error *error) {
    bool done = read_starts(settings, inputs, error) &&
                job_choose_device(job, CPU_MS_PER_VIEW * inputs->count, 0.0, error);
    if (done) {
        device_stage(job->device, NULL);
    }
    for (int i = 0; done && i < inputs->count; i++) {
        done = load_view(job, inputs, i, error);
    }
    if (!done) {
        return false;
    }
    device_stage(job->device, "align");
    const AlignStart start = {.poses = settings->poses || settings->fixed_points ? inputs->starts : NULL};
    Alignment alignment;
    done = align_views(inputs->views, inputs->count, &start, &alignment, error) &&
           alignment_check(&alignment, inputs->paths, &job->report->warnings, error);
    device_stage(job->device, NULL);
    if (done) {
        report_alignment(job->report, &alignment, inputs->paths);
    }
    done = done && (!inputs->clouds || merge(job, inputs, &alignment, error)) &&
           (!settings->save_poses ||
            poses_write(settings->save_poses, inputs->paths, alignment.poses, inputs->count, error));
    alignment_free(&alignment);
    return done;
}

static bool run(Job *job, const void *settings, Error *error) {
    const Request *request = job->request;
    Inputs inputs = {.count = request->input_count, .paths = (const char *const *)request->inputs};
    if (inputs.count < 2 || inputs.count > MAX_ALIGNED_VIEWS) {
        return FAIL_USAGE(error, "align takes from 2 to %d scans, the fixed one first, and there are %d",
                          MAX_ALIGNED_VIEWS, inputs.count);
    }
    if (request->output || request->step_count > 1) {
        inputs.clouds = calloc((size_t)inputs.count, sizeof *inputs.clouds);
        if (!inputs.clouds) {
            return FAIL_MEMORY(error);
        }
    }
    const bool done = align_inputs(job, settings, &inputs, error);
    for (int i = 0; i < inputs.count; i++) {
        align_view_free(inputs.views[i]);
        if (inputs.clouds) {
            cloud_free(&inputs.clouds[i]);
        }
    }
    free(inputs.clouds);
    return done;
}

const Operation align_operation = {
    .name = "align",
    .topic = TOPIC_PARTS,
    .summary = "Bring scans of one object into the frame of the first.",
    .details =
        "The scans need no starting pose and no normals, and may be in any order and any one unit. Scans "
        "that "
        "do not fit are refused by name. OUT is all of them as one cloud.\n\n"
        "JSON: transforms, a 4x4 matrix for each scan as 16 numbers, row by row; pairs, each with fixed and "
        "moving (counted from 0), overlap, rms, conflict, grade, ambiguous and slides; with OUT, points.",
    .example = "align front.ply side.ply back.ply -o all.ply --save-poses poses.yaml",
    .input = INPUT_PATHS,
    .input_name = "FIXED MOVING...",
    .output = OUTPUT_CLOUD_OPTIONAL,
    .parameters = parameters,
    DEFAULTS(defaults),
    .check = check,
    .run = run,
};
