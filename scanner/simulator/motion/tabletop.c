#include "scanner/simulator/motion/tabletop.h"

#include "scanner/simulator/casting.h"
#include "scanner/simulator/scene.h"

#include <stdlib.h>

static const float MM_PER_METRE = 1000.0f;

struct Tabletop {
    Cloud mesh;
    Scratch memory;
    Shapes shapes; /* The part alone, in the table's frame. */
    Pose table_from_mesh;
    float reach_mm; /* A ball about the table's middle holds all of the part. */
};

static float reach_of(const Cloud *mesh, Pose table_from_mesh) {
    double reach = 0.0;
    for (uint32_t i = 0; i < mesh->count; i++) {
        const Vec3d corner = vec3d_add(mesh->origin, vec3_widen(cloud_positions(mesh)[i]));
        reach = fmax(reach, vec3d_length(pose_apply(table_from_mesh, corner)));
    }
    return (float)reach;
}

SimulatorSettings tabletop_scene(const Tabletop *tabletop) {
    SimulatorSettings settings = SIMULATOR_DEFAULTS;
    settings.scene = SCENE_MESH;
    settings.mesh = &tabletop->mesh;
    settings.keep_size = true;
    return settings;
}

Tabletop *tabletop_create(Device *cpu, const Cloud *part, Error *error) {
    Tabletop *tabletop = calloc(1, sizeof *tabletop);
    if (!tabletop) {
        (void)FAIL_MEMORY(error);
        return NULL;
    }
    tabletop->memory.device = cpu;
    const SimulatorSettings settings = tabletop_scene(tabletop);
    Scene scene;
    if (!(part ? cloud_copy(&tabletop->mesh, part, cpu, error)
               : casting_create(&tabletop->mesh, cpu, error)) ||
        !scene_build(&settings, (Pose){.rotation = mat3d_identity()}, &tabletop->memory, &scene, error) ||
        !device_check(cpu, error)) {
        tabletop_destroy(tabletop);
        return NULL;
    }
    tabletop->table_from_mesh =
        pose_multiply(pose_inverse(scene.figures.first_from_board), scene.figures.first_from_mesh);
    tabletop->reach_mm = reach_of(&tabletop->mesh, tabletop->table_from_mesh);
    tabletop->shapes =
        (Shapes){scene.shapes.nodes, scene.shapes.facets, .board_from_first = mat3d_narrow(mat3d_identity())};
    return tabletop;
}

void tabletop_destroy(Tabletop *tabletop) {
    if (tabletop) {
        scratch_release(&tabletop->memory);
        cloud_free(&tabletop->mesh);
        free(tabletop);
    }
}

Pose tabletop_from_mesh(const Tabletop *tabletop) {
    return tabletop->table_from_mesh;
}

/* The part is plain, and lit from above. */
void tabletop_overlay(const void *context, RoomRays *rays) {
    const Tabletop *tabletop = context;
    const Vec3 origin = vec3_scale(vec3_sub(rays->origin, vec3(0, 0, (float)TABLE_HEIGHT_M)), MM_PER_METRE);
    const float least_squared = vec3_dot(origin, origin) - square(tabletop->reach_mm);
    for (uint32_t i = 0; i < rays->count; i++) {
        const Vec3 direction = vec3(rays->x[i], rays->y[i], rays->z[i]);
        if (square(vec3_dot(origin, direction)) < least_squared) {
            continue;
        }
        const SceneRay ray = cast_ray(&tabletop->shapes, origin, direction, MM_PER_METRE * rays->distance[i]);
        if (ray.surface == SURFACE_MESH) {
            rays->distance[i] = ray.length / MM_PER_METRE;
            rays->albedo[i] = 0.55f + 0.3f * vec3_normalized(ray.normal).z;
        }
    }
}

static bool is_seen_along(const Tabletop *tabletop, Vec3d point, Vec3d normal, Vec3d way) {
    const double least_cosine = 0.342;
    const double lift_mm = 0.01;
    const Vec3 start = vec3d_narrow(vec3d_add(point, vec3d_scale(normal, lift_mm)));
    return vec3d_dot(way, normal) > least_cosine &&
           cast_ray(&tabletop->shapes, start, vec3d_narrow(way), INFINITY).surface == SURFACE_NONE;
}

bool tabletop_is_reachable(const Tabletop *tabletop, Vec3d point, Vec3d normal) {
    const double lens_aside = 0.204; /* The tangent of half the angle between the lenses. */
    const double radians = PI / 180.0;
    for (int pitch = 20; pitch <= 90; pitch += 10) {
        for (int yaw = 0; yaw < 360; yaw += 10) {
            const Vec3d aside = vec3d(-sin(yaw * radians), cos(yaw * radians), 0);
            const double level = cos(pitch * radians);
            const Vec3d way = vec3d(level * aside.y, -level * aside.x, sin(pitch * radians));
            bool is_seen = true;
            for (int lens = -1; is_seen && lens <= 1; lens++) {
                is_seen =
                    is_seen_along(tabletop, point, normal,
                                  vec3d_normalized(vec3d_add(way, vec3d_scale(aside, lens * lens_aside))));
            }
            if (is_seen) {
                return true;
            }
        }
    }
    return false;
}
