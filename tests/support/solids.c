#include "tests/support/solids.h"

#include "tests/support/testing.h"

static Cloud oriented_cloud(uint32_t count) {
    Cloud cloud;
    Error error;
    assert_succeeds(cloud_create(&cloud, test_cpu(), count, &error) &&
                        cloud_add_column(&cloud, &NORMAL_COLUMN, &error),
                    error);
    return cloud;
}

Cloud ball_cloud(const Ball *ball) {
    Cloud cloud = oriented_cloud((uint32_t)(ball->count * (1.0 - ball->cut)));
    Error error;
    Vec3 *normals = cloud_column(&cloud, &NORMAL_COLUMN);
    Color *colors = cloud_add_column(&cloud, &COLOR_COLUMN, &error);
    float *sigmas = ball->sigma > 0.0f ? cloud_add_column(&cloud, &SIGMA_COLUMN, &error) : NULL;
    cloud.origin = ball->centre;
    for (uint32_t i = 0; i < cloud.count; i++) {
        const double z = 1.0 - (2.0 * i + 1.0) / ball->count;
        const double angle = i * PI * (3.0 - sqrt(5.0));
        const Vec3d normal = vec3d(sqrt(1.0 - z * z) * cos(angle), sqrt(1.0 - z * z) * sin(angle), z);
        cloud_positions(&cloud)[i] = vec3d_narrow(vec3d_scale(normal, ball->radius));
        normals[i] = vec3d_narrow(normal);
        colors[i] = ball->color;
        if (sigmas) {
            sigmas[i] = ball->sigma;
        }
    }
    return cloud;
}

Cloud box_cloud(Vec3d size, double spacing) {
    const double sides[3] = {size.x, size.y, size.z};
    uint32_t steps[3];
    for (int axis = 0; axis < 3; axis++) {
        steps[axis] = (uint32_t)ceil(sides[axis] / spacing);
    }
    Cloud cloud = oriented_cloud(2 * (steps[0] * steps[1] + steps[1] * steps[2] + steps[2] * steps[0]));
    Vec3 *position = cloud_positions(&cloud);
    Vec3 *normal = cloud_column(&cloud, &NORMAL_COLUMN);
    for (int face = 0; face < 6; face++) {
        const int axis = face / 2;
        const int u = (axis + 1) % 3;
        const int v = (axis + 2) % 3;
        for (uint32_t i = 0; i < steps[u] * steps[v]; i++) {
            const uint32_t row = i / steps[u];
            float shares[3];
            float outward[3] = {0};
            outward[axis] = face % 2 ? 1.0f : -1.0f;
            shares[axis] = 0.5f * outward[axis];
            shares[u] = (i % steps[u] + 0.5f) / steps[u] - 0.5f;
            shares[v] = (row + 0.5f) / steps[v] - 0.5f;
            *position++ = vec3(shares[0] * size.x, shares[1] * size.y, shares[2] * size.z);
            *normal++ = vec3(outward[0], outward[1], outward[2]);
        }
    }
    return cloud;
}

/* A triangle as seen from one of its corners. */
typedef struct {
    uint32_t from, to, third;
} HalfEdge;

static int compare_half_edges(const void *first, const void *second) {
    const HalfEdge *a = first;
    const HalfEdge *b = second;
    return a->from != b->from ? (a->from > b->from) - (a->from < b->from) : (a->to > b->to) - (a->to < b->to);
}

/* Walks round a vertex, which must pass all of its triangles. True if it lies on a border. */
static bool check_fan(const HalfEdge *fan, size_t size) {
    size_t start = 0;
    bool is_open = false;
    for (size_t i = 0; i < size; i++) {
        size_t before = 0;
        for (size_t j = 0; j < size; j++) {
            before += fan[j].third == fan[i].to;
        }
        CHECK(before <= 1 && (i == 0 || fan[i].to != fan[i - 1].to) && fan[i].to != fan[i].from,
              "the edge %u-%u is not manifold", fan[i].from, fan[i].to);
        start = before ? start : i;
        is_open |= !before;
    }
    size_t passed = 0;
    const HalfEdge *at = &fan[start];
    do {
        passed++;
        at = bsearch(&(HalfEdge){at->from, at->third, 0}, fan, size, sizeof *fan, compare_half_edges);
    } while (at && at != &fan[start]);
    CHECK(passed == size, "vertex %u joins two fans", fan->from);
    return is_open;
}

MeshShape check_manifold(const Cloud *mesh) {
    const size_t count = (size_t)3 * mesh->triangle_count;
    HalfEdge *edges = malloc((count + 1) * sizeof *edges);
    CHECK(edges, "out of memory");
    MeshShape shape = {0};
    const Vec3 *positions = cloud_positions(mesh);
    for (size_t i = 0; i < count; i++) {
        const uint32_t *corners = mesh->triangles[i / 3].corners;
        edges[i] = (HalfEdge){corners[i % 3], corners[(i + 1) % 3], corners[(i + 2) % 3]};
        shape.volume +=
            vec3d_dot(vec3_widen(positions[corners[0]]),
                      vec3d_cross(vec3_widen(positions[corners[1]]), vec3_widen(positions[corners[2]]))) /
            18.0;
    }
    qsort(edges, count, sizeof *edges, compare_half_edges);
    uint32_t used = 0;
    for (size_t begin = 0, end = 0; begin < count; begin = end, used++) {
        while (end < count && edges[end].from == edges[begin].from) {
            end++;
        }
        shape.border_edges += check_fan(edges + begin, end - begin);
    }
    free(edges);
    CHECK(used == mesh->count, "%u vertices have no triangle", mesh->count - used);
    shape.euler = (int)(mesh->count - (count + shape.border_edges) / 2 + mesh->triangle_count);
    return shape;
}
