#include "gpu/backend.h"

#include "base/number.h"
#include "base/portable.h"

#include <stdlib.h>

/* Reuse would hide overruns from AddressSanitizer, so it is told which bytes are in use. */
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
static void expose(const Device *device, const Block *block, size_t bytes) {
    if (!device_is_cuda(device)) {
        ASAN_POISON_MEMORY_REGION(block->memory, block->bytes);
        ASAN_UNPOISON_MEMORY_REGION(block->memory, bytes);
    }
}
#else
#define expose(device, block, bytes) ((void)0)
#endif

/* Idle blocks that fit no request are dropped once they add up to this. */
static const size_t MAX_IDLE_BYTES = (size_t)1 << 30;

static void release_block(Device *device, size_t index) {
    Pool *pool = &device->pool;
    const Block block = pool->blocks[index];
    expose(device, &block, block.bytes);
    device->backend->release(device, block.memory, block.pinned);
    pool->usage.held_bytes -= block.pinned ? 0 : block.bytes;
    pool->blocks[index] = pool->blocks[--pool->count];
}

static void release_idle(Device *device) {
    for (size_t i = device->pool.count; i-- > 0;) {
        if (!device->pool.blocks[i].in_use) {
            release_block(device, i);
        }
    }
}

static size_t idle_bytes(const Pool *pool) {
    size_t bytes = 0;
    for (size_t i = 0; i < pool->count; i++) {
        bytes += pool->blocks[i].in_use ? 0 : pool->blocks[i].bytes;
    }
    return bytes;
}

/* The smallest idle block that wastes at most a quarter of the request. */
static Block *find_idle(Pool *pool, size_t bytes, bool pinned) {
    Block *best = NULL;
    for (size_t i = 0; i < pool->count; i++) {
        Block *block = &pool->blocks[i];
        const bool fits = block->bytes >= bytes && block->bytes - bytes <= bytes / 4;
        if (!block->in_use && block->pinned == pinned && fits && (!best || block->bytes < best->bytes)) {
            best = block;
        }
    }
    return best;
}

static bool make_room(Pool *pool) {
    if (pool->count < pool->capacity) {
        return true;
    }
    const size_t capacity = 2 * pool->capacity + 64;
    Block *blocks = realloc(pool->blocks, capacity * sizeof *blocks);
    if (blocks) {
        pool->blocks = blocks;
        pool->capacity = capacity;
    }
    return blocks != NULL;
}

/* NONIUS_GPU_MEMORY_MB makes the GPU seem that small. */
static void *allocate_within_cap(Device *device, size_t bytes, bool pinned) {
    const char *given = device_is_cuda(device) && !pinned ? getenv("NONIUS_GPU_MEMORY_MB") : NULL;
    double cap_mb = 0.0;
    const bool is_over = given && number_parse(given, &cap_mb) &&
                         (double)(device->pool.usage.held_bytes + bytes) > cap_mb * 1e6;
    return is_over ? NULL : device->backend->allocate(device, bytes, pinned);
}

static Block *add_block(Device *device, size_t bytes, bool pinned) {
    Pool *pool = &device->pool;
    if (!make_room(pool)) {
        return NULL;
    }
    if (idle_bytes(pool) > MAX_IDLE_BYTES) {
        release_idle(device);
    }
    void *memory = allocate_within_cap(device, bytes, pinned);
    if (!memory && !device_failed(device)) {
        release_idle(device);
        memory = allocate_within_cap(device, bytes, pinned);
    }
    if (!memory) {
        return NULL;
    }
    pool->usage.allocations++;
    pool->usage.held_bytes += pinned ? 0 : bytes;
    pool->usage.peak_held_bytes = MAX(pool->usage.peak_held_bytes, pool->usage.held_bytes);
    pool->blocks[pool->count] = (Block){.memory = memory, .bytes = bytes, .pinned = pinned};
    return &pool->blocks[pool->count++];
}

static void *take(Device *device, size_t bytes, bool pinned) {
    if (device_failed(device)) {
        return NULL;
    }
    bytes = MAX(bytes, 1);
    Block *block = find_idle(&device->pool, bytes, pinned);
    if (!block) {
        block = add_block(device, bytes, pinned);
    }
    if (block) {
        block->in_use = true;
        expose(device, block, bytes);
        return block->memory;
    }
    if (!device_failed(device)) {
        const bool on_gpu = device_is_cuda(device);
        device->can_recover = true;
        error_set(&device->error, on_gpu ? ERROR_GPU : ERROR_FAILED,
                  "%s is out of memory: %.0f MB are in use, and %.0f MB more were needed",
                  on_gpu ? "the GPU" : "the computer", (double)device->pool.usage.held_bytes / 1e6,
                  ceil((double)bytes / 1e6));
    }
    return NULL;
}

void *device_alloc(Device *device, size_t bytes) {
    return take(device, bytes, false);
}

void *device_alloc_pinned(Device *device, size_t bytes) {
    return take(device, bytes, true);
}

void device_free(Device *device, void *memory) {
    for (size_t i = 0; memory && i < device->pool.count; i++) {
        Block *block = &device->pool.blocks[i];
        if (block->memory == memory) {
            assert(block->in_use);
            block->in_use = false;
            expose(device, block, 0);
            return;
        }
    }
    assert(!memory);
}

DeviceMemory device_memory(const Device *device) {
    return device->pool.usage;
}

void device_trim(Device *device) {
    release_idle(device);
    device->pool.usage.peak_held_bytes = device->pool.usage.held_bytes;
}

void pool_destroy(Device *device) {
    while (device->pool.count > 0) {
        release_block(device, device->pool.count - 1);
    }
    free(device->pool.blocks);
}
