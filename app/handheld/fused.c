#include "app/handheld/fused.h"

#include "pointcloud/select.h"

#include <stdlib.h>

enum {
    MAX_KEPT_GB = 6
};

void fused_start(FusedModel *model, Device *device, double voxel, bool keeps_shots) {
    *model = (FusedModel){.volume = tsdf_start(device, voxel), .keeps_shots = keeps_shots};
}

static void drop_kept(FusedModel *model) {
    for (int i = 0; i < model->kept_count; i++) {
        cloud_free(model->kept[i].cloud);
        free(model->kept[i].cloud);
        align_view_free(model->kept[i].view);
    }
    model->kept_count = 0;
    model->keeps_shots = false;
}

void fused_free(FusedModel *model) {
    drop_kept(model);
    align_view_free(model->view);
    cloud_free(&model->surface);
    tsdf_free(&model->volume);
    device_close(model->cpu);
}

static bool show(FusedModel *model, Tsdf *volume, Error *error) {
    Cloud surface;
    device_stage(volume->device, "extract");
    const bool done = tsdf_extract_cloud(volume, &surface, error);
    device_stage(volume->device, NULL);
    if (done) {
        cloud_free(&model->surface);
        model->surface = surface;
    }
    return done;
}

bool fused_add(FusedModel *model, const Cloud *shot, const ShotRecord *placed, Warnings *warnings,
               Error *error) {
    if (placed->slides > 0) {
        drop_kept(model);
    }
    device_stage(model->volume.device, "fuse");
    return tsdf_add(&model->volume, shot, placed->model_from_scanner, warnings, error) &&
           show(model, &model->volume, error);
}

/* On success the view is the model's. */
static bool keep(FusedModel *model, Cloud *shot, AlignView *view, Pose pose, Error *error) {
    model->cpu = model->cpu ? model->cpu : device_open(DEVICE_CPU, error);
    Cloud *copy = calloc(1, sizeof *copy);
    if (!model->cpu || !(copy || FAIL_MEMORY(error)) || !cloud_drop_missing(shot, error) ||
        !cloud_copy(copy, shot, model->cpu, error)) {
        free(copy);
        return false;
    }
    for (int i = 0; i < copy->column_count; i++) {
        model->kept_bytes += copy->count * column_bytes(&copy->columns[i].type);
    }
    model->kept[model->kept_count++] = (KeptShot){copy, view, pose};
    return true;
}

bool fused_settle(FusedModel *model, Cloud *shot, AlignView *view, Pose model_from_scanner,
                  Warnings *warnings, Error *error) {
    if (model->keeps_shots &&
        (model->kept_count == MAX_ALIGNED_VIEWS || model->kept_bytes >> 30 >= MAX_KEPT_GB)) {
        warnings_add(
            warnings,
            "the run has more than %d shots or %d GB of points, so its poses are not refined at the end",
            MAX_ALIGNED_VIEWS, MAX_KEPT_GB);
        drop_kept(model);
    }
    const bool is_kept = model->keeps_shots && keep(model, shot, view, model_from_scanner, error);
    if (!is_kept) {
        align_view_free(view);
    }
    if (model->keeps_shots && !is_kept) {
        return false;
    }
    align_view_free(model->view);
    model->view = align_view_create(&model->surface, &(AlignViewSettings){.is_oriented = true}, error);
    return model->view || FAIL_IN(error, "the model, with a voxel of %.3g mm", model->volume.voxel);
}

static bool fuse_again(FusedModel *model, const Pose *poses, Warnings *warnings, Error *error) {
    Device *device = model->volume.device;
    Tsdf volume = tsdf_start(device, model->volume.voxel);
    bool done = true;
    for (int i = 0; done && i < model->kept_count; i++) {
        Cloud shot = {0};
        done = cloud_copy(&shot, model->kept[i].cloud, device, error) &&
               tsdf_add(&volume, &shot, poses[i], warnings, error);
        cloud_free(&shot);
    }
    if (!done || !show(model, &volume, error)) {
        tsdf_free(&volume);
        return false;
    }
    tsdf_free(&model->volume);
    model->volume = volume;
    for (int i = 0; i < model->kept_count; i++) {
        model->kept[i].pose = poses[i];
    }
    return true;
}

bool fused_refine(FusedModel *model, Warnings *warnings, Error *error) {
    if (model->kept_count < 2) {
        return true;
    }
    AlignView *views[MAX_ALIGNED_VIEWS];
    Pose poses[MAX_ALIGNED_VIEWS];
    for (int i = 0; i < model->kept_count; i++) {
        views[i] = model->kept[i].view;
        poses[i] = model->kept[i].pose;
    }
    Alignment alignment = {0};
    const bool done =
        align_views(views, model->kept_count, &(AlignStart){.poses = poses}, &alignment, error) &&
        fuse_again(model, alignment.poses, warnings, error);
    alignment_free(&alignment);
    return done;
}
