/* measure.*: a million noisy points of the simulator's casting, against its mesh. */
#include "app/bench/bench.h"
#include "app/measuring/comparison.h"
#include "base/path.h"
#include "base/random.h"
#include "pointcloud/formats/cloud_file.h"
#include "pointcloud/measure/find_features.h"
#include "pointcloud/measure/reference.h"
#include "pointcloud/measure/section.h"
#include "pointcloud/measure/surface_sample.h"
#include "scanner/simulator/casting.h"

enum {
    POINTS = 1000000,
    MOST_FEATURES = 12,
};

static const double NOISE_MM = 0.05;

typedef struct {
    Cloud mesh, scan;
    Reference reference;
    float *deviations;
} Inputs;

static bool make_scan(Cloud *scan, const Cloud *mesh, Error *error) {
    if (!sample_surface(scan, mesh, &(Sampling){.count = POINTS, .radius = INFINITY}, error)) {
        return false;
    }
    Vec3 *positions = cloud_positions(scan);
    const Vec3 *normals = cloud_column(scan, &NORMAL_COLUMN);
    Random random = {1};
    for (uint32_t i = 0; i < scan->count; i++) {
        positions[i] =
            vec3_add(positions[i], vec3_scale(normals[i], (float)(NOISE_MM * random_normal(&random))));
    }
    cloud_remove_column(scan, NORMAL_COLUMN.name);
    cloud_remove_column(scan, SOURCE_COLUMN.name);
    return true;
}

static bool save(const Bench *bench, const char *name, const Cloud *cloud, Error *error) {
    return !bench->save ||
           cloud_write(path_join(bench->save, name).text, cloud, ENCODING_BINARY, NULL, error);
}

static bool make_inputs(const Bench *bench, Inputs *inputs, Error *error) {
    return casting_create(&inputs->mesh, bench->cpu, error) &&
           make_scan(&inputs->scan, &inputs->mesh, error) &&
           save(bench, "casting.ply", &inputs->mesh, error) &&
           save(bench, "casting_scan.ply", &inputs->scan, error) &&
           cloud_move(&inputs->mesh, bench->device, error) &&
           cloud_move(&inputs->scan, bench->device, error) &&
           reference_open(&inputs->reference, &inputs->mesh, error) &&
           (inputs->deviations = cloud_add_column(&inputs->scan, &DEVIATION_COLUMN, error)) != NULL;
}

static bool index_mesh(void *context, Error *error) {
    Reference reference;
    const bool indexed = reference_open(&reference, &((Inputs *)context)->mesh, error);
    reference_close(&reference);
    return indexed;
}

static bool probe(void *context, Error *error) {
    const Inputs *inputs = context;
    reference_probe(
        &inputs->reference,
        &(Probing){&inputs->scan, {.rotation = mat3d_identity()}, INFINITY, inputs->deviations, NULL});
    return device_check(inputs->scan.device, error);
}

static bool compare(void *context, Error *error) {
    Inputs *inputs = context;
    Comparison comparison;
    return compare_with_reference(&inputs->scan, &inputs->mesh, &(ComparisonSettings)COMPARISON_DEFAULTS,
                                  &comparison, NULL, error);
}

static bool size(void *context, Error *error) {
    MeshSize measured;
    return mesh_size(&((Inputs *)context)->mesh, &measured, error);
}

static bool cut(void *context, Error *error) {
    const Inputs *inputs = context;
    Section section;
    const bool done = section_cut(
        &inputs->mesh, (CuttingPlane){vec3_widen(inputs->reference.centre), {0, 1, 0}}, &section, error);
    section_free(&section);
    return done;
}

static bool find(void *context, Error *error) {
    PartFeature features[MOST_FEATURES];
    int count;
    return find_features(&((Inputs *)context)->scan, 0.0, features, MOST_FEATURES, &count, error);
}

static bool run(Bench *bench, Error *error) {
    if (!bench_wants(bench, "measure.")) {
        return true;
    }
    Inputs inputs = {0};
    /* The comparison replaces the column that the one before it fills. */
    const Benchmark benchmarks[] = {
        {"measure.index", &inputs, .run = index_mesh},   {"measure.distances.1m", &inputs, .run = probe},
        {"measure.compare.1m", &inputs, .run = compare}, {"measure.size", &inputs, .run = size},
        {"measure.section", &inputs, .run = cut},        {"measure.features.1m", &inputs, .run = find},
    };
    bool measured = make_inputs(bench, &inputs, error);
    for (size_t i = 0; measured && i < COUNT_OF(benchmarks); i++) {
        measured = bench_measure(bench, &benchmarks[i], error);
    }
    bench_note(bench, "measure.index", "triangles", inputs.mesh.triangle_count);
    reference_close(&inputs.reference);
    cloud_free(&inputs.mesh);
    cloud_free(&inputs.scan);
    return measured;
}

const Suite measure_suite = {run};
