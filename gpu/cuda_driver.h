/* The part of the CUDA driver API that the program uses, loaded at run time: no toolkit is needed. */
#pragma once

#include "gpu/device.h"

typedef int CudaResult;
typedef void *CudaHandle; /* A context, module, function, stream or event. */

enum {
    CUDA_OK = 0,
    CUDA_OUT_OF_MEMORY = 2,
    CUDA_NO_DEVICE = 100,
    CUDA_NO_BINARY_FOR_GPU = 209,
    CUDA_DRIVER_MISMATCH = 803,

    CUDA_ATTRIBUTE_MULTIPROCESSORS = 16,
    CUDA_ATTRIBUTE_HAS_WATCHDOG = 17,
    CUDA_ATTRIBUTE_CAPABILITY_MAJOR = 75,
    CUDA_ATTRIBUTE_CAPABILITY_MINOR = 76,
    CUDA_FUNCTION_PTX_VERSION = 5,
    CUDA_FUNCTION_MAX_DYNAMIC_SHARED_BYTES = 8,
    CUDA_LAUNCH_EARLY = 6, /* Programmatic stream serialisation. */
    CUDA_STREAM_NON_BLOCKING = 1,
    CUDA_EVENT_DISABLE_TIMING = 2,
    CUDA_GL_ALL_DEVICES = 1,
    CUDA_GRAPHICS_WRITE_DISCARD = 2,
};

typedef struct {
    int id;
    union {
        int flag;
        uint64_t room[8];
    };
} CudaLaunchAttribute;

typedef struct {
    unsigned blocks[3], threads[3];
    unsigned shared_bytes;
    CudaHandle stream;
    const CudaLaunchAttribute *attributes;
    unsigned attribute_count;
} CudaLaunch;

/* Name, the suffix of its current symbol, and parameters. Device addresses pass as 64-bit pointers. */
// clang-format off
#define CUDA_FUNCTIONS(X) \
    X(cuInit, "", (unsigned flags)) \
    X(cuDriverGetVersion, "", (int *version)) \
    X(cuGetErrorString, "", (CudaResult result, const char **text)) \
    X(cuDeviceGetCount, "", (int *count)) \
    X(cuDeviceGet, "", (int *card, int ordinal)) \
    X(cuDeviceGetName, "", (char *name, int capacity, int card)) \
    X(cuDeviceGetAttribute, "", (int *value, int attribute, int card)) \
    X(cuDeviceTotalMem, "_v2", (size_t *bytes, int card)) \
    X(cuDevicePrimaryCtxRetain, "", (CudaHandle *context, int card)) \
    X(cuDevicePrimaryCtxRelease, "_v2", (int card)) \
    X(cuCtxSetCurrent, "", (CudaHandle context)) \
    X(cuModuleLoadData, "", (CudaHandle *module, const void *image)) \
    X(cuModuleUnload, "", (CudaHandle module)) \
    X(cuModuleGetFunction, "", (CudaHandle *function, CudaHandle module, const char *name)) \
    X(cuFuncSetAttribute, "", (CudaHandle function, int attribute, int value)) \
    X(cuFuncGetAttribute, "", (int *value, int attribute, CudaHandle function)) \
    X(cuLaunchKernelEx, "", (const CudaLaunch *launch, CudaHandle function, void **parameters, void **extra)) \
    X(cuMemAlloc, "_v2", (void **memory, size_t bytes)) \
    X(cuMemGetInfo, "_v2", (size_t *free_bytes, size_t *total_bytes)) \
    X(cuMemFree, "_v2", (void *memory)) \
    X(cuMemAllocHost, "_v2", (void **memory, size_t bytes)) \
    X(cuMemFreeHost, "", (void *memory)) \
    X(cuMemcpyHtoDAsync, "_v2", (void *to, const void *from, size_t bytes, CudaHandle stream)) \
    X(cuMemcpyDtoHAsync, "_v2", (void *to, const void *from, size_t bytes, CudaHandle stream)) \
    X(cuMemcpyDtoDAsync, "_v2", (void *to, const void *from, size_t bytes, CudaHandle stream)) \
    X(cuMemsetD8Async, "", (void *to, unsigned char value, size_t bytes, CudaHandle stream)) \
    X(cuStreamCreateWithPriority, "", (CudaHandle *stream, unsigned flags, int priority)) \
    X(cuStreamDestroy, "_v2", (CudaHandle stream)) \
    X(cuStreamSynchronize, "", (CudaHandle stream)) \
    X(cuStreamWaitEvent, "", (CudaHandle stream, CudaHandle event, unsigned flags)) \
    X(cuGLGetDevices, "_v2", (unsigned *count, int *cards, unsigned capacity, int which)) \
    X(cuGraphicsGLRegisterBuffer, "", (CudaHandle *resource, unsigned buffer, unsigned flags)) \
    X(cuGraphicsUnregisterResource, "", (CudaHandle resource)) \
    X(cuGraphicsMapResources, "", (unsigned count, CudaHandle *resources, CudaHandle stream)) \
    X(cuGraphicsUnmapResources, "", (unsigned count, CudaHandle *resources, CudaHandle stream)) \
    X(cuGraphicsResourceGetMappedPointer, "_v2", (void **memory, size_t *bytes, CudaHandle resource)) \
    X(cuEventCreate, "", (CudaHandle *event, unsigned flags)) \
    X(cuEventDestroy, "_v2", (CudaHandle event)) \
    X(cuEventRecord, "", (CudaHandle event, CudaHandle stream)) \
    X(cuEventElapsedTime, "_v2", (float *milliseconds, CudaHandle start, CudaHandle end))
// clang-format on

typedef struct {
#define X(name, suffix, parameters) CudaResult(*name) parameters; // NOLINT(bugprone-macro-parentheses)
    CUDA_FUNCTIONS(X)
#undef X
    int version;
} CudaDriver;

/* What calling the driver for a device takes. */
typedef struct {
    const CudaDriver *driver;
    int card;
    CudaHandle stream; /* The current one. */
} CudaAccess;

/* Makes a CUDA device's context current on this thread. */
CudaAccess cuda_access(Device *device);

/* Loads and starts the driver, or says why not and what to do. The environment variable NONIUS_CUDA_DRIVER
 * names another library than the system's. */
bool cuda_driver_load(CudaDriver *driver, Error *error);

/* True for CUDA_OK; otherwise an ERROR_GPU that names `what` was being done. Keeps an earlier error. */
bool cuda_succeeded(const CudaDriver *driver, CudaResult result, const char *what, Error *error);
