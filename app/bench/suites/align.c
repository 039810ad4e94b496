/* Alignment, on the casting's visible points with noise added.
 *
 *   align.view.40k       making one view of 40,000 points
 *   align.icp.40k        30 iterations between two such views, on all their samples
 *   align.icp.40k.cold   the same from the bare clouds
 *   align.auto.40k       from the bare clouds, with no starting pose
 *   align.views.5m       fifty 5 MP views with their table, from host memory; only when named in full */
#include "pointcloud/align/align.h"
#include "app/bench/surface.h"
#include "base/path.h"
#include "base/random.h"
#include "pointcloud/align/poses_file.h"
#include "pointcloud/transform.h"
#include "scanner/simulator/casting.h"
#include "scanner/simulator/simulator.h"

#include <stdlib.h>

enum {
    PAIR_POINTS = 40000,
    MANY_VIEWS = 50,
};

static const double NOISE_MM = 0.05;

typedef struct {
    Device *device;
    Cloud mesh;
    int count;
    Cloud clouds[MANY_VIEWS];
    Pose cloud_from_mesh[MANY_VIEWS];
    AlignView *views[MANY_VIEWS];
    Pose found[MANY_VIEWS];
} Inputs;

/* An even choice of `most` visible points. */
static bool take_points(const Truth *truth, uint32_t most, uint64_t seed, Device *cpu, Cloud *cloud,
                        Error *error) {
    const uint32_t pixels = truth->width * truth->height;
    uint32_t visible = 0;
    for (uint32_t i = 0; i < pixels; i++) {
        visible += truth_has(&truth->pixels[i], TRUTH_VISIBLE);
    }
    if (!cloud_create(cloud, cpu, MIN(visible, most), error)) {
        return false;
    }
    Random random = {seed};
    for (uint32_t i = 0, taken = 0; i < pixels; i++) {
        if (truth_has(&truth->pixels[i], TRUTH_VISIBLE) &&
            random_below(&random, visible--) < cloud->count - taken) {
            const Vec3 point = truth->pixels[i].point;
            const double noise = NOISE_MM * sqrt(12.0) * (random_uniform(&random) - 0.5);
            cloud_positions(cloud)[taken++] = vec3_scale(point, (float)(1.0 + noise / vec3_length(point)));
        }
    }
    return true;
}

static bool add_scan(const Bench *bench, Inputs *inputs, Vec3d rotate_degrees, bool is_large, Error *error) {
    SimulatorSettings settings = SIMULATOR_DEFAULTS;
    settings.rig = simulator_rig(RIG_MONO, LAYOUT_SIDE_BY_SIDE, is_large ? 2448 : 640, is_large ? 2048 : 512);
    settings.scene = SCENE_MESH;
    settings.mesh = &inputs->mesh;
    settings.keep_size = true;
    settings.rotate_degrees = rotate_degrees;
    settings.tilt_degrees = 55.0;
    settings.no_table = !is_large;
    Sequence sequence = {.projector_width = SIMULATOR_PROJECTOR_WIDTH,
                         .projector_height = SIMULATOR_PROJECTOR_HEIGHT};
    Simulator *simulator = sequence_add(&sequence, (PatternGroup){.type = GROUP_WHITE}, error)
                               ? simulator_open(bench->device, &settings, &sequence, error)
                               : NULL;
    Truth truth = {0};
    const int index = inputs->count++;
    const bool added = simulator && simulator_truth(simulator, &truth, error) &&
                       take_points(&truth, is_large ? MAX_POINTS : PAIR_POINTS, (uint64_t)index, bench->cpu,
                                   &inputs->clouds[index], error);
    inputs->cloud_from_mesh[index] = truth.figures.first_from_mesh;
    truth_free(&truth);
    simulator_close(simulator);
    return added;
}

static Pose true_pose(const Inputs *inputs, int view) {
    return pose_multiply(inputs->cloud_from_mesh[0], pose_inverse(inputs->cloud_from_mesh[view]));
}

/* Notes the RMS distance of the part's vertices from where they belong, in the worst view. */
static bool measure(Bench *bench, Inputs *inputs, const char *name, bool (*run)(void *, Error *),
                    Error *error) {
    if (!bench_measure(bench, &(Benchmark){.name = name, .context = inputs, .run = run}, error)) {
        return false;
    }
    double worst = 0.0;
    for (int view = 1; view < inputs->count; view++) {
        const Pose placed = pose_multiply(inputs->found[view], inputs->cloud_from_mesh[view]);
        double squares = 0.0;
        for (uint32_t i = 0; i < inputs->mesh.count; i++) {
            const Vec3d vertex = vec3_widen(cloud_positions(&inputs->mesh)[i]);
            const Vec3d gap =
                vec3d_sub(pose_apply(placed, vertex), pose_apply(inputs->cloud_from_mesh[0], vertex));
            squares += vec3d_dot(gap, gap);
        }
        worst = MAX(worst, squares / inputs->mesh.count);
    }
    bench_note(bench, name, "error_mm", sqrt(worst));
    return true;
}

static bool make_view(Inputs *inputs, int index, Error *error) {
    const Cloud *cloud = &inputs->clouds[index];
    const bool is_there = cloud->device == inputs->device;
    Cloud copy = {0};
    align_view_free(inputs->views[index]);
    inputs->views[index] = is_there || cloud_copy(&copy, cloud, inputs->device, error)
                               ? align_view_create(is_there ? cloud : &copy, NULL, error)
                               : NULL;
    cloud_free(&copy);
    return inputs->views[index] != NULL;
}

static bool run_view(void *context, Error *error) {
    return make_view(context, 0, error);
}

static bool make_views(Inputs *inputs, Error *error) {
    bool made = true;
    device_stage(inputs->device, "sample");
    for (int i = 0; made && i < inputs->count; i++) {
        made = make_view(inputs, i, error);
    }
    device_stage(inputs->device, "align");
    return made;
}

static bool run_icp(void *context, Error *error) {
    Inputs *inputs = context;
    const IcpSettings settings = {.reach = 5.0, .iterations = 30, .never_stops_early = true};
    IcpResult result = {0};
    const bool done = align_icp(inputs->views[0], inputs->views[1], (Pose){mat3d_identity(), {0, 0, 0}},
                                &settings, &result, error);
    inputs->found[1] = result.fixed_from_moving;
    return done;
}

static bool run_cold_icp(void *context, Error *error) {
    return make_views(context, error) && run_icp(context, error);
}

static bool run_automatic(void *context, Error *error) {
    Inputs *inputs = context;
    Alignment alignment = {0};
    const bool done =
        make_views(inputs, error) && align_views(inputs->views, inputs->count, NULL, &alignment, error);
    if (done) {
        memcpy(inputs->found, alignment.poses, (size_t)inputs->count * sizeof(Pose));
    }
    alignment_free(&alignment);
    return done;
}

/* Leaves the second cloud 3 degrees and 2 mm from its place, where ICP starts. */
static bool make_pair(const Bench *bench, Inputs *inputs, Error *error) {
    if (!add_scan(bench, inputs, vec3d(0, 0, 0), false, error) ||
        !add_scan(bench, inputs, vec3d(0, 0, 35), false, error)) {
        return false;
    }
    const Pose nudge = {mat3d_rotation(vec3d(0.03, -0.03, 0.03)), {1.2, 1.2, -1.1}};
    const Pose nudged = pose_multiply(inputs->cloud_from_mesh[0], nudge);
    const Pose motion = pose_multiply(nudged, pose_inverse(inputs->cloud_from_mesh[1]));
    cloud_transform_to_origin(&inputs->clouds[1], &(Affine){motion.rotation, motion.translation},
                              vec3d(0, 0, 0));
    inputs->cloud_from_mesh[1] = nudged;
    const Pose truth[] = {true_pose(inputs, 0), true_pose(inputs, 1)};
    return surface_save(bench, "align_fixed.ply", &inputs->clouds[0], error) &&
           surface_save(bench, "align_moving.ply", &inputs->clouds[1], error) &&
           (!bench->save ||
            poses_write(path_join(bench->save, "align_truth.yaml").text, NULL, truth, 2, error)) &&
           cloud_move(&inputs->clouds[0], bench->device, error) &&
           cloud_move(&inputs->clouds[1], bench->device, error);
}

static bool time_pair(Bench *bench, Inputs *inputs, Error *error) {
    return make_pair(bench, inputs, error) && make_views(inputs, error) &&
           bench_measure(bench, &(Benchmark){.name = "align.view.40k", .context = inputs, .run = run_view},
                         error) &&
           measure(bench, inputs, "align.icp.40k", run_icp, error) &&
           measure(bench, inputs, "align.icp.40k.cold", run_cold_icp, error) &&
           measure(bench, inputs, "align.auto.40k", run_automatic, error);
}

/* Each way up, in an order that tells nothing. */
static bool time_many(Bench *bench, Inputs *inputs, Error *error) {
    const int stops = MANY_VIEWS / 2;
    bool done = true;
    for (int i = 0; done && i < MANY_VIEWS; i++) {
        const int view = i * 17 % MANY_VIEWS;
        done = add_scan(bench, inputs, vec3d(view < stops ? 0.0 : 180.0, 0.0, 360.0 * view / stops), true,
                        error);
    }
    return done && measure(bench, inputs, "align.views.5m", run_automatic, error);
}

static bool time_with(Bench *bench, bool (*time)(Bench *, Inputs *, Error *), Error *error) {
    Inputs *inputs = calloc(1, sizeof *inputs);
    if (!inputs) {
        return FAIL_MEMORY(error);
    }
    inputs->device = bench->device;
    const bool done = casting_create(&inputs->mesh, bench->cpu, error) && time(bench, inputs, error);
    for (int i = 0; i < inputs->count; i++) {
        align_view_free(inputs->views[i]);
        cloud_free(&inputs->clouds[i]);
    }
    cloud_free(&inputs->mesh);
    free(inputs);
    return done;
}

static bool run(Bench *bench, Error *error) {
    const bool wants_many = bench->only && strstr(bench->only, "align.views.5m");
    return (!bench_wants(bench, "align.") || time_with(bench, time_pair, error)) &&
           (!wants_many || time_with(bench, time_many, error));
}

const Suite align_suite = {run};
