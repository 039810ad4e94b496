#include "scanner/simulator/casting.h"

/* The mesh is a globe about the x axis, each vertex of which is pushed along its ray to the surface. */
enum {
    RINGS = 127,
    SEGMENTS = 192,
    FIRST_POLE = RINGS * SEGMENTS,
    BISECTIONS = 14,
};

static const Vec3d GLOBE_MM = {100.0, 70.0, 55.0};
static const double FILLET_MM = 5.0;

static const struct {
    Vec3d normal;
    double distance;
} FLATS[] = {
    {{0, 0, 1}, 20},    {{0, 0, -1}, 24},    {{1, 0, 0.2}, 70.8}, {{-1, 0.15, 0}, 62}, {{0.2, 1, 0.1}, 40},
    {{0.1, -1, 0}, 37}, {{0.7, 0.2, 1}, 46}, {{-1, -1, 0.2}, 60}, {{-0.3, 1, -1}, 40}, {{1, -0.6, -0.8}, 62},
};

typedef struct {
    Vec3d centre;
    double radius;
} Ball;

static const Ball BOSSES[] = {
    {{-22, 8, 14}, 21},   {{16, -20, 14}, 14}, {{-57, 14, 0}, 19},    {{20, 30, -4}, 17},
    {{-14, -32, -6}, 15}, {{28, 4, -15}, 17},  {{-36, -12, -17}, 12},
};

static const Ball HOLLOWS[] = {
    {{18, 12, 36}, 22}, {{-10, 2, -42}, 26}, {{36, -50, 2}, 21}, {{-24, 58, 6}, 21}, {{84, 12, -6}, 19},
};

static double filleted_max(double a, double b) {
    const double blend = MAX(FILLET_MM - fabs(a - b), 0.0);
    return MAX(a, b) + blend * blend / (4.0 * FILLET_MM);
}

static double depth_in(Ball ball, Vec3d point) {
    return ball.radius - vec3d_length(vec3d_sub(point, ball.centre));
}

/* About the distance from the surface; negative inside. */
static double height_of(Vec3d point) {
    double height = -GLOBE_MM.x;
    for (size_t i = 0; i < COUNT_OF(FLATS); i++) {
        height =
            filleted_max(height, vec3d_dot(vec3d_normalized(FLATS[i].normal), point) - FLATS[i].distance);
    }
    for (size_t i = 0; i < COUNT_OF(BOSSES); i++) {
        height = -filleted_max(-height, depth_in(BOSSES[i], point));
    }
    for (size_t i = 0; i < COUNT_OF(HOLLOWS); i++) {
        height = filleted_max(height, depth_in(HOLLOWS[i], point));
    }
    return height;
}

static Vec3 surface_at(double polar, double azimuth) {
    const Vec3d ray = vec3d(GLOBE_MM.x * cos(polar), GLOBE_MM.y * sin(polar) * cos(azimuth),
                            GLOBE_MM.z * sin(polar) * sin(azimuth));
    double share = 0.5;
    for (int i = 0; i < BISECTIONS; i++) {
        share += ldexp(height_of(vec3d_scale(ray, share)) < 0.0 ? 0.25 : -0.25, -i);
    }
    return vec3d_narrow(vec3d_scale(ray, share));
}

static uint32_t vertex_at(uint32_t ring, uint32_t segment) {
    return ring * SEGMENTS + segment % SEGMENTS;
}

bool casting_create(Cloud *mesh, Device *cpu, Error *error) {
    if (!cloud_create(mesh, cpu, FIRST_POLE + 2, error) ||
        !cloud_add_triangles(mesh, 2 * RINGS * SEGMENTS, error)) {
        cloud_free(mesh);
        return false;
    }
    Vec3 *positions = cloud_positions(mesh);
    positions[FIRST_POLE] = surface_at(0.0, 0.0);
    positions[FIRST_POLE + 1] = surface_at(PI, 0.0);
    Triangle *next = mesh->triangles;
    for (uint32_t segment = 0; segment < SEGMENTS; segment++) {
        *next++ = (Triangle){{FIRST_POLE, vertex_at(0, segment), vertex_at(0, segment + 1)}};
        for (uint32_t ring = 0; ring < RINGS; ring++) {
            const uint32_t here = vertex_at(ring, segment);
            const uint32_t beside = vertex_at(ring, segment + 1);
            positions[here] = surface_at(PI * (ring + 1) / (RINGS + 1), 2.0 * PI * segment / SEGMENTS);
            if (ring + 1 < RINGS) {
                *next++ = (Triangle){{here, here + SEGMENTS, beside + SEGMENTS}};
                *next++ = (Triangle){{here, beside + SEGMENTS, beside}};
            } else {
                *next++ = (Triangle){{here, FIRST_POLE + 1, beside}};
            }
        }
    }
    return true;
}
