/* Scanning all round on the turntable. */
#include "app/studio/edit.h"
#include "app/studio/table_bench.h"
#include "app/turntable/table_job.h"
#include "scanner/turntable/space.h"

typedef struct {
    Worker *worker;
    TableSetup table;
    SpaceFinder finder;
    uint32_t scans[MAX_ALIGNED_VIEWS]; /* Those of earlier rounds first. */
    int earlier_count, count;
    int cropped_count; /* The first scan waits for the second, if the space is not known. */
} Round;

static Entry *find_entry(ScanList *list, uint32_t id) {
    return &list->entries[scan_list_find(list, id) - list->entries];
}

/* Other scans, and the part's first side until it is joined, would be drawn through the new views. */
static bool hide_all_but_newest(Round *round, Error *error) {
    ScanList list;
    if (!scan_list_copy(&list, history_current(&round->worker->history), error)) {
        return false;
    }
    for (int i = 0; i < list.count - 1; i++) {
        list.entries[i].is_hidden = true;
    }
    worker_commit(round->worker, &list, "Scan", true);
    return true;
}

static bool show_earlier(Round *round, Error *error) {
    ScanList list;
    if (round->earlier_count == 0) {
        return true;
    }
    if (!scan_list_copy(&list, history_current(&round->worker->history), error)) {
        return false;
    }
    for (int i = 0; i < round->earlier_count; i++) {
        find_entry(&list, round->scans[i])->is_hidden = false;
    }
    worker_commit(round->worker, &list, "Scan", true);
    return true;
}

/* As a part of the step that added the newest scan. */
static bool crop_and_pose(Round *round, double degrees, Error *error) {
    Worker *worker = round->worker;
    cJSON *edit = edit_of_table_space(&round->finder.space);
    ScanList list;
    bool done = scan_list_copy(&list, history_current(&worker->history), error);
    for (int i = round->cropped_count; done && i < round->count; i++) {
        Entry *entry = find_entry(&list, round->scans[i]);
        entry->world_from_cloud = table_unturn(round->table.axis, round->table.is_calibrated ? degrees : 0.0);
        done = worker_advance(worker, entry,
                              revision_extend(&worker->bench.revisions, entry->revision, edit, error), NULL,
                              error);
    }
    if (done) {
        round->cropped_count = round->count;
        worker_commit(worker, &list, "Scan", true);
    }
    scan_list_free(&list);
    cJSON_Delete(edit);
    return done;
}

static bool scan_stop(Round *round, Source *source, double degrees, Error *error) {
    Worker *worker = round->worker;
    char name[LABEL_CAPACITY];
    snprintf(name, sizeof name, "View %d", round->count + 1);
    if (!worker_scan_from(worker, source, name, error)) {
        return false;
    }
    const ScanList *list = history_current(&worker->history);
    const Entry *entry = &list->entries[list->count - 1];
    const bool is_first = round->count == round->earlier_count;
    round->scans[round->count++] = entry->id;
    return space_learn(&round->finder, &entry->revision->result->cloud, error) &&
           (!is_first || hide_all_but_newest(round, error)) &&
           (!round->finder.is_known || crop_and_pose(round, degrees, error));
}

static bool scan_stops(Round *round, TableBench *bench, int stops, Error *error) {
    Turntable *turntable = turntable_open(&round->table, bench->scanner, bench->attendant, error);
    bool done =
        turntable &&
        turntable_load(turntable, round->earlier_count > 0 ? LOAD_PART_TURNED_OVER : LOAD_PART, NULL, error);
    for (int stop = 0; done && stop < stops; stop++) {
        const double degrees = 360.0 * stop / stops;
        bench->attendant.on_stop(bench, stop, stops);
        done = (turntable_turn_to(turntable, degrees, error) &&
                scan_stop(round, bench->source, degrees, error)) ||
               FAIL_IN(error, "stop %d of %d", stop + 1, stops);
    }
    turntable_close(turntable);
    return (round->count == round->earlier_count || show_earlier(round, done ? error : &(Error){0})) && done;
}

static bool sample(Round *round, int index, TableViews *views, Error *error) {
    const Entry *entry = scan_list_find(history_current(&round->worker->history), round->scans[index]);
    const bool is_earlier = index < round->earlier_count;
    const TableView view = {
        .name = entry->name,
        .is_turned_over = !is_earlier && round->earlier_count > 0,
        .is_posed = is_earlier || round->table.is_calibrated,
        .pose = entry->world_from_cloud,
        .up = round->finder.space.up,
    };
    Cloud cloud;
    Cloud copy;
    const bool added = worker_borrow_cloud(round->worker, entry, &cloud, &copy, error) &&
                       table_views_add(views, &cloud, &view, error);
    cloud_free(&copy);
    return added;
}

static void show_outcome(const Round *round, const TableFit *placement, Report *report) {
    TurntableState *state = &round->worker->state.turntable;
    memcpy(state->views, round->scans, sizeof state->views);
    state->view_count = round->count;
    state->has_both_sides = round->earlier_count > 0;
    state->space = round->finder.space;
    report_placement(report, placement, round->count);
    snprintf(state->view_figures, sizeof state->view_figures, "%s", report->text ? report->text : "");
    worker_tell_warnings(round->worker, "The turntable", &report->warnings);
    worker_tell(round->worker, SEVERITY_NOTE, "%d views are in place", round->count);
}

static bool place(Round *round, Error *error) {
    Worker *worker = round->worker;
    const bool joins = round->earlier_count > 0;
    worker_show_progress(worker, joins ? "Joining the two sides" : "Aligning the views", 0, 1);
    TableViews views = {0};
    bool done = true;
    for (int i = 0; done && i < round->count; i++) {
        done = sample(round, i, &views, error);
    }
    TableFit placement;
    Report report = {0};
    ScanList list;
    done = done && table_views_place(&views, &placement, &report.warnings, error) &&
           scan_list_copy(&list, history_current(&worker->history), error);
    if (done) {
        for (int i = 0; i < round->count; i++) {
            find_entry(&list, round->scans[i])->world_from_cloud = views.poses[i];
        }
        worker_commit(worker, &list, joins ? "Join sides" : "Align", false);
        show_outcome(round, &placement, &report);
    }
    report_free(&report);
    table_views_free(&views);
    return done;
}

static bool take_up_earlier(Round *round, Error *error) {
    const TurntableState *state = &round->worker->state.turntable;
    for (int i = 0; i < state->view_count; i++) {
        if (scan_list_find(history_current(&round->worker->history), state->views[i])) {
            round->scans[round->count++] = state->views[i];
        }
    }
    round->earlier_count = round->cropped_count = round->count;
    if (!round->finder.is_known) {
        round->finder = (SpaceFinder){.is_known = true, .space = state->space};
    }
    return round->count > 0 || FAIL_USAGE(error, "scan the part all round before turning it over");
}

static bool scan_round(Worker *worker, const Task *task, Error *error) {
    const TableSetup *table = state_table(&worker->state);
    const uint32_t stops = task->round.stops;
    Round round = {worker, *table, .finder = space_finder(table)};
    if (task->round.turns_over && !take_up_earlier(&round, error)) {
        return false;
    }
    const uint32_t most = (uint32_t)MIN(MAX_TABLE_STOPS, MAX_ALIGNED_VIEWS - round.count);
    if (stops < MIN_TABLE_STOPS || stops > most) {
        return FAIL_USAGE(error, "a round has at least %d stops, and there is room for %u", MIN_TABLE_STOPS,
                          most);
    }
    TableBench bench;
    const bool done = table_bench_open(&bench, worker, task->type->activity, error) &&
                      scan_stops(&round, &bench, (int)stops, error) && place(&round, error);
    glimpse_free(&round.finder.first);
    return table_bench_close(&bench, done, error);
}

void studio_scan_round(Studio *studio, uint32_t stops, bool turns_over) {
    static const TaskType type = {.activity = "Scanning all round",
                                  .failure = "Cannot scan all round",
                                  .can_cancel = true,
                                  .run = scan_round};
    mailbox_post(&studio->mailbox, &(Task){&type, .round = {stops, turns_over}}, NO_SCANS);
}
