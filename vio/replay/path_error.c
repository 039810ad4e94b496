#include "vio/replay/path_error.h"

#include "base/quaternion.h"

static const double MIN_SPREAD_M = 0.01;

void path_sums_add(PathSums *sums, Vec3d estimate, Vec3d truth) {
    const double share = 1.0 / (double)++sums->count;
    const Vec3d a = vec3d_sub(estimate, sums->mean);
    const Vec3d b = vec3d_sub(truth, sums->true_mean);
    const double parts[] = {a.x, a.y, a.z};
    sums->mean = vec3d_add(sums->mean, vec3d_scale(a, share));
    sums->true_mean = vec3d_add(sums->true_mean, vec3d_scale(b, share));
    sums->spread += (1.0 - share) * vec3d_dot(a, a);
    sums->true_spread += (1.0 - share) * vec3d_dot(b, b);
    for (int i = 0; i < 3; i++) {
        sums->products.rows[i] = vec3d_add(sums->products.rows[i], vec3d_scale(b, (1.0 - share) * parts[i]));
    }
}

/* Horn's method: the quaternion is the leading eigenvector of a 4x4 matrix. Shifted so that no eigenvalue is
 * negative, and squared again and again, that matrix becomes the eigenvector's outer product. */
static Mat3d best_rotation(const PathSums *sums) {
    const Vec3d *s = sums->products.rows;
    const double shift = sums->spread + sums->true_spread + 1e-12;
    double n[4][4] = {
        {shift + s[0].x + s[1].y + s[2].z, s[1].z - s[2].y, s[2].x - s[0].z, s[0].y - s[1].x},
        {s[1].z - s[2].y, shift + s[0].x - s[1].y - s[2].z, s[0].y + s[1].x, s[2].x + s[0].z},
        {s[2].x - s[0].z, s[0].y + s[1].x, shift - s[0].x + s[1].y - s[2].z, s[1].z + s[2].y},
        {s[0].y - s[1].x, s[2].x + s[0].z, s[1].z + s[2].y, shift - s[0].x - s[1].y + s[2].z},
    };
    for (int squaring = 0; squaring < 48; squaring++) {
        const double trace = n[0][0] + n[1][1] + n[2][2] + n[3][3];
        double squared[4][4] = {{0}};
        for (int i = 0; i < 64; i++) {
            squared[i / 16][i / 4 % 4] += n[i / 16][i % 4] * n[i % 4][i / 4 % 4] / (trace * trace);
        }
        memcpy(n, squared, sizeof n);
    }
    int largest = 0;
    for (int i = 1; i < 4; i++) {
        largest = n[i][i] > n[largest][largest] ? i : largest;
    }
    const double *q = n[largest];
    return mat3d_from_quaternion((Quaternion){q[0], {q[1], q[2], q[3]}});
}

PathError path_error(const PathSums *sums) {
    const Mat3d rotation = best_rotation(sums);
    const Mat3d turned = mat3d_multiply(rotation, sums->products);
    const double agreement = turned.rows[0].x + turned.rows[1].y + turned.rows[2].z;
    const double count = (double)sums->count;
    const bool moves = MIN(sums->spread, sums->true_spread) > count * MIN_SPREAD_M * MIN_SPREAD_M;
    return (PathError){
        .ate_m =
            count < 3 ? NAN : sqrt(fmax(sums->spread + sums->true_spread - 2.0 * agreement, 0.0) / count),
        .scale = moves ? agreement / sums->spread : NAN,
        .truth_from_estimate = {rotation, vec3d_sub(sums->true_mean, mat3d_apply(rotation, sums->mean))},
    };
}
