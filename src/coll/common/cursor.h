/* A walk over a flow in pieces, partner by partner in the order of the tournament, skipping empty blocks.
 *
 * Two partners reach each other in the same round, and cut a block into the same pieces. So the earliest
 * piece that is still due anywhere can always move, and no order of arrival can deadlock.
 */
#ifndef CS_COLL_COMMON_CURSOR_H
#define CS_COLL_COMMON_CURSOR_H

#include "call/call.h"
#include "transport/topo/schedule.h"

typedef struct {
    const cs_flow *flow;
    const cs_team *team;
    int64_t piece_bytes;
    int64_t skipped_bytes; /* blocks up to this size count as empty */
    const cs_block *block; /* NULL at the end */
    int round, peer;
    int64_t piece; /* its number within the block */
} cs_cursor;

static inline void cs_cursor_seek(cs_cursor *cursor, int round)
{
    const int size = cursor->team->size, self = cursor->team->member;
    cursor->block = NULL;
    cursor->piece = 0;
    for (cursor->round = round; cursor->round < cs_matching_rounds(size); cursor->round++) {
        cursor->peer = cs_matching_partner(size, cursor->round, self);
        const cs_block *block = cs_flow_block(cursor->flow, cursor->peer);
        if (cursor->peer != self && block->bytes > cursor->skipped_bytes) {
            cursor->block = block;
            return;
        }
    }
}

static inline cs_cursor cs_cursor_start(const cs_team *team, const cs_flow *flow, int64_t piece_bytes,
                                        int64_t skipped_bytes)
{
    cs_cursor cursor = {
        .flow = flow, .team = team, .piece_bytes = piece_bytes, .skipped_bytes = skipped_bytes};
    cs_cursor_seek(&cursor, 0);
    return cursor;
}

/* One that ends after that peer's block. */
static inline cs_cursor cs_cursor_of_peer(const cs_team *team, const cs_flow *flow, int64_t piece_bytes,
                                          int peer)
{
    const cs_block *block = cs_flow_block(flow, peer);
    return (cs_cursor){
        flow, team, piece_bytes, 0, block->bytes ? block : NULL, cs_matching_rounds(team->size), peer, 0};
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
