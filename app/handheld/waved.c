#include "app/handheld/waved.h"

#include "app/handheld/board_view.h"
#include "base/parallel.h"
#include "scanner/calibration/sighting.h"

#include <stdlib.h>

enum {
    BATCH_FRAMES = 32 /* That are searched in parallel. */
};

typedef struct {
    const Board *board;
    uint32_t count;
    int64_t times_ns[BATCH_FRAMES];
    Image images[BATCH_FRAMES];
    Sighting sightings[BATCH_FRAMES];
    size_t misfits;    /* So far: frames whose board no pose explains. */
    Sighting stranger; /* The largest other grid so far. */
} Search;

static bool read_samples(const Feed *feed, Waved *waved, Error *error) {
    for (size_t capacity = 0;; waved->sample_count++) {
        if (waved->sample_count == MAX_WAVED_SAMPLES) {
            return FAIL(error, "it has more than %d samples; half a minute is enough", MAX_WAVED_SAMPLES);
        }
        if (waved->sample_count == capacity) {
            capacity = 2 * capacity + 4096;
            ImuSample *samples = realloc(waved->samples, capacity * sizeof *samples);
            if (!samples) {
                return FAIL_MEMORY(error);
            }
            waved->samples = samples;
        }
        const FeedOutcome outcome =
            feed->next_sample(feed->context, &waved->samples[waved->sample_count], error);
        if (outcome != FEED_GIVEN) {
            return outcome == FEED_ENDED;
        }
    }
}

static FeedOutcome read_batch(const Feed *feed, Search *search, Warnings *warnings, Error *error) {
    for (search->count = 0; search->count < BATCH_FRAMES;) {
        const FeedOutcome outcome = feed->next_frame(feed->context, &search->times_ns[search->count],
                                                     &search->images[search->count], error);
        if (outcome == FEED_UNREADABLE) {
            warnings_add(warnings, "a frame is left out: %s", error->message);
        } else if (outcome != FEED_GIVEN) {
            return outcome;
        }
        search->count += outcome == FEED_GIVEN;
    }
    return FEED_GIVEN;
}

static bool sight(const void *context, uint32_t index, Error *error) {
    Search *search = *(Search *const *)context;
    return sighting_from_image(search->board, &search->images[index], &search->sightings[index], error);
}

static void add_view(Search *search, uint32_t index, const Feed *feed, Waved *waved) {
    const Sighting *sighting = &search->sightings[index];
    if (!sighting->points) {
        const Sighting *stranger = &search->stranger;
        if (sighting->grid_columns * sighting->grid_rows > stranger->grid_columns * stranger->grid_rows) {
            search->stranger = *sighting;
        }
        return;
    }
    BoardView *view = &waved->views[waved->view_count];
    double rms_px = 0.0;
    if (waved->view_count == feed->frame_count ||
        !board_view_fit(search->board, &feed->rig.lens, sighting->points,
                        waved->view_count > 0 ? view - 1 : NULL, view, &rms_px)) {
        search->misfits++;
        return;
    }
    view->time_ns = search->times_ns[index];
    const double share = 1.0 / (double)++waved->view_count;
    waved->rms_px = sqrt((1.0 - share) * waved->rms_px * waved->rms_px + share * rms_px * rms_px);
}

static bool check_search(const Search *search, const Waved *waved, Error *error) {
    if (search->misfits > waved->view_count) {
        return FAIL(error, "the board is seen, but mostly does not fit the lens; give the calibration of the "
                           "camera that recorded it");
    }
    return waved->view_count > 0 || search->stranger.grid_columns == 0 ||
           FAIL(error, "no frame shows the board %s; the largest grid has %dx%d points",
                board_name(search->board).text, search->stranger.grid_columns, search->stranger.grid_rows);
}

static bool read_views(const Feed *feed, const Board *board, Waved *waved, Warnings *warnings, Error *error) {
    Search search = {.board = board};
    for (FeedOutcome outcome = FEED_GIVEN; outcome == FEED_GIVEN;) {
        outcome = read_batch(feed, &search, warnings, error);
        const bool is_sound =
            outcome != FEED_FAILED && run_in_parallel(search.count, sight, &(Search *){&search}, error);
        for (uint32_t i = 0; i < search.count; i++) {
            add_view(&search, i, feed, waved);
            sighting_free(&search.sightings[i]);
            search.sightings[i] = (Sighting){0};
            image_free(&search.images[i]);
        }
        if (!is_sound) {
            return false;
        }
    }
    return check_search(&search, waved, error);
}

bool waved_read(const Feed *feed, const Board *board, Waved *waved, Warnings *warnings, Error *error) {
    *waved = (Waved){0};
    if (feed->frame_count > MAX_WAVED_FRAMES) {
        return FAIL(error, "it has more than %d frames; half a minute is enough", MAX_WAVED_FRAMES);
    }
    waved->views = calloc(feed->frame_count, sizeof *waved->views);
    return (waved->views || FAIL_MEMORY(error)) && read_samples(feed, waved, error) &&
           read_views(feed, board, waved, warnings, error);
}

void waved_free(Waved *waved) {
    free(waved->views);
    free(waved->samples);
    *waved = (Waved){0};
}
