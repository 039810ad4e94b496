#include "pointcloud/measure/section.h"

#include "pointcloud/measure/feature.h"
#include "pointcloud/measure/section_links.h"

#include <stdlib.h>

#define NO_END UINT32_MAX

/* End 2 k is where link k starts, and 2 k + 1 where it ends. Each point has a list of the ends at it. */
typedef struct {
    const SectionLinks *links;
    uint32_t *first_ends; /* By point. */
    uint32_t *next_ends;  /* By end. */
    uint8_t *is_odd;      /* By point: it has an odd number of unused links, so an open line ends there. */
    uint8_t *is_used;     /* By link. */
    Vec3d origin;
} Chains;

static uint32_t point_at(const Chains *chains, uint32_t end) {
    const SectionLink link = chains->links->links[end / 2];
    return end % 2 ? link.to : link.from;
}

/* Starts come first in the lists, so that loops which touch keep their direction. */
static void list_ends(const Chains *chains) {
    memset(chains->first_ends, 0xFF, chains->links->point_count * sizeof(uint32_t));
    for (int side = 1; side >= 0; side--) {
        for (uint32_t end = (uint32_t)side; end < 2 * chains->links->link_count; end += 2) {
            const uint32_t point = point_at(chains, end);
            chains->next_ends[end] = chains->first_ends[point];
            chains->first_ends[point] = end;
            chains->is_odd[point] ^= 1;
        }
    }
}

static uint32_t unused_end_at(const Chains *chains, uint32_t point) {
    uint32_t *first = &chains->first_ends[point];
    while (*first != NO_END && chains->is_used[*first / 2]) {
        *first = chains->next_ends[*first];
    }
    return *first;
}

static void follow(const Chains *chains, uint32_t start, Section *section) {
    Polyline line = {.first = section->point_count};
    for (uint32_t point = start; !line.is_closed;) {
        section->points[line.first + line.count++] =
            vec3d_add(vec3_widen(chains->links->points[point]), chains->origin);
        const uint32_t end = unused_end_at(chains, point);
        if (end == NO_END) {
            chains->is_odd[start] = chains->is_odd[point] = 0;
            break;
        }
        chains->is_used[end / 2] = 1;
        point = point_at(chains, end ^ 1);
        line.is_closed = point == start;
    }
    section->point_count += line.count;
    section->lines[section->line_count++] = line;
}

static bool chain_links(const SectionLinks *links, Vec3d origin, Section *section, Error *error) {
    Scratch *scratch = links->on_host;
    const size_t count = links->link_count;
    const Chains chains = {links,
                           scratch_alloc(scratch, links->point_count * sizeof(uint32_t)),
                           scratch_alloc(scratch, 2 * count * sizeof(uint32_t)),
                           scratch_zeroed(scratch, links->point_count),
                           scratch_zeroed(scratch, count),
                           origin};
    section->points = calloc(2 * count, sizeof *section->points);
    section->lines = calloc(count, sizeof *section->lines);
    if (!device_check(scratch->device, error) || !section->points || !section->lines) {
        return FAIL_MEMORY(error);
    }
    list_ends(&chains);
    for (int takes_loops = 0; takes_loops < 2; takes_loops++) {
        for (uint32_t point = 0; point < links->point_count; point++) {
            while ((takes_loops || chains.is_odd[point]) && unused_end_at(&chains, point) != NO_END) {
                follow(&chains, point, section);
            }
        }
    }
    return section->line_count <= MAX_SECTION_LINES ||
           FAIL(error, "the section falls into %u lines, and the limit is %d", section->line_count,
                MAX_SECTION_LINES);
}

Vec3d section_drawn_at(const Section *section, uint32_t point) {
    return vec3d(vec3d_dot(section->points[point], section->right),
                 vec3d_dot(section->points[point], section->up), 0.0);
}

static void measure_line(const Section *section, Polyline *line) {
    const Vec3d *points = section->points + line->first;
    for (uint32_t i = 0; i + 1 < line->count + line->is_closed; i++) {
        const Vec3d step = vec3d_sub(points[(i + 1) % line->count], points[i]);
        line->length += vec3d_length(step);
        line->area +=
            0.5 * vec3d_dot(vec3d_cross(vec3d_sub(points[i], points[0]), step), section->plane.normal);
    }
    line->area = line->is_closed ? fabs(line->area) : 0.0;
}

/* By how often a ray to the right crosses the loop. */
static bool encloses(const Section *section, const Polyline *loop, Vec3d place) {
    bool is_inside = false;
    Vec3d a = section_drawn_at(section, loop->first + loop->count - 1);
    for (uint32_t i = 0; i < loop->count; i++) {
        const Vec3d b = section_drawn_at(section, loop->first + i);
        is_inside ^=
            (a.y > place.y) != (b.y > place.y) && place.x < a.x + (place.y - a.y) / (b.y - a.y) * (b.x - a.x);
        a = b;
    }
    return is_inside;
}

static bool is_hole(const Section *section, const Polyline *line) {
    const Vec3d place = vec3d_scale(
        vec3d_add(section_drawn_at(section, line->first), section_drawn_at(section, line->first + 1)), 0.5);
    bool is_inside = false;
    for (const Polyline *other = section->lines; other < section->lines + section->line_count; other++) {
        const Vec3d gap = vec3d_sub(section->points[line->first], section->points[other->first]);
        /* No point within a loop is farther from its start than half its length. */
        is_inside ^= other->area > line->area && 4.0 * vec3d_dot(gap, gap) < other->length * other->length &&
                     encloses(section, other, place);
    }
    return is_inside;
}

static int longest_first(const void *first, const void *second) {
    const Polyline *a = first;
    const Polyline *b = second;
    return a->length != b->length ? (a->length > b->length ? -1 : 1) : a->first < b->first ? -1 : 1;
}

static void measure_lines(Section *section) {
    for (uint32_t i = 0; i < section->line_count; i++) {
        measure_line(section, &section->lines[i]);
    }
    qsort(section->lines, section->line_count, sizeof *section->lines, longest_first);
    for (Polyline *line = section->lines; line < section->lines + section->line_count; line++) {
        line->is_hole = line->is_closed && is_hole(section, line);
        section->length += line->length;
        section->area += line->is_hole ? -line->area : line->area;
    }
}

bool section_cut(const Cloud *cloud, CuttingPlane plane, Section *section, Error *error) {
    const Vec3d normal = vec3d_normalized(plane.normal);
    const Vec3d right = normal.x == 0.0 && normal.z == 0.0 ? vec3d(0, 0, 1) : direction_across(normal);
    *section = (Section){.plane = {plane.point, normal}, .right = right, .up = vec3d_cross(normal, right)};
    const CuttingPlane local = {vec3d_sub(plane.point, cloud->origin), normal};
    Scratch on_host = {.device = device_open(DEVICE_CPU, error)};
    SectionLinks links = {.on_host = &on_host};
    const bool cut =
        on_host.device &&
        (cloud->triangle_count > 0 ? link_mesh_section(cloud, local, &links, &section->filled_length, error)
                                   : link_cloud_section(cloud, local, &links, &section->step, error)) &&
        (links.link_count == 0 || chain_links(&links, cloud->origin, section, error));
    if (cut && links.link_count > 0) {
        measure_lines(section);
    }
    scratch_release(&on_host);
    device_close(on_host.device);
    return cut;
}

void section_free(Section *section) {
    free(section->points);
    free(section->lines);
    *section = (Section){0};
}
