/* Inside the device: what device.c keeps, and what it asks of the CPU and CUDA back ends. */
#pragma once

#include "gpu/kernel.h"
#include "gpu/pace.h"
#include "gpu/pool.h"

typedef enum {
    COPY_UPLOAD,
    COPY_DOWNLOAD,
    COPY_WITHIN,
} CopyKind;

/* A boundary between stages. */
typedef struct {
    const char *name; /* Of the stage that begins here, or NULL. */
    Stream stream;
    double host_ms;
} Mark;

enum {
    MAX_MARKS = 2 * MAX_STAGES
};

/* A back end reports failure in device->error, and only `release` and `close` are called after that. */
typedef struct {
    bool (*open)(Device *device);
    void (*close)(Device *device);                                /* Accepts a half-opened device. */
    void *(*allocate)(Device *device, size_t bytes, bool pinned); /* NULL, and no error, when full. */
    void (*release)(Device *device, void *memory, bool pinned);
    void (*copy)(Device *device, void *to, const void *from, size_t bytes, CopyKind kind);
    void (*fill)(Device *device, void *to, uint8_t value, size_t bytes);
    void (*launch)(Device *device, const Kernel *kernel, LaunchShape shape, uint32_t count, const void *args);
    void (*await_stream)(Device *device, Stream other);
    void (*wait)(Device *device);
    void (*mark)(Device *device, int index);
    double (*mark_time_ms)(Device *device, int index); /* After `wait`; on the host's clock. */
} Backend;

struct Device {
    const Backend *backend;
    void *state; /* The back end's own. */
    DeviceInfo info;
    bool has_watchdog; /* The system resets the GPU if a launch takes too long. */
    Error error;
    bool can_recover; /* From that error. */
    bool (*should_stop)(void *context);
    void *stop_context;
    Pool pool;
    Stream stream;
    Pacing pacing; /* Of the launch in hand. */
    Mark marks[MAX_MARKS];
    int mark_count;
    bool stages_are_muted;
};

extern const Backend cpu_backend;
extern const Backend cuda_backend;

static inline bool device_is_told_to_stop(const Device *device) {
    return device->should_stop && device->should_stop(device->stop_context);
}

/* Records that as its failure. */
void device_stop(Device *device);

static inline bool device_failed(const Device *device) {
    return device->error.kind != ERROR_NONE;
}
