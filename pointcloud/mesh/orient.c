/* Points merge into patches that agree within themselves. In each round every patch joins the neighbour with
 * which the sum of the votes along their border is strongest, and turns over if that sum is negative. No
 * single pair of points can then flip a region, as it can in a spanning tree. */
#include "pointcloud/mesh/orient.h"

#include <stdlib.h>

#define NO_POINT_YET UINT32_MAX

/* The mean cosine between the normals and the directions from the centre, below which a piece is flat. */
static const double LEAST_BULGE = 0.1;
/* The length of the mean normal, above which a piece was seen from one side. */
static const double ONE_SIDED = 0.5;

typedef struct {
    uint32_t patch; /* The point that stands for it; between rounds, directly. */
    uint32_t next;  /* In that patch's list of points with a neighbour outside. */
    uint32_t head;  /* Of that list. */
    uint32_t choice;
    float tally;
    bool is_flipped; /* Against `patch`. */
    bool is_inner;
    bool choice_disagrees;
} Member;

typedef struct {
    Neighborhoods around; /* On the host. */
    uint32_t count;
    int8_t *votes;
    Member *members;
} Orienter;

/* One normal is mirrored in the plane halfway between the points, which makes them agree across a sharp edge
 * and through a thin wall (Xie and others, 2003). Points close enough for noise to decide are not mirrored.
 */
static void cast_votes(const Orienter *orienter) {
    const Neighborhoods *around = &orienter->around;
#pragma omp parallel for
    for (uint32_t point = 0; point < orienter->count; point++) {
        const float noise2 = square(0.25f * neighborhood_radius(around, point)) + TINY;
        const Vec3 own = around->normals[point];
        for (int i = 0; i < NEIGHBORHOOD; i++) {
            const uint32_t other = neighbors_of(around, point)[i];
            const Vec3 step = vec3_sub(around->positions[other], around->positions[point]);
            const float scale = 1.0f / (vec3_dot(step, step) + noise2);
            const float own_rise = vec3_dot(own, step);
            const float other_rise = vec3_dot(around->normals[other], step);
            const float agreement =
                vec3_dot(own, around->normals[other]) - 2.0f * own_rise * other_rise * scale;
            const float level = 1.0f - 0.5f * (square(own_rise) + square(other_rise)) * scale;
            const float vote = agreement * square(agreement * level) * square(level);
            orienter->votes[(size_t)point * NEIGHBORHOOD + i] =
                fabsf(vote) < 1.005f ? (int8_t)(126.0f * vote) : 0;
        }
    }
}

/* Adds a patch's votes to its neighbours' tallies, or reads and clears them again. */
static void canvass(const Orienter *orienter, uint32_t patch, bool is_reading) {
    Member *members = orienter->members;
    float strongest = 0.0f;
    for (uint32_t point = members[patch].head; point != NO_POINT_YET; point = members[point].next) {
        bool is_inner = true;
        for (int i = 0; i < NEIGHBORHOOD; i++) {
            const Member *other = &members[neighbors_of(&orienter->around, point)[i]];
            if (other->patch == patch) {
                continue;
            }
            is_inner = false;
            float *tally = &members[other->patch].tally;
            const float vote = orienter->votes[(size_t)point * NEIGHBORHOOD + i];
            if (is_reading && fabsf(*tally) > strongest) {
                strongest = fabsf(*tally);
                members[patch].choice = other->patch;
                members[patch].choice_disagrees = *tally < 0.0f;
            }
            *tally =
                is_reading ? 0.0f : *tally + (members[point].is_flipped == other->is_flipped ? vote : -vote);
        }
        members[point].is_inner = is_inner;
    }
}

/* Makes a point refer to its root directly, and shortens the way there for others. */
static uint32_t find_patch(Member *members, uint32_t point) {
    bool is_flipped = false;
    uint32_t at = point;
    for (; members[at].patch != at; at = members[at].patch) {
        const Member parent = members[members[at].patch];
        members[at].is_flipped ^= parent.is_flipped;
        members[at].patch = parent.patch;
        is_flipped ^= members[at].is_flipped;
    }
    members[point].patch = at;
    members[point].is_flipped = is_flipped;
    return at;
}

static bool merge_patches(const Orienter *orienter) {
    Member *members = orienter->members;
    for (uint32_t point = 0; point < orienter->count; point++) {
        members[point].head = NO_POINT_YET;
        members[point].choice = point;
    }
    for (uint32_t point = orienter->count; point-- > 0;) {
        Member *patch = &members[find_patch(members, point)];
        if (!members[point].is_inner) {
            members[point].next = patch->head;
            patch->head = point;
        }
    }
    for (uint32_t patch = 0; patch < orienter->count; patch++) {
        canvass(orienter, patch, false);
        canvass(orienter, patch, true);
    }
    bool merged = false;
    for (uint32_t patch = 0; patch < orienter->count; patch++) {
        const uint32_t choice = members[patch].choice;
        const uint32_t own = choice == patch ? patch : find_patch(members, patch);
        const uint32_t other = choice == patch ? patch : find_patch(members, choice);
        if (own != other) {
            members[own].is_flipped =
                members[patch].is_flipped ^ members[choice].is_flipped ^ members[patch].choice_disagrees;
            members[own].patch = other;
            merged = true;
        }
    }
    return merged;
}

/* Of a finished patch, weighted by each point's share of the surface. */
typedef struct {
    uint32_t points;
    Vec3d centre, mean_normal;
    double bulge;
} Piece;

static Vec3d oriented_normal(const Orienter *orienter, uint32_t point) {
    const Vec3 normal = orienter->around.normals[point];
    return vec3_is_finite(normal)
               ? vec3d_scale(vec3_widen(normal), orienter->members[point].is_flipped ? -1 : 1)
               : vec3d(0, 0, 0);
}

static Piece describe_piece(const Orienter *orienter, uint32_t patch) {
    const Member *members = orienter->members;
    const Neighborhoods *around = &orienter->around;
    Piece piece = {0};
    double area = TINY;
    for (uint32_t point = members[patch].head; point != NO_POINT_YET; point = members[point].next) {
        const double share = square(neighborhood_radius(around, point));
        piece.points++;
        piece.centre = vec3d_add(piece.centre, vec3d_scale(vec3_widen(around->positions[point]), share));
        piece.mean_normal =
            vec3d_add(piece.mean_normal, vec3d_scale(oriented_normal(orienter, point), share));
        area += share;
    }
    piece.centre = vec3d_scale(piece.centre, 1.0 / area);
    piece.mean_normal = vec3d_scale(piece.mean_normal, 1.0 / area);
    double spread = TINY;
    for (uint32_t point = members[patch].head; point != NO_POINT_YET; point = members[point].next) {
        const Vec3d outward = vec3d_scale(vec3d_sub(vec3_widen(around->positions[point]), piece.centre),
                                          square(neighborhood_radius(around, point)));
        piece.bulge += vec3d_dot(outward, oriented_normal(orienter, point));
        spread += vec3d_length(outward);
    }
    piece.bulge /= spread;
    return piece;
}

/* Positive if it faces outward as it is. */
static double outwardness(Piece piece, Vec3d sensor) {
    return fabs(piece.bulge) > LEAST_BULGE ? piece.bulge
                                           : vec3d_dot(piece.mean_normal, vec3d_sub(sensor, piece.centre));
}

/* The open pieces beside the largest follow it: to the same side if it has one, or else away from its centre.
 */
static double outwardness_beside(Piece piece, Piece largest, Vec3d sensor) {
    if (vec3d_length(piece.mean_normal) < ONE_SIDED) {
        return outwardness(piece, sensor);
    }
    return vec3d_length(largest.mean_normal) > ONE_SIDED ? vec3d_dot(piece.mean_normal, largest.mean_normal) *
                                                               copysign(1.0, outwardness(largest, sensor))
           : fabs(piece.bulge) > LEAST_BULGE
               ? piece.bulge
               : vec3d_dot(piece.mean_normal, vec3d_sub(piece.centre, largest.centre));
}

static void turn_outward(const Orienter *orienter, Vec3d sensor) {
    Member *members = orienter->members;
    for (uint32_t point = 0; point < orienter->count; point++) {
        members[point].head = NO_POINT_YET;
    }
    for (uint32_t point = orienter->count; point-- > 0;) {
        members[point].next = members[members[point].patch].head;
        members[members[point].patch].head = point;
    }
    Piece largest = {0};
    for (uint32_t patch = 0; patch < orienter->count; patch++) {
        const Piece piece = members[patch].patch == patch ? describe_piece(orienter, patch) : largest;
        largest = piece.points > largest.points ? piece : largest;
    }
    for (uint32_t patch = 0; patch < orienter->count; patch++) {
        const Piece piece = members[patch].patch == patch ? describe_piece(orienter, patch) : largest;
        const bool is_inward =
            (piece.points == largest.points ? outwardness(piece, sensor)
                                            : outwardness_beside(piece, largest, sensor)) < 0.0;
        for (uint32_t point = members[patch].head; point != NO_POINT_YET; point = members[point].next) {
            Vec3 *normal = &orienter->around.normals[point];
            *normal = vec3_scale(*normal, members[point].is_flipped != is_inward ? -1.0f : 1.0f);
        }
    }
}

static void *download(Device *device, const void *data, size_t bytes) {
    void *copy = malloc(bytes);
    device_download(device, copy, data, copy ? bytes : 0);
    return copy;
}

bool cloud_orient_normals(Cloud *cloud, Neighborhoods around, Error *error) {
    Device *device = cloud->device;
    const size_t count = cloud->count;
    Vec3 *positions = download(device, around.positions, count * sizeof(Vec3));
    const Orienter orienter = {
        .around = {positions, download(device, around.normals, count * sizeof(Vec3)),
                   download(device, around.lists, count * NEIGHBORHOOD * sizeof(uint32_t))},
        .count = cloud->count,
        .votes = malloc(count * NEIGHBORHOOD),
        .members = calloc(count, sizeof(Member)),
    };
    const bool has_memory =
        positions && orienter.around.normals && orienter.around.lists && orienter.votes && orienter.members;
    const bool is_ready = has_memory ? device_check(device, error) : FAIL_MEMORY(error);
    if (is_ready) {
        cast_votes(&orienter);
        for (uint32_t point = 0; point < orienter.count; point++) {
            orienter.members[point].patch = point;
        }
        while (merge_patches(&orienter)) {
        }
        turn_outward(&orienter, vec3d_sub(cloud->cloud_from_sensor.translation, cloud->origin));
        device_upload(device, around.normals, orienter.around.normals, count * sizeof(Vec3));
    }
    free(positions);
    free(orienter.around.normals);
    free(orienter.around.lists);
    free(orienter.votes);
    free(orienter.members);
    return is_ready && device_check(device, error);
}
