/* Putting data into the program's receive buffer. */
#ifndef CS_COLL_COMMON_COPY_OUT_H
#define CS_COLL_COMMON_COPY_OUT_H

#include "call/call.h"

/* Whether what a rank receives will have left the cache before the program reads it. */
static inline bool cs_outgrows_cache(const cs_call *call)
{
    if (call->receive.bytes < 2 * (int64_t)CS_MIB || call->in_place)
        return false;
    const int64_t share = cs_max(cs_cache_bytes / cs_world.node_size, 4 * (int64_t)CS_MIB);
    /* What is read from a file passes through the cache as well. */
    const int64_t source = call->arguments->file ? call->receive.bytes : call->send.bytes;
    return source + call->receive.bytes > share;
}

/* cs_unpack, around the cache where that helps. */
static inline void cs_copy_out(const cs_call *call, const cs_block *block, int64_t offset, int64_t bytes,
                               const char *from)
{
    if (cs_block_is_dense(block) && cs_outgrows_cache(call))
        cs_copy_past_cache(cs_block_at(block, offset), from, bytes);
    else
        cs_unpack(block, offset, bytes, from);
}

/* Copies up to `limit` more bytes of the block that a rank sends to itself, of which `done` are copied.
 * Returns how many are then. */
static inline int64_t cs_copy_own_block(const cs_call *call, int64_t done, int64_t limit)
{
    const int self = call->channel->team->member;
    const cs_block *from = cs_flow_block(&call->send, self), *to = cs_flow_block(&call->receive, self);
    const int64_t bytes = cs_min(limit, to->bytes - done);
    if (bytes == 0 || (to->base == from->base && to->type == from->type))
        return to->bytes;
    if (!cs_block_is_dense(from))
        cs_block_copy(to, from, done, bytes);
    else if (!cs_block_is_dense(to) || cs_block_at(to, 0) != cs_block_at(from, 0))
        cs_copy_out(call, to, done, bytes, cs_block_at(from, done));
    return done + bytes;
}

#endif
