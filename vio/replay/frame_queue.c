#include "vio/replay/frame_queue.h"

#include <pthread.h>
#include <stdlib.h>

enum {
    DEPTH = 8
};

typedef struct {
    FeedOutcome outcome;
    int64_t time_ns;
    Image image;
    Error error;
} Slot;

struct FrameQueue {
    const Feed *feed;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    Slot slots[DEPTH];
    uint64_t filled, taken; /* The slot that ends the feed is never taken. */
    bool is_closing;
};

static bool is_last(const Slot *slot) {
    return slot->outcome == FEED_ENDED || slot->outcome == FEED_FAILED;
}

static void *fill(void *context) {
    FrameQueue *queue = context;
    for (bool goes_on = true; goes_on;) {
        Slot slot = {0};
        slot.outcome = queue->feed->next_frame(queue->feed->context, &slot.time_ns, &slot.image, &slot.error);
        pthread_mutex_lock(&queue->lock);
        queue->slots[queue->filled++ % DEPTH] = slot;
        pthread_cond_signal(&queue->changed);
        while (queue->filled - queue->taken == DEPTH && !queue->is_closing) {
            pthread_cond_wait(&queue->changed, &queue->lock);
        }
        goes_on = !queue->is_closing && !is_last(&slot);
        pthread_mutex_unlock(&queue->lock);
    }
    return NULL;
}

static void release(FrameQueue *queue) {
    for (; queue->taken < queue->filled; queue->taken++) {
        image_free(&queue->slots[queue->taken % DEPTH].image);
    }
    pthread_cond_destroy(&queue->changed);
    pthread_mutex_destroy(&queue->lock);
    free(queue);
}

FrameQueue *frame_queue_open(const Feed *feed, Error *error) {
    FrameQueue *queue = calloc(1, sizeof *queue);
    if (!queue) {
        (void)FAIL_MEMORY(error);
        return NULL;
    }
    queue->feed = feed;
    pthread_mutex_init(&queue->lock, NULL);
    pthread_cond_init(&queue->changed, NULL);
    if (pthread_create(&queue->thread, NULL, fill, queue) != 0) {
        release(queue);
        error_set(error, ERROR_FAILED, "cannot start a thread to read frames");
        return NULL;
    }
    return queue;
}

void frame_queue_close(FrameQueue *queue) {
    if (queue) {
        pthread_mutex_lock(&queue->lock);
        queue->is_closing = true;
        pthread_cond_signal(&queue->changed);
        pthread_mutex_unlock(&queue->lock);
        pthread_join(queue->thread, NULL);
        release(queue);
    }
}

FeedOutcome frame_queue_next(FrameQueue *queue, int64_t *time_ns, Image *image, Error *error) {
    pthread_mutex_lock(&queue->lock);
    while (queue->filled == queue->taken) {
        pthread_cond_wait(&queue->changed, &queue->lock);
    }
    const Slot slot = queue->slots[queue->taken % DEPTH];
    queue->taken += !is_last(&slot);
    pthread_cond_signal(&queue->changed);
    pthread_mutex_unlock(&queue->lock);
    *time_ns = slot.time_ns;
    *image = slot.image;
    if (slot.outcome == FEED_UNREADABLE || slot.outcome == FEED_FAILED) {
        *error = slot.error;
    }
    return slot.outcome;
}
