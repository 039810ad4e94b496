#include "pointcloud/align/align.h"
#include "pointcloud/align/six.h"

/* Both in the greatest distance of a point from their middle. */
static const double LEAST_WIDTH = 0.05;
static const double MOST_MISFIT = 0.15;

static Vec3d middle_of(const Vec3d *points, int count) {
    Vec3d sum = {0};
    for (int i = 0; i < count; i++) {
        sum = vec3d_add(sum, vec3d_sub(points[i], points[0]));
    }
    return vec3d_add(points[0], vec3d_scale(sum, 1.0 / count));
}

/* The point that is farthest from the middle, or if `along` is not zero, from that line through it. */
static int farthest(const Vec3d *points, int count, Vec3d middle, Vec3d along, double *distance) {
    int best = 0;
    *distance = 0.0;
    for (int i = 0; i < count; i++) {
        const Vec3d arm = vec3d_sub(points[i], middle);
        const double length = vec3d_length(vec3d_sub(arm, vec3d_scale(along, vec3d_dot(arm, along))));
        best = length > *distance ? i : best;
        *distance = MAX(*distance, length);
    }
    return best;
}

static Mat3d frame_of(Vec3d first, Vec3d second) {
    const Vec3d x = vec3d_normalized(first);
    const Vec3d z = vec3d_normalized(vec3d_cross(x, second));
    return mat3d_from_rows(x, vec3d_cross(z, x), z);
}

/* One step of Gauss and Newton's method. Returns the RMS distance before it. */
static double improve(Mat3d *rotation, const Vec3d *const sets[2], const Vec3d middles[2], int count) {
    Mat3d inertia = {0};
    Vec3d torque = {0};
    double squares = 0.0;
    for (int i = 0; i < count; i++) {
        const Vec3d arm = mat3d_apply(*rotation, vec3d_sub(sets[1][i], middles[1]));
        const Vec3d gap = vec3d_sub(vec3d_sub(sets[0][i], middles[0]), arm);
        for (int row = 0; row < 3; row++) {
            const Vec3d axis = mat3d_identity().rows[row];
            inertia.rows[row] = vec3d_add(inertia.rows[row], vec3d_cross(arm, vec3d_cross(axis, arm)));
        }
        torque = vec3d_add(torque, vec3d_cross(arm, gap));
        squares += vec3d_dot(gap, gap);
    }
    *rotation = mat3d_multiply(small_rotation(mat3d_apply(mat3d_inverse(inertia), torque)), *rotation);
    return sqrt(squares / count);
}

bool align_picked_points(const Vec3d *fixed, const Vec3d *moving, int count, Pose *fixed_from_moving,
                         Error *error) {
    if (count < 3) {
        return FAIL(error, "aligning takes three or more pairs of picked points, and there are %d", count);
    }
    const Vec3d *const sets[2] = {fixed, moving};
    const Vec3d middles[2] = {middle_of(fixed, count), middle_of(moving, count)};
    double length;
    double width;
    const int end = farthest(fixed, count, middles[0], vec3d(0, 0, 0), &length);
    const int side =
        farthest(fixed, count, middles[0], vec3d_normalized(vec3d_sub(fixed[end], middles[0])), &width);
    if (!(width > LEAST_WIDTH * length)) {
        return FAIL(error, "the picked points lie on a line; pick some that span a wide triangle");
    }
    Mat3d frames[2];
    for (int i = 0; i < 2; i++) {
        frames[i] = frame_of(vec3d_sub(sets[i][end], middles[i]), vec3d_sub(sets[i][side], middles[i]));
    }
    Mat3d rotation = mat3d_multiply(mat3d_transpose(frames[0]), frames[1]);
    double misfit = 0.0;
    for (int step = 0; step < 10; step++) {
        misfit = improve(&rotation, sets, middles, count);
    }
    *fixed_from_moving = (Pose){rotation, vec3d_sub(middles[0], mat3d_apply(rotation, middles[1]))};
    return misfit <= MOST_MISFIT * length ||
           FAIL(error,
                "the points picked on the two scans form different shapes; pick the same places, in the "
                "same order");
}
