#include "gpu/sort_lists.h"

#include "gpu/kernel.h"
#include "gpu/sort.h"
#include "gpu/sort_lists_kernel.h"

enum {
    MAX_RANKED_VALUES = 128, /* Up to here, comparing every pair in vectors is quicker than a radix sort. */
    MIN_MARKED_VALUES = 48,  /* Shorter lists are left to ranking; the break-even was not measured. */
    MARK_WORDS = 4096,
    RANK_LANES = 16,
    DIGIT_BITS = 6, /* Few counters, since each list clears and sums its own. */
    DIGITS = 1 << DIGIT_BITS,
};

typedef struct {
    uint32_t *values;
    uint32_t *spare;
    const uint32_t *starts;
} ListArgs;

/* A value's place is the number of those below it. Equal ones leave gaps after them, which they then fill. */
PORTABLE void sort_by_rank(uint32_t *values, uint32_t count) {
    int32_t keys[MAX_RANKED_VALUES] = {0}; /* Vectors compare signed numbers. */
    for (uint32_t i = 0; i < count; i++) {
        keys[i] = (int32_t)(values[i] ^ 0x80000000U);
        values[i] = 0;
    }
    for (size_t first = 0; first < count; first += RANK_LANES) {
        uint32_t ranks[RANK_LANES] = {0};
        for (uint32_t i = 0; i < count; i++) {
            FOR_FEW_LANES (lane, RANK_LANES) {
                ranks[lane] += keys[i] < keys[first + lane];
            }
        }
        for (uint32_t lane = 0; lane < MIN(count - first, RANK_LANES); lane++) {
            values[ranks[lane]] = (uint32_t)keys[first + lane] ^ 0x80000000U;
        }
    }
    for (uint32_t i = 1; i < count; i++) {
        values[i] = MAX(values[i], values[i - 1]);
    }
}

PORTABLE void sort_by_digits(uint32_t *values, uint32_t *spare, uint32_t count) {
    uint32_t used_bits = 0;
    for (uint32_t i = 0; i < count; i++) {
        used_bits |= values[i];
    }
    for (uint32_t shift = 0; (uint64_t)used_bits >> shift; shift += DIGIT_BITS) {
        memcpy(spare, values, count * sizeof *spare);
        uint32_t places[DIGITS + 1] = {0};
        for (uint32_t i = 0; i < count; i++) {
            places[(spare[i] >> shift) % DIGITS + 1]++;
        }
        for (uint32_t digit = 1; digit < DIGITS; digit++) {
            places[digit] += places[digit - 1];
        }
        for (uint32_t i = 0; i < count; i++) {
            values[places[(spare[i] >> shift) % DIGITS]++] = spare[i];
        }
    }
}

/* A bit for each value above the least of a list. All clear between lists. */
typedef struct {
    uint64_t words[MARK_WORDS];
    uint8_t used[MARK_WORDS]; /* 1 for each word that has any. */
} Marks;

/* For distinct values that lie close together, as the neighbours in a scan do. False for any others. */
PORTABLE bool sort_by_marks(uint32_t *values, uint32_t *spare, uint32_t count, Marks *marks) {
    uint32_t least = UINT32_MAX;
    uint32_t most = 0;
    for (uint32_t i = 0; i < count; i++) {
        least = MIN(least, values[i]);
        most = MAX(most, values[i]);
    }
    if (most - least >= 64 * MARK_WORDS) {
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t word = (values[i] - least) / 64;
        marks->words[word] |= 1ULL << (values[i] - least) % 64;
        marks->used[word] = 1;
    }
    uint32_t found = 0;
    for (uint32_t first = 0; first <= (most - least) / 64; first += 8) {
        uint64_t used;
        memcpy(&used, &marks->used[first], sizeof used);
        memset(&marks->used[first], 0, sizeof used);
        for (; used; used &= used - 1) {
            const uint32_t word = first + (uint32_t)__builtin_ctzll(used) / 8;
            for (uint64_t bits = marks->words[word]; bits; bits &= bits - 1) {
                spare[found++] = least + 64 * word + (uint32_t)__builtin_ctzll(bits);
            }
            marks->words[word] = 0;
        }
    }
    if (found == count) {
        memcpy(values, spare, count * sizeof *values);
    }
    return found == count;
}

/* All lists of a span use the spare room of its first, which stays in cache. */
PORTABLE void sort_span(const ListArgs *args, uint32_t begin, uint32_t end) {
    Marks marks = {0};
    uint32_t *spare = args->spare + args->starts[begin];
    for (uint32_t list = begin; list < end; list++) {
        uint32_t *values = args->values + args->starts[list];
        const uint32_t count = args->starts[list + 1] - args->starts[list];
        if (count >= MIN_MARKED_VALUES && sort_by_marks(values, spare, count, &marks)) {
            continue;
        }
        if (count <= MAX_RANKED_VALUES) {
            sort_by_rank(values, count);
        } else {
            sort_by_digits(values, spare, count);
        }
    }
}

SPAN_KERNEL(sort_lists, sort_on_cpu, ListArgs, sort_span)
GPU_KERNEL(sort_lists, key_by_list, ListKeyArgs)

void sort_lists(Device *device, uint32_t *values, uint32_t value_count, const uint32_t *starts,
                uint32_t list_count) {
    if (device_is_cuda(device)) {
        const ListKeyArgs args = {values, starts, device_alloc(device, value_count * sizeof(uint64_t)),
                                  list_count};
        LAUNCH(key_by_list, device, value_count, &args);
        sort_pairs64(device, args.keys, values, value_count, 32 + bit_length(list_count));
        device_free(device, args.keys);
    } else {
        const ListArgs args = {values, device_alloc(device, value_count * sizeof *values), starts};
        LAUNCH(sort_on_cpu, device, list_count, &args);
        device_free(device, args.spare);
    }
}
