/* Packing into shared memory, for another rank to read. */
#ifndef CS_COLL_FILL_H
#define CS_COLL_FILL_H

#include "call/call.h"

/* A shorter fill is over before a store around the cache has landed. */
enum { CS_LONG_FILL = 6 * CS_KIB };

typedef struct {
    cs_workspace *workspace; /* NULL for a short one */
    char *to;
    char *room; /* where the caller puts the data */
    int64_t bytes;
    uint64_t started; /* cs_ticks(), or 0 where it is not timed */
} cs_filling;

/* Around the making of at most CS_BOUNCE_BYTES that are meant for `to`. */
cs_filling cs_filling_begin(cs_workspace *workspace, char *to, int64_t bytes);
void cs_filling_end(const cs_filling *filling);

void cs_fill_long(cs_workspace *workspace, const cs_block *block, int64_t offset, int64_t bytes, char *to);

/* cs_pack, in the workspace's habit. */
static inline void cs_fill(cs_workspace *workspace, const cs_block *block, int64_t offset, int64_t bytes,
                           char *to)
{
    if (bytes < CS_LONG_FILL)
        cs_pack(block, offset, bytes, to);
    else
        cs_fill_long(workspace, block, offset, bytes, to);
}

#endif
