#include "pointcloud/segment/guess_shape.h"

enum {
    MAX_POINTS_PER_GUESS = 4,
    LOCALITIES = 5, /* Later points are the nearest of 1, 4, 16, 64 or 256 draws. */
};

/* Below this sine of an angle, points are in line or normals parallel, up to float32's rounding. */
static const double LEAST_SINE = 1e-6;

uint32_t points_per_guess(ShapeKind kind) {
    return kind == SHAPE_PLANE ? 3 : kind == SHAPE_SPHERE ? 4 : 2;
}

/* `first` itself if all lie at its place. Less 1, the bits of the squares order as they do, but with 0 last;
 * and a choice between integers needs no branch. */
static uint32_t nearest_of_draws(const Cloud *sample, uint32_t first, uint32_t draws, Random *random) {
    const Vec3 *positions = cloud_positions(sample);
    uint32_t nearest = first;
    uint32_t least_rank = float_bits(INFINITY) - 1;
    for (uint32_t draw = 0; draw < draws; draw++) {
        const uint32_t candidate = random_below(random, sample->count);
        const Vec3 offset = vec3_sub(positions[candidate], positions[first]);
        const uint32_t rank = float_bits(vec3_dot(offset, offset)) - 1;
        nearest = rank < least_rank ? candidate : nearest;
        least_rank = MIN(rank, least_rank);
    }
    return nearest;
}

/* Points near the first are likelier to share its shape, which finds a small one in a large scene; far ones
 * fix a shape better. Each guess tries another balance. */
static void draw_points(const Cloud *sample, uint32_t wanted, Random *random, uint32_t *drawn) {
    const uint32_t draws = 1U << 2 * random_below(random, LOCALITIES);
    drawn[0] = random_below(random, sample->count);
    for (uint32_t k = 1; k < wanted; k++) {
        drawn[k] = nearest_of_draws(sample, drawn[0], draws, random);
    }
}

static bool perpendicular_to(Vec3d a, Vec3d b, Vec3d *direction) {
    const Vec3d product = vec3d_cross(a, b);
    *direction = vec3d_normalized(product);
    return vec3d_length(product) > LEAST_SINE * vec3d_length(a) * vec3d_length(b);
}

/* The centre lies on the bisecting plane of each of the three chords from the first point. */
static bool sphere_through(const Vec3d *chords, Shape *shape) {
    const Mat3d system = mat3d_from_rows(chords[0], chords[1], chords[2]);
    const Vec3d lengths = vec3d(vec3d_length(chords[0]), vec3d_length(chords[1]), vec3d_length(chords[2]));
    const Vec3d squares = vec3d(lengths.x * lengths.x, lengths.y * lengths.y, lengths.z * lengths.z);
    const Vec3d to_center = mat3d_apply(mat3d_inverse(system), vec3d_scale(squares, 0.5));
    shape->center = vec3d_add(shape->center, to_center);
    shape->radius = vec3d_length(to_center);
    return fabs(mat3d_determinant(system)) > LEAST_SINE * lengths.x * lengths.y * lengths.z;
}

/* The axis meets both normals at right angles. Their signs do not matter. */
static bool cylinder_through(Vec3d chord, Vec3d first_normal, Vec3d second_normal, Shape *shape) {
    if (!perpendicular_to(first_normal, second_normal, &shape->axis)) {
        return false;
    }
    const Vec3d tangent = vec3d_cross(shape->axis, second_normal);
    const Vec3d to_axis =
        vec3d_scale(first_normal, vec3d_dot(chord, tangent) / vec3d_dot(first_normal, tangent));
    shape->center = vec3d_add(shape->center, to_axis);
    shape->radius =
        0.5 * (vec3d_length(to_axis) + vec3d_length(vec3d_cross(vec3d_sub(chord, to_axis), shape->axis)));
    return true;
}

bool guess_shape(const Cloud *sample, ShapeKind kind, Random *random, Shape *shape) {
    const Vec3 *positions = cloud_positions(sample);
    uint32_t drawn[MAX_POINTS_PER_GUESS] = {0};
    draw_points(sample, points_per_guess(kind), random, drawn);
    *shape = (Shape){.center = vec3_widen(positions[drawn[0]]), .axis = {0, 0, 1}, .kind = kind};
    Vec3d chords[MAX_POINTS_PER_GUESS - 1] = {{0}};
    for (uint32_t k = 1; k < points_per_guess(kind); k++) {
        chords[k - 1] = vec3d_sub(vec3_widen(positions[drawn[k]]), shape->center);
    }
    if (kind == SHAPE_PLANE) {
        return perpendicular_to(chords[0], chords[1], &shape->axis);
    }
    if (kind == SHAPE_SPHERE) {
        return sphere_through(chords, shape);
    }
    const Vec3 *normals = cloud_column(sample, &NORMAL_COLUMN);
    return cylinder_through(chords[0], vec3_widen(normals[drawn[0]]), vec3_widen(normals[drawn[1]]), shape);
}
