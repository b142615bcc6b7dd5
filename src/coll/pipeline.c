#include "coll/pipeline.h"

#include "coll/algorithm.h"
#include "coll/cursor.h"
#include "coll/deliver.h"
#include "coll/fill.h"
#include "coll/fold.h"

/* A slot is long enough to hide its handshake, and a few of them stay in a core's own cache. */
enum { SLOT_BYTES = 64 * CS_KIB, SHORT_SLOT_BYTES = 16 * CS_KIB, LEAST_SLOTS = 4 };

static cs_cut cut_for_blocks(const cs_call *call)
{
    /* A block of middling size is cut too, so that its reader starts before its writer is done. */
    const int64_t largest = call->agreed.largest,
                  piece = cs_max(SHORT_SLOT_BYTES, cs_min(largest / LEAST_SLOTS, SLOT_BYTES));
    const int64_t bytes = cs_round_up(cs_min(largest, piece), CS_CACHE_LINE);
    /* With a slot for every peer, a rank with short blocks never waits for one peer before it serves the
     * next. */
    const int64_t wanted = cs_max(LEAST_SLOTS, 2 * (int64_t)(call->channel->team->size - 1));
    return (cs_cut){bytes, (int)cs_min(wanted, cs_min(CS_RING_SLOTS, CS_RING_BYTES / bytes))};
}

static int slot_of(const cs_cursor *cursor, cs_cut cut)
{
    return (int)((cursor->round + cursor->piece) % cut.slots);
}

static bool try_send(const cs_call *call, cs_ring *ring, cs_cut cut, cs_cursor *cursor)
{
    const int slot = slot_of(cursor, cut);
    if (!cs_ring_shows(ring, slot, 0))
        return false;
    cs_fill(call->workspace, cursor->block, cs_cursor_offset(cursor), cs_cursor_bytes(cursor),
            cs_ring_slot(ring, cut, slot));
    cs_ring_set(ring, slot, cs_ring_stamp(call->channel, cursor->peer));
    cs_cursor_advance(cursor);
    return true;
}

static bool try_receive(const cs_call *call, cs_cut cut, cs_cursor *cursor)
{
    const cs_channel *channel = call->channel;
    cs_ring *ring = cs_ring_of(channel, cursor->peer);
    const int slot = slot_of(cursor, cut);
    if (!cs_ring_shows(ring, slot, cs_ring_stamp(channel, channel->team->member)))
        return false;
    cs_deliver(call, cursor->block, cs_cursor_offset(cursor), cs_cursor_bytes(cursor),
               cs_ring_slot(ring, cut, slot));
    cs_ring_set(ring, slot, 0);
    cs_cursor_advance(cursor);
    return true;
}

void cs_pipeline_blocks(const cs_call *call)
{
    const cs_channel *channel = call->channel;
    const cs_cut cut = cut_for_blocks(call);
    cs_cursor sending = cs_cursor_start(channel->team, &call->send, cut.bytes);
    cs_cursor receiving = cs_cursor_start(channel->team, &call->receive, cut.bytes);
    cs_ring *ring = sending.block ? cs_workspace_cut_ring(call->workspace, cut) : NULL;
    int64_t copied = 0;
    unsigned pauses = 0;
    while (sending.block || receiving.block) {
        bool moved = sending.block && try_send(call, ring, cut, &sending);
        moved |= cs_cursor_may_receive(call, &receiving, &sending) && try_receive(call, cut, &receiving);
        if (moved) {
            pauses = 0;
            continue;
        }
        /* The rank's own block fills the time in which it would wait. */
        const int64_t before = copied;
        copied = cs_copy_own_block(call, copied, SLOT_BYTES);
        if (copied == before)
            cs_pause(&pauses);
    }
    cs_copy_own_block(call, copied, INT64_MAX);
}

/* A reduction needs a stretch from every peer at once. The ring holds two steps, with a slot for each peer.
 */
static cs_cut cut_for_reduction(const cs_team *team, int64_t largest)
{
    const int slots = 2 * (team->size - 1);
    const int64_t share = CS_RING_BYTES / slots / CS_CACHE_LINE * CS_CACHE_LINE;
    return (cs_cut){cs_min(share, cs_round_up(cs_min(largest, SLOT_BYTES), CS_CACHE_LINE)), slots};
}

bool cs_pipeline_can_reduce(const cs_call *call)
{
    const cs_team *team = call->channel->team;
    return 2 * (team->size - 1) <= CS_RING_SLOTS &&
           (!call->vector.bytes || call->vector.type->size <= cut_for_reduction(team, SLOT_BYTES).bytes);
}

static int slot_in_step(cs_cut cut, int64_t step, int sender, int receiver)
{
    return (int)(step % 2) * (cut.slots / 2) + receiver - (receiver > sender);
}

static void send_step(const cs_call *call, cs_ring *ring, cs_cut cut, int64_t step, int64_t stretch)
{
    const cs_team *team = call->channel->team;
    for (int peer = team->remote.first; peer < team->remote.first + team->remote.size; peer++) {
        const cs_block *block = cs_flow_block(&call->send, peer);
        const int64_t bytes = cs_min(stretch, block->bytes - step * stretch);
        if (peer == team->member || bytes <= 0)
            continue;
        const int slot = slot_in_step(cut, step, team->member, peer);
        cs_ring_await(ring, slot, 0);
        cs_fill(call->workspace, block, step * stretch, bytes, cs_ring_slot(ring, cut, slot));
        cs_ring_set(ring, slot, cs_ring_stamp(call->channel, peer));
    }
}

static void fold_step(const cs_call *call, cs_cut cut, int64_t step, int64_t stretch)
{
    const cs_channel *channel = call->channel;
    const int self = channel->team->member;
    const int first = channel->team->remote.first, last = first + channel->team->remote.size - 1;
    const int64_t bytes = cs_min(stretch, call->receive.bytes - step * stretch);
    if (bytes <= 0)
        return;
    cs_fold fold = cs_fold_begin(call, step * stretch, bytes, true);
    for (int peer = last; peer >= first; peer--) {
        if (peer == self) {
            cs_fold_add(&fold, NULL);
            continue;
        }
        cs_ring *ring = cs_ring_of(channel, peer);
        const int slot = slot_in_step(cut, step, peer, self);
        cs_ring_await(ring, slot, cs_ring_stamp(channel, self));
        cs_fold_add(&fold, cs_ring_slot(ring, cut, slot));
    }
    cs_fold_end(&fold);
    for (int peer = first; peer <= last; peer++)
        if (peer != self)
            cs_ring_set(cs_ring_of(channel, peer), slot_in_step(cut, step, peer, self), 0);
}

void cs_pipeline_reduce(const cs_call *call)
{
    const cs_cut cut = cut_for_reduction(call->channel->team, call->agreed.largest);
    const int64_t stretch = cs_fold_stretch(call, cut.bytes);
    cs_ring *ring = cs_workspace_cut_ring(call->workspace, cut);
    send_step(call, ring, cut, 0, stretch);
    for (int64_t step = 0; step * stretch < call->agreed.largest; step++) {
        send_step(call, ring, cut, step + 1, stretch);
        fold_step(call, cut, step, stretch);
    }
}
