/* An NVIDIA GPU as a device, on the primary context so that CUDA's libraries can share it. */
#include "gpu/backend.h"

#include "base/platform.h"
#include "base/portable.h"
#include "gpu/cuda_driver.h"

#include <stdlib.h>

enum {
    MIN_COMPUTE_CAPABILITY = 75,
    MAX_LOADED_KERNELS = 512,
    DEFAULT_SHARED_BYTES = 48 * 1024, /* A kernel must ask for more. */
};

typedef struct {
    const Kernel *kernel;
    CudaHandle function;
    CudaHandle module;
    bool owns_module;
    bool awaits_previous; /* As entry.cuh has it do, if it was compiled for Hopper or later. */
    double longest_ms;    /* Of its launches, while they are logged. */
} LoadedKernel;

typedef struct {
    CudaDriver driver;
    int card;
    CudaHandle context;
    CudaHandle streams[STREAM_COUNT];
    CudaHandle handover; /* The event by which one stream awaits another. */
    CudaHandle marks[MAX_MARKS];
    LoadedKernel kernels[MAX_LOADED_KERNELS];
    int kernel_count;
    Path launch_log; /* Empty for none. */
} Cuda;

/* Calls the driver, and records a failure under the function's name. */
#define CALL(device, function, ...)                                                                    \
    cuda_succeeded(&cuda_of(device)->driver, cuda_of(device)->driver.function(__VA_ARGS__), #function, \
                   &(device)->error)

static Cuda *cuda_of(const Device *device) {
    return device->state;
}

/* A context is current per thread, and a device may pass from one thread to another. */
static Cuda *enter(Device *device) {
    Cuda *cuda = cuda_of(device);
    CALL(device, cuCtxSetCurrent, cuda->context);
    return cuda;
}

CudaAccess cuda_access(Device *device) {
    const Cuda *cuda = enter(device);
    return (CudaAccess){&cuda->driver, cuda->card, cuda->streams[device->stream]};
}

uint64_t device_free_bytes(Device *device) {
    size_t free_bytes = 0;
    size_t total_bytes = 0;
    if (device_is_cuda(device) && !device_failed(device)) {
        enter(device);
        CALL(device, cuMemGetInfo, &free_bytes, &total_bytes);
    }
    return free_bytes;
}

static bool describe_card(Device *device, int ordinal, int *card, DeviceInfo *info) {
    int major = 0;
    int minor = 0;
    int has_watchdog = 0;
    size_t memory_bytes = 0;
    const bool described =
        CALL(device, cuDeviceGet, card, ordinal) &&
        CALL(device, cuDeviceGetName, info->name, sizeof info->name, *card) &&
        CALL(device, cuDeviceGetAttribute, &major, CUDA_ATTRIBUTE_CAPABILITY_MAJOR, *card) &&
        CALL(device, cuDeviceGetAttribute, &minor, CUDA_ATTRIBUTE_CAPABILITY_MINOR, *card) &&
        CALL(device, cuDeviceGetAttribute, &info->processors, CUDA_ATTRIBUTE_MULTIPROCESSORS, *card) &&
        CALL(device, cuDeviceGetAttribute, &has_watchdog, CUDA_ATTRIBUTE_HAS_WATCHDOG, *card) &&
        CALL(device, cuDeviceTotalMem, &memory_bytes, *card);
    info->compute_capability = 10 * major + minor;
    info->memory_bytes = memory_bytes;
    info->driver_version = cuda_of(device)->driver.version;
    device->has_watchdog = has_watchdog;
    return described;
}

/* The first card that is new enough; the driver lists the fastest first. */
static bool choose_card(Device *device) {
    DeviceInfo *info = &device->info;
    int count = 0;
    if (!CALL(device, cuDeviceGetCount, &count)) {
        return false;
    }
    if (count == 0) {
        return FAIL_GPU(&device->error, "the NVIDIA driver finds no GPU");
    }
    for (int ordinal = 0; ordinal < count; ordinal++) {
        if (!describe_card(device, ordinal, &cuda_of(device)->card, info)) {
            return false;
        }
        if (info->compute_capability >= MIN_COMPUTE_CAPABILITY) {
            return true;
        }
    }
    return FAIL_GPU(&device->error,
                    "the %s is too old: it has compute capability %d.%d, and 7.5 is needed; use a GeForce "
                    "GTX 16, an RTX card or newer",
                    info->name, info->compute_capability / 10, info->compute_capability % 10);
}

static bool create_streams(Device *device) {
    bool created = true;
    for (int i = 0; created && i < STREAM_COUNT; i++) {
        const int priority = i == STREAM_COMPUTE ? -1 : 0; /* Lower goes first. */
        created = CALL(device, cuStreamCreateWithPriority, &cuda_of(device)->streams[i],
                       CUDA_STREAM_NON_BLOCKING, priority);
    }
    return created;
}

static bool cuda_open(Device *device) {
    if (!NONIUS_HAS_KERNELS) {
        return FAIL_GPU(&device->error,
                        "this build has no CUDA kernels; build it again with nvcc on the PATH");
    }
    Cuda *cuda = device->state = calloc(1, sizeof *cuda);
    if (!cuda) {
        return FAIL_MEMORY(&device->error);
    }
    cuda->launch_log = platform_path_variable("NONIUS_LAUNCH_LOG");
    return cuda_driver_load(&cuda->driver, &device->error) && choose_card(device) &&
           CALL(device, cuDevicePrimaryCtxRetain, &cuda->context, cuda->card) &&
           CALL(device, cuCtxSetCurrent, cuda->context) && create_streams(device) &&
           CALL(device, cuEventCreate, &cuda->handover, CUDA_EVENT_DISABLE_TIMING);
}

static void destroy_objects(const Cuda *cuda) {
    const CudaDriver *driver = &cuda->driver;
    for (int i = 0; i < cuda->kernel_count; i++) {
        if (cuda->kernels[i].owns_module) {
            driver->cuModuleUnload(cuda->kernels[i].module);
        }
    }
    for (int i = 0; i < MAX_MARKS && cuda->marks[i]; i++) {
        driver->cuEventDestroy(cuda->marks[i]);
    }
    for (int i = 0; i < STREAM_COUNT && cuda->streams[i]; i++) {
        driver->cuStreamDestroy(cuda->streams[i]);
    }
    if (cuda->handover) {
        driver->cuEventDestroy(cuda->handover);
    }
}

static void cuda_close(Device *device) {
    Cuda *cuda = cuda_of(device);
    if (cuda && cuda->context) {
        destroy_objects(enter(device));
        cuda->driver.cuDevicePrimaryCtxRelease(cuda->card);
    }
    free(cuda);
}

static void *cuda_allocate(Device *device, size_t bytes, bool pinned) {
    const CudaDriver *driver = &enter(device)->driver;
    void *memory = NULL;
    const CudaResult result = (pinned ? driver->cuMemAllocHost : driver->cuMemAlloc)(&memory, bytes);
    const bool allocated =
        result != CUDA_OUT_OF_MEMORY && cuda_succeeded(driver, result, "cuMemAlloc", &device->error);
    return allocated ? memory : NULL;
}

static void cuda_release(Device *device, void *memory, bool pinned) {
    const Cuda *cuda = enter(device);
    for (int i = 0; i < STREAM_COUNT; i++) {
        CALL(device, cuStreamSynchronize, cuda->streams[i]);
    }
    (pinned ? cuda->driver.cuMemFreeHost : cuda->driver.cuMemFree)(memory);
}

static void cuda_copy(Device *device, void *to, const void *from, size_t bytes, CopyKind kind) {
    CudaHandle stream = enter(device)->streams[device->stream];
    if (kind == COPY_UPLOAD) {
        CALL(device, cuMemcpyHtoDAsync, to, from, bytes, stream);
    } else if (kind == COPY_WITHIN) {
        CALL(device, cuMemcpyDtoDAsync, to, from, bytes, stream);
    } else if (CALL(device, cuMemcpyDtoHAsync, to, from, bytes, stream)) {
        CALL(device, cuStreamSynchronize, stream);
    }
}

static void cuda_fill(Device *device, void *to, uint8_t value, size_t bytes) {
    CALL(device, cuMemsetD8Async, to, value, bytes, enter(device)->streams[device->stream]);
}

static bool load_module(Device *device, const KernelModule *module, CudaHandle *handle) {
    const CudaDriver *driver = &cuda_of(device)->driver;
    const CudaResult result = driver->cuModuleLoadData(handle, module->fatbin);
    if (result == CUDA_NO_BINARY_FOR_GPU) {
        return FAIL_GPU(&device->error,
                        "this build has no kernels for the %s; build it again with %d in "
                        "NONIUS_CUDA_ARCHITECTURES",
                        device->info.name, device->info.compute_capability);
    }
    return cuda_succeeded(driver, result, "cuModuleLoadData", &device->error);
}

/* Modules load on first use, so a command pays only for the kernels that it runs. */
static LoadedKernel *find_kernel(Device *device, const Kernel *kernel) {
    Cuda *cuda = cuda_of(device);
    CudaHandle module = NULL;
    for (int i = 0; i < cuda->kernel_count; i++) {
        if (cuda->kernels[i].kernel == kernel) {
            return &cuda->kernels[i];
        }
        if (cuda->kernels[i].kernel->module == kernel->module) {
            module = cuda->kernels[i].module;
        }
    }
    const bool owns_module = !module;
    if (owns_module && !load_module(device, kernel->module, &module)) {
        return NULL;
    }
    assert(cuda->kernel_count < MAX_LOADED_KERNELS);
    LoadedKernel *loaded = &cuda->kernels[cuda->kernel_count++];
    *loaded = (LoadedKernel){.kernel = kernel, .module = module, .owns_module = owns_module};
    const CudaResult result = cuda->driver.cuModuleGetFunction(&loaded->function, module, kernel->entry);
    int architecture = 0;
    if (!cuda_succeeded(&cuda->driver, result, kernel->entry, &device->error) ||
        !CALL(device, cuFuncGetAttribute, &architecture, CUDA_FUNCTION_PTX_VERSION, loaded->function)) {
        return NULL;
    }
    loaded->awaits_previous = architecture >= 90;
    return loaded;
}

static void cuda_wait(Device *device) {
    const Cuda *cuda = enter(device);
    for (int i = 0; i < STREAM_COUNT; i++) {
        CALL(device, cuStreamSynchronize, cuda->streams[i]);
    }
}

/* A fault shows again at the next real wait, so the log does not change where it is reported. */
static double idle_time_ms(const Cuda *cuda) {
    for (int i = 0; i < STREAM_COUNT; i++) {
        cuda->driver.cuStreamSynchronize(cuda->streams[i]);
    }
    return platform_clock_ms();
}

/* Names a kernel before its first launch, which may never end. Returns the time. */
static double log_start(const Cuda *cuda, const LoadedKernel *loaded) {
    FILE *log = loaded->longest_ms == 0.0 ? platform_open(cuda->launch_log.text, "ab") : NULL;
    if (log) {
        fprintf(log, "%s starts\n", loaded->kernel->entry);
        fclose(log);
    }
    return idle_time_ms(cuda);
}

/* Adds a line whenever a kernel takes longer than before, so that the log is short and needs no closing. */
static void log_launch(Device *device, LoadedKernel *loaded, double start_ms) {
    const double duration_ms = idle_time_ms(cuda_of(device)) - start_ms;
    FILE *log =
        duration_ms > loaded->longest_ms ? platform_open(cuda_of(device)->launch_log.text, "ab") : NULL;
    if (log) {
        loaded->longest_ms = duration_ms;
        fprintf(log, "%s %.0f us on %s\n", loaded->kernel->entry, 1e3 * duration_ms, device->info.name);
        fclose(log);
    }
}

static void cuda_launch(Device *device, const Kernel *kernel, LaunchShape shape, uint32_t count,
                        const void *args) {
    const Cuda *cuda = enter(device);
    LoadedKernel *loaded = find_kernel(device, kernel);
    if (!loaded) {
        return;
    }
    if (shape.shared_bytes > DEFAULT_SHARED_BYTES) {
        CALL(device, cuFuncSetAttribute, loaded->function, CUDA_FUNCTION_MAX_DYNAMIC_SHARED_BYTES,
             (int)shape.shared_bytes);
    }
    void *parameters[] = {(void *)args, &count, &device->pacing}; /* Most entries take only the first two. */
    const CudaLaunchAttribute early = {.id = CUDA_LAUNCH_EARLY, .flag = 1};
    const CudaLaunch launch = {
        .blocks = {shape.blocks_x, MAX(shape.blocks_y, 1), 1},
        .threads = {shape.threads_x, MAX(shape.threads_y, 1), 1},
        .shared_bytes = shape.shared_bytes,
        .stream = cuda->streams[device->stream],
        .attributes = &early,
        .attribute_count = loaded->awaits_previous,
    };
    const bool is_logged = cuda->launch_log.text[0];
    const double start_ms = is_logged ? log_start(cuda, loaded) : 0.0;
    const CudaResult result = cuda->driver.cuLaunchKernelEx(&launch, loaded->function, parameters, NULL);
    if (cuda_succeeded(&cuda->driver, result, kernel->entry, &device->error) && is_logged) {
        log_launch(device, loaded, start_ms);
    }
}

static void cuda_await_stream(Device *device, Stream other) {
    const Cuda *cuda = enter(device);
    if (CALL(device, cuEventRecord, cuda->handover, cuda->streams[other])) {
        CALL(device, cuStreamWaitEvent, cuda->streams[device->stream], cuda->handover, 0);
    }
}

static void cuda_mark(Device *device, int index) {
    Cuda *cuda = enter(device);
    if (cuda->marks[index] || CALL(device, cuEventCreate, &cuda->marks[index], 0)) {
        CALL(device, cuEventRecord, cuda->marks[index], cuda->streams[device->stream]);
    }
}

static double cuda_mark_time_ms(Device *device, int index) {
    const Cuda *cuda = cuda_of(device);
    float since_first_ms = 0.0f;
    CALL(device, cuEventElapsedTime, &since_first_ms, cuda->marks[0], cuda->marks[index]);
    return device->marks[0].host_ms + since_first_ms;
}

const Backend cuda_backend = {
    .open = cuda_open,
    .close = cuda_close,
    .allocate = cuda_allocate,
    .release = cuda_release,
    .copy = cuda_copy,
    .fill = cuda_fill,
    .launch = cuda_launch,
    .await_stream = cuda_await_stream,
    .wait = cuda_wait,
    .mark = cuda_mark,
    .mark_time_ms = cuda_mark_time_ms,
};
