/* A walk over a flow in pieces, partner by partner in the order of the tournament, skipping empty blocks.
 *
 * Two partners reach each other in the same round, and cut a block into the same pieces. So the earliest
 * piece that is still due anywhere can always move, and no order of arrival can deadlock.
 */
#ifndef CS_COLL_COMMON_CURSOR_H
#define CS_COLL_COMMON_CURSOR_H

#include "call/call.h"
#include "transport/topo/schedule.h"

/* The local ones are those of the rank's node group, which has a tournament of its own. */
typedef enum { CS_ALL_PEERS, CS_LOCAL_PEERS, CS_REMOTE_PEERS } cs_peer_set;

typedef struct {
    const cs_flow *flow;
    const cs_channel *channel;
    cs_peer_set peers;
    int64_t piece_bytes;
    int64_t skipped_bytes; /* blocks up to this size count as empty */
    const cs_block *block; /* NULL at the end */
    int round, peer;
    int64_t piece; /* its number within the block */
} cs_cursor;

static inline void cs_cursor_seek(cs_cursor *cursor, int round)
{
    const cs_channel *channel = cursor->channel;
    const int *group_of = channel->node_map.group_of, self = channel->team->member;
    const bool is_local = cursor->peers == CS_LOCAL_PEERS;
    const int size = is_local ? channel->node_group.size : channel->team->size;
    cursor->block = NULL;
    cursor->piece = 0;
    for (cursor->round = round; cursor->round < cs_matching_rounds(size); cursor->round++) {
        const int partner = cs_matching_partner(size, cursor->round, is_local ? channel->local_rank : self);
        cursor->peer = is_local ? channel->node_group.members[partner] : partner;
        const cs_block *block = cs_flow_block(cursor->flow, cursor->peer);
        if (cursor->peer != self && block->bytes > cursor->skipped_bytes &&
            (cursor->peers != CS_REMOTE_PEERS || group_of[cursor->peer] != group_of[self])) {
            cursor->block = block;
            return;
        }
    }
}

static inline cs_cursor cs_cursor_start(const cs_channel *channel, cs_peer_set peers, const cs_flow *flow,
                                        int64_t piece_bytes, int64_t skipped_bytes)
{
    cs_cursor cursor = {.flow = flow,
                        .channel = channel,
                        .peers = peers,
                        .piece_bytes = piece_bytes,
                        .skipped_bytes = skipped_bytes};
    cs_cursor_seek(&cursor, 0);
    return cursor;
}

/* One that ends after that peer's block. */
static inline cs_cursor cs_cursor_of_peer(const cs_channel *channel, const cs_flow *flow, int64_t piece_bytes,
                                          int peer)
{
    const cs_block *block = cs_flow_block(flow, peer);
    return (cs_cursor){.flow = flow,
                       .channel = channel,
                       .piece_bytes = piece_bytes,
                       .block = block->bytes ? block : NULL,
                       .round = cs_matching_rounds(channel->team->size),
                       .peer = peer};
}

static inline int64_t cs_cursor_offset(const cs_cursor *cursor)
{
    return cursor->piece * cursor->piece_bytes;
}

static inline int64_t cs_cursor_bytes(const cs_cursor *cursor)
{
    return cs_min(cursor->piece_bytes, cursor->block->bytes - cs_cursor_offset(cursor));
}

static inline void cs_cursor_advance(cs_cursor *cursor)
{
    cursor->piece++;
    if (cs_cursor_offset(cursor) >= cursor->block->bytes)
        cs_cursor_seek(cursor, cursor->round + 1);
}

/* In place, a piece may be received only once the piece that it replaces has been packed. */
static inline bool cs_cursor_may_receive(const cs_call *call, const cs_cursor *receiving,
                                         const cs_cursor *sending)
{
    if (!receiving->block)
        return false;
    return !call->in_place || sending->round > receiving->round ||
           (sending->round == receiving->round && sending->piece > receiving->piece);
}

#endif
