/* Points near the plane slide along the surface onto it, are gathered into beads, and the beads are strung.
 */
#include "gpu/kernel.h"
#include "pointcloud/measure/section_kernel.h"
#include "pointcloud/measure/section_links.h"
#include "pointcloud/normals.h"
#include "pointcloud/search.h"
#include "pointcloud/select.h"
#include "pointcloud/summary.h"
#include "pointcloud/survey.h"
#include "pointcloud/union_find.h"

#include <stdlib.h>

enum {
    NORMAL_NEIGHBORS = 16,
    MOST_THICKENINGS = 4,
    BEAD_NEIGHBORS = 5,
    SMALLEST_LOOP = 6, /* Beads. */
};

static const double FIRST_SLAB_PER_SIZE = 0.005;
/* In spacings: half the slab that gives normals, half of what is used of it, and a bead's radius. */
static const double SLAB_SPACINGS = 4.0;
static const double USED_SPACINGS = 1.4;
static const double BEAD_SPACINGS = 2.1;
static const double LONGEST_LINK_BEADS = 3.5;
/* A surface within 20 degrees of the plane has no clear line on it. */
static const double LEAST_SINE = 0.34;

KERNEL(section, mark_slab_point, SectionArgs)

static bool select_slab(const Cloud *cloud, CuttingPlane plane, double half_thickness, Cloud *slab,
                        Error *error) {
    const SectionArgs args = {mesh_view(cloud), plane, device_alloc(cloud->device, cloud->count),
                              .half_thickness = half_thickness};
    LAUNCH(mark_slab_point, cloud->device, cloud->count, &args);
    cloud_free(slab);
    const bool selected = cloud_select(slab, cloud, args.marks, error);
    device_free(cloud->device, args.marks);
    return selected;
}

/* The points near the plane, with normals, on the CPU. The slab is thickened until it shows their spacing,
 * which is 0 if it never does. */
static bool fetch_slab(const Cloud *cloud, CuttingPlane plane, Device *cpu, Cloud *slab, double *spacing,
                       Error *error) {
    CloudSummary summary;
    if (!cloud_summarize(cloud, &summary, error)) {
        return false;
    }
    double half_thickness = FIRST_SLAB_PER_SIZE * vec3_length(vec3_sub(summary.max, summary.min));
    for (int round = 0; round < MOST_THICKENINGS; round++) {
        if (!select_slab(cloud, plane, half_thickness, slab, error)) {
            return false;
        }
        if (!cloud_spacing(slab, spacing, &(Error){0})) {
            *spacing = 0.0;
        } else if (half_thickness >= SLAB_SPACINGS * *spacing) {
            break;
        }
        half_thickness *= 3.0;
    }
    uint32_t unfitted;
    return cloud_estimate_normals(slab, &(NormalSettings){.neighbors = NORMAL_NEIGHBORS}, &unfitted, error) &&
           cloud_move(slab, cpu, error);
}

static void flatten(Cloud *slab, CuttingPlane plane, double spacing) {
    Vec3 *positions = cloud_positions(slab);
    const Vec3 *normals = cloud_column(slab, &NORMAL_COLUMN);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < slab->count; i++) {
        const Vec3d normal = vec3_widen(normals[i]);
        const Vec3d uphill = vec3d_sub(plane.normal, vec3d_scale(normal, vec3d_dot(normal, plane.normal)));
        const double sine2 = vec3d_dot(uphill, uphill);
        const double height = height_above(&plane, positions[i]);
        if (sine2 >= LEAST_SINE * LEAST_SINE && fabs(height) <= USED_SPACINGS * spacing * sqrt(sine2)) {
            positions[kept++] =
                vec3d_narrow(vec3d_sub(vec3_widen(positions[i]), vec3d_scale(uphill, height / sine2)));
        }
    }
    slab->count = kept;
}

/* Each point that no bead holds yet starts one, at the mean of the points about it. */
static bool make_beads(const Cloud *flat, double radius, SectionLinks *links, Error *error) {
    Scratch *scratch = links->on_host;
    const Vec3 *positions = cloud_positions(flat);
    uint8_t *is_held = scratch_zeroed(scratch, flat->count);
    links->points = scratch_alloc(scratch, flat->count * sizeof(Vec3));
    Octree tree;
    PointsWithin within;
    if (!octree_build(scratch, flat, &tree, error) ||
        !search_radius(scratch, tree, queries_from_cloud(flat, flat), radius, MAX_LISTED_POINTS, &within,
                       error)) {
        return false;
    }
    const uint32_t *near = within.indices;
    for (uint32_t i = 0; i < flat->count; near += within.counts[i++]) {
        if (is_held[i] || within.counts[i] < 2) {
            continue;
        }
        Vec3d sum = {0};
        for (uint32_t k = 0; k < within.counts[i]; k++) {
            sum = vec3d_add(sum, vec3_widen(positions[near[k]]));
            is_held[near[k]] = 1;
        }
        links->points[links->point_count++] = vec3d_narrow(vec3d_scale(sum, 1.0 / within.counts[i]));
    }
    return true;
}

typedef struct {
    double length;
    SectionLink link;
} Candidate;

static int by_length(const void *first, const void *second) {
    const Candidate *a = first;
    const Candidate *b = second;
    return a->length != b->length         ? (a->length < b->length ? -1 : 1)
           : a->link.from != b->link.from ? (a->link.from < b->link.from ? -1 : 1)
                                          : (a->link.to > b->link.to) - (a->link.to < b->link.to);
}

/* Shortest first, while no bead gets three links and no tiny loop closes. */
static void accept_links(Candidate *candidates, uint32_t count, SectionLinks *links) {
    uint32_t *parents = scratch_alloc(links->on_host, links->point_count * sizeof *parents);
    uint32_t *sizes = scratch_alloc(links->on_host, links->point_count * sizeof *sizes);
    uint8_t *degrees = scratch_zeroed(links->on_host, links->point_count);
    links->links = scratch_alloc(links->on_host, links->point_count * sizeof *links->links);
    if (!parents || !sizes || !degrees || !links->links) {
        return;
    }
    for (uint32_t i = 0; i < links->point_count; i++) {
        parents[i] = i;
        sizes[i] = 1;
    }
    qsort(candidates, count, sizeof *candidates, by_length);
    for (uint32_t i = 0; i < count; i++) {
        const SectionLink link = candidates[i].link;
        const uint32_t a = find_root(parents, link.from);
        const uint32_t b = find_root(parents, link.to);
        if (degrees[link.from] < 2 && degrees[link.to] < 2 && (a != b || sizes[a] >= SMALLEST_LOOP)) {
            const uint32_t joined = sizes[a] + sizes[b];
            sizes[unite(parents, a, b)] = joined;
            degrees[link.from]++;
            degrees[link.to]++;
            links->links[links->link_count++] = link;
        }
    }
}

static bool string_beads(SectionLinks *links, double longest, Error *error) {
    Scratch scratch = {.device = links->on_host->device};
    const uint32_t count = links->point_count;
    Candidate *candidates = scratch_alloc(&scratch, (size_t)count * BEAD_NEIGHBORS * sizeof *candidates);
    const Cloud beads = {scratch.device, count, .columns = {{POSITION_COLUMN, links->points}},
                         .column_count = 1};
    Octree tree;
    NearestPoints nearest;
    const bool searched =
        octree_build(&scratch, &beads, &tree, error) &&
        search_nearest(&scratch, tree, queries_from_cloud(&beads, &beads), BEAD_NEIGHBORS, &nearest, error);
    if (searched) {
        uint32_t listed = 0;
        for (uint32_t i = 0; i < count * nearest.per_query; i++) {
            const SectionLink link = {i / nearest.per_query, nearest.indices[i]};
            candidates[listed] = (Candidate){nearest.distances[i], link};
            listed += link.from < link.to && nearest.distances[i] <= longest;
        }
        accept_links(candidates, listed, links);
    }
    scratch_release(&scratch);
    return searched && device_check(links->on_host->device, error);
}

bool link_cloud_section(const Cloud *cloud, CuttingPlane plane, SectionLinks *links, double *step,
                        Error *error) {
    Cloud slab = {0};
    double spacing = 0.0;
    bool linked = fetch_slab(cloud, plane, links->on_host->device, &slab, &spacing, error);
    *step = BEAD_SPACINGS * spacing;
    if (linked && spacing > 0.0) {
        flatten(&slab, plane, spacing);
        linked =
            make_beads(&slab, *step, links, error) && string_beads(links, LONGEST_LINK_BEADS * *step, error);
    }
    cloud_free(&slab);
    return linked;
}
