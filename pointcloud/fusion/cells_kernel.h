/* Adding a view: its points mark their cells, the sums move apart to make room, and the points are added. */
#pragma once

#include "pointcloud/color.h"
#include "pointcloud/fusion/cell_sums.h"

enum {
    USUAL_WEIGHT = 256,
    MAX_WEIGHT = 16383, /* Eight times as precise as usual. A sigma below that is not believed. */
    LONGEST_RUN = 16,
    CELL_BITS = 9, /* Facing and voxel. */
};

#define NO_CELL UINT32_MAX

typedef struct {
    BlockTable table;
    const Vec3 *positions, *normals;
    const float *sigmas;
    const Color *colors;
    uint32_t *cells; /* By point: its block's slot above CELL_BITS, or NO_CELL. */
    uint64_t *marks; /* By slot and facing; zeroed. */
    uint32_t *off_grid;
    const CellBlock *old_layout;
    const CellSums *old_sums;
    CellBlock *layout;
    CellSums *sums;
    uint32_t *cell_count;
    Mat3 rotation;
    Vec3 pivot, shift; /* The anchor as the view stores it, and what float32 rounded off that, in voxels. */
    float voxels_per_unit, usual_sigma;
    uint32_t old_block_count, point_count;
    uint32_t unused;
} CellArgs;
ASSERT_SIZE(CellArgs, 216);

PORTABLE Vec3 place_in_grid(const CellArgs *args, uint32_t i) {
    const Vec3 turned = mat3_apply(args->rotation, vec3_sub(args->positions[i], args->pivot));
    return vec3_add(vec3_scale(turned, args->voxels_per_unit), args->shift);
}

PORTABLE uint32_t facing_of(Vec3 normal) {
    const float x = fabsf(normal.x);
    const float y = fabsf(normal.y);
    const float z = fabsf(normal.z);
    return x >= y && x >= z ? (normal.x < 0.0f) : y >= z ? 2U + (normal.y < 0.0f) : 4U + (normal.z < 0.0f);
}

/* The block of the point before, which is usually this point's too. */
typedef struct {
    BlockKey key;
    uint32_t slot;
} RecentBlock;

PORTABLE uint32_t mark_cell(const CellArgs *args, uint32_t i, RecentBlock *recent) {
    const Vec3 place = place_in_grid(args, i);
    const Vec3 normal = mat3_apply(args->rotation, args->normals[i]);
    const float length2 = vec3_dot(normal, normal);
    if (!(length2 > 1e-20f && length2 < 1e20f)) {
        return NO_CELL;
    }
    if (!(fabsf(place.x) < GRID_REACH && fabsf(place.y) < GRID_REACH && fabsf(place.z) < GRID_REACH)) {
        if (vec3_is_finite(args->positions[i])) {
            atomic_add(args->off_grid, 1);
        }
        return NO_CELL;
    }
    const int32_t x = (int32_t)floorf(place.x);
    const int32_t y = (int32_t)floorf(place.y);
    const int32_t z = (int32_t)floorf(place.z);
    const BlockKey key = block_key(x >> 2, y >> 2, z >> 2);
    if (key != recent->key) {
        recent->key = key;
        recent->slot = claim_block(&args->table, key);
    }
    if (recent->slot == NO_BLOCK) {
        return NO_CELL;
    }
    const uint32_t facing = facing_of(normal);
    const uint32_t voxel = (uint32_t)((x & 3) + 4 * (y & 3) + 16 * (z & 3));
    uint64_t *mask = &args->marks[(size_t)recent->slot * FACINGS + facing];
    if (!(atomic_read64(mask) >> voxel & 1)) {
        atomic_or64(mask, 1ULL << voxel);
    }
    return recent->slot << CELL_BITS | facing * BLOCK_VOXELS | voxel;
}

PORTABLE void mark_points(const CellArgs *args, uint32_t begin, uint32_t end) {
    RecentBlock recent = {0, NO_BLOCK};
    for (uint32_t i = begin; i < end; i++) {
        args->cells[i] = mark_cell(args, i, &recent);
    }
}

PORTABLE void mark_point(const CellArgs *args, uint32_t i) {
    mark_points(args, i, i + 1);
}

PORTABLE void lay_out_block(const CellArgs *args, uint32_t slot) {
    if (!args->table.slots[slot]) {
        return;
    }
    const uint32_t number = args->table.numbers[slot];
    CellBlock *block = &args->layout[number];
    uint32_t count = 0;
    for (int facing = 0; facing < FACINGS; facing++) {
        const uint64_t old = number < args->old_block_count ? args->old_layout[number].masks[facing] : 0;
        block->masks[facing] = old | args->marks[(size_t)slot * FACINGS + facing];
        count += count_voxels(block->masks[facing]);
    }
    block->count = count;
    block->first = atomic_reserve(args->cell_count, count);
}

/* Into sums that are zeroed. */
PORTABLE void move_cells(const CellArgs *args, uint32_t item) {
    const CellBlock *old = &args->old_layout[item / BLOCK_ROWS];
    const CellBlock *block = &args->layout[item / BLOCK_ROWS];
    uint32_t from = old->first;
    uint32_t to = block->first;
    for (int facing = 0; facing < FACINGS; facing++) {
        const uint64_t old_mask = old->masks[facing];
        const uint64_t mask = block->masks[facing];
        for (uint64_t rest = old_mask & row_mask(item); rest; rest &= rest - 1) {
            const uint32_t voxel = first_voxel(rest);
            args->sums[to + voxels_before(mask, voxel)] =
                args->old_sums[from + voxels_before(old_mask, voxel)];
        }
        from += count_voxels(old_mask);
        to += count_voxels(mask);
    }
}

PORTABLE int64_t point_weight(const CellArgs *args, uint32_t i) {
    const float sigma = args->sigmas ? args->sigmas[i] : 0.0f;
    if (!(sigma > 0.0f)) {
        return USUAL_WEIGHT;
    }
    const float weight = USUAL_WEIGHT * square(args->usual_sigma / sigma);
    return (int32_t)round_small(CLAMP(weight, 1.0f, (float)MAX_WEIGHT));
}

PORTABLE uint64_t weighted(int64_t weight, float steps) {
    return (uint64_t)(weight * (int32_t)round_small(steps));
}

PORTABLE void sum_point(const CellArgs *args, uint32_t i, CellSums *sums) {
    const Vec3 place = place_in_grid(args, i);
    const Vec3 normal = vec3_normalized(mat3_apply(args->rotation, args->normals[i]));
    const int64_t weight = point_weight(args, i);
    sums->weight_count += (uint64_t)weight + (1ULL << WEIGHT_BITS);
    sums->offset[0] += weighted(weight, (place.x - floorf(place.x)) * OFFSET_STEPS);
    sums->offset[1] += weighted(weight, (place.y - floorf(place.y)) * OFFSET_STEPS);
    sums->offset[2] += weighted(weight, (place.z - floorf(place.z)) * OFFSET_STEPS);
    sums->normal[0] += weighted(weight, normal.x * NORMAL_STEPS);
    sums->normal[1] += weighted(weight, normal.y * NORMAL_STEPS);
    sums->normal[2] += weighted(weight, normal.z * NORMAL_STEPS);
    if (args->colors) {
        const Color color = args->colors[i];
        sums->red_green += color.red | (uint64_t)color.green << 32;
        sums->blue_count += color.blue | 1ULL << 32;
    }
}

PORTABLE CellSums *sums_of_cell(const CellArgs *args, uint32_t cell) {
    const CellBlock *block = &args->layout[args->table.numbers[cell >> CELL_BITS]];
    const uint32_t facing = cell % (1 << CELL_BITS) / BLOCK_VOXELS;
    uint32_t index = block->first + voxels_before(block->masks[facing], cell % BLOCK_VOXELS);
    for (uint32_t earlier = 0; earlier < facing; earlier++) {
        index += count_voxels(block->masks[earlier]);
    }
    return &args->sums[index];
}

/* Adds points that share a cell. */
PORTABLE void add_run(const CellArgs *args, uint32_t begin, uint32_t end, CellSums *sums) {
#ifdef __CUDACC__
    CellSums own = {};
    for (uint32_t i = begin; i < end; i++) {
        sum_point(args, i, &own);
    }
    atomic_add64(&sums->weight_count, own.weight_count);
    for (int axis = 0; axis < 3; axis++) {
        atomic_add64(&sums->offset[axis], own.offset[axis]);
        atomic_add64(&sums->normal[axis], own.normal[axis]);
    }
    if (args->colors) {
        atomic_add64(&sums->red_green, own.red_green);
        atomic_add64(&sums->blue_count, own.blue_count);
    }
#else
    while (__atomic_exchange_n(&sums->lock, 1, __ATOMIC_ACQUIRE)) {
    }
    for (uint32_t i = begin; i < end; i++) {
        sum_point(args, i, sums);
    }
    __atomic_store_n(&sums->lock, 0, __ATOMIC_RELEASE);
#endif
}

/* The first point of a run adds all of it. */
PORTABLE void add_point(const CellArgs *args, uint32_t i) {
    const uint32_t cell = args->cells[i];
    if (cell == NO_CELL || (i % LONGEST_RUN && args->cells[i - 1] == cell)) {
        return;
    }
    uint32_t end = i + 1;
    while (end % LONGEST_RUN && end < args->point_count && args->cells[end] == cell) {
        end++;
    }
    add_run(args, i, end, sums_of_cell(args, cell));
}
