#include "app/handheld/sensor_recording.h"

#include "vio/recording/recorder.h"
#include "vio/recording/stamp.h"

/* Samples from before the first frame are kept: the time offset may need them. */
static bool copy_events(HandheldSource *source, Recorder *recorder, const SensorPlan *plan,
                        SensorCount *count, Error *error) {
    for (int64_t first_ns = 0; count->seconds < plan->seconds;) {
        SourceEvent event;
        if (!source->next(source->context, &event, error)) {
            return false;
        }
        if (event.kind == SOURCE_SAMPLE) {
            recorder_add_sample(recorder, &event.sample);
            count->samples++;
        } else if (event.kind == SOURCE_FRAME) {
            first_ns = count->frames++ == 0 ? event.frame_ns : first_ns;
            count->seconds = seconds_between(first_ns, event.frame_ns);
            if (!recorder_add_frame(recorder, event.frame_ns, event.frame, error) ||
                (plan->watch && !plan->watch(plan->context, event.frame, count, error))) {
                return false;
            }
        }
    }
    return true;
}

bool record_sensors(HandheldSource *source, const char *folder, const SensorPlan *plan, SensorCount *count,
                    Error *error) {
    /* Compressing would not keep up with a large camera. */
    const RecorderSettings settings = {.extension = ".pgm"};
    Recorder recorder;
    *count = (SensorCount){0};
    const bool is_copied = recorder_open(&recorder, folder, &settings, error) &&
                           copy_events(source, &recorder, plan, count, error);
    return recorder_close(&recorder, is_copied, error);
}
