/* Small integer helpers. */
#ifndef CS_BASE_NUMBER_H
#define CS_BASE_NUMBER_H

#include <stdint.h>

#define CS_LENGTH(array) (sizeof(array) / sizeof((array)[0]))

/* For the path of every call, and for loops that are specialised by their constant arguments. */
#define CS_INLINE inline __attribute__((always_inline))

enum { CS_CACHE_LINE = 64, CS_KIB = 1024, CS_MIB = 1024 * 1024 };

static inline int64_t cs_min(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t cs_max(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

/* For value >= 0 and unit > 0. */
static inline int64_t cs_divide_up(int64_t value, int64_t unit)
{
    return (value + unit - 1) / unit;
}

static inline int64_t cs_round_up(int64_t value, int64_t unit)
{
    return cs_divide_up(value, unit) * unit;
}

/* For a >= 0 and b >= 0. */
static inline int64_t cs_common_divisor(int64_t a, int64_t b)
{
    while (b && a != 1) {
        const int64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/* base + offset, where base may be MPI_BOTTOM: C allows no arithmetic on a null pointer. */
static inline char *cs_address(const void *base, int64_t offset)
{
    return (char *)((uintptr_t)base + (uintptr_t)offset);
}

#endif
