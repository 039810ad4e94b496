#include "scanner/simulator/scene.h"

#include "scanner/simulator/bvh.h"
#include "scanner/simulator/impeller.h"
#include "scanner/simulator/printed_board.h"
#include "scanner/simulator/turntable_scene.h"

#include <stdlib.h>

const char *const SCENE_NAMES[] = {"part", "plane", "spheres", "ballbar", "rods", NULL};

/* Of a fitted mesh's bounding box: about the demo part's. */
static const double FITTED_DIAGONAL_MM = 220.0;
/* Past this, float32 cannot place a facet to within BVH boxes' margins. */
static const double MAX_KEPT_DIAGONAL_MM = 10000.0;

/* Tilts the board about the stage's centre, and sets it back by `depth_mm`. */
static void add_board(Figures *figures, Pose first_from_stage, Vec3d tilt_degrees, double depth_mm) {
    const Mat3d tilt = mat3d_rotation(vec3d_scale(tilt_degrees, PI / 180.0));
    const Pose stage_from_board = {tilt, mat3d_apply(tilt, vec3d(0, 0, -depth_mm))};
    figures->has_board = true;
    figures->first_from_board = pose_multiply(first_from_stage, stage_from_board);
}

static void add_sphere(Figures *figures, Pose first_from_local, Vec3d center, double radius) {
    figures->spheres[figures->sphere_count++] = (SphereFigure){pose_apply(first_from_local, center), radius};
}

static void add_rod(Figures *figures, Pose first_from_local, Vec3d from, Vec3d to, double radius) {
    figures->rods[figures->rod_count++] =
        (RodFigure){{pose_apply(first_from_local, from), pose_apply(first_from_local, to)}, radius};
}

static void lay_out_spheres(Figures *figures, Pose first_from_stage) {
    static const struct {
        double x, y, radius;
    } spheres[MAX_SPHERES] = {{0, 0, 30}, {-70, 45, 20}, {68, -44, 25}, {66, 50, 15}, {-64, -50, 10}};
    add_board(figures, first_from_stage, vec3d(-8, 4, 0), 25.0);
    for (int i = 0; i < MAX_SPHERES; i++) {
        const double radius = spheres[i].radius;
        add_sphere(figures, figures->first_from_board, vec3d(spheres[i].x, spheres[i].y, radius), radius);
    }
}

/* After the first come four edges of the measuring volume, and two of its diagonals. */
static void lay_out_ball_bar(Figures *figures, Pose first_from_stage, uint32_t position) {
    static const struct {
        Vec3d middle, direction;
    } places[BAR_POSITIONS] = {
        {{0, 0, 0}, {12, 5, 2}},    {{0, 55, 30}, {1, 0, 0}},  {{0, -65, -40}, {1, 0, 0}},
        {{-75, 0, -30}, {0, 1, 0}}, {{75, 0, -30}, {0, 1, 0}}, {{0, 0, 0}, {5, -4, 4}},
        {{0, 0, 0}, {-5, -4, 4}},
    };
    const double length_mm = 150.0;
    const Vec3d half = vec3d_scale(vec3d_normalized(places[position].direction), 0.5 * length_mm);
    const Vec3d start = vec3d_sub(places[position].middle, half);
    const Vec3d end = vec3d_add(places[position].middle, half);
    add_sphere(figures, first_from_stage, start, 20.0);
    add_sphere(figures, first_from_stage, end, 20.0);
    add_rod(figures, first_from_stage, start, end, 5.0);
}

/* Some run down the view and some across, so that any baseline has rods that cross it. */
static void lay_out_rods(Figures *figures, Pose first_from_stage) {
    add_board(figures, first_from_stage, vec3d(3, -4, 0), 40.0);
    add_rod(figures, first_from_stage, vec3d(-75, -400, 40), vec3d(-40, 400, 40), 2.0);
    add_rod(figures, first_from_stage, vec3d(20, -400, 55), vec3d(-15, 400, 55), 3.0);
    add_rod(figures, first_from_stage, vec3d(45, -400, 25), vec3d(80, 400, 25), 4.0);
    add_rod(figures, first_from_stage, vec3d(-400, 25, 47), vec3d(400, 65, 47), 2.5);
    add_rod(figures, first_from_stage, vec3d(-400, -25, 32), vec3d(400, -65, 32), 3.5);
}

static bool facet_has_area(const Facet *facet) {
    const Vec3d a = vec3_widen(facet->corners[0]);
    const double area = vec3d_length(vec3d_cross(vec3d_sub(vec3_widen(facet->corners[1]), a),
                                                 vec3d_sub(vec3_widen(facet->corners[2]), a)));
    return area > 0.0 && isfinite(area);
}

/* Leaves out triangles without area, and those with a missing corner. NULL if memory is short. */
static Facet *mesh_facets(const Cloud *mesh, uint32_t *count) {
    Facet *facets = malloc(MAX(mesh->triangle_count, 1) * sizeof *facets);
    const Vec3 *positions = cloud_positions(mesh);
    *count = 0;
    for (uint32_t i = 0; facets && i < mesh->triangle_count; i++) {
        const uint32_t *corners = mesh->triangles[i].corners;
        facets[*count] = (Facet){{positions[corners[0]], positions[corners[1]], positions[corners[2]]}};
        *count += facet_has_area(&facets[*count]);
    }
    return facets;
}

static void find_bounds(const Facet *facets, uint32_t count, Vec3d *low, Vec3d *high) {
    *low = *high = vec3_widen(facets[0].corners[0]);
    for (uint32_t i = 0; i < count; i++) {
        for (int corner = 0; corner < 3; corner++) {
            const Vec3d v = vec3_widen(facets[i].corners[corner]);
            *low = vec3d(MIN(low->x, v.x), MIN(low->y, v.y), MIN(low->z, v.z));
            *high = vec3d(MAX(high->x, v.x), MAX(high->y, v.y), MAX(high->z, v.z));
        }
    }
}

static void move_facets(Facet *facets, uint32_t count, double scale, Pose pose) {
    for (uint32_t i = 0; i < count; i++) {
        for (int corner = 0; corner < 3; corner++) {
            Vec3 *v = &facets[i].corners[corner];
            *v = vec3d_narrow(pose_apply(pose, vec3d_scale(vec3_widen(*v), scale)));
        }
    }
}

/* The least and greatest height of the facets along `up`. */
static void find_heights(const Facet *facets, uint32_t count, Vec3d up, double *low, double *high) {
    *low = INFINITY;
    *high = -INFINITY;
    for (uint32_t i = 0; i < 3 * count; i++) {
        const double height = vec3d_dot(up, vec3_widen(facets[i / 3].corners[i % 3]));
        *low = MIN(*low, height);
        *high = MAX(*high, height);
    }
}

static Mat3d rotation_of(Vec3d degrees) {
    const Vec3d angles = vec3d_scale(degrees, PI / 180.0);
    const Mat3d tipped =
        mat3d_multiply(mat3d_rotation(vec3d(0, angles.y, 0)), mat3d_rotation(vec3d(angles.x, 0, 0)));
    return mat3d_multiply(mat3d_rotation(vec3d(0, 0, angles.z)), tipped);
}

/* Adds a table that puts the facets' middle at the stage's centre, and moves them into its frame. */
static bool set_on_table(Facet *facets, uint32_t count, const SimulatorSettings *settings,
                         Pose first_from_stage, Figures *figures, Error *error) {
    if (count == 0) {
        return FAIL(error, "the mesh has no triangles to scan: give a surface, not bare points");
    }
    const bool keep_size = settings->scene == SCENE_PART || settings->keep_size;
    Vec3d low;
    Vec3d high;
    find_bounds(facets, count, &low, &high);
    const double diagonal = vec3d_length(vec3d_sub(high, low));
    if (keep_size && diagonal > MAX_KEPT_DIAGONAL_MM) {
        return FAIL(error, "the mesh is %g mm across, and the limit is %g: scale it, or let it be fitted",
                    diagonal, MAX_KEPT_DIAGONAL_MM);
    }
    const double scale = keep_size ? 1.0 : FITTED_DIAGONAL_MM / diagonal;
    const Mat3d rotation = rotation_of(settings->rotate_degrees);
    const Vec3d middle = mat3d_apply(rotation, vec3d_scale(vec3d_add(low, high), 0.5));
    double bottom;
    double top;
    find_heights(facets, count, rotation.rows[2], &bottom, &top);
    if (!settings->turntable) {
        add_board(figures, first_from_stage, vec3d(-settings->tilt_degrees, 0, 0),
                  0.5 * scale * (top - bottom));
    }
    const Vec3d aside = settings->turntable ? vec3d(6, -4, 0) : vec3d(0, 0, 0);
    figures->has_board = !settings->no_table;
    const Pose board_from_mesh = {rotation,
                                  vec3d_sub(aside, vec3d_scale(vec3d(middle.x, middle.y, bottom), scale))};
    figures->mesh_scale = scale;
    figures->first_from_mesh = pose_multiply(figures->first_from_board, board_from_mesh);
    move_facets(facets, count, scale, board_from_mesh);
    return true;
}

static bool upload_facets(Facet *facets, uint32_t count, Scratch *memory, Shapes *shapes, Error *error) {
    BvhNode *nodes = malloc(count * sizeof *nodes);
    if (!nodes) {
        return FAIL_MEMORY(error);
    }
    const uint32_t node_count = bvh_build(facets, count, nodes);
    shapes->nodes = scratch_upload(memory, nodes, node_count * sizeof *nodes);
    shapes->facets = scratch_upload(memory, facets, count * sizeof *facets);
    free(nodes);
    return true;
}

static bool lay_out_mesh(const SimulatorSettings *settings, Pose first_from_stage, Scratch *memory,
                         Scene *scene, Error *error) {
    const bool is_part = settings->scene == SCENE_PART;
    uint32_t count = 0;
    Facet *facets = is_part ? impeller_facets(&count) : mesh_facets(settings->mesh, &count);
    if (!facets) {
        return FAIL_MEMORY(error);
    }
    Figures *figures = &scene->figures;
    const bool done = set_on_table(facets, count, settings, first_from_stage, figures, error) &&
                      upload_facets(facets, count, memory, &scene->shapes, error);
    free(facets);
    if (!is_part) {
        const Vec3d to_origin = vec3d_scale(settings->mesh->origin, -figures->mesh_scale);
        figures->first_from_mesh.translation = pose_apply(figures->first_from_mesh, to_origin);
    }
    return done;
}

static void narrow_figures(const Figures *figures, Shapes *shapes) {
    shapes->has_board = figures->has_board;
    shapes->board_from_first = mat3d_narrow(mat3d_transpose(figures->first_from_board.rotation));
    shapes->board_origin = vec3d_narrow(figures->first_from_board.translation);
    for (int i = 0; i < figures->sphere_count; i++) {
        const SphereFigure *sphere = &figures->spheres[i];
        shapes->balls[shapes->ball_count++] = (Ball){vec3d_narrow(sphere->center), (float)sphere->radius};
    }
    for (int i = 0; i < figures->rod_count; i++) {
        const RodFigure *rod = &figures->rods[i];
        const Vec3d half = vec3d_scale(vec3d_sub(rod->ends[1], rod->ends[0]), 0.5);
        shapes->rods[shapes->rod_count++] = (Rod){
            .middle = vec3d_narrow(vec3d_add(rod->ends[0], half)),
            .axis = vec3d_narrow(vec3d_normalized(half)),
            .half_length = (float)vec3d_length(half),
            .radius = (float)rod->radius,
        };
    }
}

static bool lay_out_turntable(const SimulatorSettings *settings, Pose first_from_stage, Scratch *memory,
                              Scene *scene, Error *error) {
    Figures *figures = &scene->figures;
    figures->has_board = true;
    figures->first_from_board = (settings->print ? turntable_scene_board : turntable_scene_table)(
        first_from_stage, settings->turntable->degrees);
    if (!settings->print) {
        figures->rods[figures->rod_count++] = turntable_scene_post(first_from_stage);
    }
    const bool done =
        settings->scene != SCENE_MESH || lay_out_mesh(settings, first_from_stage, memory, scene, error);
    narrow_figures(figures, &scene->shapes);
    return done;
}

bool scene_build(const SimulatorSettings *settings, Pose first_from_stage, Scratch *memory, Scene *scene,
                 Error *error) {
    *scene = (Scene){0};
    if (settings->turntable) {
        return lay_out_turntable(settings, first_from_stage, memory, scene, error);
    }
    if (settings->print) {
        scene->figures.has_board = true;
        scene->figures.first_from_board = printed_board_pose(settings->print, first_from_stage);
        narrow_figures(&scene->figures, &scene->shapes);
        return true;
    }
    bool done = true;
    switch (settings->scene) {
    case SCENE_PLANE:
        add_board(&scene->figures, first_from_stage, vec3d(-12, 8, 0), 0.0);
        break;
    case SCENE_SPHERES:
        lay_out_spheres(&scene->figures, first_from_stage);
        break;
    case SCENE_BALLBAR:
        lay_out_ball_bar(&scene->figures, first_from_stage, settings->bar_position);
        break;
    case SCENE_RODS:
        lay_out_rods(&scene->figures, first_from_stage);
        break;
    case SCENE_PART:
    case SCENE_MESH:
        done = lay_out_mesh(settings, first_from_stage, memory, scene, error);
        break;
    }
    narrow_figures(&scene->figures, &scene->shapes);
    return done;
}
