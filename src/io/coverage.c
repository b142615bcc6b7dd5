#include "io/coverage.h"

#include <string.h>

enum { WORD = 64 };

void cs_coverage_start(cs_coverage *coverage, int64_t from, int64_t to)
{
    if (from < to)
        memset(coverage->bits + from / WORD, 0,
               (size_t)((to - 1) / WORD - from / WORD + 1) * sizeof(uint64_t));
    *coverage = (cs_coverage){.bits = coverage->bits, .low = INT64_MAX, .twice = INT64_MAX};
}

static inline void mark_word(cs_coverage *coverage, uint64_t word, uint64_t mask)
{
    const uint64_t before = coverage->bits[word];
    coverage->bits[word] = before | mask;
    if (__builtin_expect((before & mask) != 0, 0))
        coverage->twice = cs_min(coverage->twice, (int64_t)word * WORD + __builtin_ctzll(before & mask));
}

static inline void mark_run(cs_coverage *coverage, uint64_t first, uint64_t last)
{
    uint64_t mask = UINT64_MAX << first % WORD;
    for (uint64_t word = first / WORD; word < last / WORD; word++, mask = UINT64_MAX)
        mark_word(coverage, word, mask);
    mark_word(coverage, last / WORD, mask & UINT64_MAX >> (WORD - 1 - last % WORD));
}

void cs_coverage_mark(cs_coverage *coverage, int64_t offset, int64_t width, int64_t count, int64_t stride)
{
    coverage->low = cs_min(coverage->low, offset);
    coverage->high = cs_max(coverage->high, offset + (count - 1) * stride + width);
    coverage->marked += count * width;
    for (int64_t run = 0, at = offset; run < count; run++, at += stride)
        mark_run(coverage, (uint64_t)at, (uint64_t)(at + width - 1));
}

/* The first byte from `at` on whose bit differs from those of `skipped`, or `high`. */
static int64_t skip(const cs_coverage *coverage, int64_t at, uint64_t skipped)
{
    while (at < coverage->high) {
        const uint64_t others = (coverage->bits[at / WORD] ^ skipped) >> at % WORD;
        if (others)
            return cs_min(at + __builtin_ctzll(others), coverage->high);
        at = (at / WORD + 1) * WORD;
    }
    return coverage->high;
}

int64_t cs_coverage_next_run(const cs_coverage *coverage, int64_t *start)
{
    *start = cs_max(*start, coverage->low);
    if (*start >= coverage->high)
        return 0;
    if (coverage->marked == coverage->high - coverage->low && coverage->twice == INT64_MAX)
        return coverage->high - *start;
    *start = skip(coverage, *start, 0);
    return skip(coverage, *start, UINT64_MAX) - *start;
}
