#include "pointcloud/measure/feature.h"

const char *const FEATURE_NAMES[] = {"plane", "sphere", "cylinder", "point", "any", NULL};

/* 0 for a point, 1 for a line and 2 for a plane. */
static int dimension_of(const PartFeature *feature) {
    return feature->kind == FEATURE_PLANE ? 2 : feature->kind == FEATURE_CYLINDER ? 1 : 0;
}

static Vec3d nearest_on(const PartFeature *feature, Vec3d place) {
    const Vec3d along =
        vec3d_scale(feature->axis, vec3d_dot(vec3d_sub(place, feature->center), feature->axis));
    return feature->kind == FEATURE_PLANE      ? vec3d_sub(place, along)
           : feature->kind == FEATURE_CYLINDER ? vec3d_add(feature->center, along)
                                               : feature->center;
}

static Relation between(Vec3d from, Vec3d to, double angle_deg) {
    return (Relation){vec3d_length(vec3d_sub(to, from)), angle_deg, {from, to}};
}

static Relation between_skew_axes(const PartFeature *a, const PartFeature *b, double angle_deg) {
    const Vec3d normal = vec3d_cross(a->axis, b->axis);
    const Vec3d step = vec3d_sub(b->center, a->center);
    const double along = vec3d_dot(vec3d_cross(step, b->axis), normal) / vec3d_dot(normal, normal);
    const Vec3d on_first = vec3d_add(a->center, vec3d_scale(a->axis, along));
    return between(on_first, nearest_on(b, on_first), angle_deg);
}

Relation features_relate(const PartFeature *first, const PartFeature *second) {
    /* It is measured from the centre of the one with fewer dimensions, or else of the smaller. */
    const int excess = dimension_of(first) - dimension_of(second);
    const bool is_swapped = excess != 0 ? excess > 0 : first->length > second->length;
    const PartFeature *from = is_swapped ? second : first;
    const PartFeature *to = is_swapped ? first : second;
    if (dimension_of(from) == 0) {
        return between(from->center, nearest_on(to, from->center), NAN);
    }
    const double of_axes_deg =
        atan2(vec3d_length(vec3d_cross(from->axis, to->axis)), fabs(vec3d_dot(from->axis, to->axis))) *
        180.0 / PI;
    const double angle_deg = excess == 0 ? of_axes_deg : 90.0 - of_axes_deg;
    if (angle_deg <= PARALLEL_DEG) {
        return between(from->center, nearest_on(to, from->center), angle_deg);
    }
    return to->kind == FEATURE_CYLINDER ? between_skew_axes(from, to, angle_deg)
                                        : (Relation){NAN, angle_deg, {from->center, to->center}};
}

PartFeature feature_moved(PartFeature feature, Pose moved_from_feature) {
    feature.center = pose_apply(moved_from_feature, feature.center);
    feature.axis = mat3d_apply(moved_from_feature.rotation, feature.axis);
    feature.across = mat3d_apply(moved_from_feature.rotation, feature.across);
    return feature;
}

Vec3d direction_across(Vec3d axis) {
    const Vec3d world = fabs(axis.x) < 0.9 ? vec3d(1, 0, 0) : vec3d(0, 1, 0);
    return vec3d_normalized(vec3d_sub(world, vec3d_scale(axis, vec3d_dot(world, axis))));
}
