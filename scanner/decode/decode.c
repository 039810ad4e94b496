#define WIDE_KERNELS
#include "scanner/decode/decode.h"

#include "gpu/kernel.h"
#include "scanner/decode/decode_kernel.h"
#include "scanner/decode/merge_kernel.h"
#include "scanner/decode/stripes_kernel.h"
#include "scanner/decode/survey.h"
#include "scanner/decode/undecided_batch.h"

/* The CPU reads the caller's frames, which have no padding: a last, partial strip is moved back to overlap
 * the one before. */
PORTABLE void decode_span(const DecodeArgs *args, uint32_t frequencies, uint32_t begin, uint32_t end) {
    const uint32_t pixels = args->view.pixels;
    end = end == pixels / STRIP ? divide_up(pixels, STRIP) : end;
    UndecidedBatch batch = {0};
    for (uint32_t strip = begin; strip < end; strip++) {
        const uint32_t first = MIN(strip * STRIP, pixels - STRIP);
        decode_strip(args, frequencies, first);
        if (frequencies > 0) {
            collect_undecided(&batch, args->map, first);
            while (batch.size >= (strip + 1 < end ? STRIP : 1)) {
                decode_batch(args, frequencies, &batch);
            }
        }
    }
}

#define DECODE_KERNEL(frequencies)                                                                  \
    PORTABLE void decode_span_##frequencies(const DecodeArgs *args, uint32_t begin, uint32_t end) { \
        decode_span(args, frequencies, begin, end);                                                 \
    }                                                                                               \
    SPAN_KERNEL(decode, decode_##frequencies, DecodeArgs, decode_span_##frequencies)                \
    GPU_KERNEL(decode, undecided_##frequencies, DecodeArgs)
FOR_EACH_FREQUENCY_COUNT(DECODE_KERNEL)

KERNEL(decode, settle_stripe_edge, StripeArgs)
KERNEL(decode, interpolate_stripe, StripeArgs)
KERNEL(decode, merge_exposures, MergeArgs)

static ColumnMap create_map(Scratch *memory, size_t pixels) {
    return (ColumnMap){scratch_alloc(memory, pixels * sizeof(float)),
                       scratch_alloc(memory, pixels * sizeof(float))};
}

void decoder_create(Decoder *decoder, Device *device, const Code *code, const Image *format,
                    bool keeps_color) {
    *decoder = (Decoder){.code = *code, .memory.device = device};
    frame_store_create(&decoder->frames, device, format, code, keeps_color);
    const size_t pixels = padded_pixels(decoder->frames.view.pixels);
    const bool needs_second_pass = code->frequencies == 0 || isfinite(code->doubt_px);
    decoder->response = scratch_zeroed(&decoder->memory, sizeof(Response));
    decoder->map = create_map(&decoder->memory, pixels);
    decoder->unfinished = needs_second_pass ? create_map(&decoder->memory, pixels) : decoder->map;
    decoder->brightness = scratch_alloc(&decoder->memory, pixels);
    decoder->deferred = deferred_create(&decoder->memory, pixels);
    decoder->survey_workspace = scratch_alloc(&decoder->memory, survey_workspace_bytes());
}

void decoder_free(Decoder *decoder) {
    frame_store_free(&decoder->frames);
    scratch_release(&decoder->memory);
}

static void decode_pixels(const Decoder *decoder, float min_contrast) {
    Device *device = decoder->memory.device;
    const FrameView *view = &decoder->frames.view;
    const DecodeArgs args = {
        *view,         decoder->response, decoder->unfinished, decoder->brightness, decoder->deferred,
        decoder->code, min_contrast};
    const uint32_t strips =
        device_is_cuda(device) ? divide_up(view->pixels, GPU_STRIP) : view->pixels / STRIP;
    switch (decoder->code.frequencies) {
#define LAUNCH_FOR(frequencies)                                  \
    case frequencies:                                            \
        LAUNCH(decode_##frequencies, device, strips, &args);     \
        LAUNCH_DEFERRED(undecided_##frequencies, device, &args); \
        break;
        FOR_EACH_FREQUENCY_COUNT(LAUNCH_FOR)
#undef LAUNCH_FOR
    }
}

static void finish_stripes(const Decoder *decoder) {
    const Code *code = &decoder->code;
    const FrameView *view = &decoder->frames.view;
    const StripeArgs args = {decoder->unfinished, decoder->map,         decoder->response,    code->gray,
                             code->repeat_px,     (int32_t)view->width, (int32_t)view->height};
    if (code->frequencies == 0) {
        LAUNCH(interpolate_stripe, decoder->memory.device, view->pixels, &args);
    } else if (isfinite(code->doubt_px)) {
        LAUNCH(settle_stripe_edge, decoder->memory.device, view->pixels, &args);
    }
}

void decoder_survey(Decoder *decoder, float min_contrast) {
    survey_frames(decoder->memory.device, &decoder->frames.view, &decoder->code, min_contrast,
                  decoder->survey_workspace, decoder->response);
}

void decoder_finish(Decoder *decoder, float min_contrast) {
    decode_pixels(decoder, min_contrast);
    finish_stripes(decoder);
}

void decoder_run(Decoder *decoder, float min_contrast) {
    decoder_survey(decoder, min_contrast);
    decoder_finish(decoder, min_contrast);
}

void decoder_merge(Decoder *decoder, const Decoder *others, uint32_t other_count) {
    MergeArgs args = {.count = other_count + 1, .same_order_px = 0.25f * finest_period_px(&decoder->code)};
    for (uint32_t i = 0; i < args.count; i++) {
        const Decoder *exposure = i == 0 ? decoder : &others[i - 1];
        args.maps[i] = exposure->map;
        args.brightness[i] = exposure->brightness;
        args.responses[i] = exposure->response;
    }
    LAUNCH(merge_exposures, decoder->memory.device, decoder->frames.view.pixels, &args);
}
