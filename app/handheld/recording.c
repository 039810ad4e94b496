#include "app/handheld/recording.h"

#include "app/handheld/log.h"
#include "base/reader.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    HandheldSource inner;
    Path folder;
    FILE *log;
    uint64_t frames, shots;
    Capture unpacked; /* Shares the shot's memory. */
} Taping;

static bool make_folder(const char *path, Error *error) {
    return platform_create_folder(path) || FAIL(error, "cannot create %s: %s", path, strerror(errno));
}

static bool write_files(Taping *taping, const SourceEvent *event, Error *error) {
    if (event->kind == SOURCE_FRAME) {
        return image_write(log_frame_path(taping->folder.text, ++taping->frames).text, event->frame, error);
    }
    if (event->kind != SOURCE_SHOT) {
        return true;
    }
    const Path folder = log_shot_path(taping->folder.text, ++taping->shots);
    taping->unpacked = *event->shot;
    capture_unpack(&taping->unpacked);
    return make_folder(folder.text, error) && capture_write_as(folder.text, &taping->unpacked, "tif", error);
}

/* A line follows its files, and reaches the disk whole. */
static bool next_taped(void *context, SourceEvent *event, Error *error) {
    Taping *taping = context;
    if (!taping->inner.next(taping->inner.context, event, error) || !write_files(taping, event, error)) {
        return false;
    }
    log_put_event(taping->log, event, capture_frame_count(taping->inner.model));
    return fflush(taping->log) == 0 ||
           FAIL(error, "cannot write the recording in %s: %s", taping->folder.text, strerror(errno));
}

static void request_taped(void *context) {
    const Taping *taping = context;
    taping->inner.request_shot(taping->inner.context);
}

static void close_taping(void *context) {
    Taping *taping = context;
    fclose(taping->log);
    handheld_source_close(&taping->inner);
    free(taping);
}

bool handheld_record(HandheldSource *source, const char *folder, Error *error) {
    if (!make_folder(path_join(folder, "frames").text, error) ||
        !make_folder(path_join(folder, "shots").text, error)) {
        return false;
    }
    Taping *taping = calloc(1, sizeof *taping);
    if (!taping) {
        return FAIL_MEMORY(error);
    }
    const Path path = path_join(folder, LOG_NAME);
    taping->log = platform_open(path.text, "wb");
    if (!taping->log) {
        free(taping);
        return FAIL(error, "cannot write %s: %s", path.text, strerror(errno));
    }
    taping->inner = *source;
    taping->folder = path_join("", folder);
    log_put_head(taping->log, source);
    source->context = taping;
    source->next = next_taped;
    source->request_shot = source->request_shot ? request_taped : NULL;
    source->close = close_taping;
    return true;
}

typedef struct {
    Path folder, path;
    Reader log;
    LogLine line;
    uint64_t frames, shots;
    Image frame;
    Capture model, shot;
} Replay;

static bool is_like(const Capture *shot, const Capture *model) {
    bool is_alike =
        shot->camera_count == model->camera_count && capture_frame_count(shot) == capture_frame_count(model);
    for (int camera = 0; is_alike && camera < model->camera_count; camera++) {
        for (uint32_t i = 0; i < capture_frame_count(model); i++) {
            const Image *a = &shot->frames[camera][i].image;
            const Image *b = &model->frames[camera][i].image;
            is_alike &= a->width == b->width && a->height == b->height && a->channels == b->channels &&
                        a->type == b->type;
        }
    }
    return is_alike;
}

static bool read_shot(Replay *replay, SourceEvent *event, Error *error) {
    const Path folder = log_shot_path(replay->folder.text, ++replay->shots);
    if (replay->line.stamp_count != capture_frame_count(&replay->model)) {
        return FAIL(error, "the shot has %u stamps for %u frames", replay->line.stamp_count,
                    capture_frame_count(&replay->model));
    }
    capture_free(&replay->shot);
    event->shot = &replay->shot;
    event->stamps_ns = replay->line.stamps_ns;
    return capture_read(folder.text, NULL, &replay->shot, NULL, error) &&
           (is_like(&replay->shot, &replay->model) ||
            FAIL(error, "%s has other frames than the first shot", folder.text));
}

static bool read_event(Replay *replay, const char *line, SourceEvent *event, Error *error) {
    if (!log_parse_event(line, &replay->line, error)) {
        return false;
    }
    *event = replay->line.event;
    if (event->kind == SOURCE_FRAME) {
        image_free(&replay->frame);
        event->frame = &replay->frame;
        return image_read(log_frame_path(replay->folder.text, ++replay->frames).text, 0, &replay->frame,
                          error);
    }
    return event->kind != SOURCE_SHOT || read_shot(replay, event, error);
}

static bool blame_line(const Replay *replay, Error *error) {
    return FAIL_IN(error, "%s, line %" PRIu64, replay->path.text, MAX(replay->log.line, 1));
}

static bool next_replayed(void *context, SourceEvent *event, Error *error) {
    Replay *replay = context;
    const char *line = reader_line(&replay->log);
    *event = (SourceEvent){.kind = SOURCE_ENDED};
    return (line ? read_event(replay, line, event, error) : reader_check(&replay->log, error)) ||
           blame_line(replay, error);
}

static void close_replay(void *context) {
    Replay *replay = context;
    reader_close(&replay->log);
    image_free(&replay->frame);
    capture_free(&replay->model);
    capture_free(&replay->shot);
    free(replay);
}

static bool read_head(Replay *replay, HandheldSource *source, Error *error) {
    for (int i = 0; i < LOG_HEAD_LINES; i++) {
        const char *line = reader_line(&replay->log);
        if (!log_parse_head(line ? line : "", i, source, error)) {
            return blame_line(replay, error);
        }
    }
    return capture_read(log_shot_path(replay->folder.text, 1).text, NULL, &replay->model, NULL, error) ||
           FAIL_IN(error, "the recording needs a first shot");
}

bool handheld_replay(const char *folder, HandheldSource *source, Error *error) {
    Replay *replay = calloc(1, sizeof *replay);
    if (!replay) {
        *source = (HandheldSource){0};
        return FAIL_MEMORY(error);
    }
    *source = (HandheldSource){
        .model = &replay->model, .context = replay, .next = next_replayed, .close = close_replay};
    replay->folder = strcmp(path_name(folder), LOG_NAME) == 0 ? path_folder(folder) : path_join("", folder);
    replay->path = path_join(replay->folder.text, LOG_NAME);
    const bool done = reader_open(&replay->log, replay->path.text, error) && read_head(replay, source, error);
    if (!done) {
        handheld_source_close(source);
    }
    return done;
}
