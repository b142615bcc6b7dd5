/* The numbers of ranks at which schedules are verified, and what the tests of schedules share. */
#ifndef SCHEDULE_SIZES_H
#define SCHEDULE_SIZES_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

enum { MOST_RANKS = 4096 };

/* Every size to 130, then some larger ones, then 0. */
static inline int next_size(int size)
{
    return size < 130    ? size + 1
           : size < 257  ? 257
           : size < 1000 ? 1000
           : size < 3001 ? 3001
           : size < 4096 ? 4096
                         : 0;
}

#define FOR_EACH_SIZE for (int size = 1; size; size = next_size(size))

static inline _Noreturn void fail_at(int size, const char *condition)
{
    fail_msg("%d ranks: %s", size, condition);
    abort();
}

/* Cheaper than cmocka's own, and it names the size. */
#define REQUIRE(condition) ((condition) ? (void)0 : fail_at(size, #condition))

static inline void *zeroed(int64_t count, size_t bytes)
{
    void *memory = calloc((size_t)count + 1, bytes);
    if (!memory)
        abort();
    return memory;
}

/* ceil(log size), to that base. */
static inline int logarithm(int size, int base)
{
    int exponent = 0;
    for (int rest = size - 1; rest > 0; rest /= base)
        exponent++;
    return exponent;
}

#endif
