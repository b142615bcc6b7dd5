/* Which bytes of a window of the file somebody has asked for: a bit for each. It shows the holes that a write
 * must leave alone, and the bytes that two ranks write.
 */
#ifndef CS_IO_COVERAGE_H
#define CS_IO_COVERAGE_H

#include "base/number.h"

typedef struct {
    uint64_t *bits;
    int64_t low, high; /* low >= high while nothing is marked */
    int64_t marked;
    int64_t twice; /* the lowest byte that was marked twice, or INT64_MAX */
} cs_coverage;

static inline int64_t cs_coverage_room(int64_t window_bytes)
{
    return cs_round_up(window_bytes / 8 + 16, CS_CACHE_LINE);
}

/* Empties it for marks within bytes [from, to). Its `bits` have cs_coverage_room bytes, in any state. */
void cs_coverage_start(cs_coverage *coverage, int64_t from, int64_t to);

/* `count` runs of `width` bytes, `stride` apart. */
void cs_coverage_mark(cs_coverage *coverage, int64_t offset, int64_t width, int64_t count, int64_t stride);

/* The first run of marked bytes from *start on: moves *start to it and returns its length, or 0 where there
 * is none. */
int64_t cs_coverage_next_run(const cs_coverage *coverage, int64_t *start);

#endif
