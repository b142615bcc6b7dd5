/* Which bytes of a window of the file somebody has asked for: a bit for each. It shows the holes that a write
 * must leave alone, and the bytes that two ranks write.
 */
#ifndef CS_IO_TWO_PHASE_COVERAGE_H
#define CS_IO_TWO_PHASE_COVERAGE_H

#include "base/number.h"

enum { CS_COVERAGE_WORD = 64 };

typedef struct {
    uint64_t *bits;
    int64_t low, high; /* low >= high while nothing is marked */
    int64_t marked;
    int64_t twice; /* the lowest byte that was marked twice, or INT64_MAX */
} cs_coverage;

static inline int64_t cs_coverage_bytes(int64_t window_bytes)
{
    return cs_round_up(window_bytes / 8 + 16, CS_CACHE_LINE);
}

/* Empties it for marks within bytes [from, to). Its `bits` have cs_coverage_bytes bytes, in any state. */
void cs_coverage_start(cs_coverage *coverage, int64_t from, int64_t to);

/* `count` runs of `width` bytes, `stride` apart. */
void cs_coverage_mark(cs_coverage *coverage, int64_t offset, int64_t width, int64_t count, int64_t stride);

/* Sets bits, and leaves the bounds and the count to the caller. */
static inline void cs_coverage_mark_word(cs_coverage *coverage, uint64_t word, uint64_t mask)
{
    const uint64_t before = coverage->bits[word];
    coverage->bits[word] = before | mask;
    if (__builtin_expect((before & mask) != 0, 0))
        coverage->twice =
            cs_min(coverage->twice, (int64_t)word * CS_COVERAGE_WORD + __builtin_ctzll(before & mask));
}

/* One run of at most a word's bytes, with no branch on where it lies. */
static inline void cs_coverage_mark_short(cs_coverage *coverage, int64_t offset, int64_t width)
{
    const uint64_t ones = UINT64_MAX >> (CS_COVERAGE_WORD - width),
                   word = (uint64_t)offset / CS_COVERAGE_WORD, shift = (uint64_t)offset % CS_COVERAGE_WORD;
    coverage->low = cs_min(coverage->low, offset);
    coverage->high = cs_max(coverage->high, offset + width);
    coverage->marked += width;
    cs_coverage_mark_word(coverage, word, ones << shift);
    cs_coverage_mark_word(coverage, word + 1, ones >> 1 >> (CS_COVERAGE_WORD - 1 - shift));
}

/* The first run of marked bytes from *start on: moves *start to it and returns its length, or 0 where there
 * is none. */
int64_t cs_coverage_next_run(const cs_coverage *coverage, int64_t *start);

#endif
