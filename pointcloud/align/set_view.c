#include "pointcloud/align/set_view.h"

#include <stdlib.h>

enum {
    GATHERED_SAMPLES = 400000,
    KEPT_POINTS = 60000,
    SET_SAMPLES = 50000,
};

typedef struct {
    const Member *members[MAX_ALIGNED_VIEWS];
    int count;
    float sign;
    bool is_sided;
} Set;

static Set set_of(const Assembly *assembly, int group) {
    Set set = {.sign = 1.0f};
    for (const Member *member = assembly->members; member < assembly->members + assembly->count; member++) {
        if (member->group == group) {
            set.members[set.count++] = member;
            set.sign = member->view->is_sided && member->sign != 0.0f ? member->sign : set.sign;
            set.is_sided |= member->view->is_sided;
        }
    }
    return set;
}

/* From a member's surface to the group's frame, less `origin`. */
static Pose surface_pose(const Member *member, Vec3d origin) {
    return (Pose){member->pose.rotation, vec3d_sub(pose_apply(member->pose, member->view->centre), origin)};
}

static bool gather_member(const Member *member, float sign, uint32_t first, uint32_t count, Cloud *cloud,
                          Error *error) {
    const Surface *surface = &member->view->surface;
    Device *device = member->view->memory.device;
    OctreePoint *points = malloc(surface->tree.count * sizeof *points);
    Surfel *surfels = malloc(surface->tree.count * sizeof *surfels);
    Vec3 *vectors = malloc(2 * sizeof(Vec3) * count);
    bool done = (points && surfels && vectors) || FAIL_MEMORY(error);
    if (done) {
        device_download(device, points, surface->tree.points, surface->tree.count * sizeof *points);
        device_download(device, surfels, surface->surfels, surface->tree.count * sizeof *surfels);
        const Pose pose = surface_pose(member, cloud->origin);
        for (uint32_t i = 0; i < count; i++) {
            const uint32_t slot = spread_index(i, count, surface->tree.count);
            const bool is_part = !(surfels[slot].flags & (SURFEL_STRAY | SURFEL_BACKDROP));
            vectors[i] = is_part ? vec3d_narrow(pose_apply(pose, vec3_widen(points[slot].position)))
                                 : vec3(NAN, NAN, NAN);
            vectors[count + i] =
                vec3_scale(mat3_apply(mat3d_narrow(pose.rotation), surfels[slot].normal), sign);
        }
        Vec3 *normals = cloud_column(cloud, &NORMAL_COLUMN);
        device_upload(device, cloud_positions(cloud) + first, vectors, count * sizeof(Vec3));
        device_upload(device, normals + first, vectors + count, count * sizeof(Vec3));
        done = device_check(device, error);
    }
    free(points);
    free(surfels);
    free(vectors);
    return done;
}

static uint32_t share_of(const Set *set, int member) {
    return MIN(set->members[member]->view->surface.tree.count, GATHERED_SAMPLES / (uint32_t)set->count);
}

static bool gather(const Set *set, Device *device, Cloud *cloud, Error *error) {
    assert(set->count > 0);
    uint32_t total = 0;
    for (int i = 0; i < set->count; i++) {
        total += share_of(set, i);
    }
    bool done = cloud_create(cloud, device, total, error) && cloud_add_column(cloud, &NORMAL_COLUMN, error);
    cloud->origin = pose_apply(set->members[0]->pose, view_pivot(set->members[0]->view));
    uint32_t first = 0;
    for (int i = 0; done && i < set->count; first += share_of(set, i++)) {
        const Member *member = set->members[i];
        const float sign = member->view->is_sided || member->sign == 0.0f ? 1.0f : member->sign * set->sign;
        done = gather_member(member, sign, first, share_of(set, i), cloud, error);
    }
    return done;
}

static Backdrop table_of(const Member *member, const AlignView *view) {
    return backdrop_moved(member->view->bounds.table, surface_pose(member, view->centre));
}

/* The mean of a table that most of the scans show, if the part is all above it. */
static Backdrop common_table(const Set *set, const AlignView *view) {
    const Vec3d middle = vec3_widen(view->surface.middle);
    for (int seed = 0; seed < set->count; seed++) {
        const Backdrop model = table_of(set->members[seed], view);
        Vec3 normals = {0};
        double heights = 0.0;
        int count = 0;
        for (int i = 0; i < set->count; i++) {
            const Backdrop table = table_of(set->members[i], view);
            if (backdrops_coincide(model, table, middle, view->surface.radius, model.thickness)) {
                normals = vec3_add(normals, table.normal);
                heights += backdrop_height(table, middle);
                count++;
            }
        }
        uint32_t below = 0;
        for (uint32_t i = 0; i < view->bounds.count; i++) {
            below += backdrop_height(model, vec3_widen(view->bounds.positions[i])) < -model.thickness;
        }
        if (2 * count > set->count && below < view->bounds.count / 100) {
            const Vec3 normal = vec3_normalized(normals);
            return (Backdrop){normal, (float)(vec3d_dot(vec3_widen(normal), middle) - heights / count),
                              model.thickness};
        }
    }
    return (Backdrop){0};
}

static bool call_witnesses(const Set *set, AlignView *view, Error *error) {
    const size_t bytes = sizeof(uint32_t) * SIGHT_CELLS * SIGHT_CELLS;
    const uint32_t wanted = (uint32_t)MIN(set->count, MOST_WITNESSES);
    Bounds *bounds = &view->bounds;
    bounds->witnesses = calloc(MOST_WITNESSES, sizeof(Witness));
    if (!bounds->witnesses) {
        return FAIL_MEMORY(error);
    }
    for (uint32_t i = 0; i < wanted; i++) {
        const Member *member = set->members[spread_index(i, wanted, (uint32_t)set->count)];
        const Sight *sight = &member->view->surface.sight;
        if (!sight->depths) {
            continue;
        }
        uint32_t *depths = malloc(bytes);
        if (!depths) {
            return FAIL_MEMORY(error);
        }
        device_download(view->memory.device, depths, sight->depths, bytes);
        bounds->witnesses[bounds->witness_count++] =
            (Witness){{depths, sight->axes, sight->eye}, pose_inverse(surface_pose(member, view->centre))};
    }
    return device_check(view->memory.device, error);
}

static bool keep_points(const Cloud *cloud, AlignView *view, Error *error) {
    Bounds *bounds = &view->bounds;
    bounds->points = malloc(cloud->count * sizeof(Vec3));
    if (!bounds->points) {
        return FAIL_MEMORY(error);
    }
    device_download(cloud->device, bounds->points, cloud_positions(cloud), cloud->count * sizeof(Vec3));
    const Vec3 shift = vec3d_narrow(vec3d_sub(cloud->origin, view->centre));
    const uint32_t wanted = MIN(cloud->count, KEPT_POINTS);
    for (uint32_t i = 0; i < wanted; i++) {
        const Vec3 point = bounds->points[spread_index(i, wanted, cloud->count)];
        if (vec3_is_finite(point)) {
            bounds->points[bounds->point_count++] = vec3_add(point, shift);
        }
    }
    return device_check(cloud->device, error);
}

AlignView *set_view_create(const Assembly *assembly, int group, float *sign, Error *error) {
    const Set set = set_of(assembly, group);
    const AlignViewSettings settings = {.most_samples = SET_SAMPLES, .is_oriented = true};
    Cloud cloud = {0};
    AlignView *view = gather(&set, assembly->device, &cloud, error)
                          ? view_of_points(&cloud, &settings, false, error)
                          : NULL;
    const bool done = view && keep_points(&cloud, view, error) && call_witnesses(&set, view, error);
    cloud_free(&cloud);
    if (!done) {
        align_view_free(view);
        return NULL;
    }
    view->is_sided = set.is_sided;
    view->is_set = true;
    view->bounds.table = common_table(&set, view);
    *sign = set.sign;
    return view;
}
