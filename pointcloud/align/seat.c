#include "pointcloud/align/seat.h"

#include "base/statistics.h"

enum {
    LEAST_FACE_SAMPLES = 6
};

static const double STRAY_SHARE = 0.003;
static const double FACING_COSINE = 0.99;
static const double LEAST_TABLE_COSINE = 0.5; /* With the open direction. */
static const double MOST_WALL_COSINE = 0.2;

/* The height of the part's lowest samples above a plane, but for a few that may be strays. */
static double lowest_height(const Bounds *bounds, Backdrop plane) {
    double heights[SKETCH_SAMPLES];
    for (uint32_t i = 0; i < bounds->count; i++) {
        heights[i] = backdrop_height(plane, vec3_widen(bounds->positions[i]));
    }
    return quantile(heights, bounds->count, STRAY_SHARE);
}

/* The height of a face that looks down on the plane; NaN unless the part ends with one. */
static double lowest_face(const Bounds *bounds, Backdrop plane, double tolerance) {
    const double lowest = lowest_height(bounds, plane);
    double heights[SKETCH_SAMPLES];
    size_t count = 0;
    for (uint32_t i = 0; i < bounds->count; i++) {
        const double height = backdrop_height(plane, vec3_widen(bounds->positions[i]));
        if (height < lowest + 2.0 * tolerance &&
            vec3_dot(plane.normal, bounds->normals[i]) < -FACING_COSINE) {
            heights[count++] = height;
        }
    }
    return count >= LEAST_FACE_SAMPLES ? quantile(heights, count, 0.5) : NAN;
}

/* How far `guest` must move along the direction, which is in the frame of `host`, to lie on its table. */
static double shift_onto_table(const Bounds *host, const Bounds *guest, Pose guest_from_host, Vec3d direction,
                               double tolerance) {
    const double cosine = vec3d_dot(vec3_widen(host->table.normal), direction);
    return host->table.thickness > 0.0f && fabs(cosine) > LEAST_TABLE_COSINE
               ? -lowest_face(guest, backdrop_moved(host->table, guest_from_host), tolerance) / cosine
               : NAN;
}

/* Where a set's walls stop. Their points lie evenly, so the heights of the lowest few are carried on to none.
 */
static double lowest_edge(const Bounds *bounds, Backdrop plane, double reach) {
    const double ceiling = lowest_height(bounds, plane) + reach;
    double heights[SKETCH_SAMPLES];
    size_t count = 0;
    for (uint32_t i = 0; i < bounds->point_count && count < SKETCH_SAMPLES; i++) {
        heights[count] = backdrop_height(plane, vec3_widen(bounds->points[i]));
        count += heights[count] < ceiling;
    }
    return 2.0 * quantile(heights, count, 0.1) - quantile(heights, count, 0.2);
}

/* Where a view starts along a direction: at a face, or else where its walls were last seen. */
static double start_along(const Bounds *bounds, Backdrop plane, double tolerance) {
    const double face = lowest_face(bounds, plane, tolerance);
    return isnan(face) ? lowest_edge(bounds, plane, tolerance) : face;
}

int find_seats(const Bounds *fixed, const Bounds *moving, const Contact *contact, Vec3d direction,
               Seat seats[MOST_SEATS]) {
    const Pose pose = contact_surface_pose(contact);
    const Pose inverse = pose_inverse(pose);
    const double tolerance = contact_tolerance(contact);
    const double own = shift_onto_table(fixed, moving, inverse, direction, tolerance);
    const double other =
        -shift_onto_table(moving, fixed, pose, mat3d_apply(inverse.rotation, direction), tolerance);
    int count = 0;
    /* If the two tables disagree, the part was propped up on at least one. */
    if (fabs(own - other) < tolerance) {
        seats[count++] = (Seat){0.5 * (own + other), HELD_BY_TABLES};
    }
    double ends[2];
    for (int end = 0; end < 2; end++) {
        const double way = end ? -1.0 : 1.0;
        const Backdrop plane = {.normal = vec3d_narrow(vec3d_scale(direction, way))};
        ends[end] = way * (start_along(fixed, plane, tolerance) -
                           start_along(moving, backdrop_moved(plane, inverse), tolerance));
    }
    /* Scans stop a little short of an edge, so the two ends err in opposite ways. */
    if (fabs(ends[0] - ends[1]) < 2.5 * contact->fixed.spacing) {
        seats[count++] = (Seat){0.5 * (ends[0] + ends[1]), HELD_BY_EDGES};
    } else {
        seats[count++] = (Seat){ends[0], HELD_BY_EDGES};
        seats[count++] = (Seat){ends[1], HELD_BY_EDGES};
    }
    return count;
}

static bool is_in_line(const Bounds *bounds, Vec3 position, Vec3 normal, Vec3 direction,
                       const Contact *contact) {
    const float reach2 = square(contact_grain(contact));
    const float tolerance = contact_tolerance(contact);
    for (uint32_t i = 0; i < bounds->count; i++) {
        const Vec3 offset = vec3_sub(bounds->positions[i], position);
        if (vec3_dot(offset, offset) - square(vec3_dot(offset, direction)) < reach2 &&
            vec3_dot(normal, bounds->normals[i]) > 0.8f) {
            const Vec3 across = vec3_sub(offset, vec3_scale(direction, vec3_dot(offset, direction)));
            if (fabsf(vec3_dot(across, vec3_normalized(vec3_add(normal, bounds->normals[i])))) < tolerance) {
                return true;
            }
        }
    }
    return false;
}

double aligned_wall_share(const Bounds *fixed, const Bounds *moving, const Contact *contact,
                          Vec3d direction) {
    const Pose pose = contact_surface_pose(contact);
    uint32_t count = 0;
    for (uint32_t i = 0; i < moving->count; i++) {
        const Vec3d normal = mat3d_apply(pose.rotation, vec3_widen(moving->normals[i]));
        count +=
            fabs(vec3d_dot(normal, direction)) < MOST_WALL_COSINE &&
            is_in_line(fixed, vec3d_narrow(pose_apply(pose, vec3_widen(moving->positions[i]))),
                       vec3d_narrow(vec3d_scale(normal, contact->sign)), vec3d_narrow(direction), contact);
    }
    return (double)count / moving->count;
}
