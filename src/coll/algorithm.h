/* What an algorithm is. To add one: write its file, give it a row in table.c and a line in src/local.am. */
#ifndef CS_COLL_ALGORITHM_H
#define CS_COLL_ALGORITHM_H

#include "call/call.h"
#include "coll/model.h"

enum {
    CS_SERVES_EXCHANGES = 1 << CS_TUNE_ALLTOALL | 1 << CS_TUNE_ALLTOALLV | 1 << CS_TUNE_ALLTOALLW,
    CS_SERVES_SCATTERS = 1 << CS_TUNE_SCATTER | 1 << CS_TUNE_SCATTERV,
    CS_SERVES_FILES = 1 << CS_TUNE_FILE_READ | 1 << CS_TUNE_FILE_WRITE,
    CS_SERVES_REDUCTIONS = 1 << CS_TUNE_REDUCE_SCATTER | 1 << CS_TUNE_REDUCE_SCATTER_BLOCK,
};

typedef struct {
    cs_offer offer;
    /* Envelope flags under which it cannot serve, besides those that leave every call to the library. */
    uint32_t barred_by;
    /* Flags under which it can serve, but `auto` prefers a later row that can. */
    uint32_t avoided_under;
    /* Before the opening, if a rule may choose it: takes its memory, and raises in call->own.flags what this
     * rank cannot serve. Local, and it reads none of the program's data: a call that repeats its arguments is
     * not prepared again. */
    void (*prepare)(cs_call *call);
    /* Optional. Why it cannot serve such a call, in static words; or NULL where it can. */
    const char *(*refusal)(const cs_case *given);
    /* Moves the data of a call that all members have agreed on. It cannot fail. */
    void (*run)(const cs_call *call, const int64_t *parameters);
    /* What the model says that it takes with its preset parameters. Rows without one come first for `auto`.
     */
    double (*cost)(const cs_case *given);
} cs_algorithm;

/* The call as the agreed envelope shows it, or as this rank's own does. */
static inline cs_case cs_case_of(const cs_call *call, const cs_envelope *envelope)
{
    const cs_channel *channel = call->channel;
    return (cs_case){.tunable = call->shape->tunable,
                     .ranks = channel->team->size,
                     .cells = channel->contacts ? channel->roster.cells : channel->team->size,
                     .widest = channel->contacts ? channel->roster.widest : 1,
                     .two_groups = cs_team_is_inter(channel->team),
                     .largest = envelope->largest,
                     .element = call->vector.bytes ? call->vector.type->size : 0,
                     .flags = envelope->flags};
}

static inline bool cs_algorithm_can_serve(const cs_algorithm *algorithm, const cs_case *given)
{
    return (algorithm->offer.serves >> given->tunable & 1) && !(given->flags & algorithm->barred_by) &&
           !(algorithm->refusal && algorithm->refusal(given));
}

static inline const char *cs_refuse_two_groups(const cs_case *given)
{
    return given->two_groups ? "the call is on an intercommunicator" : NULL;
}

/* Whether what a rank receives will have left the cache before the program reads it. */
static inline bool cs_outgrows_cache(const cs_call *call)
{
    const int64_t share = cs_max(cs_cache_bytes / cs_world.node_size, 4 * (int64_t)CS_MIB);
    /* What is read from a file passes through the cache as well. */
    const int64_t source = call->arguments->file ? call->receive.bytes : call->send.bytes;
    return call->receive.bytes >= 2 * (int64_t)CS_MIB && source + call->receive.bytes > share &&
           !call->in_place;
}

/* cs_unpack, around the cache where that helps. */
static inline void cs_deliver(const cs_call *call, const cs_block *block, int64_t offset, int64_t bytes,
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
        cs_deliver(call, to, done, bytes, cs_block_at(from, done));
    return done + bytes;
}

#endif
