#include "scanner/capture/capture.h"

#include "base/parallel.h"
#include "scanner/calibration_file.h"
#include "scanner/camera/unpack.h"
#include "scanner/capture/description.h"
#include "scanner/capture/frames.h"

#include <errno.h>
#include <stdlib.h>

/* The file that `name` means from `folder`, in either letter case and with either slash; else as typed. */
static Path locate(const char *folder, const char *name) {
    Names matches;
    Error ignored;
    names_matching(folder, name, &matches, &ignored);
    const Path path = path_join(folder, matches.count == 1 ? matches.items[0] : name);
    names_free(&matches);
    return path;
}

static bool read_description(const char *path, Path *file, Description *description, Error *error) {
    const bool is_folder = platform_file_status(path).kind == FILE_FOLDER;
    *file = is_folder ? locate(path, CAPTURE_FILE_NAME) : path_join("", path);
    if (is_folder && platform_file_status(file->text).kind == FILE_MISSING) {
        return FAIL(
            error, "%s holds no %s; name the capture file itself, or let `nonius patterns` write one to edit",
            path, CAPTURE_FILE_NAME);
    }
    if (image_has_known_extension(file->text)) {
        return FAIL(error, "%s is an image; name the capture's %s, or the folder that holds it", path,
                    CAPTURE_FILE_NAME);
    }
    Bytes text;
    if (!file_read(file->text, MAX_CAPTURE_FILE_BYTES, &text, error)) {
        return false;
    }
    const bool parsed = description_parse(text, description, error);
    free(text.data);
    return parsed || FAIL_IN(error, "%s", file->text);
}

static bool locate_calibration(const char *file, const Names *stated, Names *paths, Error *error) {
    if (stated->count == 0) {
        return FAIL(error, "%s names no calibration; add `calibration: FILE` to it, or give --calibration",
                    file);
    }
    bool added = true;
    for (size_t i = 0; added && i < stated->count; i++) {
        added = names_add(paths, locate(path_folder(file).text, stated->items[i]).text, error);
    }
    return added;
}

/* Scripts often store a numpy shape, height first. The principal point tells that from a turned camera. */
static bool states_height_first(const Lens *lens, const Image *image) {
    const bool is_swapped = lens->width == image->height && lens->height == image->width;
    return is_swapped && (lens->cx > lens->cy) == (image->width > image->height);
}

static bool check_camera_size(Capture *capture, int camera, const char *calibration, Warnings *warnings,
                              Error *error) {
    Lens *lens = camera == 0 ? &capture->rig.first : &capture->rig.second;
    const Image *image = frames_sample(capture, camera);
    if (lens->width == 0 || (lens->width == image->width && lens->height == image->height)) {
        return true;
    }
    if (!states_height_first(lens, image)) {
        return FAIL(error,
                    "%s is a calibration for an image size of %ux%u, but the frames of camera %d are %ux%u; "
                    "calibrate at the size that you scan with",
                    calibration, lens->width, lens->height, camera + 1, image->width, image->height);
    }
    warnings_add(warnings, "%s gives the image size as %ux%u, which is taken as height and width",
                 calibration, lens->width, lens->height);
    lens->width = image->width;
    lens->height = image->height;
    return true;
}

bool capture_check_sizes(Capture *capture, const char *calibration, Warnings *warnings, Error *error) {
    if (!check_camera_size(capture, 0, calibration, warnings, error)) {
        return false;
    }
    if (capture->rig.kind == RIG_STEREO) {
        return check_camera_size(capture, 1, calibration, warnings, error);
    }
    const Lens *lens = &capture->rig.second;
    const Sequence *sequence = &capture->sequence;
    return lens->width == 0 ||
           (lens->width == sequence->projector_width && lens->height == sequence->projector_height) ||
           FAIL(error,
                "%s is a calibration for a projector size of %ux%u, but the capture's projector is %ux%u",
                calibration, lens->width, lens->height, sequence->projector_width,
                sequence->projector_height);
}

/* Fills all but the frames. `rig_file` gets the first calibration file's name. */
static bool read_rig(const Path *file, const Description *description, const char *calibration,
                     Capture *capture, Path *rig_file, Error *error) {
    capture->sequence = description->sequence;
    capture->exposure_count = description->exposure_count;
    capture->camera_count = (int)description->cameras.count;
    const RigKind kind = capture->camera_count == 1 ? RIG_MONO : RIG_STEREO;
    Names rig_files = {0};
    const bool read =
        (calibration ? names_add(&rig_files, calibration, error)
                     : locate_calibration(file->text, &description->calibration, &rig_files, error)) &&
        calibration_read((const char *const *)rig_files.items, rig_files.count, kind, &capture->rig, error);
    *rig_file = path_join("", read ? rig_files.items[0] : "");
    names_free(&rig_files);
    return read;
}

bool capture_read(const char *path, const char *calibration, Capture *capture, Warnings *warnings,
                  Error *error) {
    *capture = (Capture){0};
    Path file;
    Description description;
    if (!read_description(path, &file, &description, error)) {
        return false;
    }
    Path rig_file;
    const bool read = read_rig(&file, &description, calibration, capture, &rig_file, error) &&
                      frames_read(path_folder(file.text).text, &description.cameras, capture, error) &&
                      capture_check_sizes(capture, rig_file.text, warnings, error);
    description_free(&description);
    if (!read) {
        capture_free(capture);
    }
    return read;
}

bool capture_read_without_frames(const char *path, const char *calibration, Capture *capture, Path *rig_file,
                                 Error *error) {
    *capture = (Capture){0};
    Path file;
    Description description;
    if (!read_description(path, &file, &description, error)) {
        return false;
    }
    const bool read = read_rig(&file, &description, calibration, capture, rig_file, error);
    description_free(&description);
    return read;
}

bool capture_read_uncalibrated(const char *path, Capture *capture, Error *error) {
    *capture = (Capture){0};
    Path file;
    Description description;
    if (!read_description(path, &file, &description, error)) {
        return false;
    }
    capture->sequence = description.sequence;
    capture->exposure_count = description.exposure_count;
    capture->camera_count = (int)description.cameras.count;
    /* A calibration has many captures, so the message must say which. */
    const bool read = frames_read(path_folder(file.text).text, &description.cameras, capture, error) ||
                      FAIL_IN(error, "%s", path);
    description_free(&description);
    if (!read) {
        capture_free(capture);
    }
    return read;
}

typedef struct {
    const Capture *capture;
    const char *extension;
    Path folders[MAX_CAMERAS];
} Writing;

static bool write_frame(const void *context, uint32_t index, Error *error) {
    const Writing *writing = context;
    const uint32_t count = capture_frame_count(writing->capture);
    const uint32_t camera = index / count;
    const uint32_t frame = index % count;
    const Image *image = &writing->capture->frames[camera][frame].image;
    /* A skipped frame needs a file only to keep its place in the order. */
    const Image placeholder = {
        .width = 1, .height = 1, .channels = 1, .type = SAMPLE_U8, .pixels = &(uint8_t){0}};
    const Path path = path_join(writing->folders[camera].text,
                                description_frame_name(count, frame, writing->extension).text);
    return image_write(path.text, image->pixels ? image : &placeholder, error);
}

bool capture_write(const char *folder, const Capture *capture, Error *error) {
    return capture_write_as(folder, capture, "png", error);
}

bool capture_write_as(const char *folder, const Capture *capture, const char *extension, Error *error) {
    Writing writing = {.capture = capture, .extension = extension};
    for (int camera = 0; camera < capture->camera_count; camera++) {
        writing.folders[camera] = path_join(folder, description_camera_folder(camera, capture->camera_count));
        if (!platform_create_folder(writing.folders[camera].text) && errno != EEXIST) {
            return FAIL(error, "cannot write %s: %s", writing.folders[camera].text, strerror(errno));
        }
    }
    return run_in_parallel(capture->camera_count * capture_frame_count(capture), write_frame, &writing,
                           error) &&
           (capture->rig.first.fx == 0.0 ||
            calibration_write(path_join(folder, WRITTEN_RIG_NAME).text, &capture->rig, error)) &&
           description_write_as(folder, &capture->sequence, capture->camera_count,
                                capture_exposure_count(capture), extension, error);
}

void capture_unpack(Capture *capture) {
    for (int camera = 0; camera < capture->camera_count; camera++) {
        for (uint32_t i = 0; i < capture_frame_count(capture); i++) {
            Frame *frame = &capture->frames[camera][i];
            if (frame->raw.data) {
                raw_frame_unpack(&frame->raw, frame->image.pixels);
                frame->raw = (RawFrame){0};
            }
        }
    }
}

void capture_free(Capture *capture) {
    for (int camera = 0; camera < MAX_CAMERAS; camera++) {
        for (int frame = 0; frame < MAX_FRAMES; frame++) {
            image_free(&capture->frames[camera][frame].image);
            free(capture->frames[camera][frame].name);
        }
    }
    *capture = (Capture){0};
}
