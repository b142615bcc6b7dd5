/* What an algorithm is. To add one: write its file, give it a row in table.c and a line in src/local.am. */
#ifndef CS_COLL_ALGORITHM_H
#define CS_COLL_ALGORITHM_H

#include "call/call.h"

enum {
    CS_SERVES_EXCHANGES = 1 << CS_TUNE_ALLTOALL | 1 << CS_TUNE_ALLTOALLV | 1 << CS_TUNE_ALLTOALLW,
    CS_SERVES_SCATTERS = 1 << CS_TUNE_SCATTER | 1 << CS_TUNE_SCATTERV,
    CS_SERVES_REDUCTIONS = 1 << CS_TUNE_REDUCE_SCATTER | 1 << CS_TUNE_REDUCE_SCATTER_BLOCK,
};

typedef struct {
    cs_offer offer;
    /* Envelope flags under which it cannot serve, besides those that leave every call to the library. */
    uint32_t barred_by;
    /* Before the opening, if a rule may choose it: takes its memory, and raises in call->own.flags what this
     * rank cannot serve. Local, and it changes nothing of the program's. */
    void (*prepare)(cs_call *call);
    /* Moves the data of a call that all members have agreed on. It cannot fail. */
    void (*run)(const cs_call *call, const int64_t *parameters);
} cs_algorithm;

/* Copies up to `limit` more bytes of the block that a rank sends to itself, of which `done` are copied.
 * Returns how many are then. */
static inline int64_t cs_copy_own_block(const cs_call *call, int64_t done, int64_t limit)
{
    const int self = call->channel->team->member;
    const cs_block *from = cs_flow_block(&call->send, self), *to = cs_flow_block(&call->receive, self);
    const int64_t bytes = cs_min(limit, to->bytes - done);
    if (bytes == 0 || (to->base == from->base && to->type == from->type))
        return to->bytes;
    if (cs_block_is_dense(to) && cs_block_is_dense(from))
        memmove(cs_block_at(to, done), cs_block_at(from, done), (size_t)bytes);
    else
        cs_block_copy(to, from, done, bytes);
    return done + bytes;
}

#endif
