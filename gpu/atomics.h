/* Relaxed atomic operations for kernel bodies. Those that change memory return the value before. */
#pragma once

#include "base/portable.h"

#ifdef __CUDACC__

PORTABLE uint32_t atomic_read(const uint32_t *address) {
    return *(const volatile uint32_t *)address;
}

PORTABLE void atomic_write(uint32_t *address, uint32_t value) {
    *(volatile uint32_t *)address = value;
}

PORTABLE uint32_t atomic_add(uint32_t *address, uint32_t value) {
    return atomicAdd(address, value);
}

/* For an address that most threads add to: a warp whose threads agree on it adds once. */
PORTABLE void atomic_add_together(uint32_t *address, uint32_t value) {
    const uint32_t peers = __match_any_sync(__activemask(), (unsigned long long)address);
    uint32_t sum = 0;
    for (uint32_t rest = peers; rest; rest &= rest - 1) {
        sum += __shfl_sync(peers, value, __ffs(rest) - 1);
    }
    if (threadIdx.x % 32 == __ffs(peers) - 1) {
        atomicAdd(address, sum);
    }
}

/* atomic_add on one counter that all threads share. A warp adds once. */
PORTABLE uint32_t atomic_reserve(uint32_t *counter, uint32_t count) {
    const uint32_t peers = __activemask();
    const uint32_t lane = threadIdx.x % 32;
    uint32_t before = 0;
    uint32_t sum = 0;
    for (uint32_t rest = peers; rest; rest &= rest - 1) {
        before = __ffs(rest) - 1 == lane ? sum : before;
        sum += __shfl_sync(peers, count, __ffs(rest) - 1);
    }
    const uint32_t leader = __ffs(peers) - 1;
    return __shfl_sync(peers, lane == leader ? atomicAdd(counter, sum) : 0, leader) + before;
}

PORTABLE uint32_t atomic_or(uint32_t *address, uint32_t value) {
    return atomicOr(address, value);
}

PORTABLE uint32_t atomic_swap_if(uint32_t *address, uint32_t expected, uint32_t value) {
    return atomicCAS(address, expected, value);
}

PORTABLE uint32_t atomic_min(uint32_t *address, uint32_t value) {
    return atomicMin(address, value);
}

PORTABLE uint32_t atomic_max(uint32_t *address, uint32_t value) {
    return atomicMax(address, value);
}

PORTABLE uint64_t atomic_read64(const uint64_t *address) {
    return *(const volatile uint64_t *)address;
}

PORTABLE uint64_t atomic_add64(uint64_t *address, uint64_t value) {
    return atomicAdd((unsigned long long *)address, value);
}

PORTABLE uint64_t atomic_min64(uint64_t *address, uint64_t value) {
    return atomicMin((unsigned long long *)address, value);
}

PORTABLE uint64_t atomic_or64(uint64_t *address, uint64_t value) {
    return atomicOr((unsigned long long *)address, value);
}

PORTABLE uint64_t atomic_swap_if64(uint64_t *address, uint64_t expected, uint64_t value) {
    return atomicCAS((unsigned long long *)address, expected, value);
}

#else

PORTABLE uint32_t atomic_read(const uint32_t *address) {
    return __atomic_load_n(address, __ATOMIC_RELAXED);
}

PORTABLE void atomic_write(uint32_t *address, uint32_t value) {
    __atomic_store_n(address, value, __ATOMIC_RELAXED);
}

PORTABLE uint32_t atomic_add(uint32_t *address, uint32_t value) {
    return __atomic_fetch_add(address, value, __ATOMIC_RELAXED);
}

PORTABLE void atomic_add_together(uint32_t *address, uint32_t value) {
    atomic_add(address, value);
}

PORTABLE uint32_t atomic_reserve(uint32_t *counter, uint32_t count) {
    return atomic_add(counter, count);
}

PORTABLE uint32_t atomic_or(uint32_t *address, uint32_t value) {
    return __atomic_fetch_or(address, value, __ATOMIC_RELAXED);
}

PORTABLE uint32_t atomic_swap_if(uint32_t *address, uint32_t expected, uint32_t value) {
    __atomic_compare_exchange_n(address, &expected, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    return expected;
}

PORTABLE uint32_t atomic_min(uint32_t *address, uint32_t value) {
    uint32_t seen = atomic_read(address);
    while (value < seen && atomic_swap_if(address, seen, value) != seen) {
        seen = atomic_read(address);
    }
    return seen;
}

PORTABLE uint32_t atomic_max(uint32_t *address, uint32_t value) {
    uint32_t seen = atomic_read(address);
    while (value > seen && atomic_swap_if(address, seen, value) != seen) {
        seen = atomic_read(address);
    }
    return seen;
}

PORTABLE uint64_t atomic_read64(const uint64_t *address) {
    return __atomic_load_n(address, __ATOMIC_RELAXED);
}

PORTABLE uint64_t atomic_add64(uint64_t *address, uint64_t value) {
    return __atomic_fetch_add(address, value, __ATOMIC_RELAXED);
}

PORTABLE uint64_t atomic_or64(uint64_t *address, uint64_t value) {
    return __atomic_fetch_or(address, value, __ATOMIC_RELAXED);
}

PORTABLE uint64_t atomic_swap_if64(uint64_t *address, uint64_t expected, uint64_t value) {
    __atomic_compare_exchange_n(address, &expected, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    return expected;
}

PORTABLE uint64_t atomic_min64(uint64_t *address, uint64_t value) {
    uint64_t seen = atomic_read64(address);
    while (value < seen && atomic_swap_if64(address, seen, value) != seen) {
        seen = atomic_read64(address);
    }
    return seen;
}

#endif
