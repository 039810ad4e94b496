#include "scanner/capture/frames.h"

#include "base/file.h"
#include "base/parallel.h"

#include <stdlib.h>

enum {
    MAX_LISTED = 32 /* File names in a message: enough to show a gap or a stray in a usual capture. */
};

typedef struct {
    const char *file;
    uint32_t page;
} Source;

typedef struct {
    const char *folder;
    Capture *capture;
    Names files[MAX_CAMERAS];
    Source sources[MAX_CAMERAS][MAX_FRAMES];
} Reading;

typedef struct {
    char text[MESSAGE_CAPACITY / 2];
} Phrase;

const Image *frames_sample(const Capture *capture, int camera) {
    for (uint32_t frame = 0; frame < capture_frame_count(capture); frame++) {
        if (capture->frames[camera][frame].image.pixels) {
            return &capture->frames[camera][frame].image;
        }
    }
    return NULL;
}

static Phrase list_files(const Names *files) {
    Phrase list = {""};
    for (size_t i = 0; i < files->count && i <= MAX_LISTED; i++) {
        const size_t used = strlen(list.text);
        snprintf(list.text + used, sizeof list.text - used, "%s%s", i > 0 ? ", " : "",
                 i < MAX_LISTED ? path_name(files->items[i]) : "...");
    }
    return list;
}

/* A pattern that ends in a bare star also takes notes and logs. Names with no image among them all stay. */
static void drop_strays(Names *files) {
    size_t images = 0;
    for (size_t i = 0; i < files->count; i++) {
        if (image_has_known_extension(files->items[i])) {
            char *stray = files->items[images];
            files->items[images++] = files->items[i];
            files->items[i] = stray;
        }
    }
    while (images > 0 && files->count > images) {
        free(files->items[--files->count]);
    }
}

static bool fail_no_match(const char *folder, const char *pattern, Error *error) {
    Names neighbours;
    if (!names_matching(folder, path_join(path_folder(pattern).text, "*").text, &neighbours, error)) {
        return false;
    }
    error_set(error, ERROR_FAILED, "no file matches \"%s\" from the folder %s%s%s", pattern,
              folder[0] ? folder : ".", neighbours.count > 0 ? "; the files there are " : "",
              list_files(&neighbours).text);
    names_free(&neighbours);
    return false;
}

static bool add_frame(Reading *reading, int camera, size_t index, Source source, uint32_t pages,
                      Error *error) {
    Path name = path_join("", source.file);
    if (pages > 1) {
        snprintf(name.text, sizeof name.text, "%s page %u", source.file, source.page + 1);
    }
    reading->sources[camera][index] = source;
    Frame *frame = &reading->capture->frames[camera][index];
    frame->name = strdup(name.text);
    return frame->name || FAIL_MEMORY(error);
}

static bool find_frames(Reading *reading, int camera, const char *pattern, Error *error) {
    Names *files = &reading->files[camera];
    if (!names_matching(reading->folder, pattern, files, error)) {
        return false;
    }
    if (files->count == 0) {
        return fail_no_match(reading->folder, pattern, error);
    }
    drop_strays(files);
    const uint32_t due = capture_frame_count(reading->capture);
    size_t found = 0;
    for (size_t i = 0; i < files->count; i++) {
        uint32_t pages = 0;
        if (!image_count_pages(path_join(reading->folder, files->items[i]).text, &pages, error)) {
            return false;
        }
        for (uint32_t page = 0; page < pages; page++, found++) {
            if (found < due &&
                !add_frame(reading, camera, found, (Source){files->items[i], page}, pages, error)) {
                return false;
            }
        }
    }
    return found == due ||
           FAIL(error, "\"%s\" matches %zu image%s, but the sequence has %u frames%s; it matches %s", pattern,
                found, found == 1 ? "" : "s", due,
                reading->capture->exposure_count > 1 ? " in all its exposures" : "", list_files(files).text);
}

static bool decode_frame(const void *context, uint32_t index, Error *error) {
    const Reading *reading = context;
    Capture *capture = reading->capture;
    const uint32_t camera = index / capture_frame_count(capture);
    const uint32_t number = index % capture_frame_count(capture);
    if (sequence_group_of(&capture->sequence, number % capture->sequence.frame_count)->type == GROUP_SKIP) {
        return true;
    }
    const Source source = reading->sources[camera][number];
    Frame *frame = &capture->frames[camera][number];
    return image_read(path_join(reading->folder, source.file).text, source.page, &frame->image, error) &&
           (frame->image.type != SAMPLE_F32 ||
            FAIL(error, "%s has floating-point samples, but a frame has 8 or 16 bits", frame->name));
}

static bool are_alike(const Image *a, const Image *b) {
    return a->width == b->width && a->height == b->height && a->type == b->type;
}

/* The size and depth that most frames have, so that the message names the odd one even if it is first. */
static const Image *usual_image(const Frame *frames, uint32_t count) {
    const Image *usual = &frames[0].image;
    uint32_t most = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t alike = 0;
        for (uint32_t j = 0; frames[i].image.pixels && j < count; j++) {
            alike += are_alike(&frames[i].image, &frames[j].image);
        }
        if (alike > most) {
            usual = &frames[i].image;
            most = alike;
        }
    }
    return usual;
}

static bool check_alike(const Frame *frames, uint32_t count, Error *error) {
    const Image *usual = usual_image(frames, count);
    for (const Frame *frame = frames; frame < frames + count; frame++) {
        const Image *image = &frame->image;
        if (image->pixels && (image->width != usual->width || image->height != usual->height)) {
            return FAIL(error, "%s is %ux%u, but the other frames are %ux%u", frame->name, image->width,
                        image->height, usual->width, usual->height);
        }
        if (image->pixels && image->type != usual->type) {
            return FAIL(error, "%s has %d bits a sample, but the other frames have %d", frame->name,
                        8 * image->type, 8 * usual->type);
        }
    }
    return true;
}

/* A colour camera's frame may happen to be grey, as a black one is. */
static bool match_channels(Frame *frames, uint32_t count, Error *error) {
    bool has_color = false;
    for (uint32_t i = 0; i < count; i++) {
        has_color = has_color || frames[i].image.channels == 3;
    }
    for (uint32_t i = 0; has_color && i < count; i++) {
        if (frames[i].image.channels == 1 && !image_expand_grey(&frames[i].image, error)) {
            return false;
        }
    }
    return true;
}

/* By content, since copies and other spellings of a path are the same mistake. */
static bool check_cameras_differ(const Capture *capture, const Names *patterns, Error *error) {
    for (uint32_t frame = 0; frame < capture_frame_count(capture); frame++) {
        const Image *a = &capture->frames[0][frame].image;
        const Image *b = &capture->frames[1][frame].image;
        if (a->pixels && (!are_alike(a, b) || a->channels != b->channels ||
                          memcmp(a->pixels, b->pixels, image_bytes(a)) != 0)) {
            return true;
        }
    }
    return FAIL(
        error, "both cameras have the same images: \"%s\" and \"%s\" match the same files, or copies of them",
        patterns->items[0], patterns->items[1]);
}

bool frames_read(const char *folder, const Names *patterns, Capture *capture, Error *error) {
    const int cameras = capture->camera_count;
    const uint32_t count = capture_frame_count(capture);
    Reading reading = {.folder = folder, .capture = capture};
    bool read = true;
    for (int camera = 0; read && camera < cameras; camera++) {
        read = find_frames(&reading, camera, patterns->items[camera], error);
    }
    read = read && run_in_parallel(cameras * count, decode_frame, &reading, error) &&
           (frames_sample(capture, 0) || FAIL(error, "the sequence skips every frame"));
    for (int camera = 0; camera < cameras; camera++) {
        read = read && check_alike(capture->frames[camera], count, error) &&
               match_channels(capture->frames[camera], count, error);
        names_free(&reading.files[camera]);
    }
    return read && (cameras == 1 || check_cameras_differ(capture, patterns, error));
}
