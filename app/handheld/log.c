#include "app/handheld/log.h"

#include "base/number.h"
#include "vio/recording/stamp.h"
#include "vio/recording/trajectory.h"

#include <inttypes.h>

enum {
    FORMAT = 1,
    WHOLE_NUMBERS = 5,
    RIG_NUMBERS = 39,
};

static const char *const SPACE = " \t";
static const double MAX_OFFSET_S = 1e9;

static double **list_pose(double **next, Pose *pose) {
    for (int i = 0; i < 4; i++) {
        Vec3d *row = i < 3 ? &pose->rotation.rows[i] : &pose->translation;
        *next++ = &row->x;
        *next++ = &row->y;
        *next++ = &row->z;
    }
    return next;
}

/* In the order of the file. */
static void list_rig(HandheldRig *rig, double *numbers[RIG_NUMBERS]) {
    TrackingLens *lens = &rig->sensors.lens;
    ImuNoise *noise = &rig->sensors.imu_noise;
    double *const first[] = {&lens->fx,          &lens->fy,
                             &lens->cx,          &lens->cy,
                             &lens->terms[0],    &lens->terms[1],
                             &lens->terms[2],    &lens->terms[3],
                             &lens->terms[4],    &noise->gyro_noise,
                             &noise->gyro_walk,  &noise->accel_noise,
                             &noise->accel_walk, &rig->sensors.time_offset_s,
                             &rig->shot_offset_s};
    memcpy((void *)numbers, (const void *)first, sizeof first);
    list_pose(list_pose(numbers + COUNT_OF(first), &rig->sensors.imu_from_camera), &rig->scanner_from_imu);
}

void log_put_head(FILE *stream, const HandheldSource *source) {
    HandheldRig rig = source->rig;
    double *numbers[RIG_NUMBERS];
    list_rig(&rig, numbers);
    fprintf(stream, "nonius-handheld %d\nrig %d %d %u %u %d", FORMAT, source->is_simulated, rig.shares_camera,
            rig.sensors.lens.width, rig.sensors.lens.height, (int)rig.sensors.lens.distortion);
    for (int i = 0; i < RIG_NUMBERS; i++) {
        row_put_number(stream, ' ', *numbers[i]);
    }
    fputc('\n', stream);
}

void log_put_event(FILE *stream, const SourceEvent *event, uint32_t stamp_count) {
    if (event->kind == SOURCE_SAMPLE) {
        fprintf(stream, "imu %" PRId64, event->sample.time_ns);
        row_put_vector(stream, ' ', event->sample.gyro_rad_s);
        row_put_vector(stream, ' ', event->sample.accel_m_s2);
    } else if (event->kind == SOURCE_FRAME) {
        fprintf(stream, "frame %" PRId64, event->frame_ns);
    } else if (event->kind == SOURCE_SHOT) {
        fputs("shot", stream);
        for (uint32_t i = 0; i < stamp_count; i++) {
            fprintf(stream, " %" PRId64, event->stamps_ns[i]);
        }
    } else if (event->kind == SOURCE_SHOT_FAILED) {
        fputs("spoilt", stream);
    } else {
        return;
    }
    fputc('\n', stream);
}

typedef struct {
    char text[64];
} Word;

/* Empty at the line's end. A word that is too long becomes one that means nothing. */
static Word take_word(const char **line) {
    Word word = {""};
    *line += strspn(*line, SPACE);
    const size_t length = strcspn(*line, SPACE);
    memcpy(word.text, length < sizeof word.text ? *line : "?", length < sizeof word.text ? length : 1);
    *line += length;
    return word;
}

static bool is_over(const char *line) {
    return line[strspn(line, SPACE)] == '\0';
}

static bool take_number(const char **line, double *value) {
    const Word word = take_word(line);
    const char *end = number_parse(word.text, value);
    return end && *end == '\0';
}

static bool take_vector(const char **line, Vec3d *vector) {
    return take_number(line, &vector->x) && take_number(line, &vector->y) && take_number(line, &vector->z);
}

static bool take_stamp(const char **line, int64_t *time_ns) {
    const Word word = take_word(line);
    return stamp_parse(word.text, STAMP_NANOSECONDS, time_ns);
}

static bool parse_rig(const char *line, HandheldSource *source) {
    const int64_t most[WHOLE_NUMBERS] = {1, 1, MAX_IMAGE_SIDE, MAX_IMAGE_SIDE, DISTORTION_EQUIDISTANT};
    int64_t whole[WHOLE_NUMBERS] = {0};
    double *numbers[RIG_NUMBERS];
    HandheldRig *rig = &source->rig;
    list_rig(rig, numbers);
    bool is_sound = true;
    for (int i = 0; is_sound && i < WHOLE_NUMBERS; i++) {
        is_sound = take_stamp(&line, &whole[i]) && whole[i] >= 0 && whole[i] <= most[i];
    }
    for (int i = 0; is_sound && i < RIG_NUMBERS; i++) {
        is_sound = take_number(&line, numbers[i]) && fabs(*numbers[i]) < MAX_OFFSET_S;
    }
    TrackingLens *lens = &rig->sensors.lens;
    source->is_simulated = whole[0];
    rig->shares_camera = whole[1];
    lens->width = (uint32_t)whole[2];
    lens->height = (uint32_t)whole[3];
    lens->distortion = (Distortion)whole[4];
    return is_sound && is_over(line) && lens->fx > 0.0 && lens->fy > 0.0;
}

bool log_parse_head(const char *line, int number, HandheldSource *source, Error *error) {
    const Word word = take_word(&line);
    if (number > 0) {
        return (strcmp(word.text, "rig") == 0 && parse_rig(line, source)) ||
               FAIL(error, "this should be \"rig\" and the %d numbers of a calibration",
                    WHOLE_NUMBERS + RIG_NUMBERS);
    }
    double format = 0.0;
    if (strcmp(word.text, "nonius-handheld") != 0 || !take_number(&line, &format)) {
        return FAIL(error, "this is not the log of a handheld run");
    }
    return format == FORMAT ||
           FAIL(error, "it has format %g, not %d: it needs a newer version of Nonius", format, FORMAT);
}

bool log_parse_event(const char *line, LogLine *parsed, Error *error) {
    const Word word = take_word(&line);
    SourceEvent *event = &parsed->event;
    *event = (SourceEvent){.kind = SOURCE_IDLE};
    parsed->stamp_count = 0;
    bool is_sound = true;
    if (strcmp(word.text, "imu") == 0) {
        event->kind = SOURCE_SAMPLE;
        is_sound = take_stamp(&line, &event->sample.time_ns) &&
                   take_vector(&line, &event->sample.gyro_rad_s) &&
                   take_vector(&line, &event->sample.accel_m_s2);
    } else if (strcmp(word.text, "frame") == 0) {
        event->kind = SOURCE_FRAME;
        is_sound = take_stamp(&line, &event->frame_ns);
    } else if (strcmp(word.text, "shot") == 0) {
        event->kind = SOURCE_SHOT;
        while (is_sound && !is_over(line) && parsed->stamp_count < MAX_FRAMES) {
            is_sound = take_stamp(&line, &parsed->stamps_ns[parsed->stamp_count++]);
        }
    } else if (strcmp(word.text, "spoilt") == 0) {
        event->kind = SOURCE_SHOT_FAILED;
    } else if (word.text[0] != '\0') {
        return FAIL(error, "it begins with none of imu, frame, shot and spoilt");
    }
    return (is_sound && is_over(line)) ||
           FAIL(error, "\"%s\" is not followed by the numbers that it needs", word.text);
}

Path log_frame_path(const char *folder, uint64_t number) {
    char name[48];
    snprintf(name, sizeof name, "frames/%06" PRIu64 ".tif", number);
    return path_join(folder, name);
}

Path log_shot_path(const char *folder, uint64_t number) {
    char name[48];
    snprintf(name, sizeof name, "shots/%04" PRIu64, number);
    return path_join(folder, name);
}
