#include "app/handheld/hardware/desk.h"

void desk_open(Desk *desk) {
    pthread_mutex_init(&desk->lock, NULL);
    pthread_cond_init(&desk->changed, NULL);
    desk->lit[0] = desk->lit[1] = (LitSpan){INT64_MIN, INT64_MIN};
}

void desk_close(Desk *desk) {
    while (desk->taken < desk->filled) {
        image_free(&desk->frames[desk->taken++ % QUEUED_FRAMES].image);
    }
    pthread_cond_destroy(&desk->changed);
    pthread_mutex_destroy(&desk->lock);
}

void desk_lock(Desk *desk) {
    pthread_mutex_lock(&desk->lock);
}

void desk_unlock(Desk *desk) {
    pthread_cond_broadcast(&desk->changed);
    pthread_mutex_unlock(&desk->lock);
}

void desk_fail(Desk *desk, const Error *error) {
    desk_lock(desk);
    if (!desk->failure.kind) {
        desk->failure = *error;
        desk->failure.kind = error->kind == ERROR_GPU ? ERROR_GPU : ERROR_FAILED;
    }
    desk_unlock(desk);
}

bool desk_should_stop(void *context) {
    Desk *desk = context;
    desk_lock(desk);
    const bool should_stop = desk->is_closing || desk->failure.kind;
    desk_unlock(desk);
    return should_stop;
}

void desk_put_frame(Desk *desk, StampedFrame frame) {
    desk_lock(desk);
    if (desk->filled - desk->taken == QUEUED_FRAMES) {
        image_free(&desk->frames[desk->taken++ % QUEUED_FRAMES].image);
        desk->overrun++;
    }
    desk->frames[desk->filled++ % QUEUED_FRAMES] = frame;
    desk_unlock(desk);
}

void desk_begin_light(Desk *desk) {
    desk_lock(desk);
    desk->lit[1] = desk->lit[0];
    desk->lit[0] = (LitSpan){host_clock_ns(), INT64_MAX};
    desk_unlock(desk);
}

void desk_end_light(Desk *desk) {
    desk_lock(desk);
    desk->lit[0].until_ns = host_clock_ns();
    desk_unlock(desk);
}

bool desk_was_lit(Desk *desk, LitSpan span) {
    bool was_lit = false;
    desk_lock(desk);
    for (size_t i = 0; i < COUNT_OF(desk->lit); i++) {
        was_lit |= span.until_ns >= desk->lit[i].from_ns && span.from_ns <= desk->lit[i].until_ns;
    }
    desk_unlock(desk);
    return was_lit;
}

int64_t stamp_frame(ClockMap *clock, const CameraFrame *frame, double exposure_ms) {
    /* Cameras stamp the start of the exposure. */
    const int64_t latest_start_ns = nanoseconds_of_ms(frame->arrival_ms - exposure_ms);
    const int64_t start_ns =
        clock && frame->timestamp_ns
            ? clock_map_stamp(clock, (int64_t)(frame->timestamp_ns & (UINT64_MAX >> 2)), latest_start_ns)
            : latest_start_ns;
    return start_ns + nanoseconds_of_ms(0.5 * exposure_ms);
}
