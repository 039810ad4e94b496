#include "pointcloud/align/bounds.h"

#include <stdlib.h>

enum {
    MOST_TRIED_SAMPLES = 768
};

void bounds_from_sketch(Bounds *bounds, const Sketch *sketch, Backdrop table) {
    bounds->table = table;
    bounds->count = 0;
    for (uint32_t i = 0; i < sketch->count; i++) {
        if (!sketch->surfels[i].flags) {
            bounds->positions[bounds->count] = sketch->positions[i];
            bounds->normals[bounds->count++] = sketch->surfels[i].normal;
        }
    }
}

void bounds_free(Bounds *bounds) {
    for (int i = 0; i < bounds->witness_count; i++) {
        free(bounds->witnesses[i].sight.depths);
    }
    free(bounds->witnesses);
    free(bounds->points);
}

Pose contact_surface_pose(const Contact *contact) {
    const Vec3d origin = vec3d_scale(vec3_widen(contact->moving.middle), -1.0);
    return (Pose){contact->pose.rotation, pose_apply(contact->pose, origin)};
}

Backdrop backdrop_moved(Backdrop table, Pose pose) {
    const Vec3d normal = mat3d_apply(pose.rotation, vec3_widen(table.normal));
    return (Backdrop){vec3d_narrow(normal), (float)(table.offset + vec3d_dot(normal, pose.translation)),
                      table.thickness};
}

double backdrop_height(Backdrop table, Vec3d point) {
    return vec3d_dot(vec3_widen(table.normal), point) - table.offset;
}

bool backdrops_coincide(Backdrop a, Backdrop b, Vec3d middle, double radius, double margin) {
    const double tilt = vec3_length(vec3_sub(a.normal, b.normal));
    return fabs(backdrop_height(a, middle) - backdrop_height(b, middle)) + tilt * radius < margin;
}

static bool was_seen_through(const Bounds *bounds, Vec3d point, double margin) {
    for (int i = 0; i < bounds->witness_count; i++) {
        const Witness *witness = &bounds->witnesses[i];
        const Vec3 seen = vec3d_narrow(pose_apply(witness->scan_from_set, point));
        if (sight_clearance(&witness->sight, seen, 1.0f) > margin) {
            return true;
        }
    }
    return false;
}

static double trespassing_share(const Bounds *own, const Bounds *other, Pose own_from_other, bool heeds_table,
                                double margin) {
    const uint32_t tried = heeds_table || own->witness_count ? MIN(other->count, MOST_TRIED_SAMPLES) : 0;
    uint32_t count = 0;
    for (uint32_t i = 0; i < tried; i++) {
        const Vec3 sample = other->positions[spread_index(i, tried, other->count)];
        const Vec3d point = pose_apply(own_from_other, vec3_widen(sample));
        count += (heeds_table && backdrop_height(own->table, point) < -margin) ||
                 was_seen_through(own, point, margin);
    }
    return (double)count / MAX(tried, 1);
}

/* A wide face of the part can pass for a table. So tables count only if each view has one of its own. */
double trespassing_area(const Bounds *fixed, const Bounds *moving, const Contact *contact) {
    const Pose pose = contact_surface_pose(contact);
    const double margin = 3.0 * contact_tolerance(contact);
    const bool heeds_tables = fixed->table.thickness > 0.0f && moving->table.thickness > 0.0f &&
                              !backdrops_coincide(fixed->table, backdrop_moved(moving->table, pose),
                                                  contact->pose.translation, contact->moving.radius, margin);
    return contact->moving.area * trespassing_share(fixed, moving, pose, heeds_tables, margin) +
           contact->fixed.area * trespassing_share(moving, fixed, pose_inverse(pose), heeds_tables, margin);
}
