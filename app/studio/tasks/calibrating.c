/* Calibrating the scanner, pose by pose. */
#include "app/calibration_report.h"
#include "app/studio/worker.h"

#include <stdlib.h>

struct Wizard {
    Calibrator calibrator;
    Calibration calibration;
    int pose_numbers[MAX_VIEWS];
    uint32_t attempts; /* To capture a pose. A simulated board moves on after each. */
};

SourceSettings worker_source_in_use(const Worker *worker) {
    SourceSettings settings = worker->state.source;
    const Wizard *wizard = worker->wizard;
    if (wizard) {
        ScannerSetup *setup = &settings.scanner;
        setup->calibration.text[0] = '\0';
        setup->exposure_count = 1;
        setup->axes = wizard->calibrator.kind == CALIBRATE_PROJECTOR ? CODE_BOTH : setup->axes;
        setup->simulated.pose = wizard->attempts;
        snprintf(setup->simulated.board, sizeof setup->simulated.board, "%s",
                 board_name(&wizard->calibrator.board).text);
    }
    return settings;
}

void worker_close_wizard(Worker *worker) {
    if (worker->wizard) {
        calibrator_clear(&worker->wizard->calibrator);
    }
    free(worker->wizard);
    worker->wizard = NULL;
    worker->state.scanner.calibration.is_open = false;
}

static void show_poses(Worker *worker) {
    const Calibrator *calibrator = &worker->wizard->calibrator;
    CalibrationState *state = &worker->state.scanner.calibration;
    state->is_open = true;
    state->is_solved = false;
    state->board = calibrator->board;
    state->pose_count = calibrator->view_count;
    memcpy(state->pose_numbers, worker->wizard->pose_numbers, sizeof state->pose_numbers);
    state->advice = calibrator_advise(calibrator);
    for (int lens = 0; lens < MAX_CAMERAS; lens++) {
        state->coverage[lens] = calibrator_coverage(calibrator, lens);
    }
}

static bool check_open(const Worker *worker, Error *error) {
    return worker->wizard || FAIL_USAGE(error, "no calibration is under way");
}

static bool begin(Worker *worker, const Task *task, Error *error) {
    const SourceSettings *source = &worker->state.source;
    if (source->kind != SOURCE_SCANNER || source->scanner.camera_count == 0) {
        return FAIL_USAGE(error, "choose the scanner's cameras first");
    }
    Board board;
    if (!board_parse(task->text.text, &board, error)) {
        return false;
    }
    Wizard *wizard = calloc(1, sizeof *wizard);
    if (!wizard) {
        return FAIL_MEMORY(error);
    }
    wizard->calibrator.board = board;
    wizard->calibrator.kind = source->scanner.camera_count == 1 ? CALIBRATE_PROJECTOR : CALIBRATE_STEREO;
    worker_stop_run(worker, true);
    worker_close_wizard(worker);
    worker->wizard = wizard;
    show_poses(worker);
    worker_change_source(worker);
    return true;
}

void studio_begin_calibration(Studio *studio, const char *board) {
    static const TaskType type = {.failure = "Cannot calibrate", .run = begin};
    mailbox_post(&studio->mailbox, &(Task){&type, .text = path_join("", board)}, NO_SCANS);
}

static bool sight_board(Worker *worker, Scanner *scanner, Sighting sightings[MAX_CAMERAS], Error *error) {
    Warnings warnings = {0};
    const bool is_taken = scanner_sight_board(scanner, &worker->wizard->calibrator.board, worker->bench.cpu,
                                              sightings, &warnings, error);
    worker_tell_warnings(worker, "The scanner", &warnings);
    return is_taken;
}

static bool add_pose(Wizard *wizard, Sighting sightings[MAX_CAMERAS], Error *error) {
    Calibrator *calibrator = &wizard->calibrator;
    for (int lens = 0; lens < MAX_CAMERAS; lens++) {
        if (!sightings[lens].points) {
            return FAIL(error, "the %s does not find the whole board; move it, or change the exposure",
                        calibrator_lens_name(calibrator, lens));
        }
    }
    const int view = calibrator->view_count;
    const int number = view > 0 ? wizard->pose_numbers[view - 1] + 1 : 1;
    char name[LABEL_CAPACITY];
    snprintf(name, sizeof name, "pose %d", number);
    const bool added = calibrator_add(calibrator, (const char *[]){name, name}, sightings, error);
    sightings[0] = sightings[1] = (Sighting){0};
    if (added) {
        wizard->pose_numbers[view] = number;
    }
    return added;
}

static bool capture_pose(Worker *worker, const Task *task, Error *error) {
    Scanner *scanner =
        check_open(worker, error) ? worker_await_scanner(worker, task->type->activity, error) : NULL;
    if (!scanner) {
        return false;
    }
    Wizard *wizard = worker->wizard;
    Sighting sightings[MAX_CAMERAS] = {0};
    const bool added = sight_board(worker, scanner, sightings, error) && add_pose(wizard, sightings, error);
    sighting_free(&sightings[0]);
    sighting_free(&sightings[1]);
    wizard->attempts++;
    if (worker->setup.source.is_simulated) {
        worker_change_source(worker);
    }
    if (added) {
        show_poses(worker);
    }
    return added;
}

void studio_capture_pose(Studio *studio) {
    static const TaskType type = {.activity = "Capturing the pose",
                                  .failure = "Cannot use this pose",
                                  .can_cancel = true,
                                  .run = capture_pose};
    mailbox_post(&studio->mailbox, &(Task){.type = &type}, NO_SCANS);
}

static bool remove_pose(Worker *worker, const Task *task, Error *error) {
    if (!check_open(worker, error)) {
        return false;
    }
    Calibrator *calibrator = &worker->wizard->calibrator;
    int *numbers = worker->wizard->pose_numbers;
    for (int view = 0; view < calibrator->view_count; view++) {
        if (numbers[view] == task->pose_number) {
            calibrator_remove(calibrator, view);
            memmove(&numbers[view], &numbers[view + 1],
                    (size_t)(calibrator->view_count - view) * sizeof *numbers);
            show_poses(worker);
        }
    }
    return true;
}

void studio_remove_pose(Studio *studio, int number) {
    static const TaskType type = {.run = remove_pose};
    mailbox_post(&studio->mailbox, &(Task){&type, .pose_number = number}, NO_SCANS);
}

static void show_solution(const Wizard *wizard, const Warnings *warnings, CalibrationState *state) {
    const Calibration *calibration = &wizard->calibration;
    state->is_solved = true;
    state->is_determined = calibration->is_determined;
    state->rms_px = calibration->rms_px;
    for (int i = 0; i < wizard->calibrator.view_count; i++) {
        const ViewResult *view = &calibration->views[i];
        state->pose_rms_px[i] = view->status == VIEW_USED ? (float)view->rms_px : NAN;
    }
    state->warnings[0] = '\0';
    for (int i = 0; i < warnings->count; i++) {
        const size_t length = strlen(state->warnings);
        snprintf(state->warnings + length, sizeof state->warnings - length, "%s\n", warnings->messages[i]);
    }
    Report report = {0};
    report_calibration(&report, &wizard->calibrator, calibration);
    snprintf(state->figures, sizeof state->figures, "%s", report.text ? report.text : "");
    report_free(&report);
}

static bool solve(Worker *worker, const Task *task, Error *error) {
    if (!check_open(worker, error)) {
        return false;
    }
    Wizard *wizard = worker->wizard;
    CalibrationSettings settings = CALIBRATION_DEFAULTS;
    settings.refine_board = task->is_on;
    Warnings warnings = {0};
    show_poses(worker);
    if (!calibrator_solve(&wizard->calibrator, &settings, &wizard->calibration, &warnings, error)) {
        return false;
    }
    show_solution(wizard, &warnings, &worker->state.scanner.calibration);
    return true;
}

void studio_solve_calibration(Studio *studio, bool refines_board) {
    static const TaskType type = {.activity = "Solving", .failure = "Cannot solve", .run = solve};
    mailbox_post(&studio->mailbox, &(Task){&type, .is_on = refines_board}, NO_SCANS);
}

static bool end(Worker *worker, const Task *task, Error *error) {
    const char *path = task->text.text;
    if (!check_open(worker, error)) {
        return false;
    }
    if (path[0]) {
        if (!worker->state.scanner.calibration.is_solved) {
            return FAIL_USAGE(error, "solve it first");
        }
        if (!calibration_save(path, &worker->wizard->calibration, error)) {
            return false;
        }
        worker->state.source.scanner.calibration = task->text;
        worker_tell(worker, SEVERITY_NOTE, "The scanner now uses the calibration in %s", path);
    }
    worker_close_wizard(worker);
    worker_change_source(worker);
    return true;
}

void studio_end_calibration(Studio *studio, const char *path) {
    static const TaskType type = {.failure = "Cannot save the calibration", .run = end};
    mailbox_post(&studio->mailbox, &(Task){&type, .text = path_join("", path ? path : "")}, NO_SCANS);
}
