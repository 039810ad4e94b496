/* Fusing a view in which every pixel has a point, and meshing it. Each name ends in the view's size.
 *
 *   fuse.add     the view, turned a little, into a volume that holds it once
 *   fuse.view    the same, and then every distance brought up to date
 *   fuse.cloud   the same, and then the surface as a cloud
 *   mesh.open, mesh.simplify   from the distances to a mesh, and that to a twentieth of its triangles
 *
 * On the CPU the larger size and the meshes run only when they are named. */
#include "app/bench/surface.h"
#include "base/random.h"
#include "pointcloud/fusion/tsdf.h"
#include "pointcloud/mesh/simplify.h"

#include <stdio.h>

enum {
    NAME_CAPACITY = 32,
    SIMPLER_BY = 20,
};

static const double DISTANCE_MM = 500.0;
static const double FIELD_MM = 300.0;
static const double NOISE_MM = 0.02;
static const double WAVE_MM = 8.0;      /* Its height, */
static const double WAVE_PER_MM = 0.07; /* and its radians. */

typedef struct {
    const char *name;
    uint32_t width, height;
} ViewSize;

static const ViewSize SIZES[] = {{"1.3mp", 1280, 1024}, {"5mp", 2448, 2048}};

typedef struct {
    Cloud view;
    double voxel;
    Tsdf tsdf;
    Cloud mesh;
} Inputs;

/* A tilted wall with waves, through a pinhole at the origin. */
static void see_wall(Cloud *view) {
    Vec3 *normals = cloud_column(view, &NORMAL_COLUMN);
    Color *colors = cloud_column(view, &COLOR_COLUMN);
    float *sigmas = cloud_column(view, &SIGMA_COLUMN);
    const double focal = view->width * DISTANCE_MM / FIELD_MM;
#pragma omp parallel for
    for (uint32_t i = 0; i < view->count; i++) {
        Random random = random_stream(1, i);
        const uint32_t row = i / view->width;
        const double x = (i % view->width - 0.5 * view->width) / focal;
        const double y = (row - 0.5 * view->height) / focal;
        const double u = WAVE_PER_MM * DISTANCE_MM * x;
        const double v = WAVE_PER_MM * DISTANCE_MM * y;
        const double z = DISTANCE_MM * (1.0 + 0.3 * x) + WAVE_MM * sin(u) * sin(v);
        const double per_x = DISTANCE_MM * (0.3 + WAVE_MM * WAVE_PER_MM * cos(u) * sin(v));
        const double per_y = DISTANCE_MM * WAVE_MM * WAVE_PER_MM * sin(u) * cos(v);
        const uint8_t grey = (uint8_t)(128.0 + 100.0 * sin(u));
        cloud_positions(view)[i] =
            vec3d_narrow(vec3d_scale(vec3d(x, y, 1.0), z + NOISE_MM * random_normal(&random)));
        normals[i] = vec3d_narrow(vec3d_normalized(vec3d(per_x, per_y, -z - per_x * x - per_y * y)));
        colors[i] = (Color){grey, grey, grey, 255};
        sigmas[i] = (float)(NOISE_MM * 128.0 / grey);
    }
}

static bool make_view(const Bench *bench, const ViewSize *size, Inputs *inputs, Error *error) {
    Cloud *view = &inputs->view;
    if (!cloud_create(view, bench->cpu, (uint64_t)size->width * size->height, error) ||
        !cloud_add_column(view, &NORMAL_COLUMN, error) || !cloud_add_column(view, &COLOR_COLUMN, error) ||
        !cloud_add_column(view, &SIGMA_COLUMN, error)) {
        return false;
    }
    view->width = size->width;
    view->height = size->height;
    see_wall(view);
    inputs->voxel = 2.0 * FIELD_MM / size->width;
    char name[NAME_CAPACITY];
    snprintf(name, sizeof name, "wall_%s.pcd", size->name);
    return surface_save(bench, name, view, error) && cloud_move(view, bench->device, error);
}

static bool hold_first_view(void *context, Error *error) {
    Inputs *inputs = context;
    tsdf_free(&inputs->tsdf);
    inputs->tsdf = tsdf_start(inputs->view.device, inputs->voxel);
    return tsdf_add(&inputs->tsdf, &inputs->view, (Pose){.rotation = mat3d_identity()}, NULL, error);
}

static bool add(void *context, Error *error) {
    Inputs *inputs = context;
    const Pose jitter = {mat3d_rotation(vec3d(0, 0, 2e-4)), {0.01, 0, 0}};
    device_stage(inputs->view.device, "add");
    return tsdf_add(&inputs->tsdf, &inputs->view, jitter, NULL, error);
}

static bool add_and_update(void *context, Error *error) {
    Inputs *inputs = context;
    const bool added = add(inputs, error);
    device_stage(inputs->view.device, "distances");
    return added && tsdf_update(&inputs->tsdf, error);
}

static bool add_and_extract(void *context, Error *error) {
    Inputs *inputs = context;
    const bool updated = add_and_update(inputs, error);
    device_stage(inputs->view.device, "extract");
    cloud_free(&inputs->mesh);
    return updated && tsdf_extract_cloud(&inputs->tsdf, &inputs->mesh, error);
}

static bool hold_distances(void *context, Error *error) {
    Inputs *inputs = context;
    return (inputs->tsdf.views > 0 || hold_first_view(inputs, error)) && tsdf_update(&inputs->tsdf, error);
}

static bool extract_mesh(void *context, Error *error) {
    Inputs *inputs = context;
    cloud_free(&inputs->mesh);
    return tsdf_extract_mesh(&inputs->tsdf, &(MeshSettings){0}, &inputs->mesh, NULL, error);
}

static bool hold_mesh(void *context, Error *error) {
    Inputs *inputs = context;
    const bool made = hold_distances(inputs, error) && extract_mesh(inputs, error);
    device_take_stages(inputs->view.device, NULL);
    return made;
}

static bool simplify(void *context, Error *error) {
    Cloud *mesh = &((Inputs *)context)->mesh;
    return mesh_simplify(mesh, mesh->triangle_count / SIMPLER_BY, NULL, error);
}

static const Benchmark STEPS[] = {
    {.name = "fuse.add", .prepare = hold_first_view, .run = add},
    {.name = "fuse.view", .prepare = hold_first_view, .run = add_and_update},
    {.name = "fuse.cloud", .prepare = hold_first_view, .run = add_and_extract},
    {.name = "mesh.open", .prepare = hold_distances, .run = extract_mesh},
    {.name = "mesh.simplify", .prepare = hold_mesh, .run = simplify},
};

static bool time_step(Bench *bench, const ViewSize *size, Benchmark step, Inputs *inputs, Error *error) {
    char name[NAME_CAPACITY];
    snprintf(name, sizeof name, "%s.%s", step.name, size->name);
    const bool is_quick = device_is_cuda(bench->device) || (size == SIZES && step.prepare == hold_first_view);
    step.name = name;
    step.context = inputs;
    if (!bench_wants(bench, name) || !(is_quick || bench->only)) {
        return true;
    }
    const bool timed =
        (inputs->view.device || make_view(bench, size, inputs, error)) && bench_measure(bench, &step, error);
    if (timed && step.run == extract_mesh) {
        bench_note(bench, name, "triangles", inputs->mesh.triangle_count);
    }
    return timed;
}

static bool run(Bench *bench, Error *error) {
    bool timed = true;
    for (const ViewSize *size = SIZES; size < SIZES + COUNT_OF(SIZES); size++) {
        Inputs inputs = {0};
        for (const Benchmark *step = STEPS; timed && step < STEPS + COUNT_OF(STEPS); step++) {
            timed = time_step(bench, size, *step, &inputs, error);
        }
        tsdf_free(&inputs.tsdf);
        cloud_free(&inputs.view);
        cloud_free(&inputs.mesh);
    }
    return timed;
}

const Suite fusion_suite = {run};
