#include "scanner/diagnosis/evidence.h"

#include "base/random.h"
#include "scanner/camera/unpack.h"

#include <stdio.h>

/* A swing that is far above any camera's noise, as a share of full scale. */
static const float MIN_RANGE = 0.1f;

enum {
    MAX_TRIES = 16 * MAX_SPOTS
};

static float sample_of_raw(const RawFrame *raw, uint32_t pixel) {
    const UnpackArgs reader = raw_frame_reader(raw);
    const uint16_t sample =
        grey_sample(&reader, (int32_t)(pixel % raw->width), (int32_t)(pixel / raw->width));
    return raw->format.bits > 8 ? sample : narrow_sample(sample);
}

float evidence_sample(const Evidence *evidence, uint32_t frame, uint32_t pixel) {
    if (evidence->frames[frame].raw.data) {
        return sample_of_raw(&evidence->frames[frame].raw, pixel);
    }
    const Image *image = &evidence->frames[frame].image;
    const FrameView view = {(const void *const *)&image->pixels, .has_16_bits = image->type == SAMPLE_U16};
    if (image->channels == 1) {
        return frame_sample(&view, 0, pixel);
    }
    const Vec3 color = vec3(frame_sample(&view, 0, 3 * pixel), frame_sample(&view, 0, 3 * pixel + 1),
                            frame_sample(&view, 0, 3 * pixel + 2));
    const float peak = MAX(color.x, MAX(color.y, color.z));
    return peak >= evidence->response.clip_level ? peak : vec3_dot(color, vec3(0.25f, 0.5f, 0.25f));
}

static void widen(const Evidence *evidence, uint32_t first, uint32_t count, uint32_t pixel, float *darkest,
                  float *brightest) {
    for (uint32_t frame = first; frame < first + count; frame++) {
        const float sample = evidence_sample(evidence, frame, pixel);
        *darkest = MIN(*darkest, sample);
        *brightest = MAX(*brightest, sample);
    }
}

bool evidence_spot(const Evidence *evidence, uint32_t pixel, Spot *spot) {
    const Code *code = evidence->code;
    float darkest = INFINITY;
    float brightest = 0.0f;
    for (uint32_t i = 0; i < code->frequencies; i++) {
        widen(evidence, code->fringes[i].first_frame, code->fringes[i].steps, pixel, &darkest, &brightest);
    }
    widen(evidence, code->gray.first_frame, gray_frame_count(&code->gray), pixel, &darkest, &brightest);
    *spot = (Spot){pixel, darkest, brightest - darkest};
    return spot->range >= MIN_RANGE * evidence->response.full_scale;
}

float evidence_level(const Evidence *evidence, const Spot *spot, uint32_t frame) {
    return (evidence_sample(evidence, frame, spot->pixel) - spot->darkest) / spot->range;
}

Phasor evidence_phasor(const Evidence *evidence, uint32_t group, uint32_t pixel) {
    const Fringes *fringes = &evidence->code->fringes[group];
    Phasor phasor = {0};
    for (uint32_t k = 0; k < fringes->steps; k++) {
        add_sample(&phasor, fringes, k, evidence_sample(evidence, fringes->first_frame + k, pixel));
    }
    return phasor;
}

PhaseReading evidence_phase(const Evidence *evidence, uint32_t group, uint32_t pixel) {
    return read_phase(&evidence->response.groups[group], evidence_phasor(evidence, group, pixel));
}

GroupName evidence_frames_name(const Evidence *evidence, uint32_t first, uint32_t count) {
    GroupName name;
    snprintf(name.text, sizeof name.text, "%s to %s", evidence->frames[first].name,
             evidence->frames[first + count - 1].name);
    return name;
}

GroupName evidence_group_name(const Evidence *evidence, uint32_t group) {
    const Fringes *fringes = &evidence->code->fringes[group];
    return evidence_frames_name(evidence, fringes->first_frame, fringes->steps);
}

bool evidence_verdict(const Evidence *evidence, bool is_firm, const Error *error) {
    if (!is_firm) {
        warnings_add(evidence->warnings, "%s", error->message);
    }
    return !is_firm;
}

/* Spots keep this far from the border, so that their neighbours can be read. */
static void find_spots(Evidence *evidence) {
    const uint32_t margin = 4;
    const FrameView *view = &evidence->view;
    Random random = {0};
    for (int tries = 0; tries < MAX_TRIES && evidence->spot_count < MAX_SPOTS; tries++) {
        const uint32_t x = margin + random_below(&random, view->width - 2 * margin);
        const uint32_t y = margin + random_below(&random, view->height - 2 * margin);
        Spot *spot = &evidence->spots[evidence->spot_count];
        evidence->spot_count += evidence_spot(evidence, y * view->width + x, spot) &&
                                spot->darkest + spot->range < evidence->response.clip_level;
    }
}

void evidence_gather(Evidence *evidence, const Capture *capture, const Reconstructor *reconstructor,
                     int camera, uint32_t exposure, Warnings *warnings) {
    const Decoder *decoder = reconstructor_decoder(reconstructor, camera, exposure);
    evidence->capture = capture;
    evidence->code = &decoder->code;
    evidence->frames = &capture->frames[camera][exposure * capture->sequence.frame_count];
    evidence->warnings = warnings;
    evidence->view = decoder->frames.view;
    device_download(reconstructor->device, &evidence->response, decoder->response, sizeof(Response));
    evidence->spot_count = 0;
    find_spots(evidence);
}
