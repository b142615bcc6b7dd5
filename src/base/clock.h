/* Two clocks: seconds for deadlines, and ticks, which are cheap enough to read thrice in every call. */
#ifndef CS_BASE_CLOCK_H
#define CS_BASE_CLOCK_H

#include <stdint.h>

/* CLOCK_MONOTONIC. */
double cs_seconds(void);

/* The processor's constant-rate counter. Its unit is found by reading both clocks at two moments. */
static inline uint64_t cs_ticks(void)
{
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
    uint64_t ticks;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
#else
    return (uint64_t)(cs_seconds() * 1e9);
#endif
}

#endif
