/* What the cameras see, between other work. */
#include "app/studio/worker.h"
#include "scanner/live/glance.h"

#include <stdlib.h>

enum {
    MOST_SHOWN_WIDTH = 1280
};

static const double LEAST_REST_MS = 30.0;
/* Nothing moves in a simulated scene, and each frame of it is work. */
static const double SIMULATED_REST_MS = 500.0;
/* How long a request waits for a camera that sends nothing. */
static const double PATIENCE_MS = 500.0;

void live_frame_release(LiveFrame *frame) {
    if (frame && --frame->references == 0) {
        for (int camera = 0; camera < MAX_CAMERAS; camera++) {
            free(frame->images[camera].colors);
            sighting_free(&frame->images[camera].board);
        }
        free(frame);
    }
}

void worker_reset_view(Worker *worker) {
    live_frame_release(worker->view.frame);
    worker->view.frame = NULL;
    worker->view.due_ms = 0.0;
    worker->state.scanner.view_failure.message[0] = '\0';
}

static bool paint(const Image *image, LiveImage *shown, Error *error) {
    const size_t step = divide_up(image->width, MOST_SHOWN_WIDTH);
    shown->width = (uint32_t)(image->width / step);
    shown->height = (uint32_t)(image->height / step);
    shown->measures = frame_measure(image);
    shown->colors = malloc((size_t)shown->width * shown->height * sizeof(Color));
    if (!shown->colors) {
        return FAIL_MEMORY(error);
    }
    for (size_t y = 0; y < shown->height; y++) {
        for (size_t x = 0; x < shown->width; x++) {
            const float level = image_level(image, (y * image->width + x) * step);
            const uint8_t grey = (uint8_t)(UINT8_MAX * level);
            shown->colors[y * shown->width + x] =
                level >= SATURATED_LEVEL ? OVER_EXPOSED_COLOR : (Color){grey, grey, grey, UINT8_MAX};
        }
    }
    return true;
}

/* `board` may be NULL. */
static bool show_images(Worker *worker, const Image *images, int count, const Board *board, Error *error) {
    LiveFrame *frame = calloc(1, sizeof *frame);
    if (!frame) {
        return FAIL_MEMORY(error);
    }
    frame->references = 1;
    frame->version = ++worker->view.frames_taken;
    frame->camera_count = count;
    for (int i = 0; i < count; i++) {
        if (!paint(&images[i], &frame->images[i], error) ||
            (board && !sighting_from_image(board, &images[i], &frame->images[i].board, error))) {
            live_frame_release(frame);
            return false;
        }
    }
    worker->view.frame = frame;
    return true;
}

bool worker_show_image(Worker *worker, const Image *image, const Board *board, Error *error) {
    worker_reset_view(worker);
    return show_images(worker, image, 1, board, error);
}

static bool should_give_way(void *context) {
    Worker *worker = context;
    worker->view.gave_way |=
        worker_should_stop(worker) ||
        (platform_clock_ms() > worker->view.began_ms + PATIENCE_MS && mailbox_has_task(worker->mailbox));
    return worker->view.gave_way;
}

static bool look(Worker *worker, const void *context, Error *error) {
    (void)context;
    Scanner *scanner = worker_scanner(worker);
    /* After a failure of the GPU, the source may be being set up again. */
    if (!scanner) {
        return true;
    }
    const CalibrationState *calibration = &worker->state.scanner.calibration;
    Image images[MAX_CAMERAS];
    scanner_watch(scanner, should_give_way, worker);
    const bool has_come = scanner_view(
        scanner, calibration->is_open ? LIGHT_WHITE : worker->view.choice.light, 0.0, images, error);
    scanner_watch(scanner, worker_should_stop, worker);
    worker_reset_view(worker);
    return has_come && show_images(worker, images, scanner_setup(scanner)->camera_count,
                                   calibration->is_open ? &calibration->board : NULL, error);
}

double worker_tend_view(Worker *worker) {
    LiveView *view = &worker->view;
    Error *failure = &worker->state.scanner.view_failure;
    if (!view->choice.is_on || !worker_scanner(worker) || worker->state.is_continuous ||
        failure->message[0]) {
        return INFINITY;
    }
    view->began_ms = platform_clock_ms();
    view->gave_way = false;
    if (view->began_ms < view->due_ms) {
        return view->due_ms;
    }
    const double least_rest_ms = worker->setup.source.is_simulated ? SIMULATED_REST_MS : LEAST_REST_MS;
    Error error = {0};
    worker->cancels = atomic_load(&worker->mailbox->cancels);
    worker->can_stop = worker->stops_at_close = true;
    if (!worker_try(worker, look, NULL, &error) && !view->gave_way) {
        *failure = error;
    }
    worker->can_stop = worker->stops_at_close = false;
    worker_publish(worker);
    view->due_ms = platform_clock_ms() + least_rest_ms;
    return view->due_ms;
}

static bool show_live(Worker *worker, const Task *task, Error *error) {
    (void)error;
    worker->view.choice = task->live;
    worker_reset_view(worker);
    return true;
}

void studio_show_live(Studio *studio, LiveChoice choice) {
    static const TaskType type = {.last_wins = true, .run = show_live};
    mailbox_post(&studio->mailbox, &(Task){&type, .live = choice}, NO_SCANS);
}
