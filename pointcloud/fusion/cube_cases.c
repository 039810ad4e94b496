/* The surface meets a cube's faces in closed loops. Each is traced, and spanned by a fan of triangles. */
#include "pointcloud/fusion/cube_cases.h"

#include "base/portable.h"

enum {
    EDGE_CODES = 24,
    NO_EDGE = 0xFF,
};

/* Anticlockwise from outside. */
static const uint8_t FACE_CORNERS[6][4] = {{0, 4, 6, 2}, {1, 3, 7, 5}, {0, 1, 5, 4},
                                           {2, 6, 7, 3}, {0, 2, 3, 1}, {4, 5, 7, 6}};

static uint8_t face_edge(const uint8_t corners[4], int side) {
    const int from = corners[side % 4];
    const int to = corners[(side + 1) % 4];
    return (uint8_t)(8 * ((from ^ to) / 2) + (from & to));
}

/* Cuts off each run of outside corners. Inside corners across a diagonal then stay joined, which keeps a wall
 * one voxel thick free of holes. */
static void link_edges(uint32_t inside, uint8_t next[EDGE_CODES]) {
    memset(next, NO_EDGE, EDGE_CODES);
    for (int face = 0; face < 6; face++) {
        const uint8_t *corners = FACE_CORNERS[face];
        for (int leave = 0; leave < 4; leave++) {
            if (!(inside >> corners[leave] & 1) || inside >> corners[(leave + 1) % 4] & 1) {
                continue;
            }
            int enter = leave + 1;
            while (!(inside >> corners[(enter + 1) % 4] & 1)) {
                enter++;
            }
            next[face_edge(corners, enter)] = face_edge(corners, leave);
        }
    }
}

static bool share_a_face(int a, int b) {
    return (~(a ^ b) & ~(1 << a / 8) & ~(1 << b / 8) & 7) != 0;
}

/* A diagonal within a face could meet one of the neighbouring cube. A fan without any cannot cross itself
 * either, since from its apex the rest of the cube's surface is seen only once. */
static bool can_be_apex(const uint8_t *loop, int length, int apex) {
    for (int step = 2; step < length - 1; step++) {
        if (share_a_face(loop[apex], loop[(apex + step) % length])) {
            return false;
        }
    }
    return true;
}

static void add_fan(CubeCase *cube, const uint8_t *loop, int length) {
    int apex = 0;
    while (apex < length - 1 && !can_be_apex(loop, length, apex)) {
        apex++;
    }
    for (int step = 1; step < length - 1; step++) {
        assert(cube->count < MAX_CUBE_TRIANGLES);
        uint8_t *edges = &cube->edges[(size_t)3 * cube->count++];
        edges[0] = loop[apex];
        edges[1] = loop[(apex + step) % length];
        edges[2] = loop[(apex + step + 1) % length];
    }
}

void cube_cases_build(CubeCase cases[CUBE_CASES]) {
    for (uint32_t inside = 0; inside < CUBE_CASES; inside++) {
        cases[inside] = (CubeCase){0};
        uint8_t next[EDGE_CODES];
        link_edges(inside, next);
        for (int start = 0; start < EDGE_CODES; start++) {
            uint8_t loop[12];
            int length = 0;
            for (int edge = start; next[edge] != NO_EDGE; length++) {
                loop[length] = (uint8_t)edge;
                edge = next[edge];
                next[loop[length]] = NO_EDGE;
            }
            add_fan(&cases[inside], loop, length);
        }
    }
}
