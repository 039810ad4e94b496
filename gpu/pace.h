/* What the host and a kernel of paced.h share, and the call by which a long loop lets itself be stopped. */
#pragma once

#include "base/portable.h"

typedef struct {
    uint64_t deadline_ns; /* Zero until the slice's first block sets it. */
    uint32_t is_unfinished;
    uint32_t next_block;
    uint32_t gave_up;
    uint32_t padding;
} Pace;
ASSERT_SIZE(Pace, 24);

typedef struct {
    Pace *pace; /* NULL if all blocks run at once. */
    uint64_t slice_ns;
    uint64_t patience_ns; /* With one block. */
} Pacing;
ASSERT_SIZE(Pacing, 24);

/* A block's dynamic shared memory, on a card that has a watchdog. */
typedef struct {
    uint32_t *gave_up;
    uint64_t limit_ns;
} Watch;

enum {
    WATCH_BYTES = sizeof(Watch) + 1 /* Odd, so that no other kernel has just as much. */
};

#ifdef __CUDACC__

PORTABLE uint64_t gpu_clock_ns() {
    uint64_t now_ns;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now_ns));
    return now_ns;
}

PORTABLE bool is_watched() {
    uint32_t shared_bytes;
    asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(shared_bytes));
    return shared_bytes == WATCH_BYTES;
}

extern __shared__ Watch block_watch[];

#endif

/* For each turn of a loop that one item may keep going for seconds. In a paced kernel on a card with a
 * watchdog, it ends a thread that has run too long, and the launch fails. Anywhere else it does nothing. */
PORTABLE void mind_watchdog(void) {
#ifdef __CUDACC__
    const uint32_t seldom = 0xF000; /* The count of cycles is quicker to read than the time. */
    if (is_watched() && !((uint32_t)clock() & seldom) && gpu_clock_ns() > block_watch->limit_ns) {
        *block_watch->gave_up = true;
        asm volatile("exit;");
    }
#endif
}
