/* Cameras and a projector as a source. */
#include "app/studio/source.h"

bool source_check_chosen(const SourceSettings *settings, Error *error) {
    const ScannerSetup *setup = &settings->scanner;
    if (settings->kind != SOURCE_SCANNER || setup_is_simulated(setup)) {
        return true;
    }
    if (setup->camera_count == 0) {
        return FAIL_USAGE(error, "the scanner has no camera yet; choose one, or open a set-up file");
    }
    return setup->projector.kind != PROJECTOR_DISPLAY || setup->projector.display[0] ||
           FAIL_USAGE(error, "the scanner has no projector yet; choose one");
}

static bool open_scanner(Source *source, const SourceSettings *settings, Error *error) {
    if (!source_check_chosen(settings, error)) {
        return false;
    }
    source->state = scanner_open(&settings->scanner, source->device, error);
    if (source->state) {
        source->capture = *scanner_capture(source->state);
    }
    return source->state != NULL;
}

typedef struct {
    Source *source;
    FrameSink *sink;
    void *context;
} Relay;

/* Each frame lies wherever its camera wrote it. */
static void relay_frame(void *context, int camera, uint32_t frame) {
    const Relay *relay = context;
    relay->source->capture.frames[camera][frame] =
        scanner_capture(relay->source->state)->frames[camera][frame];
    relay->sink(relay->context, camera, frame);
}

static bool take(Source *source, FrameSink *sink, void *context, Error *error) {
    return scanner_take(source->state,
                        &(ScanListener){.on_frame = relay_frame, .context = &(Relay){source, sink, context}},
                        &source->warnings, error);
}

/* The capture is only a view of the scanner's. */
static void close_scanner(Source *source) {
    source->capture = (Capture){0};
    scanner_close(source->state);
}

const SourceType SCANNER_SOURCE = {
    .sets_own_pace = true, .open = open_scanner, .take = take, .close = close_scanner};

Scanner *source_scanner(const Source *source) {
    return source->type == &SCANNER_SOURCE ? source->state : NULL;
}

bool source_change_scanner(Source *source, const SourceSettings *settings, Error *error) {
    const bool changed =
        source_check_chosen(settings, error) && scanner_change(source->state, &settings->scanner, error);
    source->capture = *scanner_capture(source->state);
    source->is_simulated = setup_is_simulated(scanner_setup(source->state));
    return changed;
}
