#include "base/document/yaml_write.h"
#include "scanner/live/setup.h"

#include <strings.h>

/* Of something that need not exist yet, if its folder does. */
static Path full_path(const char *path) {
    Path full;
    if (platform_absolute_path(path[0] ? path : ".", &full)) {
        return full;
    }
    const Path folder = path_folder(path);
    return platform_absolute_path(folder.text[0] ? folder.text : ".", &full)
               ? path_join(full.text, path_name(path))
               : path_join("", path);
}

/* What lies in or below the file's folder is named from there, so that the two can move together. */
static Path seen_from(const Path *folder, const char *path) {
    const Path full = full_path(path);
    const size_t length = strlen(folder->text);
    const bool is_below =
        strncmp(full.text, folder->text, length) == 0 && path_is_separator(full.text[length]);
    return is_below ? path_join("", full.text + length + 1) : full;
}

static void write_camera(FILE *stream, const char *lead, const Path *folder, const CameraSetup *camera) {
    const size_t prefix = strlen(FOLDER_CAMERA_PREFIX);
    char watched[sizeof FOLDER_CAMERA_PREFIX + sizeof(Path)] = "";
    if (strncasecmp(camera->name, FOLDER_CAMERA_PREFIX, prefix) == 0) {
        snprintf(watched, sizeof watched, FOLDER_CAMERA_PREFIX "%s",
                 seen_from(folder, camera->name + prefix).text);
    }
    yaml_write_text(stream, lead, watched[0] ? watched : camera->name);
    yaml_write_number(stream, "\n    gain_db: ", camera->gain_db);
    const CameraRegion *region = &camera->region;
    if (region->width > 0) {
        fprintf(stream, "\n    region: {x: %u, y: %u, width: %u, height: %u}", region->x, region->y,
                region->width, region->height);
    }
    yaml_write_text(stream, "\n    pixel_format: ", camera->pixel_format);
    yaml_write_text(stream, "\n    trigger_line: ", camera->trigger_line);
}

static void write_projector(FILE *stream, const ScannerSetup *setup) {
    const ProjectorSettings *projector = &setup->projector;
    fprintf(stream, "\nprojector:\n  type: %s", PROJECTOR_KIND_NAMES[projector->kind]);
    if (projector->width > 0) {
        fprintf(stream, "\n  width: %u\n  height: %u", projector->width, projector->height);
    }
    if (projector->refresh_hz > 0) {
        yaml_write_number(stream, "\n  refresh_hz: ", projector->refresh_hz);
    }
    if (projector->kind == PROJECTOR_DISPLAY) {
        yaml_write_text(stream, "\n  display: ", projector->display);
        yaml_write_number(stream, "\n  latency_ms: ", setup->latency_ms);
        yaml_write_number(stream, "\n  gamma: ", setup->gamma);
    } else if (projector->port[0]) {
        yaml_write_text(stream, "\n  port: ", projector->port);
        yaml_write_number(stream, "\n  baud: ", projector->baud);
        yaml_write_text(stream, "\n  start: ", projector->start);
    }
}

static void write_simulated(FILE *stream, const SimulatedSetup *simulated) {
    fprintf(stream, "\nsimulator:\n  scene: %s\n  width: %u\n  height: %u", SCENE_NAMES[simulated->scene],
            simulated->width, simulated->height);
    if (simulated->board[0]) {
        yaml_write_text(stream, "\n  board: ", simulated->board);
        yaml_write_number(stream, "\n  pose: ", simulated->pose + 1);
    }
    yaml_write_number(stream, "\n  light: ", simulated->light);
    yaml_write_number(stream, "\n  glare: ", simulated->glare);
    yaml_write_number(stream, "\n  texture: ", simulated->texture);
    yaml_write_number(stream, "\n  shot_noise: ", simulated->shot_noise);
    yaml_write_number(stream, "\n  gamma: ", simulated->gamma);
    yaml_write_number(stream, "\n  latency_ms: ", simulated->latency_ms);
}

static void write_handheld(FILE *stream, const Path *folder, const HandheldSetup *handheld) {
    yaml_write_text(stream, "\nhandheld:\n  imu: ", handheld->imu_port);
    yaml_write_number(stream, "\n  baud: ", handheld->imu_baud);
    if (handheld->camera.name[0]) {
        write_camera(stream, "\n  camera:\n    name: ", folder, &handheld->camera);
    }
    yaml_write_number(stream, "\n  exposure_ms: ", handheld->exposure_ms);
    yaml_write_number(stream, "\n  rate_hz: ", handheld->rate_hz);
    fprintf(stream, "\n  light: %s", handheld->has_light ? "true" : "false");
    if (handheld->rig.text[0]) {
        yaml_write_text(stream, "\n  rig: ", seen_from(folder, handheld->rig.text).text);
    }
}

bool setup_write(const char *path, const ScannerSetup *setup, Error *error) {
    Output output;
    if (!setup_check(setup, error) || !output_open(&output, path, error)) {
        return false;
    }
    FILE *stream = output.stream;
    const Path folder = full_path(path_folder(path).text);
    fprintf(stream, "format: %d\ncameras:", SETUP_FORMAT);
    for (int camera = 0; camera < setup->camera_count; camera++) {
        write_camera(stream, "\n  - name: ", &folder, &setup->cameras[camera]);
    }
    write_projector(stream, setup);
    fprintf(stream, "\ntrigger: %s", TRIGGER_NAMES[setup->trigger]);
    yaml_write_text(stream, "\npatterns: ", setup->patterns);
    fprintf(stream, "\naxis: %s", CODED_AXES_NAMES[setup->axes]);
    for (uint32_t i = 0; i < setup->exposure_count; i++) {
        yaml_write_number(stream, i == 0 ? "\nexposures_ms: [" : ", ", setup->exposures_ms[i]);
    }
    yaml_write_number(stream, "]\nmains_hz: ", setup->mains_hz);
    fprintf(stream, "\nmotion_check: %s\nretries: %u", setup->checks_motion ? "true" : "false",
            setup->retries);
    yaml_write_number(stream, "\ntimeout_s: ", setup->timeout_s);
    if (setup->calibration.text[0]) {
        yaml_write_text(stream, "\ncalibration: ", seen_from(&folder, setup->calibration.text).text);
    }
    if (setup_is_simulated(setup)) {
        write_simulated(stream, &setup->simulated);
    }
    if (setup->handheld.imu_port[0]) {
        write_handheld(stream, &folder, &setup->handheld);
    }
    fputs("\n", stream);
    return output_close(&output, true, error);
}
