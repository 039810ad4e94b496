/* A hash table that numbers blocks of 4x4x4 voxels as they are claimed. The numbers differ from run to run,
 * so whatever leaves the volume goes in the order of the keys. */
#pragma once

#include "base/vector.h"
#include "gpu/atomics.h"

#define NO_BLOCK UINT32_MAX

enum {
    BLOCK_SIDE = 4,
    BLOCK_VOXELS = 64, /* Numbered x + 4 y + 16 z, as are the bits of a mask. */
    KEY_AXIS_BITS = 19,
    KEY_MIDDLE = 1 << (KEY_AXIS_BITS - 1),
    GRID_REACH =
        500000, /* In voxels from the anchor. As much again is left for the surface that fills holes. */
    MAX_SLOTS = 1 << 23,
    MAX_BLOCKS = MAX_SLOTS / 2,
};

/* A block's three indices. It is never 0, and adding a key_step gives a neighbour's. */
typedef uint64_t BlockKey;

typedef struct {
    BlockKey *slots;   /* 0 where empty. */
    uint32_t *numbers; /* By slot. */
    BlockKey *keys;    /* By number. */
    uint32_t *count;
    uint32_t capacity; /* Of each array: a power of two. */
    uint32_t unused;
} BlockTable;
ASSERT_SIZE(BlockTable, 40);

PORTABLE uint64_t key_step(int32_t x, int32_t y, int32_t z) {
    return (uint64_t)(x + y * (1LL << KEY_AXIS_BITS) + z * (1LL << 2 * KEY_AXIS_BITS));
}

/* To one of a cube's corners, which are numbered x + 2 y + 4 z. */
PORTABLE uint64_t corner_step(int32_t corner) {
    return key_step(corner & 1, corner >> 1 & 1, corner >> 2);
}

PORTABLE BlockKey block_key(int32_t x, int32_t y, int32_t z) {
    return key_step(x + KEY_MIDDLE, y + KEY_MIDDLE, z + KEY_MIDDLE);
}

PORTABLE float key_index(BlockKey key, int axis) {
    return (float)((int32_t)(key >> axis * KEY_AXIS_BITS & ((1 << KEY_AXIS_BITS) - 1)) - KEY_MIDDLE);
}

/* In voxels from the anchor. */
PORTABLE Vec3 block_corner(BlockKey key) {
    return vec3_scale(vec3(key_index(key, 0), key_index(key, 1), key_index(key, 2)), BLOCK_SIDE);
}

PORTABLE Vec3 place_in_block(uint32_t voxel) {
    return vec3((float)(int32_t)(voxel & 3), (float)(int32_t)(voxel >> 2 & 3), (float)(int32_t)(voxel >> 4));
}

PORTABLE uint32_t count_voxels(uint64_t mask) {
    return count_ones((uint32_t)mask) + count_ones((uint32_t)(mask >> 32));
}

PORTABLE uint32_t voxels_before(uint64_t mask, uint32_t voxel) {
    return count_voxels(mask & ((1ULL << voxel) - 1));
}

PORTABLE uint32_t first_voxel(uint64_t mask) {
    return (bit_length(mask & (~mask + 1)) - 1) % BLOCK_VOXELS;
}

PORTABLE uint32_t home_slot(const BlockTable *table, BlockKey key) {
    const uint64_t product = key * 0x9E3779B97F4A7C15ULL;
    return (uint32_t)(((product ^ product >> 32) * 0xBF58476D1CE4E5B9ULL) >> 32) & (table->capacity - 1);
}

/* Its number, or NO_BLOCK. Not for a kernel that also claims. */
PORTABLE uint32_t find_block(const BlockTable *table, BlockKey key) {
    for (uint32_t slot = home_slot(table, key);; slot = (slot + 1) & (table->capacity - 1)) {
        const BlockKey found = table->slots[slot];
        if (found == key || found == 0) {
            return found ? table->numbers[slot] : NO_BLOCK;
        }
    }
}

/* Its slot, or NO_BLOCK if the table is over half full: then it must grow, and the kernel run again. */
PORTABLE uint32_t claim_block(const BlockTable *table, BlockKey key) {
    uint32_t slot = home_slot(table, key);
    for (uint32_t tries = 0; tries < table->capacity; tries++, slot = (slot + 1) & (table->capacity - 1)) {
        BlockKey found = atomic_read64(&table->slots[slot]);
        if (found != key && atomic_read(table->count) > table->capacity / 2) {
            break;
        }
        found = found ? found : atomic_swap_if64(&table->slots[slot], 0, key);
        if (found == 0) {
            const uint32_t number = atomic_add(table->count, 1);
            table->numbers[slot] = number;
            table->keys[number] = key;
        }
        if (found == 0 || found == key) {
            return slot;
        }
    }
    return NO_BLOCK;
}

/* For the blocks of `table.keys`, in a table that is otherwise empty. */
PORTABLE void rehash_block(const BlockTable *table, uint32_t number) {
    const BlockKey key = table->keys[number];
    uint32_t slot = home_slot(table, key);
    while (atomic_swap_if64(&table->slots[slot], 0, key) != 0) {
        slot = (slot + 1) & (table->capacity - 1);
    }
    table->numbers[slot] = number;
}

typedef struct {
    BlockKey *keys;
    uint32_t *numbers;
} OrderArgs;
ASSERT_SIZE(OrderArgs, 16);

PORTABLE void number_block(const OrderArgs *args, uint32_t number) {
    args->numbers[number] = number;
}
