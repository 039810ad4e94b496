#include "app/turntable/round.h"

#include "app/scan_steps.h"
#include "scanner/turntable/space.h"

typedef struct {
    Job *job;
    Scanner *scanner;
    const TableSetup *table;
    const RoundPlan *plan;
    ViewFolder *folder;
    TableViews *views;
    Turntable *turntable;
    Reconstructor *reconstructor;
    SpaceFinder finder;
    Cloud waiting; /* The first scan, until the space is known. */
} Round;

static bool keep_view(Round *round, Cloud *cloud, double degrees, Error *error) {
    const size_t index = (size_t)round->views->count;
    if (!space_keep_part(&round->finder.space, cloud, error) ||
        !view_folder_write(round->folder, round->job, index, cloud, error)) {
        return false;
    }
    const TableView view = {
        .name = round->folder->files.items[index],
        .is_turned_over = index >= round->plan->stops,
        .is_posed = round->table->is_calibrated,
        .pose = table_unturn(round->table->axis, round->table->is_calibrated ? degrees : 0.0),
        .up = round->finder.space.up,
    };
    return table_views_add(round->views, cloud, &view, error) &&
           (!view.is_posed || view.is_turned_over ||
            view_folder_write_poses(round->folder, round->views, error));
}

static bool scan_stop(Round *round, double degrees, Error *error) {
    Job *job = round->job;
    const double start_ms = platform_clock_ms();
    if (!turntable_turn_to(round->turntable, degrees, error)) {
        return false;
    }
    timeline_add_since(&job->report->timeline, "turn", start_ms);
    Cloud cloud = {0};
    Diagnosis diagnosis;
    bool done = scanner_scan(round->scanner, round->reconstructor, &round->plan->scan, &cloud, &diagnosis,
                             &job->report->warnings, error) &&
                space_learn(&round->finder, &cloud, error);
    device_stage(job->device, NULL);
    device_take_stages(job->device, &job->report->timeline);
    if (done && !round->finder.is_known) {
        round->waiting = cloud;
        return compact_scan(&round->waiting, error) &&
               view_folder_write(round->folder, job, 0, &round->waiting, error);
    }
    done = done && (!round->waiting.device || keep_view(round, &round->waiting, 0.0, error)) &&
           keep_view(round, &cloud, degrees, error);
    cloud_free(&round->waiting);
    cloud_free(&cloud);
    return done;
}

bool scan_rounds(Job *job, Scanner *scanner, const TableSetup *table, const RoundPlan *plan,
                 Attendant attendant, ViewFolder *folder, TableViews *views, Error *error) {
    Round round = {job, scanner, table, plan, folder, views, .finder = space_finder(table)};
    round.turntable = turntable_open(table, scanner, attendant, error);
    round.reconstructor =
        round.turntable ? reconstructor_create(job->device, scanner_capture(scanner), error) : NULL;
    const int stops = (int)plan->stops;
    const int count = plan->turns_over ? 2 * stops : stops;
    bool done = round.reconstructor != NULL;
    for (int view = 0; done && view < count; view++) {
        attendant.on_stop(attendant.context, view, count);
        done = ((view % stops != 0 ||
                 turntable_load(round.turntable, view ? LOAD_PART_TURNED_OVER : LOAD_PART, NULL, error)) &&
                scan_stop(&round, 360.0 * (view % stops) / stops, error)) ||
               FAIL_IN(error, "stop %d of %d", view + 1, count);
    }
    cloud_free(&round.waiting);
    glimpse_free(&round.finder.first);
    reconstructor_free(round.reconstructor);
    turntable_close(round.turntable);
    return done;
}
