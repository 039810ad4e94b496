/* The surfels within FIELD_RADIUS of an item's nodes. Both devices hand them out in one order, with their
 * places counted from the block's first node. A list may hold some that are a little farther.
 *
 * If they do not all fit, list_near leaves `next` below LIST_END, and lists more when it is called again. */
#pragma once

#include "pointcloud/fusion/nodes.h"
#include "pointcloud/fusion/surfel.h"

/* An entry names a surfel: its run above RUN_BITS, and below them its place in that run. */
enum {
    RUN_BITS = 9,
    RUN_MASK = (1 << RUN_BITS) - 1,
    LIST_END = 8 << RUN_BITS,
};

typedef struct {
    const Surfel *surfels;
    const SurfelRun *runs; /* The block's eight, */
    const uint16_t *run_counts;
    uint32_t first_node; /* and the item's first node in it. */
} NearSource;

/* `offset` is from the first of 4 x 4 x `layers` nodes. */
PORTABLE bool is_near_layers(Vec3 offset, int layers) {
    const float half_depth = 0.5f * (float)(layers - 1);
    const float x = fabsf(offset.x - 1.5f) - 1.5f;
    const float y = fabsf(offset.y - 1.5f) - 1.5f;
    const float z = layers == 1 ? offset.z : above_zero(fabsf(offset.z - half_depth) - half_depth);
    return square(above_zero(x)) + square(above_zero(y)) + square(z) < FIELD_RADIUS * FIELD_RADIUS;
}

#ifdef __CUDACC__

/* A warp has two layers of nodes. It copies the surfels near those to shared memory, and each thread marks
 * the ones near its own node. Threads that go through their own marks all have work, where most would idle
 * in a walk through the whole list. */
enum {
    LIST_CAPACITY = 96, /* By its area, a sheet should have about 80 at most. */
};

typedef struct {
    uint32_t bits[LIST_CAPACITY / 32]; /* From the highest down. */
    uint32_t passed;                   /* The surfels before those of bits[0]. */
} NearCursor;

typedef struct {
    NearSource source;
    Surfel *shared;
    NearCursor marks;
    uint32_t next;
} NearList;

PORTABLE void start_near(NearList *list, NearSource source) {
    __shared__ Surfel shared[THREADS_PER_BLOCK / 32][LIST_CAPACITY];
    *list = {source, shared[threadIdx.x / 32]};
}

/* Returns how many. */
PORTABLE uint32_t share_near(NearList *list) {
    const NearSource source = list->source;
    const uint32_t lane = threadIdx.x % 32;
    const Vec3 corner = place_in_block(source.first_node - lane);
    const uint32_t own_count = lane < 8 ? source.run_counts[lane] : 0;
    uint32_t count = 0;
    uint32_t runs = __ballot_sync(~0U, own_count > 0 && lane >= list->next >> RUN_BITS);
    for (uint32_t begin = list->next & RUN_MASK; runs; runs &= runs - 1, begin = 0) {
        const uint32_t number = __ffs(runs) - 1;
        const SurfelRun run = source.runs[number];
        const uint32_t end = __shfl_sync(~0U, own_count, number);
        for (; begin < end; begin += 32) {
            Surfel surfel = source.surfels[run.first + MIN(begin + lane, end - 1)];
            surfel.place = vec3_add(surfel.place, run.shift);
            const bool is_near = begin + lane < end && is_near_layers(vec3_sub(surfel.place, corner), 2);
            const uint32_t near = __ballot_sync(~0U, is_near);
            if (count + __popc(near) > LIST_CAPACITY) {
                list->next = number << RUN_BITS | begin;
                return count;
            }
            if (is_near) {
                list->shared[count + __popc(near & ((1U << lane) - 1))] = surfel;
            }
            count += __popc(near);
        }
    }
    list->next = LIST_END;
    return count;
}

/* Of up to 32 surfels. */
PORTABLE uint32_t mark_near(const Surfel *surfels, int32_t count, Vec3 node) {
    uint32_t bits = 0;
    UNROLL_BY_4
    for (int32_t i = 0; i < count; i++) {
        const Vec3 offset = vec3_sub(surfels[i].place, node);
        const float beyond =
            fmaf(offset.x, offset.x,
                 fmaf(offset.y, offset.y, fmaf(offset.z, offset.z, -FIELD_RADIUS * FIELD_RADIUS)));
        bits = __funnelshift_l(float_bits(beyond), bits, 1); /* Appends its sign. */
    }
    return count > 0 ? bits << (32 - count) : 0;
}

PORTABLE void list_near(NearList *list) {
    __syncwarp();
    const int32_t count = (int32_t)share_near(list);
    __syncwarp();
    UNROLL
    for (int32_t word = 0; word < LIST_CAPACITY / 32; word++) {
        list->marks.bits[word] = mark_near(list->shared + 32 * word, MIN(count - 32 * word, 32),
                                           place_in_block(list->source.first_node));
    }
}

PORTABLE NearCursor first_near(const NearList *list) {
    return list->marks;
}

PORTABLE bool has_near(const NearList *, NearCursor *cursor) {
    UNROLL
    for (int turn = 0; turn < 2; turn++) {
        if (cursor->bits[0] == 0) {
            *cursor = {{cursor->bits[1], cursor->bits[2], 0}, cursor->passed + 32};
        }
    }
    return cursor->bits[0] != 0;
}

PORTABLE Surfel take_near(const NearList *list, NearCursor *cursor) {
    const uint32_t place = __clz(cursor->bits[0]);
    cursor->bits[0] ^= 0x80000000U >> place;
    return list->shared[cursor->passed + place];
}

PORTABLE bool any_sharing_list(bool is_so) {
    return __any_sync(~0U, is_so);
}

#else

/* An item is one layer of nodes, and each of them meets every surfel of the list. */
enum {
    LIST_CAPACITY = 256,
};

typedef uint32_t NearCursor;

typedef struct {
    NearSource source;
    uint32_t count;
    uint32_t next;
    uint16_t entries[LIST_CAPACITY];
} NearList;

PORTABLE void start_near(NearList *list, NearSource source) {
    list->source = source;
    list->next = 0;
}

PORTABLE void list_near(NearList *list) {
    const NearSource source = list->source;
    uint32_t count = 0;
    uint32_t next = list->next;
    while (next < LIST_END && count < LIST_CAPACITY) {
        const uint32_t number = next >> RUN_BITS;
        const Vec3 node = vec3_sub(place_in_block(source.first_node), source.runs[number].shift);
        const uint32_t end = (number << RUN_BITS) + source.run_counts[number];
        const Surfel *surfel = &source.surfels[source.runs[number].first + (next & RUN_MASK)];
        for (const uint32_t stop = MIN(end, next + LIST_CAPACITY - count); next < stop; next++, surfel++) {
            list->entries[count] = (uint16_t)next;
            count += is_near_layers(vec3_sub(surfel->place, node), 1);
        }
        next = next < end ? next : (number + 1) << RUN_BITS;
    }
    list->count = count;
    list->next = next;
}

PORTABLE NearCursor first_near(const NearList *list) {
    (void)list;
    return 0;
}

PORTABLE bool has_near(const NearList *list, const NearCursor *cursor) {
    return *cursor < list->count;
}

PORTABLE Surfel take_near(const NearList *list, NearCursor *cursor) {
    const uint32_t entry = list->entries[(*cursor)++];
    const SurfelRun run = list->source.runs[entry >> RUN_BITS];
    Surfel surfel = list->source.surfels[run.first + (entry & RUN_MASK)];
    surfel.place = vec3_add(surfel.place, run.shift);
    return surfel;
}

PORTABLE bool any_sharing_list(bool is_so) {
    return is_so;
}

#endif
