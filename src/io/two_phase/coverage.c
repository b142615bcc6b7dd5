#include "io/two_phase/coverage.h"

#include <string.h>

enum { WORD = CS_COVERAGE_WORD, LONGEST_PERIOD = 128, WORTH_A_PERIOD = 4 * WORD };

void cs_coverage_start(cs_coverage *coverage, int64_t from, int64_t to)
{
    if (from < to)
        memset(coverage->bits + from / WORD, 0,
               (size_t)((to - 1) / WORD - from / WORD + 1) * sizeof(uint64_t));
    *coverage = (cs_coverage){.bits = coverage->bits, .low = INT64_MAX, .twice = INT64_MAX};
}

static inline void mark_run(cs_coverage *coverage, uint64_t first, uint64_t last)
{
    uint64_t mask = UINT64_MAX << first % WORD;
    for (uint64_t word = first / WORD; word < last / WORD; word++, mask = UINT64_MAX)
        cs_coverage_mark_word(coverage, word, mask);
    cs_coverage_mark_word(coverage, last / WORD, mask & UINT64_MAX >> (WORD - 1 - last % WORD));
}

/* The part of [from, to) that lies within [low, high). */
static void mark_between(cs_coverage *coverage, int64_t from, int64_t to, int64_t low, int64_t high)
{
    if (cs_max(from, low) < cs_min(to, high))
        mark_run(coverage, (uint64_t)cs_max(from, low), (uint64_t)cs_min(to, high) - 1);
}

static void mark_runs(cs_coverage *coverage, int64_t offset, int64_t width, int64_t count, int64_t stride)
{
    for (int64_t run = 0, at = offset; run < count; run++, at += stride)
        mark_run(coverage, (uint64_t)at, (uint64_t)(at + width - 1));
}

/* The words that lie within a long strip repeat, so one period is worked out and laid over all. */
static void mark_periods(cs_coverage *coverage, int64_t offset, int64_t width, int64_t count, int64_t stride)
{
    const int64_t period = stride / cs_min(WORD, stride & -stride),
                  end = offset + (count - 1) * stride + width;
    const int64_t first = cs_divide_up(offset, WORD), last = end / WORD;
    uint64_t words[LONGEST_PERIOD];
    memset(words, 0, (size_t)period * sizeof *words);
    cs_coverage pattern = {.bits = words};
    for (int64_t at = offset - first * WORD; at < period * WORD; at += stride)
        mark_between(&pattern, at, at + width, 0, period * WORD);
    for (int64_t at = offset; at < first * WORD; at += stride)
        mark_between(coverage, at, at + width, 0, first * WORD);
    for (int64_t at = end - width; at + width > last * WORD; at -= stride)
        mark_between(coverage, at, at + width, last * WORD, end);
    for (int64_t word = first, phase = 0; word < last; word++, phase = phase + 1 < period ? phase + 1 : 0)
        cs_coverage_mark_word(coverage, (uint64_t)word, words[phase]);
}

void cs_coverage_mark(cs_coverage *coverage, int64_t offset, int64_t width, int64_t count, int64_t stride)
{
    coverage->low = cs_min(coverage->low, offset);
    coverage->high = cs_max(coverage->high, offset + (count - 1) * stride + width);
    coverage->marked += count * width;
    if (count >= WORTH_A_PERIOD && width <= stride && stride <= LONGEST_PERIOD)
        mark_periods(coverage, offset, width, count, stride);
    else
        mark_runs(coverage, offset, width, count, stride);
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
