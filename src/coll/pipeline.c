#include "coll/pipeline.h"

#include "coll/cursor.h"
#include "coll/deliver.h"
#include "coll/lane.h"

enum { LEAST_SLOTS = 4 };

static cs_cut cut_for_blocks(const cs_call *call)
{
    const int64_t bytes = cs_lane_piece(call->agreed.largest, CS_LONG_PIECE);
    /* With slots for every peer, a rank with short blocks never waits for one peer before it serves the
     * next. */
    const int64_t wanted = cs_max(LEAST_SLOTS, CS_LANES * (int64_t)(call->channel->team->size - 1));
    return (cs_cut){bytes, (int)cs_min(wanted, cs_min(CS_RING_SLOTS, CS_RING_BYTES / bytes))};
}

static cs_found_slot slot_in_round(const cs_call *call, int owner, cs_cut cut, int round, int64_t piece)
{
    const int first = call->agreed.largest > cut.bytes ? CS_LANES * round : round;
    return cs_lane_slot(call->channel, owner, cut, (int)((first + piece) % cut.slots));
}

/* The cursor passes over the replies. */
static bool try_send(const cs_call *call, cs_cut cut, cs_cursor *cursor)
{
    const cs_found_slot slot =
        slot_in_round(call, call->channel->team->member, cut, cursor->round, cursor->piece);
    if (!cs_ring_shows(slot.ring, slot.index, 0))
        return false;
    cs_lane_start(call, cursor->peer, cursor->piece, cut.bytes, slot);
    if (cursor->piece == CS_LANES - 1)
        cursor->piece += cs_lane_pieces(cs_flow_block(&call->receive, cursor->peer), cut.bytes);
    cs_cursor_advance(cursor);
    return true;
}

static bool try_receive(const cs_call *call, cs_cut cut, cs_cursor *cursor)
{
    const int self = call->channel->team->member, peer = cursor->peer;
    const int64_t piece = cursor->piece,
                  opposite = cs_lane_pieces(cs_flow_block(&call->send, peer), cut.bytes);
    const cs_found_slot slot =
        slot_in_round(call, cs_lane_is_in_receivers_ring(piece, opposite) ? self : peer, cut, cursor->round,
                      cs_lane_is_reply(piece, opposite) ? piece % CS_LANES : piece);
    if (!cs_ring_shows(slot.ring, slot.index, cs_ring_stamp(call->channel, self)))
        return false;
    cs_deliver(call, cursor->block, cs_cursor_offset(cursor), cs_cursor_bytes(cursor), slot.data);
    cs_lane_answer(call, peer, piece, cut.bytes, slot);
    cs_cursor_advance(cursor);
    return true;
}

void cs_pipeline_blocks(const cs_call *call)
{
    const cs_channel *channel = call->channel;
    const cs_cut cut = cut_for_blocks(call);
    cs_cursor sending = cs_cursor_start(channel->team, &call->send, cut.bytes);
    cs_cursor receiving = cs_cursor_start(channel->team, &call->receive, cut.bytes);
    if (sending.block)
        cs_workspace_cut_ring(call->workspace, cut);
    int64_t copied = 0;
    unsigned pauses = 0;
    while (sending.block || receiving.block) {
        bool moved = sending.block && try_send(call, cut, &sending);
        moved |= cs_cursor_may_receive(call, &receiving, &sending) && try_receive(call, cut, &receiving);
        if (moved) {
            pauses = 0;
            continue;
        }
        /* The rank's own block fills the time in which it would wait. */
        const int64_t before = copied;
        copied = cs_copy_own_block(call, copied, cut.bytes);
        if (copied == before)
            cs_pause(&pauses);
    }
    cs_copy_own_block(call, copied, INT64_MAX);
}
