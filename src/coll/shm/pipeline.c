#include "coll/shm/pipeline.h"

#include "coll/common/copy_out.h"
#include "coll/common/cursor.h"
#include "coll/shm/pair_fifo.h"

enum { LEAST_SLOTS = 4 };

static cs_geometry geometry_for_blocks(const cs_call *call, int64_t slot_bytes)
{
    const int64_t bytes = cs_pair_piece(call->agreed.largest, slot_bytes);
    /* With slots for every peer, a rank with short blocks never waits for one peer before it serves the
     * next. */
    const int64_t wanted = cs_max(LEAST_SLOTS, CS_PAIR_SLOTS * (int64_t)(call->channel->team->size - 1));
    return (cs_geometry){bytes, (int)cs_min(wanted, cs_min(CS_FIFO_SLOTS, CS_FIFO_BYTES / bytes))};
}

static cs_slot_ref slot_in_round(const cs_call *call, int owner, cs_geometry geometry, int round,
                                 int64_t piece)
{
    const int first = call->agreed.largest > geometry.bytes ? CS_PAIR_SLOTS * round : round;
    return cs_pair_slot(call->channel, owner, geometry, (int)((first + piece) % geometry.slots));
}

/* The cursor passes over the replies. */
static bool try_send(const cs_call *call, cs_geometry geometry, cs_cursor *cursor)
{
    const cs_slot_ref slot =
        slot_in_round(call, call->channel->team->member, geometry, cursor->round, cursor->piece);
    if (!cs_fifo_has_stamp(slot.fifo, slot.index, 0))
        return false;
    cs_pair_send(call, cursor->peer, cursor->piece, geometry.bytes, slot);
    if (cursor->piece == CS_PAIR_SLOTS - 1)
        cursor->piece += cs_pair_pieces(cs_flow_block(&call->receive, cursor->peer), geometry.bytes);
    cs_cursor_advance(cursor);
    return true;
}

static bool try_receive(const cs_call *call, cs_geometry geometry, cs_cursor *cursor)
{
    const int self = call->channel->team->member, peer = cursor->peer;
    const int64_t piece = cursor->piece,
                  opposite = cs_pair_pieces(cs_flow_block(&call->send, peer), geometry.bytes);
    const cs_slot_ref slot =
        slot_in_round(call, cs_pair_is_in_receivers_fifo(piece, opposite) ? self : peer, geometry,
                      cursor->round, cs_pair_is_reply(piece, opposite) ? piece % CS_PAIR_SLOTS : piece);
    if (!cs_fifo_has_stamp(slot.fifo, slot.index, cs_fifo_stamp(call->channel, self)))
        return false;
    cs_copy_out(call, cursor->block, cs_cursor_offset(cursor), cs_cursor_bytes(cursor), slot.data);
    cs_pair_reply(call, peer, piece, geometry.bytes, slot);
    cs_cursor_advance(cursor);
    return true;
}

static inline cs_progress progress(const cs_call *call, cs_geometry geometry, cs_cursor *sending,
                                   cs_cursor *receiving, int64_t *copied)
{
    if (!sending->block && !receiving->block)
        return CS_DONE;
    bool moved = sending->block && try_send(call, geometry, sending);
    moved |= cs_cursor_may_receive(call, receiving, sending) && try_receive(call, geometry, receiving);
    /* The rank's own block fills the time in which it would wait. */
    const int64_t before = *copied;
    return moved || (*copied = cs_copy_own_block(call, before, geometry.bytes)) > before ? CS_MOVED : CS_IDLE;
}

void cs_pipeline_blocks(const cs_call *call, int64_t slot_bytes)
{
    const cs_channel *channel = call->channel;
    const cs_geometry geometry = geometry_for_blocks(call, slot_bytes);
    cs_cursor sending = cs_cursor_start(channel->team, &call->send, geometry.bytes, 0);
    cs_cursor receiving = cs_cursor_start(channel->team, &call->receive, geometry.bytes, 0);
    if (sending.block)
        cs_workspace_fifo(call->workspace, geometry);
    int64_t copied = 0;
    CS_WAIT(CS_WAIT_SHM, NULL, progress(call, geometry, &sending, &receiving, &copied));
    cs_copy_own_block(call, copied, INT64_MAX);
}
