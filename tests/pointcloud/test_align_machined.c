/* Parts made of flats, whose features all look alike. */
#include "base/random.h"
#include "pointcloud/align/align.h"
#include "pointcloud/transform.h"
#include "tests/support/testing.h"

enum {
    RAYS = 120, /* Along each side of a scan. */
    STOPS = 6,
    ROUND_STOPS = 12,
};

static const double FIELD_MM = 170.0;
static const double NOISE_MM = 0.05;

typedef struct {
    double low[3], high[3];
} Block;

typedef struct {
    const Block *blocks;
    size_t count;
} Part;

/* A plate with a lug at one end and a step on top. All its walls are upright. */
static const Block STEPPED[] = {
    {{-45, -25, -12}, {30, 25, 12}},
    {{30, -25, -12}, {48, -3, 12}},
    {{-35, -15, 12}, {-10, 8, 20}},
};

static double distance_to(const Block *block, Vec3d eye, Vec3d ray) {
    const double from[] = {eye.x, eye.y, eye.z};
    const double along[] = {ray.x, ray.y, ray.z};
    double entry = 0.0;
    double leaving = INFINITY;
    for (int k = 0; k < 3; k++) {
        const double a = (block->low[k] - from[k]) / along[k];
        const double b = (block->high[k] - from[k]) / along[k];
        entry = fmax(entry, fmin(a, b));
        leaving = fmin(leaving, fmax(a, b));
    }
    return entry < leaving ? entry : INFINITY;
}

/* Looking down at 35 degrees. `up` is 1, or -1 for the part turned over. */
static Pose part_from_sensor(double degrees, double up) {
    const Vec3d eye = vec3d(350.0 * cos(degrees * PI / 180.0), 350.0 * sin(degrees * PI / 180.0), 245.0 * up);
    const Vec3d ahead = vec3d_normalized(vec3d_scale(eye, -1.0));
    const Vec3d right = vec3d_normalized(vec3d_cross(ahead, vec3d(0, 0, up)));
    return (Pose){mat3d_transpose(mat3d_from_rows(right, vec3d_cross(ahead, right), ahead)), eye};
}

/* In the sensor's frame. `table` may be NULL. */
static AlignView *scan(Device *device, Part part, const Block *table, Pose pose) {
    static Vec3 points[RAYS * RAYS];
    Random random = {(uint64_t)fabs(pose.translation.x + pose.translation.z)};
    const double pitch = FIELD_MM / RAYS / vec3d_length(pose.translation);
    uint32_t count = 0;
    for (int row = -RAYS / 2; row < RAYS / 2; row++) {
        for (int column = -RAYS / 2; column < RAYS / 2; column++) {
            const Vec3d seen = vec3d_normalized(vec3d((column + 0.5) * pitch, (row + 0.5) * pitch, 1.0));
            const Vec3d ray = mat3d_apply(pose.rotation, seen);
            double distance = table ? distance_to(table, pose.translation, ray) : INFINITY;
            for (size_t i = 0; i < part.count; i++) {
                distance = fmin(distance, distance_to(&part.blocks[i], pose.translation, ray));
            }
            points[count] = vec3d_narrow(vec3d_scale(seen, distance + NOISE_MM * random_normal(&random)));
            count += isfinite(distance) != 0;
        }
    }
    Cloud cloud;
    Error error;
    assert_succeeds(cloud_create(&cloud, device, count, &error), error);
    device_upload(device, cloud_positions(&cloud), points, count * sizeof *points);
    AlignView *view = align_view_create(&cloud, &(AlignViewSettings){.is_oriented = true}, &error);
    cloud_free(&cloud);
    assert_succeeds(view, error);
    return view;
}

/* Twelve triangles a block. */
static AlignView *model_of(Device *device, Part part) {
    static const uint32_t faces[6][4] = {{0, 4, 6, 2}, {1, 3, 7, 5}, {0, 1, 5, 4},
                                         {2, 6, 7, 3}, {0, 2, 3, 1}, {4, 5, 7, 6}};
    Cloud mesh;
    Error error;
    assert_succeeds(cloud_create(&mesh, test_cpu(), 8 * part.count, &error), error);
    assert_succeeds(cloud_add_triangles(&mesh, 12 * (uint32_t)part.count, &error), error);
    for (uint32_t i = 0; i < mesh.count; i++) {
        const double *ends[] = {part.blocks[i / 8].low, part.blocks[i / 8].high};
        cloud_positions(&mesh)[i] =
            vec3d_narrow(vec3d(ends[i % 2][0], ends[i / 2 % 2][1], ends[i / 4 % 2][2]));
    }
    for (uint32_t i = 0; i < mesh.triangle_count; i++) {
        const uint32_t *face = faces[i / 2 % 6];
        const uint32_t first = i / 12 * 8;
        mesh.triangles[i] = (Triangle){{first + face[0], first + face[1 + i % 2], first + face[2 + i % 2]}};
    }
    assert_succeeds(cloud_move(&mesh, device, &error), error);
    AlignView *view = align_view_create(&mesh, &(AlignViewSettings){.most_samples = 20000}, &error);
    cloud_free(&mesh);
    assert_succeeds(view, error);
    return view;
}

/* How far apart two placements of a scan put the part's points, at most. */
static double gap_mm(Pose part_from_scan, Pose truth) {
    const Pose gap = pose_multiply(part_from_scan, pose_inverse(truth));
    const Vec3d *r = gap.rotation.rows;
    return vec3d_length(gap.translation) + 50.0 * sqrt(fabs(3.0 - r[0].x - r[1].y - r[2].z));
}

static void a_scan_aligns_with_a_mesh_of_large_facets(void **state) {
    Device *device = test_device(state);
    const Part part = {STEPPED, COUNT_OF(STEPPED)};
    const Pose pose = part_from_sensor(50, 1);
    AlignView *model = model_of(device, part);
    AlignView *view = scan(device, part, NULL, pose);
    AlignedPair pair;
    Error error;
    assert_succeeds(align_pair(model, view, &pair, &error), error);
    assert_true(pair.grade >= GRADE_FAIR);
    assert_between(gap_mm(pair.fit.fixed_from_moving, pose), 0.0, 0.1);
    align_view_free(model);
    align_view_free(view);
}

/* A scan that faces the plate's side sees neither of its end faces. */
static void the_ends_of_a_plate_place_a_scan_that_can_slide(void **state) {
    Device *device = test_device(state);
    const Part part = {STEPPED, 1};
    for (int degrees = 55; degrees <= 65; degrees += 5) {
        const Pose poses[] = {part_from_sensor(degrees, 1), part_from_sensor(90, 1)};
        AlignView *aslant = scan(device, part, NULL, poses[0]);
        AlignView *square_on = scan(device, part, NULL, poses[1]);
        AlignedPair pair;
        Error error;
        assert_succeeds(align_pair(aslant, square_on, &pair, &error), error);
        assert_int_equal(pair.fit.slide_count, 1);
        assert_between(gap_mm(pose_multiply(poses[0], pair.fit.fixed_from_moving), poses[1]), 0.0,
                       FIELD_MM / RAYS / 3.0);
        align_view_free(aslant);
        align_view_free(square_on);
    }
}

/* Aligns one round of scans, given five stops apart. Returns the largest error. */
static double align_round(Device *device, Part part, bool is_posed) {
    AlignView *views[ROUND_STOPS];
    Pose truths[ROUND_STOPS];
    for (int i = 0; i < ROUND_STOPS; i++) {
        truths[i] = part_from_sensor(30.0 + 5 * i * 360.0 / ROUND_STOPS, 1);
        views[i] = scan(device, part, NULL, truths[i]);
    }
    Alignment alignment;
    Error error;
    const AlignStart start = {.poses = is_posed ? truths : NULL};
    assert_succeeds(align_views(views, ROUND_STOPS, &start, &alignment, &error), error);
    const Pose part_from_found = pose_multiply(truths[0], pose_inverse(alignment.poses[0]));
    double worst = 0.0;
    for (int i = 0; i < ROUND_STOPS; i++) {
        worst = fmax(worst, gap_mm(pose_multiply(part_from_found, alignment.poses[i]), truths[i]));
        align_view_free(views[i]);
    }
    alignment_free(&alignment);
    return worst;
}

static void refining_leaves_scans_that_can_slide_in_place(void **state) {
    assert_between(align_round(test_device(state), (Part){STEPPED, 2}, true), 0.0, 0.1);
}

static void a_corner_is_not_taken_for_another(void **state) {
    test_skip_if_sanitised();
    const Block lipped[] = {{{-50, -22, -15}, {50, 22, 15}}, {{-50, -22, 15}, {-38, 22, 22}}};
    const Part part = {lipped, COUNT_OF(lipped)};
    assert_between(align_round(test_device(state), part, false), 0.0, 1.5 * FIELD_MM / RAYS);
}

/* Aligns a round of scans each way up, each round in a frame of its own. Returns the largest error, or NaN if
 * they are refused. */
static double join_sides(Device *device, Part part, const Block *tables, Warnings *warnings, Error *error) {
    const Pose elsewhere = {mat3d_rotation(vec3d(1.0, -2.0, 0.5)), {100, 200, -50}};
    AlignView *views[2 * STOPS];
    Pose truths[2 * STOPS];
    Pose starts[2 * STOPS];
    int sets[2 * STOPS];
    for (int i = 0; i < 2 * STOPS; i++) {
        sets[i] = i / STOPS;
        truths[i] = part_from_sensor(20.0 + 360.0 * i / STOPS, sets[i] ? -1.0 : 1.0);
        starts[i] = sets[i] ? pose_multiply(elsewhere, truths[i]) : truths[i];
        views[i] = scan(device, part, tables ? &tables[sets[i]] : NULL, truths[i]);
    }
    const char *names[2 * STOPS] = {"top", "b", "c", "d", "e", "f", "bottom", "h", "i", "j", "k", "l"};
    Alignment alignment;
    assert_succeeds(align_views(views, 2 * STOPS, &(AlignStart){starts, sets, true}, &alignment, error),
                    *error);
    double worst = 0.0;
    for (int i = 0; i < 2 * STOPS; i++) {
        worst = fmax(worst, gap_mm(alignment.poses[i], truths[i]));
        align_view_free(views[i]);
    }
    const bool is_placed = alignment_check(&alignment, names, warnings, error);
    alignment_free(&alignment);
    return is_placed ? worst : NAN;
}

static bool mentions(const Warnings *warnings, const char *text) {
    bool is_found = false;
    for (int i = 0; i < warnings->count; i++) {
        is_found |= strstr(warnings->messages[i], text) != NULL;
    }
    return is_found;
}

static void tables_settle_the_height_that_upright_walls_leave_open(void **state) {
    const Block tables[] = {{{-200, -200, -99}, {200, 200, -12}}, {{-200, -200, 20}, {200, 200, 99}}};
    Warnings warnings = {0};
    Error error;
    const Part part = {STEPPED, COUNT_OF(STEPPED)};
    assert_between(join_sides(test_device(state), part, tables, &warnings, &error), 0.0, 0.1);
    assert_false(mentions(&warnings, "the scans that go with"));
}

static void without_tables_the_edges_settle_it_with_a_warning(void **state) {
    Warnings warnings = {0};
    Error error;
    const Part part = {STEPPED, COUNT_OF(STEPPED)};
    assert_between(join_sides(test_device(state), part, NULL, &warnings, &error), 0.0, FIELD_MM / RAYS);
    assert_true(mentions(&warnings, "share only parallel walls"));
}

/* Without the step, a corner of one side fits a corner of the other as well as the true pose does. */
static void sides_that_fit_in_several_ways_are_refused(void **state) {
    test_skip_if_sanitised();
    Error error;
    assert_true(isnan(join_sides(test_device(state), (Part){STEPPED, 2}, NULL, NULL, &error)));
    assert_contains(error.message, "go with bottom fit those that go with top in more than one way");
}

static void a_symmetric_part_is_not_joined_silently(void **state) {
    const Block tables[] = {{{-200, -200, -99}, {200, 200, -12}}, {{-200, -200, 12}, {200, 200, 99}}};
    Warnings warnings = {0};
    Error error;
    const bool is_refused =
        isnan(join_sides(test_device(state), (Part){STEPPED, 1}, tables, &warnings, &error));
    assert_contains(is_refused ? error.message : warnings.messages[0], "in more than one");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_BOTH_DEVICES(a_scan_aligns_with_a_mesh_of_large_facets),
        ON_BOTH_DEVICES(the_ends_of_a_plate_place_a_scan_that_can_slide),
        ON_BOTH_DEVICES(refining_leaves_scans_that_can_slide_in_place),
        ON_BOTH_DEVICES(a_corner_is_not_taken_for_another),
        ON_BOTH_DEVICES(tables_settle_the_height_that_upright_walls_leave_open),
        ON_BOTH_DEVICES(without_tables_the_edges_settle_it_with_a_warning),
        ON_BOTH_DEVICES(sides_that_fit_in_several_ways_are_refused),
        ON_BOTH_DEVICES(a_symmetric_part_is_not_joined_silently),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
