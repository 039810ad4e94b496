#include "gpu/kernel.h"
#include "pointcloud/formats/weld.h"
#include "pointcloud/measure/section_kernel.h"
#include "pointcloud/measure/section_links.h"
#include "pointcloud/select.h"

KERNEL(section, mark_cut_triangle, SectionArgs)
KERNEL(section, cut_triangle, SectionArgs)

/* NULL on failure. */
static const Cut *fetch_cuts(const Cloud *mesh, CuttingPlane plane, Scratch *on_host, uint32_t *count,
                             Error *error) {
    Scratch scratch = {.device = mesh->device};
    SectionArgs args = {mesh_view(mesh), plane, .marks = scratch_alloc(&scratch, mesh->triangle_count)};
    LAUNCH(mark_cut_triangle, mesh->device, mesh->triangle_count, &args);
    args.triangles = mask_indices(&scratch, args.marks, mesh->triangle_count, count);
    args.cuts = scratch_alloc(&scratch, *count * sizeof(Cut));
    LAUNCH(cut_triangle, mesh->device, *count, &args);
    Cut *cuts = scratch_alloc(on_host, *count * sizeof(Cut));
    if (cuts) {
        device_download(mesh->device, cuts, args.cuts, *count * sizeof(Cut));
    }
    scratch_release(&scratch);
    return device_check(on_host->device, error) && device_check(mesh->device, error) ? cuts : NULL;
}

bool link_mesh_section(const Cloud *mesh, CuttingPlane plane, SectionLinks *links, double *filled_length,
                       Error *error) {
    uint32_t count = 0;
    const Cut *cuts = fetch_cuts(mesh, plane, links->on_host, &count, error);
    links->links = scratch_alloc(links->on_host, count * sizeof *links->links);
    bool linked = cuts && device_check(links->on_host->device, error);
    Weld weld = {0};
    for (uint32_t i = 0; linked && i < count; i++) {
        SectionLink *link = &links->links[links->link_count];
        linked = weld_add(&weld, cuts[i].from, &link->from, error) &&
                 weld_add(&weld, cuts[i].to, &link->to, error);
        links->link_count += linked && link->from != link->to;
        *filled_length += cuts[i].is_filled ? vec3_length(vec3_sub(cuts[i].to, cuts[i].from)) : 0.0;
    }
    if (linked && weld.count > 0) {
        links->points = scratch_upload(links->on_host, weld.points, weld.count * sizeof(Vec3));
        links->point_count = weld.count;
    }
    weld_free(&weld);
    return linked && device_check(links->on_host->device, error);
}
