#include "coll/shm/pipeline.h"

#include "coll/common/copy_out.h"
#include "coll/shm/pair_fifo.h"

enum { LEAST_SLOTS = 4 };

static cs_geometry geometry_for_blocks(const cs_call *call, int64_t slot_bytes)
{
    const int64_t bytes = cs_pair_piece(call->agreed.largest, slot_bytes);
    /* With slots for every peer, a rank with short blocks never waits for one peer before it serves the
     * next. */
    const int64_t wanted = cs_max(LEAST_SLOTS, CS_PAIR_SLOTS * (int64_t)(call->channel->node_group.size - 1));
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

void cs_pipeline_begin(cs_pipeline *pipeline, const cs_call *call, int64_t slot_bytes)
{
    const cs_geometry geometry = geometry_for_blocks(call, slot_bytes);
    pipeline->geometry = geometry;
    pipeline->sending = cs_cursor_start(call->channel, CS_LOCAL_PEERS, &call->send, geometry.bytes, 0);
    pipeline->receiving = cs_cursor_start(call->channel, CS_LOCAL_PEERS, &call->receive, geometry.bytes, 0);
    if (pipeline->sending.block)
        cs_workspace_fifo(call->workspace, geometry);
}

cs_progress cs_pipeline_progress(cs_pipeline *pipeline, const cs_call *call)
{
    cs_cursor *sending = &pipeline->sending, *receiving = &pipeline->receiving;
    if (!sending->block && !receiving->block)
        return CS_DONE;
    bool moved = sending->block && try_send(call, pipeline->geometry, sending);
    moved |=
        cs_cursor_may_receive(call, receiving, sending) && try_receive(call, pipeline->geometry, receiving);
    return moved ? CS_MOVED : CS_IDLE;
}

/* The rank's own block fills the time in which it would wait. */
static inline cs_progress progress(cs_pipeline *pipeline, const cs_call *call, int64_t *copied)
{
    const cs_progress made = cs_pipeline_progress(pipeline, call);
    if (made != CS_IDLE)
        return made;
    const int64_t before = *copied;
    *copied = cs_copy_own_block(call, before, pipeline->geometry.bytes);
    return *copied > before ? CS_MOVED : CS_IDLE;
}

void cs_pipeline_finish(cs_pipeline *pipeline, const cs_call *call, int64_t copied)
{
    CS_WAIT(CS_WAIT_SHM, NULL, progress(pipeline, call, &copied));
    cs_copy_own_block(call, copied, INT64_MAX);
}

void cs_pipeline_blocks(const cs_call *call, int64_t slot_bytes)
{
    cs_pipeline pipeline;
    cs_pipeline_begin(&pipeline, call, slot_bytes);
    cs_pipeline_finish(&pipeline, call, 0);
}
