/* Faces and voxels. Each sample's ray is tested against them, so what crosses the camera's plane needs no
 * clipping. A thread draws a small one whole; it lists a large one, which a team of threads then shares. */
#pragma once

#include "app/viewer/raster/canvas.h"

enum {
    SMALL_SOLID_SAMPLES = 256,
    LARGE_SOLID_CAPACITY = 1 << 20, /* Past this, they are drawn as small ones are. */
};

typedef struct {
    uint32_t count;
    uint32_t elements[LARGE_SOLID_CAPACITY];
} LargeSolids;

typedef struct {
    Canvas canvas;
    Model model;
    LargeSolids *large;
    uint32_t first; /* Element. */
    uint32_t teams;
    int32_t team_width, team_height;
} SolidArgs;
ASSERT_SIZE(SolidArgs, 280);

typedef struct {
    uint32_t points[3];
    Vec3 corners[3];
    Vec3 sides[3]; /* Inward normals of the planes through the eye and the edge opposite each corner. */
    Vec3 normal;   /* Of any length. */
} Face;

PORTABLE void place_face(const Model *model, uint32_t element, Face *face) {
    UNROLL
    for (int i = 0; i < 3; i++) {
        face->points[i] = model->columns.corners[3 * (size_t)element + i];
        face->corners[i] = model_to_view(model, model->columns.positions[face->points[i]]);
    }
}

/* Two faces work out the edge that they share from the same end, so no sample falls between them. */
PORTABLE void shape_face(Face *face) {
    const Vec3 *corners = face->corners;
    face->normal = vec3_cross(vec3_sub(corners[1], corners[0]), vec3_sub(corners[2], corners[0]));
    const float inward = vec3_dot(face->normal, corners[0]) < 0.0f ? -1.0f : 1.0f;
    UNROLL
    for (int i = 0; i < 3; i++) {
        const Vec3 from = corners[(i + 1) % 3];
        const Vec3 to = corners[(i + 2) % 3];
        const bool is_forward = face->points[(i + 1) % 3] < face->points[(i + 2) % 3];
        face->sides[i] = vec3_scale(vec3_cross(is_forward ? from : to, vec3_sub(to, from)), inward);
    }
}

/* In proportion to the corners' shares of the place where the ray meets the face's plane. */
PORTABLE Vec3 face_weights(const Face *face, Vec3 ray) {
    return vec3(vec3_dot(face->sides[0], ray), vec3_dot(face->sides[1], ray), vec3_dot(face->sides[2], ray));
}

/* NaN for a miss. */
PORTABLE float face_depth(const Face *face, Vec3 ray) {
    const Vec3 weights = face_weights(face, ray);
    if (weights.x < 0.0f || weights.y < 0.0f || weights.z < 0.0f) {
        return NAN;
    }
    const Vec3 depths = vec3(face->corners[0].z, face->corners[1].z, face->corners[2].z);
    return vec3_dot(weights, depths) / (weights.x + weights.y + weights.z);
}

/* Narrows a row to about the samples within the face, which for a long, thin one are few. */
PORTABLE SampleBox face_row(const Canvas *canvas, const Face *face, SampleBox box, int32_t y) {
    const float down = canvas_ray(canvas, 0, y).y;
    UNROLL
    for (int i = 0; i < 3; i++) {
        const Vec3 side = face->sides[i];
        const float crossing = canvas->centre.x - canvas->focal * (side.y * down + side.z) / side.x;
        if (side.x > 0.0f) {
            box.left = MAX(box.left, first_sample_from(crossing - 1.0f, canvas->width));
        } else if (side.x < 0.0f) {
            box.right = MIN(box.right, first_sample_from(crossing + 1.0f, canvas->width));
        }
    }
    return box;
}

/* The samples that the hull of some places may cover. */
PORTABLE SampleBox hull_box(const Canvas *canvas, const Vec3 *places, int count) {
    Vec2 low = vec2(INFINITY, INFINITY);
    Vec2 high = vec2(-INFINITY, -INFINITY);
    bool is_finite = true;
    bool is_ahead = false;
    UNROLL
    for (int i = 0; i < count; i++) {
        const Vec3 place = places[i];
        const Vec2 seen = canvas_project(canvas, vec3(place.x, place.y, MAX(place.z, 1e-9f)));
        low = vec2(MIN(low.x, seen.x), MIN(low.y, seen.y));
        high = vec2(MAX(high.x, seen.x), MAX(high.y, seen.y));
        is_finite = is_finite && vec3_is_finite(place);
        is_ahead = is_ahead || place.z > NEAR_DEPTH;
    }
    const float slack = 0.01f; /* For rounding. */
    const SampleBox none = {0, 0, -1, -1};
    return is_finite && is_ahead
               ? canvas_box(canvas, vec2(low.x - slack, low.y - slack), vec2(high.x + slack, high.y + slack))
               : none;
}

/* A direction of the cloud's grid, in the view. */
PORTABLE Vec3 model_axis(const Model *model, float x, float y, float z) {
    return mat3_apply(model->view_from_cloud, vec3(x, y, z));
}

/* From the view's axes to the cloud's. */
PORTABLE Vec3 along_grid(const Model *model, Vec3 seen) {
    return vec3(vec3_dot(model_axis(model, 1, 0, 0), seen), vec3_dot(model_axis(model, 0, 1, 0), seen),
                vec3_dot(model_axis(model, 0, 0, 1), seen));
}

/* From the eye, along the cloud's axes. */
PORTABLE Vec3 voxel_offset(const Model *model, uint32_t element) {
    return vec3_scale(vec3_sub(model->columns.positions[element], model->eye), model->to_view);
}

PORTABLE SampleBox voxel_box(const Canvas *canvas, const Model *model, Vec3 offset) {
    const float half = 0.5f * model->voxel_size;
    Vec3 corners[8];
    UNROLL
    for (int i = 0; i < 8; i++) {
        corners[i] = model_axis(model, offset.x + (i & 1 ? half : -half), offset.y + (i & 2 ? half : -half),
                                offset.z + (i & 4 ? half : -half));
    }
    return hull_box(canvas, corners, 8);
}

/* Where a ray along the cloud's axes enters a voxel; NaN for a miss. */
PORTABLE float voxel_depth(const Model *model, Vec3 offset, Vec3 ray) {
    const float half = 0.501f * model->voxel_size; /* Neighbours overlap a little, and leave no crack. */
    const Vec3 pace = vec3(1.0f / (ray.x + 1e-20f), 1.0f / (ray.y + 1e-20f), 1.0f / (ray.z + 1e-20f));
    const Vec3 middle = vec3(offset.x * pace.x, offset.y * pace.y, offset.z * pace.z);
    const Vec3 reach = vec3_scale(vec3(fabsf(pace.x), fabsf(pace.y), fabsf(pace.z)), half);
    const Vec3 in = vec3_sub(middle, reach);
    const Vec3 out = vec3_add(middle, reach);
    const float enters = MAX(MAX(in.x, in.y), in.z);
    return enters <= MIN(MIN(out.x, out.y), out.z) ? enters : NAN;
}

/* The samples of a box that one thread draws: every `step`th, from `start`. */
typedef struct {
    int32_t start_x, start_y, step_x, step_y;
    bool is_alone;
} Share;

/* Whether this thread need not draw the box: it is empty, or has been listed for a team. */
PORTABLE bool pass_on(const SolidArgs *args, uint32_t element, SampleBox box, Share share) {
    if (box.left > box.right || box.top > box.bottom) {
        return true;
    }
    if (!share.is_alone || (box.right - box.left + 1) * (box.bottom - box.top + 1) <= SMALL_SOLID_SAMPLES) {
        return false;
    }
    const uint32_t slot = atomic_add(&args->large->count, 1);
    if (slot < LARGE_SOLID_CAPACITY) {
        args->large->elements[slot] = element;
    }
    return slot < LARGE_SOLID_CAPACITY;
}

PORTABLE void draw_face(const SolidArgs *args, uint32_t element, Share share) {
    const Canvas *canvas = &args->canvas;
    Face face;
    place_face(&args->model, element, &face);
    const SampleBox box = hull_box(canvas, face.corners, 3);
    if (pass_on(args, element, box, share)) {
        return;
    }
    shape_face(&face);
    for (int32_t y = box.top + share.start_y; y <= box.bottom; y += share.step_y) {
        const SampleBox row = share.is_alone ? box : face_row(canvas, &face, box, y);
        for (int32_t x = row.left + share.start_x; x <= row.right; x += share.step_x) {
            const float depth = face_depth(&face, canvas_ray(canvas, x, y));
            if (depth_is_drawn(depth)) {
                canvas_draw(canvas, x, y, depth, args->model.first_id + element);
            }
        }
    }
}

PORTABLE void draw_voxel(const SolidArgs *args, uint32_t element, Share share) {
    const Canvas *canvas = &args->canvas;
    const Model *model = &args->model;
    const Vec3 offset = voxel_offset(model, element);
    const SampleBox box = voxel_box(canvas, model, offset);
    if (pass_on(args, element, box, share)) {
        return;
    }
    for (int32_t y = box.top + share.start_y; y <= box.bottom; y += share.step_y) {
        for (int32_t x = box.left + share.start_x; x <= box.right; x += share.step_x) {
            const float depth = voxel_depth(model, offset, along_grid(model, canvas_ray(canvas, x, y)));
            if (depth_is_drawn(depth)) {
                canvas_draw(canvas, x, y, depth, model->first_id + element);
            }
        }
    }
}

PORTABLE void draw_solid(const SolidArgs *args, uint32_t element, Share share) {
    if (args->model.shape == SHAPE_FACE) {
        draw_face(args, element, share);
    } else {
        draw_voxel(args, element, share);
    }
}

PORTABLE void draw_small_solid(const SolidArgs *args, uint32_t i) {
    const Share all = {0, 0, 1, 1, true};
    draw_solid(args, args->first + i, all);
}

PORTABLE void draw_large_solids(const SolidArgs *args, uint32_t i) {
    const uint32_t team_size = (uint32_t)(args->team_width * args->team_height);
    const int32_t member = (int32_t)(i % team_size);
    const Share share = {member % args->team_width, member / args->team_width, args->team_width,
                         args->team_height, false};
    const uint32_t count = MIN(args->large->count, (uint32_t)LARGE_SOLID_CAPACITY);
    for (uint32_t slot = i / team_size; slot < count; slot += args->teams) {
        draw_solid(args, args->large->elements[slot], share);
    }
}
