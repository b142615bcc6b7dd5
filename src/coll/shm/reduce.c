#include "coll/shm/reduce.h"

#include "coll/common/local_reduce.h"
#include "coll/shm/pair_fifo.h"

/* The FIFO holds CS_PAIR_SLOTS slots for every peer. */
static int64_t longest_chunk(const cs_team *team)
{
    return cs_min(CS_MOST_SLOT_BYTES,
                  CS_FIFO_BYTES / CS_PAIR_SLOTS / (team->size - 1) / CS_CACHE_LINE * CS_CACHE_LINE);
}

bool cs_shm_can_reduce(const cs_call *call)
{
    const cs_team *team = call->channel->team;
    return CS_PAIR_SLOTS * (team->size - 1) <= CS_FIFO_SLOTS &&
           (!call->vector.bytes || call->vector.type->size <= longest_chunk(team));
}

typedef struct {
    const cs_call *call;
    cs_geometry geometry;
    int64_t chunk;
} reduction;

static cs_slot_ref slot_in_step(const reduction *work, int64_t step, int owner, int other)
{
    const int first = (int)(step % CS_PAIR_SLOTS) * (work->geometry.slots / CS_PAIR_SLOTS);
    return cs_pair_slot(work->call->channel, owner, work->geometry, first + cs_peer_index(owner, other));
}

static cs_slot_ref slot_of_arrival(const reduction *work, int64_t step, int peer)
{
    const int self = work->call->channel->team->member;
    const int64_t opposite = cs_pair_pieces(cs_flow_block(&work->call->send, peer), work->chunk);
    return cs_pair_is_in_receivers_fifo(step, opposite) ? slot_in_step(work, step, self, peer)
                                                        : slot_in_step(work, step, peer, self);
}

static void send_step(const reduction *work, int64_t step)
{
    const cs_call *call = work->call;
    const cs_team *team = call->channel->team;
    if (cs_pair_is_reply(step, cs_pair_pieces(cs_flow_block(&call->receive, team->member), work->chunk)))
        return;
    for (int peer = team->remote.first; peer < team->remote.first + team->remote.size; peer++) {
        if (peer == team->member || cs_flow_block(&call->send, peer)->bytes <= step * work->chunk)
            continue;
        const cs_slot_ref slot = slot_in_step(work, step, team->member, peer);
        cs_fifo_wait(slot.fifo, slot.index, 0);
        cs_pair_send(call, peer, step, work->chunk, slot);
    }
}

static void reduce_step(const reduction *work, int64_t step)
{
    const cs_call *call = work->call;
    const cs_team *team = call->channel->team;
    const int first = team->remote.first, last = first + team->remote.size - 1;
    const int64_t bytes = cs_chunk_bytes(call->receive.blocks, step * work->chunk, work->chunk);
    if (!bytes)
        return;
    cs_local_reduce reduce = cs_local_reduce_begin(call, step * work->chunk, bytes, true);
    for (int peer = last; peer >= first; peer--) {
        if (peer == team->member) {
            cs_local_reduce_add(&reduce, NULL);
            continue;
        }
        const cs_slot_ref slot = slot_of_arrival(work, step, peer);
        cs_fifo_wait(slot.fifo, slot.index, cs_fifo_stamp(call->channel, team->member));
        cs_local_reduce_add(&reduce, slot.data);
    }
    cs_local_reduce_end(&reduce);
    for (int peer = first; peer <= last; peer++)
        if (peer != team->member)
            cs_pair_reply(call, peer, step, work->chunk, slot_of_arrival(work, step, peer));
}

void cs_shm_reduce(const cs_call *call, int64_t slot_bytes)
{
    const cs_team *team = call->channel->team;
    const int64_t chunk =
        cs_chunk_size(call, cs_pair_piece(call->agreed.largest, cs_min(slot_bytes, longest_chunk(team))));
    const reduction work = {
        call, {cs_round_up(chunk, CS_CACHE_LINE), CS_PAIR_SLOTS * (team->size - 1)}, chunk};
    cs_workspace_fifo(call->workspace, work.geometry);
    send_step(&work, 0);
    for (int64_t step = 0; step * chunk < call->agreed.largest; step++) {
        send_step(&work, step + 1);
        reduce_step(&work, step);
    }
}
