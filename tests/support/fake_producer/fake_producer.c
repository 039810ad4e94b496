#include "tests/support/fake_producer/fake_producer.h"

#include "scanner/camera/gentl/producer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DECLARE(name, parameters) int32_t name parameters; // NOLINT(bugprone-macro-parentheses)
GENTL_FUNCTIONS(DECLARE)

enum {
    IO_ERROR = -1010,
    NOT_AVAILABLE = -1014,
    DESCRIPTION_ADDRESS = 0x10000,
    ROW_PADDING = 4,
    MAX_QUEUED = 512,
};

typedef struct {
    size_t filled;
    uint64_t number, ticks;
    uint8_t incomplete;
    uint8_t *data;
    uint8_t own_memory[];
} Buffer;

FakeCamera fake_camera;
static Buffer *queue[MAX_QUEUED];
static int queued;

static int32_t opened(void **handle) {
    *handle = &fake_camera;
    fake_camera.open_handles++;
    return GC_SUCCESS;
}

static int32_t closed(void) {
    fake_camera.open_handles--;
    return GC_SUCCESS;
}

static int32_t give(const void *from, size_t bytes, void *to, size_t *size) {
    if (bytes > *size) {
        return NOT_AVAILABLE;
    }
    memcpy(to, from, *size = bytes);
    return GC_SUCCESS;
}

#define GIVE(type, from) give(&(type){from}, sizeof(type), value, size)

static int32_t give_text(const char *text, void *to, size_t *size) {
    return give(text, strlen(text) + 1, to, size);
}

static void expose(Buffer *buffer) {
    const uint32_t *registers = fake_camera.registers;
    const uint32_t bits = registers[FAKE_FORMAT] >> 16 & 0xFF;
    const size_t stride = registers[FAKE_WIDTH] * bits / 8 + ROW_PADDING;
    buffer->number = fake_camera.number++;
    buffer->ticks = fake_camera.await_frame ? fake_camera.await_frame() : buffer->number * 1250000;
    buffer->filled = stride * (registers[FAKE_HEIGHT] - fake_camera.cuts_next);
    buffer->incomplete = fake_camera.spoils_next;
    fake_camera.cuts_next = fake_camera.spoils_next = false;
    fake_camera.last_filled = buffer->data;
    const uint8_t *picture =
        fake_camera.picture_count
            ? fake_camera.pictures[fake_camera.pictures_sent++ % fake_camera.picture_count]
            : NULL;
    for (uint32_t y = 0; y < registers[FAKE_HEIGHT]; y++) {
        uint8_t *byte = buffer->data + y * stride;
        uint32_t waiting = 0;
        uint32_t waiting_bits = 0;
        for (uint32_t x = 0; x < registers[FAKE_WIDTH]; x++) {
            const uint32_t value =
                picture ? *picture++ * 257U >> 4
                        : fake_camera_value(registers[FAKE_X] + x, registers[FAKE_Y] + y, buffer->number);
            waiting |= value >> (12 - bits) << waiting_bits;
            for (waiting_bits += bits; waiting_bits >= 8; waiting_bits -= 8, waiting >>= 8) {
                *byte++ = (uint8_t)waiting;
            }
        }
    }
}

// NOLINTBEGIN(misc-unused-parameters): the prototypes are GenTL's.
int32_t EventGetData(void *event, void *data, size_t *size, uint64_t timeout_ms) {
    const bool is_due = !fake_camera.registers[FAKE_TRIGGER_MODE] || fake_camera.triggers > 0;
    if (fake_camera.is_unplugged || !fake_camera.registers[FAKE_RUN] ||
        fake_camera.registers[FAKE_BURST_MODE] || !is_due || queued == 0) {
        return GC_TIMEOUT;
    }
    fake_camera.triggers -= fake_camera.triggers > 0;
    void *filled[2] = {queue[--queued], NULL};
    expose(filled[0]);
    return give(filled, sizeof filled, data, size);
}

int32_t DSGetBufferInfo(void *stream, void *buffer, int32_t what, int32_t *type, void *value, size_t *size) {
    const Buffer *facts = buffer;
    switch (what) {
    case GC_BUFFER_BASE:
        return GIVE(const void *, facts->data);
    case GC_BUFFER_IS_INCOMPLETE:
        return GIVE(uint8_t, facts->incomplete);
    case GC_BUFFER_SIZE_FILLED:
        return GIVE(size_t, facts->filled);
    case GC_BUFFER_WIDTH:
        return GIVE(size_t, fake_camera.registers[FAKE_WIDTH]);
    case GC_BUFFER_HEIGHT:
        return GIVE(size_t, fake_camera.registers[FAKE_HEIGHT]);
    case GC_BUFFER_X_PADDING:
        return GIVE(size_t, ROW_PADDING);
    case GC_BUFFER_FRAME_ID:
        return GIVE(uint64_t, facts->number);
    case GC_BUFFER_TIMESTAMP:
        return GIVE(uint64_t, facts->ticks);
    default:
        return NOT_AVAILABLE;
    }
}

int32_t GCReadPort(void *port, uint64_t address, void *bytes, size_t *size) {
    if (fake_camera.is_unplugged) {
        return IO_ERROR;
    }
    if (address == DESCRIPTION_ADDRESS) {
        return give(fake_camera.description, fake_camera.description_bytes, bytes, size);
    }
    return address / 4 >= FAKE_RUN
               ? GC_ACCESS_DENIED
               : give(&(uint32_t){__builtin_bswap32(fake_camera.registers[address / 4])}, 4, bytes, size);
}

int32_t GCWritePort(void *port, uint64_t address, const void *bytes, size_t *size) {
    const uint64_t index = address / 4;
    const uint32_t *registers = fake_camera.registers;
    const bool is_locked = (index <= FAKE_FORMAT && registers[FAKE_RUN]) ||
                           (index == FAKE_TRIGGER_SOURCE && registers[FAKE_TRIGGER_MODE]);
    if (fake_camera.is_unplugged || index >= FAKE_REGISTERS || is_locked) {
        return IO_ERROR;
    }
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    fake_camera.registers[index] = __builtin_bswap32(word);
    fake_camera.triggers += index == FAKE_FIRE;
    return GC_SUCCESS;
}

int32_t GCGetPortURLInfo(void *port, uint32_t index, int32_t what, int32_t *type, void *value, size_t *size) {
    char url[64];
    snprintf(url, sizeof url, "Local:camera.zip;%x;%zx?SchemaVersion=1.1.0", DESCRIPTION_ADDRESS,
             fake_camera.description_bytes);
    const char *given = fake_camera.url ? fake_camera.url : getenv("FAKE_CAMERA_URL");
    return give_text(given ? given : url, value, size);
}

int32_t IFGetDeviceInfo(void *link, const char *id, int32_t what, int32_t *type, void *value, size_t *size) {
    return give_text(what == GC_DEVICE_VENDOR  ? "Nonius"
                     : what == GC_DEVICE_MODEL ? "Fake"
                                               : "F0042",
                     value, size);
}

static int32_t announce(uint8_t *memory, size_t size, void **handle) {
    Buffer *buffer = calloc(1, sizeof(Buffer) + (memory ? 0 : size));
    if (!buffer) {
        return IO_ERROR;
    }
    buffer->data = memory ? memory : buffer->own_memory;
    fake_camera.open_handles++;
    *handle = buffer;
    return GC_SUCCESS;
}

int32_t DSAnnounceBuffer(void *stream, void *memory, size_t size, void *user, void **buffer) {
    return fake_camera.refuses_memory ? NOT_AVAILABLE : announce(memory, size, buffer);
}

int32_t DSAllocAndAnnounceBuffer(void *stream, size_t size, void *user, void **buffer) {
    return announce(NULL, size, buffer);
}

// clang-format off
int32_t GCInitLib(void) { return opened(&(void *){NULL}); }
int32_t GCCloseLib(void) { return closed(); }
int32_t GCGetLastError(int32_t *code, char *text, size_t *size) { return give_text("as asked", text, size); }
int32_t GCRegisterEvent(void *source, int32_t kind, void **event) { return opened(event); }
int32_t GCUnregisterEvent(void *source, int32_t kind) { return closed(); }
int32_t TLOpen(void **system) { return opened(system); }
int32_t TLClose(void *system) { return closed(); }
int32_t TLUpdateInterfaceList(void *system, uint8_t *changed, uint64_t timeout_ms) { return GC_SUCCESS; }
int32_t TLGetNumInterfaces(void *system, uint32_t *count) { *count = 1; return GC_SUCCESS; }
int32_t TLGetInterfaceID(void *system, uint32_t index, char *id, size_t *size) { return give_text("bus", id, size); }
int32_t TLOpenInterface(void *system, const char *id, void **link) { return opened(link); }
int32_t IFClose(void *link) { return closed(); }
int32_t IFUpdateDeviceList(void *link, uint8_t *changed, uint64_t timeout_ms) { return GC_SUCCESS; }
int32_t IFGetNumDevices(void *link, uint32_t *count) { *count = !fake_camera.is_unplugged; return GC_SUCCESS; }
int32_t IFGetDeviceID(void *link, uint32_t index, char *id, size_t *size) { return give_text("one", id, size); }
int32_t IFOpenDevice(void *link, const char *id, int32_t access, void **device) {
    return fake_camera.is_taken ? GC_ACCESS_DENIED : opened(device);
}
int32_t DevGetPort(void *device, void **port) { *port = device; return GC_SUCCESS; }
int32_t DevGetInfo(void *device, int32_t what, int32_t *type, void *value, size_t *size) {
    return GIVE(uint64_t, 125000000);
}
int32_t DevGetDataStreamID(void *device, uint32_t index, char *id, size_t *size) { return give_text("0", id, size); }
int32_t DevOpenDataStream(void *device, const char *id, void **stream) { return opened(stream); }
int32_t DevClose(void *device) { return closed(); }
int32_t DSGetInfo(void *stream, int32_t what, int32_t *type, void *value, size_t *size) { return NOT_AVAILABLE; }
int32_t DSQueueBuffer(void *stream, void *buffer) { queue[queued++] = buffer; return GC_SUCCESS; }
int32_t DSRevokeBuffer(void *stream, void *buffer, void **memory, void **user) { free(buffer); return closed(); }
int32_t DSFlushQueue(void *stream, int32_t operation) { queued = 0; return GC_SUCCESS; }
int32_t DSStartAcquisition(void *stream, int32_t flags, uint64_t frames) { return opened(&stream); }
int32_t DSStopAcquisition(void *stream, int32_t flags) { return closed(); }
int32_t DSClose(void *stream) { return closed(); }
// clang-format on
// NOLINTEND(misc-unused-parameters)
