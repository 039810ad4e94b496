/* A GenTL producer: a maker's library, NAME.cti, with the C functions of the GenTL standard. */
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

/* The standard's numbers, of which only these are needed. */
enum {
    GC_SUCCESS = 0,
    GC_RESOURCE_IN_USE = -1004,
    GC_ACCESS_DENIED = -1005,
    GC_TIMEOUT = -1011,

    GC_DEVICE_VENDOR = 1,
    GC_DEVICE_MODEL = 2,
    GC_DEVICE_SERIAL_NUMBER = 7,
    GC_DEVICE_TIMESTAMP_FREQUENCY = 9,
    GC_ACCESS_CONTROL = 3,
    GC_ACCESS_EXCLUSIVE = 4,
    GC_URL = 0,

    GC_STREAM_PAYLOAD_SIZE = 7,
    GC_STREAM_DEFINES_PAYLOAD_SIZE = 9,
    GC_EVENT_NEW_BUFFER = 1,
    GC_DISCARD_ALL = 4,
    GC_STOP_KILL = 1,

    GC_BUFFER_BASE = 0,
    GC_BUFFER_TIMESTAMP = 3,
    GC_BUFFER_IS_INCOMPLETE = 7,
    GC_BUFFER_SIZE_FILLED = 9,
    GC_BUFFER_WIDTH = 10,
    GC_BUFFER_HEIGHT = 11,
    GC_BUFFER_X_PADDING = 14,
    GC_BUFFER_FRAME_ID = 16,
    GC_BUFFER_IMAGE_OFFSET = 18,
    GC_BUFFER_TIMESTAMP_NS = 28,
};

// clang-format off
#define GENTL_FUNCTIONS(F)                                                                                    \
    F(GCInitLib, (void))                                                                                      \
    F(GCCloseLib, (void))                                                                                     \
    F(GCGetLastError, (int32_t *code, char *text, size_t *size))                                              \
    F(GCGetPortURLInfo, (void *port, uint32_t index, int32_t what, int32_t *type, void *value, size_t *size)) \
    F(GCReadPort, (void *port, uint64_t address, void *bytes, size_t *size))                                  \
    F(GCWritePort, (void *port, uint64_t address, const void *bytes, size_t *size))                           \
    F(GCRegisterEvent, (void *source, int32_t kind, void **event))                                            \
    F(GCUnregisterEvent, (void *source, int32_t kind))                                                        \
    F(EventGetData, (void *event, void *data, size_t *size, uint64_t timeout_ms))                             \
    F(TLOpen, (void **system))                                                                                \
    F(TLClose, (void *system))                                                                                \
    F(TLUpdateInterfaceList, (void *system, uint8_t *changed, uint64_t timeout_ms))                           \
    F(TLGetNumInterfaces, (void *system, uint32_t *count))                                                    \
    F(TLGetInterfaceID, (void *system, uint32_t index, char *id, size_t *size))                               \
    F(TLOpenInterface, (void *system, const char *id, void **link))                                           \
    F(IFClose, (void *link))                                                                                  \
    F(IFUpdateDeviceList, (void *link, uint8_t *changed, uint64_t timeout_ms))                                \
    F(IFGetNumDevices, (void *link, uint32_t *count))                                                         \
    F(IFGetDeviceID, (void *link, uint32_t index, char *id, size_t *size))                                    \
    F(IFGetDeviceInfo, (void *link, const char *id, int32_t what, int32_t *type, void *value, size_t *size))  \
    F(IFOpenDevice, (void *link, const char *id, int32_t access, void **device))                              \
    F(DevGetPort, (void *device, void **port))                                                                \
    F(DevGetInfo, (void *device, int32_t what, int32_t *type, void *value, size_t *size))                     \
    F(DevGetDataStreamID, (void *device, uint32_t index, char *id, size_t *size))                             \
    F(DevOpenDataStream, (void *device, const char *id, void **stream))                                       \
    F(DevClose, (void *device))                                                                               \
    F(DSGetInfo, (void *stream, int32_t what, int32_t *type, void *value, size_t *size))                      \
    F(DSAnnounceBuffer, (void *stream, void *memory, size_t size, void *user, void **buffer))                 \
    F(DSAllocAndAnnounceBuffer, (void *stream, size_t size, void *user, void **buffer))                       \
    F(DSQueueBuffer, (void *stream, void *buffer))                                                            \
    F(DSGetBufferInfo, (void *stream, void *buffer, int32_t what, int32_t *type, void *value, size_t *size))  \
    F(DSRevokeBuffer, (void *stream, void *buffer, void **memory, void **user))                               \
    F(DSFlushQueue, (void *stream, int32_t operation))                                                        \
    F(DSStartAcquisition, (void *stream, int32_t flags, uint64_t frames))                                     \
    F(DSStopAcquisition, (void *stream, int32_t flags))                                                       \
    F(DSClose, (void *stream))
// clang-format on

typedef struct {
#define DECLARE(name, parameters) int32_t(*name) parameters; // NOLINT(bugprone-macro-parentheses)
    GENTL_FUNCTIONS(DECLARE)
#undef DECLARE
} Producer;

bool producer_load(const char *path, Producer *producer, Error *error);

/* True for GC_SUCCESS. Otherwise the error names the call and gives the producer's own words. */
bool producer_check(const Producer *producer, int32_t status, const char *call, Error *error);
#define GENTL(producer, error, function, ...) \
    producer_check(producer, (producer)->function(__VA_ARGS__), #function, error)
