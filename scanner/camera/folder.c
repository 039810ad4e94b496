/* A folder into which another program saves its camera's pictures. Each new or rewritten image is a frame.
 * Nothing in it is ever changed. */
#include "base/names.h"
#include "base/platform.h"
#include "base/portable.h"
#include "base/random.h"
#include "scanner/camera/backends.h"
#include "scanner/camera/unpack.h"

#include <stdlib.h>
#include <time.h>

static const long POLL_NS = 10000000;
static const double SETTLE_MS = 50;     /* A file is read once it has not changed for this long, */
static const double PATIENCE_MS = 2000; /* and counts as damaged if it cannot be for this long. */

typedef struct {
    Camera camera;
    Path folder;
    uint32_t width, height; /* Of the files. */
    SampleType type;
    PixelFormat format;

    uint64_t *seen; /* Sorted fingerprints. */
    size_t seen_count;
    uint64_t next_id;
    uint64_t awaited; /* The fingerprint of the next file, */
    double awaited_since_ms;
} FolderCamera;

typedef struct {
    Path path;
    FileStatus status;
    uint64_t fingerprint; /* Changes when the file does. */
} Picture;

/* False for whatever else programs and file managers leave there. */
static bool find_picture(const FolderCamera *camera, const char *name, Picture *picture) {
    if (name[0] == '.' || !image_has_known_extension(name)) {
        return false;
    }
    picture->path = path_join(camera->folder.text, name);
    picture->status = platform_file_status(picture->path.text);
    picture->fingerprint = random_stream(picture->status.size, picture->status.modified_ns).state;
    for (; *name; name++) {
        picture->fingerprint = random_stream(picture->fingerprint, (uint8_t)*name).state;
    }
    return picture->status.kind == FILE_REGULAR;
}

static size_t place_of(const FolderCamera *camera, uint64_t fingerprint) {
    size_t low = 0;
    for (size_t high = camera->seen_count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (camera->seen[middle] < fingerprint) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static bool was_seen(const FolderCamera *camera, uint64_t fingerprint) {
    const size_t place = place_of(camera, fingerprint);
    return place < camera->seen_count && camera->seen[place] == fingerprint;
}

static bool remember(FolderCamera *camera, uint64_t fingerprint, Error *error) {
    const size_t place = place_of(camera, fingerprint);
    uint64_t *seen = realloc(camera->seen, (camera->seen_count + 1) * sizeof *seen);
    if (!seen) {
        return FAIL_MEMORY(error);
    }
    memmove(seen + place + 1, seen + place, (camera->seen_count++ - place) * sizeof *seen);
    seen[place] = fingerprint;
    camera->seen = seen;
    return true;
}

static CameraResult result_of(const FolderCamera *camera, bool succeeded) {
    return succeeded                                                       ? CAMERA_OK
           : platform_file_status(camera->folder.text).kind == FILE_FOLDER ? CAMERA_FAILED
                                                                           : CAMERA_UNPLUGGED;
}

static Camera *open_camera(const char *path, Error *error) {
    const bool exists = platform_file_status(path).kind == FILE_FOLDER;
    FolderCamera *camera = exists ? calloc(1, sizeof *camera) : NULL;
    if (!camera) {
        error_set(error, ERROR_FAILED, exists ? "out of memory" : "there is no such folder");
        return NULL;
    }
    camera->folder = path_join("", path);
    snprintf(camera->camera.info.model, CAMERA_TEXT_CAPACITY, "Watched folder");
    return &camera->camera;
}

static void close_camera(Camera *base) {
    free(((FolderCamera *)base)->seen);
    free(base);
}

static bool read_newest(const FolderCamera *camera, Image *image, Error *error) {
    Names names;
    if (!names_in_folder(camera->folder.text, &names, error)) {
        return false;
    }
    Picture newest = {0};
    for (size_t i = 0; i < names.count; i++) {
        Picture picture;
        if (find_picture(camera, names.items[i], &picture) &&
            picture.status.modified_ns >= newest.status.modified_ns) {
            newest = picture;
        }
    }
    names_free(&names);
    return *newest.path.text
               ? image_read(newest.path.text, 0, image, error)
               : FAIL(error, "the folder has no picture; save one there first, to show their size");
}

static bool choose_format(FolderCamera *camera, const char *name, Error *error) {
    camera->format = (PixelFormat){.bits = 8 * camera->type};
    if (camera->type == SAMPLE_F32) {
        return FAIL(error, "the pictures hold floating-point numbers; save them with 8 or 16 bits");
    }
    if (name && !pixel_format_parse(name, &camera->format, error)) {
        return false;
    }
    camera->format.packing = PACKING_NONE;
    return pixel_format_type(camera->format) == camera->type ||
           FAIL(error, "the pictures have %d bits a sample, which does not fit %s", 8 * camera->type, name);
}

static bool choose_region(FolderCamera *camera, CameraRegion region, Error *error) {
    region = region.width ? region : (CameraRegion){0, 0, camera->width, camera->height};
    camera->camera.mode.region = region;
    return (region.height > 0 && (uint64_t)region.x + region.width <= camera->width &&
            (uint64_t)region.y + region.height <= camera->height) ||
           FAIL(error, "the region does not lie inside the pictures, which are %ux%u", camera->width,
                camera->height);
}

/* Exposure and gain belong to the other program. */
static CameraResult configure(Camera *base, const CameraSettings *settings, Error *error) {
    FolderCamera *camera = (FolderCamera *)base;
    Image sample = {0};
    if (!read_newest(camera, &sample, error)) {
        return result_of(camera, false);
    }
    camera->width = sample.width;
    camera->height = sample.height;
    camera->type = sample.type;
    image_free(&sample);
    const bool fits = choose_format(camera, settings->pixel_format, error) &&
                      choose_region(camera, settings->region, error);
    base->mode.type = camera->type;
    base->mode.bits = camera->format.bits;
    base->mode.trigger = settings->trigger;
    return result_of(camera, fits);
}

static CameraResult set_exposure(Camera *base, double exposure_us, Error *error) {
    (void)base;
    error_set(error, ERROR_FAILED, "set the exposure of %.0f us in the program that saves the pictures",
              exposure_us);
    return CAMERA_FAILED;
}

static CameraResult start(Camera *base, Error *error) {
    FolderCamera *camera = (FolderCamera *)base;
    camera->seen_count = 0;
    camera->next_id = 0;
    Names names;
    if (!names_in_folder(camera->folder.text, &names, error)) {
        return result_of(camera, false);
    }
    bool started = true;
    for (size_t i = 0; started && i < names.count; i++) {
        Picture picture;
        started =
            !find_picture(camera, names.items[i], &picture) || remember(camera, picture.fingerprint, error);
    }
    names_free(&names);
    return result_of(camera, started);
}

static void stop(Camera *base) {
    (void)base;
}

/* The operator or the other program takes the picture. */
static CameraResult trigger(Camera *base, Error *error) {
    (void)base, (void)error;
    return CAMERA_OK;
}

static bool unpack(const FolderCamera *camera, const char *path, const Image *image, void *pixels,
                   Error *error) {
    if (image->width != camera->width || image->height != camera->height || image->type != camera->type) {
        return FAIL(error, "%s is %ux%u with %d bits, but the earlier pictures are %ux%u with %d",
                    path_name(path), image->width, image->height, 8 * image->type, camera->width,
                    camera->height, 8 * camera->type);
    }
    const CameraRegion region = camera->camera.mode.region;
    const uint32_t pixel_bytes = image->channels * image->type;
    const size_t first = ((size_t)region.y * image->width + region.x) * pixel_bytes;
    RawFrame raw = {camera->format,
                    region.width,
                    region.height,
                    (image->width - region.width) * pixel_bytes,
                    (const uint8_t *)image->pixels + first,
                    image_bytes(image) - first};
    raw.format.channels = image->channels;
    raw.format.is_bayer = raw.format.is_bayer && image->channels == 1;
    return raw_frame_unpack(&raw, pixels);
}

/* The first new picture in natural order, if it is ready. */
static CameraResult look(FolderCamera *camera, void *pixels, CameraFrame *frame, Error *error) {
    Names names;
    if (!names_in_folder(camera->folder.text, &names, error)) {
        return result_of(camera, false);
    }
    Picture picture;
    bool found = false;
    for (size_t i = 0; !found && i < names.count; i++) {
        found = find_picture(camera, names.items[i], &picture) && !was_seen(camera, picture.fingerprint);
    }
    names_free(&names);
    if (found && picture.fingerprint != camera->awaited) {
        camera->awaited = picture.fingerprint;
        camera->awaited_since_ms = platform_clock_ms();
        return CAMERA_TIMED_OUT;
    }
    const double unchanged_ms = platform_clock_ms() - camera->awaited_since_ms;
    if (!found || unchanged_ms < SETTLE_MS) {
        return CAMERA_TIMED_OUT;
    }
    Image image = {0};
    const bool read = image_read(picture.path.text, 0, &image, error);
    if (!read && unchanged_ms < PATIENCE_MS) {
        return CAMERA_TIMED_OUT;
    }
    *frame = (CameraFrame){
        .id = camera->next_id++, .timestamp_ns = picture.status.modified_ns, .incomplete = !read};
    const bool taken = remember(camera, picture.fingerprint, error) &&
                       (!read || unpack(camera, picture.path.text, &image, pixels, error));
    image_free(&image);
    return result_of(camera, taken);
}

static CameraResult grab(Camera *base, void *pixels, double timeout_ms, CameraFrame *frame, Error *error) {
    const double deadline_ms = platform_clock_ms() + timeout_ms;
    CameraResult result;
    while ((result = look((FolderCamera *)base, pixels, frame, error)) == CAMERA_TIMED_OUT &&
           platform_clock_ms() < deadline_ms) {
        nanosleep(&(struct timespec){.tv_nsec = POLL_NS}, NULL);
    }
    return result;
}

const CameraBackend folder_backend = {
    .prefix = "folder",
    .open = open_camera,
    .close = close_camera,
    .configure = configure,
    .set_exposure = set_exposure,
    .start = start,
    .stop = stop,
    .trigger = trigger,
    .grab = grab,
};
