#include "app/studio/workbench.h"

#include "app/job.h"
#include "app/studio/edit.h"
#include "app/studio/json.h"
#include "pointcloud/select.h"
#include "pointcloud/summary.h"
#include "pointcloud/transform.h"

#include <stdlib.h>

static bool count_points(const Cloud *cloud, uint32_t *points, Error *error) {
    CloudSummary summary;
    const bool counted = cloud_summarize(cloud, &summary, error) && device_finish(cloud->device, error);
    *points = summary.finite;
    return counted;
}

Result *result_of_cloud(Cloud *cloud, Error *error) {
    uint32_t points;
    if (!count_points(cloud, &points, error)) {
        cloud_free(cloud);
        return NULL;
    }
    return result_create(cloud, points, error);
}

static Result *develop_root(Workbench *bench, Revision *root, Report *report, Error *error) {
    Cloud cloud = {0};
    if (root->origin->kind == SCAN_OF_FRAMES) {
        const bool developed =
            darkroom_develop(&bench->darkroom, bench->device, root->origin, &root->settings, &cloud, error);
        device_take_stages(bench->device, &report->timeline);
        return developed ? result_of_cloud(&cloud, error) : NULL;
    }
    uint32_t points;
    if (!origin_read_cloud(root->origin, bench->cpu, &cloud, &report->warnings, error) ||
        !count_points(&cloud, &points, error) || !cloud_move(&cloud, bench->device, error) ||
        !device_finish(bench->device, error)) {
        cloud_free(&cloud);
        return NULL;
    }
    return result_create(&cloud, points, error);
}

static bool develop_step(Workbench *bench, Revision *revision, Report *report, Error *error) {
    Report unheard = {0};
    report = report ? report : &unheard;
    revision->result = revision->parent ? edit_apply(bench, revision, report, error)
                                        : develop_root(bench, revision, report, error);
    revision->last_used = ++bench->revisions.clock;
    report_free(&unheard);
    return revision->result != NULL;
}

bool workbench_develop(Workbench *bench, Revision *revision, Report *report, Error *error) {
    revision->last_used = ++bench->revisions.clock;
    if (revision->result) {
        return true;
    }
    Revision **lineage = revision_lineage(revision, error);
    if (!lineage) {
        return false;
    }
    uint32_t first = revision->edit_count;
    while (first > 0 && !lineage[first - 1]->result) {
        first--;
    }
    const Revision *unselected = revision_unselected(revision);
    bool developed = true;
    for (uint32_t i = first; developed && i <= revision->edit_count; i++) {
        developed = develop_step(bench, lineage[i], lineage[i] == revision ? report : NULL, error);
        /* However long the chain, a replay holds two clouds at a time. */
        if (i > first && lineage[i - 1] != unselected) {
            revision_set_result(lineage[i - 1], NULL);
        }
    }
    free((void *)lineage);
    return developed;
}

bool workbench_run(Workbench *bench, const ToolCall *call, Cloud *cloud, Report *report, Error *error) {
    const Operation *operation = call->operation;
    void *settings = malloc(operation->settings_bytes + 1);
    if (!settings) {
        return FAIL_MEMORY(error);
    }
    if (operation->defaults) {
        memcpy(settings, operation->defaults, operation->settings_bytes);
    }
    const Request request = {
        .steps = {{operation, settings}},
        .step_count = 1,
        .inputs = call->inputs,
        .input_count = call->input_count,
        .input_names = call->input_names,
        .output = call->output,
        .device = device_is_cuda(bench->device) ? CHOOSE_CUDA : CHOOSE_CPU,
    };
    Job job = {.request = &request,
               .cpu = bench->cpu,
               .device = bench->device,
               .cloud = *cloud,
               .report = report,
               .choice = request.device};
    const bool done = options_from_json(operation->parameters, call->options, settings, error) &&
                      (!operation->check || operation->check(settings, error)) &&
                      job_run_step(&job, &request.steps[0], error);
    *cloud = job.cloud;
    free(settings);
    return done;
}

Cloud revision_plain_view(const Revision *revision) {
    const Result *result = revision->result;
    Cloud view = result->base ? result->base->cloud : result->cloud;
    if (revision->origin->kind == SCAN_OF_FRAMES) {
        int kept = 0;
        for (int i = 0; i < view.column_count; i++) {
            if (strcmp(view.columns[i].type.name, REASON_COLUMN.name) != 0) {
                view.columns[kept++] = view.columns[i];
            }
        }
        view.column_count = kept;
    }
    return view;
}

bool revision_copy_cloud(const Revision *revision, Device *device, Cloud *cloud, Error *error) {
    const Cloud view = revision_plain_view(revision);
    if (revision->origin->kind != SCAN_OF_FRAMES || view.width == 0) {
        return cloud_copy(cloud, &view, device, error);
    }
    Scratch scratch = {.device = view.device};
    const bool copied = cloud_select(cloud, &view, cloud_finite_mask(&scratch, &view), error);
    scratch_release(&scratch);
    return copied && cloud_move(cloud, device, error);
}

bool cloud_place(Cloud *cloud, Pose world_from_cloud, Error *error) {
    const Affine affine = {world_from_cloud.rotation, world_from_cloud.translation};
    return pose_is_identity(world_from_cloud) || cloud_transform(cloud, &affine, error);
}
