#include "coll/lockstep.h"

#include "coll/fold.h"
#include "coll/lane.h"

/* The ring holds the lanes of every peer. */
static int64_t longest_stretch(const cs_team *team)
{
    return cs_min(CS_LONG_PIECE, CS_RING_BYTES / CS_LANES / (team->size - 1) / CS_CACHE_LINE * CS_CACHE_LINE);
}

bool cs_lockstep_can_reduce(const cs_call *call)
{
    const cs_team *team = call->channel->team;
    return CS_LANES * (team->size - 1) <= CS_RING_SLOTS &&
           (!call->vector.bytes || call->vector.type->size <= longest_stretch(team));
}

typedef struct {
    const cs_call *call;
    cs_cut cut;
    int64_t stretch;
} reduction;

static cs_found_slot slot_in_step(const reduction *work, int64_t step, int owner, int other)
{
    const int first = (int)(step % CS_LANES) * (work->cut.slots / CS_LANES);
    return cs_lane_slot(work->call->channel, owner, work->cut, first + cs_peer_index(owner, other));
}

static cs_found_slot slot_of_arrival(const reduction *work, int64_t step, int peer)
{
    const int self = work->call->channel->team->member;
    const int64_t opposite = cs_lane_pieces(cs_flow_block(&work->call->send, peer), work->stretch);
    return cs_lane_is_in_receivers_ring(step, opposite) ? slot_in_step(work, step, self, peer)
                                                        : slot_in_step(work, step, peer, self);
}

static void send_step(const reduction *work, int64_t step)
{
    const cs_call *call = work->call;
    const cs_team *team = call->channel->team;
    if (cs_lane_is_reply(step, cs_lane_pieces(cs_flow_block(&call->receive, team->member), work->stretch)))
        return;
    for (int peer = team->remote.first; peer < team->remote.first + team->remote.size; peer++) {
        if (peer == team->member || cs_flow_block(&call->send, peer)->bytes <= step * work->stretch)
            continue;
        const cs_found_slot slot = slot_in_step(work, step, team->member, peer);
        cs_ring_await(slot.ring, slot.index, 0);
        cs_lane_start(call, peer, step, work->stretch, slot);
    }
}

static void fold_step(const reduction *work, int64_t step)
{
    const cs_call *call = work->call;
    const cs_team *team = call->channel->team;
    const int first = team->remote.first, last = first + team->remote.size - 1;
    const int64_t bytes = cs_fold_slice(call->receive.blocks, step * work->stretch, work->stretch);
    if (!bytes)
        return;
    cs_fold fold = cs_fold_begin(call, step * work->stretch, bytes, true);
    for (int peer = last; peer >= first; peer--) {
        if (peer == team->member) {
            cs_fold_add(&fold, NULL);
            continue;
        }
        const cs_found_slot slot = slot_of_arrival(work, step, peer);
        cs_ring_await(slot.ring, slot.index, cs_ring_stamp(call->channel, team->member));
        cs_fold_add(&fold, slot.data);
    }
    cs_fold_end(&fold);
    for (int peer = first; peer <= last; peer++)
        if (peer != team->member)
            cs_lane_answer(call, peer, step, work->stretch, slot_of_arrival(work, step, peer));
}

void cs_lockstep_reduce(const cs_call *call)
{
    const cs_team *team = call->channel->team;
    const int64_t stretch = cs_fold_stretch(call, cs_lane_piece(call->agreed.largest, longest_stretch(team)));
    const reduction work = {
        call, {cs_round_up(stretch, CS_CACHE_LINE), CS_LANES * (team->size - 1)}, stretch};
    cs_workspace_cut_ring(call->workspace, work.cut);
    send_step(&work, 0);
    for (int64_t step = 0; step * stretch < call->agreed.largest; step++) {
        send_step(&work, step + 1);
        fold_step(&work, step);
    }
}
