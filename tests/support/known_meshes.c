#include "tests/support/known_meshes.h"

#include "base/random.h"
#include "pointcloud/filled.h"
#include "pointcloud/measure/mesh_view.h"
#include "tests/support/testing.h"

static Cloud soup_of_quads(uint32_t quads) {
    Cloud mesh;
    Error error;
    assert_succeeds(cloud_create(&mesh, test_cpu(), 6ULL * quads, &error), error);
    assert_succeeds(cloud_add_triangles(&mesh, 2 * quads, &error), error);
    for (uint32_t i = 0; i < 2 * quads; i++) {
        mesh.triangles[i] = (Triangle){{3 * i, 3 * i + 1, 3 * i + 2}};
    }
    return mesh;
}

static Vec3 *add_quad(Vec3 *at, Vec3 a, Vec3 b, Vec3 c, Vec3 d) {
    memcpy(at, (Vec3[]){a, b, c, a, c, d}, 6 * sizeof *at);
    return at + 6;
}

static Vec3 on_face(Vec3 size, uint32_t cuts, int face, uint32_t u, uint32_t v) {
    const int axis = face % 3;
    const bool is_far = face >= 3;
    float share[3];
    share[axis] = is_far;
    share[(axis + 1) % 3] = (float)(is_far ? u : v) / (float)cuts;
    share[(axis + 2) % 3] = (float)(is_far ? v : u) / (float)cuts;
    return vec3(size.x * share[0], size.y * share[1], size.z * share[2]);
}

Cloud box_mesh(Vec3 size, uint32_t cuts) {
    const Cloud mesh = soup_of_quads(6 * cuts * cuts);
    Vec3 *at = cloud_positions(&mesh);
    for (int face = 0; face < 6; face++) {
        for (uint32_t i = 0; i < cuts * cuts; i++) {
            const uint32_t u = i % cuts;
            const uint32_t v = i / cuts;
            at = add_quad(at, on_face(size, cuts, face, u, v), on_face(size, cuts, face, u + 1, v),
                          on_face(size, cuts, face, u + 1, v + 1), on_face(size, cuts, face, u, v + 1));
        }
    }
    return mesh;
}

static Vec3 turned_point(const Vec2 *line, double along, uint32_t step, uint32_t steps) {
    const double angle = 2 * PI * (step % steps) / steps;
    const double radius = line[0].x * (1 - along) + line[1].x * along;
    return vec3d_narrow(
        vec3d(radius * cos(angle), radius * sin(angle), line[0].y * (1 - along) + line[1].y * along));
}

static uint32_t pieces_of(const Vec2 *line, float piece) {
    return (uint32_t)ceilf(hypotf(line[1].x - line[0].x, line[1].y - line[0].y) / piece);
}

Cloud turned_mesh(const Vec2 *outline, int count, uint32_t steps, float piece) {
    uint32_t rings = 0;
    for (int i = 0; i + 1 < count; i++) {
        rings += pieces_of(&outline[i], piece);
    }
    const Cloud mesh = soup_of_quads(rings * steps);
    Vec3 *at = cloud_positions(&mesh);
    for (const Vec2 *line = outline; line + 1 < outline + count; line++) {
        const uint32_t pieces = pieces_of(line, piece);
        for (uint32_t k = 0; k < pieces; k++) {
            const double from = (double)k / pieces;
            const double to = (k + 1.0) / pieces;
            for (uint32_t step = 0; step < steps; step++) {
                at = add_quad(at, turned_point(line, from, step, steps),
                              turned_point(line, from, step + 1, steps),
                              turned_point(line, to, step + 1, steps), turned_point(line, to, step, steps));
            }
        }
    }
    return mesh;
}

Cloud knob_mesh(uint32_t steps, float piece) {
    enum {
        CORNERS = 7,
        ARCS = 32
    };
    Vec2 outline[CORNERS + ARCS + 1] = {{0, 20}, {8, 20}, {8, 0}, {30, 0}, {30, 10}, {15, 10}, {15, 40}};
    for (int i = 0; i <= ARCS; i++) {
        outline[CORNERS + i] =
            vec2((float)(10 * sin(PI / 2 * (ARCS - i) / ARCS)), (float)(40 + 10 * sin(PI / 2 * i / ARCS)));
    }
    return turned_mesh(outline, COUNT_OF(outline), steps, piece);
}

Cloud noisy_samples(const Cloud *mesh, uint32_t count, double noise) {
    const MeshView view = mesh_view(mesh);
    double area = 0.0;
    for (uint32_t t = 0; t < mesh->triangle_count; t++) {
        area += vec3d_length(area_normal(corners_of(&view, t)));
    }
    Cloud cloud;
    Error error;
    assert_succeeds(cloud_create(&cloud, test_cpu(), count, &error), error);
    Random random = {1};
    double passed = 0.0;
    for (uint32_t t = 0, i = 0; t < mesh->triangle_count; t++) {
        const Corners c = corners_of(&view, t);
        passed += vec3d_length(area_normal(c));
        for (; i < count && (i + 0.5) / count * area < passed; i++) {
            const float out = (float)sqrt(random_uniform(&random));
            const float across = (float)random_uniform(&random);
            const Vec3 step =
                vec3_add(vec3_scale(vec3_sub(c.b, c.a), out), vec3_scale(vec3_sub(c.c, c.b), out * across));
            const Vec3d lift = vec3d_scale(vec3d_normalized(area_normal(c)), noise * random_normal(&random));
            cloud_positions(&cloud)[i] = vec3_add(vec3_add(c.a, step), vec3d_narrow(lift));
        }
    }
    return cloud;
}

Cloud copy_on(Device *device, const Cloud *cloud) {
    Cloud copy;
    Error error;
    assert_succeeds(cloud_copy(&copy, cloud, device, &error), error);
    return copy;
}

void fill_above(Cloud *mesh, float z) {
    Error error;
    uint8_t *filled = cloud_add_column(mesh, &FILLED_COLUMN, &error);
    assert_succeeds(filled, error);
    for (uint32_t i = 0; i < mesh->count; i++) {
        filled[i] = cloud_positions(mesh)[i].z > z;
    }
}
