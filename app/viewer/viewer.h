/* The 3D viewer. Kernels draw points, faces and boxes into an OpenGL buffer, and a shader lights that into a
 * texture. A window does this in each frame:
 *
 *     viewer_show(viewer, items, count, &error);
 *     viewer_render(viewer, &camera, &style, &frame, &error);
 *     ... draw frame.texture; if frame.is_final, sleep until something happens ...
 *
 * Both calls cost next to nothing when nothing has changed. All calls come from one thread, with the same
 * OpenGL context current. None leaves work running on a cloud. */
#pragma once

#include "app/viewer/coloring.h"
#include "app/viewer/view_camera.h"
#include "base/image.h"
#include "pointcloud/cloud.h"

enum {
    MAX_VIEWER_ITEMS = 1024,
    MAX_VIEWER_SIDE = 8192, /* Pixels. */
    MAX_OCTREE_LEVEL = 8,
};

typedef struct Viewer Viewer;

/* A cloud with faces is drawn as a mesh. Points are highlighted where a uint8 column "selected" is not 0, and
 * tinted where they are filled. */
typedef struct {
    const Cloud *cloud; /* On any device. Its own Device is only asked its kind. */
    uint64_t version;   /* Differs whenever `cloud`, or what it holds, does. */
    Pose world_from_cloud;
    Color tint;
    bool is_hidden;
    bool has_camera_colors; /* It was fused from scans, so a dim exposure is made up for, as in a scan. */
    float voxel_size; /* If above 0, each point is the centre of a cube with this edge: an occupancy map. */
} ViewerItem;

typedef struct {
    Coloring coloring;
    float point_size;      /* At 1, splats just close a surface. */
    uint32_t octree_level; /* Outlines the octree's occupied cells this many splits deep; 0 for none. */
} ViewerStyle;

extern const ViewerStyle DEFAULT_VIEWER_STYLE;
/* By Coloring, then NULL. */
extern const char *const COLORING_NAMES[];

typedef struct {
    uint32_t texture;      /* OpenGL's name of it: RGBA, opaque, the camera's size, top row first. */
    uint64_t points_drawn; /* In this picture; a mesh counts its faces. */
    uint64_t points_total;
    bool is_final;               /* Nothing is left to refine, until something changes. */
    float scale_low, scale_high; /* The depths or sigmas at the ends of scale_color; else NaN. */
} ViewerFrame;

typedef struct {
    char renderer[128]; /* As OpenGL names it. */
    bool is_software;
    bool has_interop; /* Kernels write straight into OpenGL's memory. */
} ViewerInfo;

typedef struct {
    Vec3d place; /* In the world: the point itself, or where the ray meets a face or a voxel. */
    int item;
    uint32_t index; /* Of the point, or of a mesh's face. */
} ViewerPick;

/* Finds an OpenGL function by name, as glfwGetProcAddress does. */
typedef void (*GlFunction)(void);
typedef GlFunction (*GlLoader)(const char *name);

/* Loads OpenGL's functions for <glad/gl.h>; fails in words if the context is older than 3.3. `device` is this
 * thread's own, and outlives the viewer. After an ERROR_GPU from any call, make a new viewer on the CPU; that
 * one leaves out clouds that are on the GPU. The variable NONIUS_NO_INTEROP forces the plain upload. */
Viewer *viewer_create(Device *device, GlLoader loader, Error *error);
/* Accepts NULL. */
void viewer_destroy(Viewer *viewer);
const ViewerInfo *viewer_info(const Viewer *viewer);

/* Replaces what is shown. The items are copied. The calls below read their clouds, so once a cloud is freed,
 * this comes before any of them. */
bool viewer_show(Viewer *viewer, const ViewerItem *items, int count, Error *error);

/* Frames the visible items, less their few strays, without turning the camera. False if there are none. */
bool viewer_fit(const Viewer *viewer, ViewCamera *camera);

/* Does one frame's worth of work: after a change it draws as many points as fit in that time, and then it
 * refines. Leaves framebuffer 0 bound, blending off, and the viewport changed. */
bool viewer_render(Viewer *viewer, const ViewCamera *camera, const ViewerStyle *style, ViewerFrame *frame,
                   Error *error);

/* That of the last viewer_render or viewer_take_picture. */
ViewerFrame viewer_last_frame(const Viewer *viewer);

/* What the last frame shows at a pixel, or else nearest to it within a few pixels. False if nothing. */
bool viewer_pick(Viewer *viewer, Vec2 pixel, ViewerPick *pick);

/* Renders to the end, with smooth edges even on software OpenGL. The caller frees `picture`, which is RGB. */
bool viewer_take_picture(Viewer *viewer, const ViewCamera *camera, const ViewerStyle *style, Image *picture,
                         Error *error);
