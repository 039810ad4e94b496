#include "app/studio/json.h"
#include "app/studio/part.h"
#include "pointcloud/formats/cloud_file.h"
#include "tests/support/sitting.h"

enum {
    CAP_POINTS = 2500
};

static const Pose UNMOVED = {.rotation = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}};

static Pose scattered(int cap) {
    return (Pose){mat3d_rotation(vec3d(0.7 * cap, -0.4 * cap, 0.9 * cap)), {3.0 * cap, 0, -2.0 * cap}};
}

/* A potato without symmetry. */
static Vec3d potato(Vec3d way) {
    const double bumps =
        sin(4 * way.x + 1) * cos(3 * way.y) + sin(5 * way.z * way.x + 2 * way.y) + way.x * way.y;
    return vec3d_scale(way, 20.0 + 2.5 * bumps);
}

/* Two thirds of it, about one of three directions, in the frame `scattered(cap)` of the world. */
static void open_cap(Studio *studio, int cap) {
    Cloud cloud;
    Error error;
    assert_succeeds(cloud_create(&cloud, test_cpu(), CAP_POINTS, &error), error);
    const Mat3d facing = mat3d_rotation(vec3d(2 * PI * cap / 3, 0, 0));
    for (int i = 0; i < CAP_POINTS; i++) {
        const double z = 1.0 - 1.4 * (i + 0.5) / CAP_POINTS;
        const Vec3d way = vec3d(sqrt(1 - z * z) * cos(2.399963 * i), sqrt(1 - z * z) * sin(2.399963 * i), z);
        cloud_positions(&cloud)[i] =
            vec3d_narrow(pose_apply(pose_inverse(scattered(cap)), potato(mat3d_apply(facing, way))));
    }
    const Path path = test_path((char[]){(char)('a' + cap), '.', 'p', 'l', 'y', 0});
    assert_succeeds(cloud_write(path.text, &cloud, ENCODING_BINARY, NULL, &error), error);
    cloud_free(&cloud);
    studio_open_path(studio, path.text);
}

static double distance_between(Pose a, Pose b) {
    double most = 0.0;
    for (int axis = 0; axis < 3; axis++) {
        const Vec3d place = pose_apply(pose_inverse(b), vec3d_scale(UNMOVED.rotation.rows[axis], 20));
        most = fmax(most, vec3d_length(vec3d_sub(pose_apply(a, place), pose_apply(b, place))));
    }
    return most;
}

static double potato_volume(void) {
    double sum = 0.0;
    for (int i = 0; i < CAP_POINTS; i++) {
        const double z = 1.0 - 2.0 * (i + 0.5) / CAP_POINTS;
        const double ring = sqrt(1 - z * z);
        sum += pow(vec3d_length(potato(vec3d(ring * cos(2.399963 * i), ring * sin(2.399963 * i), z))), 3);
    }
    return 4 * PI / 3 * sum / CAP_POINTS;
}

static void scans_are_aligned_fused_and_kept_and_a_stranger_stays(void **state) {
    Studio *studio = sitting_open_with(*state ? "gpu-part" : "part", sitting_choice(state));
    studio_open_path(studio, write_lattice("flat.ply", 40, 100).text);
    for (int cap = 0; cap < 3; cap++) {
        open_cap(studio, cap);
    }
    const uint64_t version = settled()->scans[2].version;
    studio_align(studio, VISIBLE_SCANS);
    const StudioState *now = settled();
    assert_true(now->aligned->placed_count == 3 && now->aligned->pair_count == 3);
    assert_between(now->aligned->pairs[0].overlap, 0.4, 0.8);
    assert_int_equal(count_messages(now, "flat.ply fits nowhere"), 1);
    assert_true(pose_is_identity(now->scans[0].world_from_cloud) && now->scans[2].version == version);
    for (int cap = 0; cap < 3; cap++) {
        assert_near(distance_between(now->scans[1 + cap].world_from_cloud, scattered(cap)), 0, 0.05);
    }
    studio_undo(studio);
    now = settled();
    assert_true(!now->aligned && pose_is_identity(now->scans[3].world_from_cloud));
    studio_redo(studio);
    assert_non_null(settled()->aligned);

    const ScanIds caps = {(const uint32_t[]){2, 3, 4}, 3};
    studio_fuse(studio, caps, &(FuseSettings){.mesh = {true, 2000}, .voxel = 2});
    now = settled();
    assert_true(now->scan_count == 5 && now->scans[1].is_hidden && !now->scans[0].is_hidden);
    assert_true(now->fused.scan == 5 && now->fused.size.is_closed && now->fused.triangles <= 2000);
    assert_near(now->fused.size.volume / potato_volume(), 1, 0.02);
    studio_undo(studio);
    now = settled();
    assert_true(now->scan_count == 4 && !now->scans[1].is_hidden);
    studio_redo(studio);

    const uint64_t fingerprint = scan_fingerprint(&settled()->scans[4]);
    studio_save(studio, test_path("p.nonius").text);
    studio_new_project(studio);
    studio_open_path(studio, test_path("p.nonius").text);
    now = settled();
    assert_true(scan_fingerprint(&now->scans[4]) == fingerprint);
    assert_near(distance_between(now->scans[3].world_from_cloud, scattered(2)), 0, 0.05);

    studio_fuse(studio, ONE_SCAN(5), &(FuseSettings){0});
    settled_with_error("is a mesh already");
    studio_fuse(studio, ONE_SCAN(5), &(FuseSettings){.mesh.triangles = 500});
    now = settled();
    assert_true(now->fused.size.is_closed && now->scans[5].cloud->triangle_count <= 500);
    studio_fuse(studio, caps, &(FuseSettings){.gives_cloud = true, .voxel = 2});
    now = settled();
    assert_true(now->scans[6].points > 1000 && now->scans[6].cloud->triangle_count == 0);
}

static void picked_points_and_refining_place_a_scan(void **state) {
    (void)state;
    Studio *studio = sitting_open("picked");
    open_cap(studio, 0);
    studio_align(studio, VISIBLE_SCANS);
    settled_with_error("from 2 to 256 scans");
    open_cap(studio, 1);
    const Pose shift = {UNMOVED.rotation, {5, 6, 7}};
    studio_move(studio, ONE_SCAN(1), shift);
    PickedPoints picked = {.scans = {1, 2}};
    studio_align_picked(studio, &picked);
    settled_with_error("Cannot align");
    for (int i = 0; i < PICKED_PAIRS; i++) {
        picked.places[0][i] = potato(UNMOVED.rotation.rows[i]);
        picked.places[1][i] =
            vec3d_add(pose_apply(pose_inverse(scattered(1)), picked.places[0][i]), vec3d(i / 2.0, 0, 0));
    }
    studio_align_picked(studio, &picked);
    const Pose truth = pose_multiply(shift, scattered(1));
    assert_near(distance_between(settled()->scans[1].world_from_cloud, truth), 0, 0.05);

    studio_move(studio, ONE_SCAN(2), (Pose){UNMOVED.rotation, {1, -1, 0.5}});
    assert_null(settled()->aligned);
    studio_refine(studio, VISIBLE_SCANS);
    assert_near(distance_between(settled()->scans[1].world_from_cloud, truth), 0, 0.05);
    studio_move(studio, ONE_SCAN(2), (Pose){UNMOVED.rotation, {500, 0, 0}});
    studio_refine(studio, VISIBLE_SCANS);
    assert_string_equal(settled_with_error("a.ply and b.ply do not fit")->undo_label, "Move");
}

static void a_simulated_scan_loses_its_table_and_its_mesh_stays_marked(void **state) {
    (void)state;
    Studio *studio = sitting_open("table");
    studio_scan(studio);
    const uint32_t all = settled()->scans[0].points;
    studio_remove_table(studio, VISIBLE_SCANS);
    const uint32_t spheres = settled()->scans[0].points;
    assert_between(spheres, all / 50.0, all / 3.0);
    studio_fuse(studio, VISIBLE_SCANS, &(FuseSettings){0});
    studio_save(studio, test_path("t.nonius").text);
    studio_new_project(studio);
    studio_open_path(studio, test_path("t.nonius").text);
    const StudioState *now = settled();
    assert_int_equal(now->scans[0].points, spheres);
    assert_true(now->scans[1].is_simulated && now->scans[1].is_in_mm &&
                now->scans[1].cloud->triangle_count > 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SITTING_ON_BOTH(scans_are_aligned_fused_and_kept_and_a_stranger_stays),
        SITTING_TEST(picked_points_and_refining_place_a_scan),
        SITTING_TEST(a_simulated_scan_loses_its_table_and_its_mesh_stays_marked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
