/* The library behind fake_gpu.h. The environment variable NONIUS_FAKE_GPU chooses its behaviour. */
#include "base/portable.h"
#include "gpu/cuda_driver.h"
#include "tests/support/fake_gpu.h"

#include <stdio.h>
#include <stdlib.h>

/* The program's own table gives each function its prototype and its versioned symbol. */
#define X(name, suffix, parameters) CudaResult name parameters __asm__(#name suffix);
CUDA_FUNCTIONS(X)
#undef X

enum {
    CUDA_INVALID_GRAPHICS_CONTEXT = 219,
    CUDA_ILLEGAL_ADDRESS = 700,
    CUDA_LAUNCH_OUT_OF_RESOURCES = 701,
    ALIGNMENT = 256,
};

typedef struct {
    const char *name;
    int major, minor;
} Card;

static const Card CARDS[] = {{"Fake GTX", 6, 1}, {"Fake RTX", 8, 6}};
static const size_t CARD_BYTES = 8000000000;

/* Lies just before the memory that is handed out. */
typedef struct {
    void *allocation;
    size_t bytes;
} BlockHeader;

FakeGpuCounts fake_driver_counts;

static struct {
    char behaviour[64];
    size_t used_bytes;
    bool has_faulted;
} fake;

static bool behaves(const char *behaviour) {
    return strcmp(fake.behaviour, behaviour) == 0;
}

/* The number after `prefix` in the behaviour. */
static size_t behaviour_number(const char *prefix, size_t otherwise) {
    const size_t length = strlen(prefix);
    return strncmp(fake.behaviour, prefix, length) == 0 ? strtoull(fake.behaviour + length, NULL, 10)
                                                        : otherwise;
}

/* Handles need not differ, since only their number is checked. */
static CudaResult create_object(CudaHandle *handle) {
    *handle = &fake;
    fake_driver_counts.objects++;
    return CUDA_OK;
}

static CudaResult destroy_object(void) {
    fake_driver_counts.objects--;
    return CUDA_OK;
}

static CudaResult allocate(void **memory, size_t bytes) {
    char *allocation = calloc(1, sizeof(BlockHeader) + ALIGNMENT + bytes);
    if (!allocation) {
        return CUDA_OUT_OF_MEMORY;
    }
    char *start = allocation + sizeof(BlockHeader);
    *memory = start + ALIGNMENT - (uintptr_t)start % ALIGNMENT;
    ((BlockHeader *)*memory)[-1] = (BlockHeader){allocation, bytes};
    fake_driver_counts.objects++;
    return CUDA_OK;
}

static CudaResult copy(void *to, const void *from, size_t bytes) {
    memmove(to, from, bytes);
    return CUDA_OK;
}

// NOLINTBEGIN(misc-unused-parameters): the prototypes are CUDA's.

/* The first call that opening a device makes. */
CudaResult cuDriverGetVersion(int *version) {
    const char *behaviour = getenv("NONIUS_FAKE_GPU");
    snprintf(fake.behaviour, sizeof fake.behaviour, "%s", behaviour ? behaviour : "good");
    fake.has_faulted = false;
    fake_driver_counts.launches = 0;
    *version = behaves("old-driver") ? 12040 : 13000;
    return CUDA_OK;
}

CudaResult cuInit(unsigned flags) {
    return behaves("no-card") ? CUDA_NO_DEVICE : behaves("updated-driver") ? CUDA_DRIVER_MISMATCH : CUDA_OK;
}

CudaResult cuGetErrorString(CudaResult result, const char **text) {
    *text = result == CUDA_ILLEGAL_ADDRESS           ? "a bad address"
            : result == CUDA_LAUNCH_OUT_OF_RESOURCES ? "too few resources"
                                                     : NULL;
    return CUDA_OK;
}

CudaResult cuDeviceGetCount(int *count) {
    *count = behaves("old-card-first") ? 2 : 1;
    return CUDA_OK;
}

CudaResult cuDeviceGet(int *card, int ordinal) {
    *card = behaves("old-card") || behaves("old-card-first") ? ordinal : 1;
    return CUDA_OK;
}

CudaResult cuDeviceGetName(char *name, int capacity, int card) {
    snprintf(name, (size_t)capacity, "%s", CARDS[card].name);
    return CUDA_OK;
}

CudaResult cuDeviceGetAttribute(int *value, int attribute, int card) {
    const int multiprocessors = 40;
    *value = attribute == CUDA_ATTRIBUTE_CAPABILITY_MAJOR   ? CARDS[card].major
             : attribute == CUDA_ATTRIBUTE_CAPABILITY_MINOR ? CARDS[card].minor
             : attribute == CUDA_ATTRIBUTE_HAS_WATCHDOG     ? 0
                                                            : multiprocessors;
    return CUDA_OK;
}

CudaResult cuDeviceTotalMem(size_t *bytes, int card) {
    *bytes = behaviour_number("memory=", CARD_BYTES);
    return CUDA_OK;
}

CudaResult cuMemGetInfo(size_t *free_bytes, size_t *total_bytes) {
    *total_bytes = behaviour_number("memory=", CARD_BYTES);
    *free_bytes = *total_bytes - fake.used_bytes;
    return CUDA_OK;
}

CudaResult cuDevicePrimaryCtxRetain(CudaHandle *context, int card) {
    return create_object(context);
}

CudaResult cuDevicePrimaryCtxRelease(int card) {
    return destroy_object();
}

CudaResult cuCtxSetCurrent(CudaHandle context) {
    return CUDA_OK;
}

CudaResult cuModuleLoadData(CudaHandle *module, const void *image) {
    return behaves("unknown-card") ? CUDA_NO_BINARY_FOR_GPU : create_object(module);
}

CudaResult cuModuleUnload(CudaHandle module) {
    return destroy_object();
}

CudaResult cuModuleGetFunction(CudaHandle *function, CudaHandle module, const char *name) {
    *function = module;
    return CUDA_OK;
}

CudaResult cuFuncSetAttribute(CudaHandle function, int attribute, int value) {
    return CUDA_OK;
}

CudaResult cuFuncGetAttribute(int *value, int attribute, CudaHandle function) {
    *value = 0;
    return CUDA_OK;
}

CudaResult cuLaunchKernelEx(const CudaLaunch *shape, CudaHandle function, void **parameters, void **extra) {
    const size_t launch = (size_t)++fake_driver_counts.launches;
    fake.has_faulted |= launch == behaviour_number("fault=", 0);
    return launch == behaviour_number("launch=", 0) ? CUDA_LAUNCH_OUT_OF_RESOURCES : CUDA_OK;
}

CudaResult cuMemAlloc(void **memory, size_t bytes) {
    const bool fits = fake.used_bytes + bytes <= behaviour_number("memory=", CARD_BYTES);
    const CudaResult result = fits ? allocate(memory, bytes) : CUDA_OUT_OF_MEMORY;
    fake.used_bytes += result == CUDA_OK ? bytes : 0;
    return result;
}

CudaResult cuMemFree(void *memory) {
    fake.used_bytes -= ((BlockHeader *)memory)[-1].bytes;
    return cuMemFreeHost(memory);
}

CudaResult cuMemAllocHost(void **memory, size_t bytes) {
    return allocate(memory, bytes);
}

CudaResult cuMemFreeHost(void *memory) {
    free(((BlockHeader *)memory)[-1].allocation);
    return destroy_object();
}

CudaResult cuMemcpyHtoDAsync(void *to, const void *from, size_t bytes, CudaHandle stream) {
    return copy(to, from, bytes);
}

CudaResult cuMemcpyDtoHAsync(void *to, const void *from, size_t bytes, CudaHandle stream) {
    return copy(to, from, bytes);
}

CudaResult cuMemcpyDtoDAsync(void *to, const void *from, size_t bytes, CudaHandle stream) {
    return copy(to, from, bytes);
}

CudaResult cuMemsetD8Async(void *to, unsigned char value, size_t bytes, CudaHandle stream) {
    memset(to, value, bytes);
    return CUDA_OK;
}

CudaResult cuStreamCreateWithPriority(CudaHandle *stream, unsigned flags, int priority) {
    return create_object(stream);
}

CudaResult cuStreamDestroy(CudaHandle stream) {
    return destroy_object();
}

CudaResult cuStreamSynchronize(CudaHandle stream) {
    return fake.has_faulted ? CUDA_ILLEGAL_ADDRESS : CUDA_OK;
}

CudaResult cuStreamWaitEvent(CudaHandle stream, CudaHandle event, unsigned flags) {
    return CUDA_OK;
}

CudaResult cuEventCreate(CudaHandle *event, unsigned flags) {
    return create_object(event);
}

CudaResult cuEventDestroy(CudaHandle event) {
    return destroy_object();
}

CudaResult cuEventRecord(CudaHandle event, CudaHandle stream) {
    return CUDA_OK;
}

CudaResult cuEventElapsedTime(float *milliseconds, CudaHandle start, CudaHandle end) {
    *milliseconds = 0.0f;
    return CUDA_OK;
}

/* OpenGL never runs on this card. */
CudaResult cuGLGetDevices(unsigned *count, int *cards, unsigned capacity, int which) {
    return CUDA_INVALID_GRAPHICS_CONTEXT;
}

CudaResult cuGraphicsGLRegisterBuffer(CudaHandle *resource, unsigned buffer, unsigned flags) {
    return CUDA_INVALID_GRAPHICS_CONTEXT;
}

CudaResult cuGraphicsUnregisterResource(CudaHandle resource) {
    return CUDA_INVALID_GRAPHICS_CONTEXT;
}

CudaResult cuGraphicsMapResources(unsigned count, CudaHandle *resources, CudaHandle stream) {
    return CUDA_INVALID_GRAPHICS_CONTEXT;
}

CudaResult cuGraphicsUnmapResources(unsigned count, CudaHandle *resources, CudaHandle stream) {
    return CUDA_INVALID_GRAPHICS_CONTEXT;
}

CudaResult cuGraphicsResourceGetMappedPointer(void **memory, size_t *bytes, CudaHandle resource) {
    return CUDA_INVALID_GRAPHICS_CONTEXT;
}

// NOLINTEND(misc-unused-parameters)
