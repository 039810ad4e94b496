/* Making one surface of scans. The device holds the volume, and at most one more scan than it did before. */
#include "app/studio/worker.h"
#include "pointcloud/formats/cloud_file.h"
#include "pointcloud/fusion/one_cloud.h"
#include "pointcloud/mesh/simplify.h"
#include "pointcloud/survey.h"

/* Filled surface stands out on it. */
static const Color PLAIN_TINT = {214, 218, 224, 255};

bool worker_borrow_cloud(Worker *worker, const Entry *entry, Cloud *cloud, Cloud *copy, Error *error) {
    Revision *revision = revision_unselected(entry->revision);
    *copy = (Cloud){0};
    if (!worker_may_go_on(worker, error) || !workbench_develop(&worker->bench, revision, NULL, error)) {
        return false;
    }
    *cloud = revision_plain_view(revision);
    if (cloud->device == worker->bench.device) {
        return true;
    }
    const bool is_copied = cloud_copy(copy, cloud, worker->bench.device, error);
    *cloud = *copy;
    return is_copied;
}

/* Normals of zero count as none. */
static void overlook_normals(Cloud *borrowed) {
    int kept = 0;
    for (int i = 0; i < borrowed->column_count; i++) {
        if (strcmp(borrowed->columns[i].type.name, NORMAL_COLUMN.name) != 0) {
            borrowed->columns[kept++] = borrowed->columns[i];
        }
    }
    borrowed->column_count = kept;
}

static bool add_view(Worker *worker, const Entry *entry, Tsdf *tsdf, Warnings *warnings, Error *error) {
    Cloud copy;
    Cloud cloud;
    bool added = worker_borrow_cloud(worker, entry, &cloud, &copy, error);
    if (added && !cloud_has_normals(&cloud)) {
        overlook_normals(&cloud);
    }
    added = added && tsdf_add(tsdf, &cloud, entry->world_from_cloud, warnings, error);
    cloud_free(&copy);
    return added || FAIL_IN(error, "%s", entry->name);
}

bool worker_extract(Worker *worker, Tsdf *tsdf, const FuseSettings *settings, Cloud *surface,
                    Warnings *warnings, Error *error) {
    worker_show_progress(worker, settings->gives_cloud ? "Merging the points" : "Making the mesh", 0, 1);
    if (!settings->gives_cloud) {
        return tsdf_extract_mesh(tsdf, &settings->mesh, surface, warnings, error);
    }
    return tsdf_extract_cloud(tsdf, surface, error) &&
           (surface->count > 0 ||
            FAIL(error,
                 "no surface was found with a voxel of %g; it should be above the spacing of the points",
                 tsdf->voxel));
}

static bool fuse_several(Worker *worker, const Entry *const *entries, int count, const FuseSettings *settings,
                         Tsdf *tsdf, Cloud *surface, Warnings *warnings, Error *error) {
    *tsdf = tsdf_start(worker->bench.device, settings->voxel);
    for (int i = 0; i < count; i++) {
        worker_show_progress(worker, "Fusing", i, count);
        if (!add_view(worker, entries[i], tsdf, warnings, error)) {
            return false;
        }
    }
    return worker_extract(worker, tsdf, settings, surface, warnings, error);
}

static bool fuse_one(Worker *worker, const Entry *entry, const FuseSettings *settings, Tsdf *tsdf,
                     Cloud *surface, Warnings *warnings, Error *error) {
    Cloud cloud = {0};
    bool done = worker_world_cloud(worker, entry, false, worker->bench.device, &cloud, error);
    if (done && cloud.triangle_count > 0) {
        *surface = cloud;
        worker_show_progress(worker, "Simplifying", 0, 1);
        return settings->mesh.triangles > 0 && settings->mesh.triangles < cloud.triangle_count
                   ? mesh_simplify(surface, settings->mesh.triangles, warnings, error)
                   : FAIL_USAGE(error, "%s is a mesh already; to simplify it, ask for under %u triangles",
                                entry->name, cloud.triangle_count);
    }
    const bool is_one_view = entry->revision->origin->kind == SCAN_OF_FRAMES && !cloud_has_normals(&cloud);
    done = done &&
           tsdf_from_cloud(tsdf, &cloud, settings->voxel, is_one_view ? NORMALS_SENSOR : NORMALS_AUTO, error);
    cloud_free(&cloud);
    return done && worker_extract(worker, tsdf, settings, surface, warnings, error);
}

/* "Mesh 1", or the first number after it that is free. */
static void name_last(ScanList *list, const char *stem) {
    Entry *last = &list->entries[list->count - 1];
    bool is_taken = true;
    for (int number = 1; is_taken; number++) {
        snprintf(last->name, sizeof last->name, "%s %d", stem, number);
        is_taken = false;
        for (const Entry *other = list->entries; other < last; other++) {
            is_taken |= strcmp(other->name, last->name) == 0;
        }
    }
}

/* It joins the list as any file does; then that step gets the rest. */
bool worker_add_surface(Worker *worker, Cloud *surface, const NewSurface *about, Error *error) {
    FuseOutcome outcome = {.views = about->views,
                           .voxel = about->voxel,
                           .points = surface->count,
                           .triangles = surface->triangle_count};
    device_stage(surface->device, NULL);
    worker_show_progress(worker, "Storing the result", 0, 1);
    if (!mesh_size(surface, &outcome.size, error) || !journal_begin(&worker->journal, error) ||
        !cloud_move(surface, worker->bench.cpu, error)) {
        return false;
    }
    const Path path = path_join(worker->journal.folder.text, "surface.ply");
    ScanList list;
    const bool added = cloud_write(path.text, surface, ENCODING_BINARY, NULL, error) &&
                       worker_may_go_on(worker, error) &&
                       worker_import(worker, path.text, about->label, true, error) &&
                       scan_list_copy(&list, history_current(&worker->history), error);
    platform_remove(path.text);
    if (!added) {
        return false;
    }
    Entry *entry = &list.entries[list.count - 1];
    for (Entry *source = list.entries; source < entry; source++) {
        source->is_hidden |= task_names(about->sources, source);
    }
    name_last(&list, about->stem);
    entry->tint = PLAIN_TINT;
    entry->world_from_cloud = about->world_from_surface;
    entry->revision->origin->is_simulated = about->is_simulated;
    entry->revision->origin->is_in_mm = about->is_in_mm;
    outcome.scan = entry->id;
    worker->state.fused = outcome;
    worker_tell(worker, SEVERITY_NOTE, "%s has %u %s", entry->name,
                outcome.triangles ? outcome.triangles : outcome.points,
                outcome.triangles ? "triangles" : "points");
    worker_commit(worker, &list, about->label, true);
    return true;
}

static bool fuse(Worker *worker, const Task *task, Error *error) {
    const double start_ms = platform_clock_ms();
    const Entry *chosen[MAX_SCANS];
    const int count = worker_chosen(worker, task, chosen);
    if (count == 0) {
        return FAIL_USAGE(error, "there is no scan; take or open some first");
    }
    Tsdf tsdf = {0};
    Cloud surface = {0};
    Warnings warnings = {0};
    bool done = count == 1
                    ? fuse_one(worker, chosen[0], &task->fuse, &tsdf, &surface, &warnings, error)
                    : fuse_several(worker, chosen, count, &task->fuse, &tsdf, &surface, &warnings, error);
    NewSurface about = {
        .label = tsdf.device ? "Fuse" : "Simplify",
        .stem = surface.triangle_count > 0 ? "Mesh" : "Cloud",
        .sources = task,
        .world_from_surface.rotation = mat3d_identity(),
        .views = (uint32_t)count,
        .voxel = tsdf.voxel,
    };
    tsdf_free(&tsdf);
    for (int i = 0; i < count; i++) {
        about.is_simulated |= chosen[i]->revision->origin->is_simulated;
        about.is_in_mm |= origin_is_in_mm(chosen[i]->revision->origin);
    }
    done = done && worker_add_surface(worker, &surface, &about, error);
    cloud_free(&surface);
    device_take_stages(worker->bench.device, NULL);
    if (done) {
        worker_tell_warnings(worker, about.label, &warnings);
        timing_add_tool(&worker->timing_log, &worker->state.timing, "fuse", platform_clock_ms() - start_ms);
    }
    return done;
}

void studio_fuse(Studio *studio, ScanIds scans, const FuseSettings *settings) {
    static const TaskType type = {
        .activity = "Fusing", .failure = "Cannot fuse", .can_cancel = true, .run = fuse};
    mailbox_post(&studio->mailbox, &(Task){&type, .fuse = *settings}, scans);
}
