#include "coll/ride.h"

#include "coll/algorithm.h"
#include "coll/fill.h"
#include "coll/fold.h"
#include "coll/relay.h"

/* Blocks lie at an even stride, which readers work out from the envelope's `largest`. It keeps them aligned
 * for any operation, and gives those above half a line lines of their own. */
static int64_t stride_for(int64_t largest)
{
    const int64_t unit = largest <= CS_CACHE_LINE / 2 ? (int64_t)alignof(max_align_t) : CS_CACHE_LINE;
    return (largest + unit - 1) & -unit;
}

static bool is_small(int members, int64_t stride)
{
    return (members - 1) * stride <= (int64_t)sizeof((cs_tray_line *)0)->payload;
}

static int seat_of(int sender, int receiver)
{
    return receiver - (receiver > sender);
}

bool cs_ride_fits(const cs_call *call)
{
    const cs_channel *channel = call->channel;
    /* Such a vector's blocks are not known before the opening. */
    if (call->shape->family == CS_REDUCE_SCATTER && cs_team_is_inter(channel->team))
        return false;
    const int64_t stride = stride_for(call->own.largest);
    return stride <= CS_RIDE_BYTES && (channel->team->size - 1) * stride <= CS_RIDE_BYTES;
}

void cs_ride_load(cs_call *call)
{
    const cs_channel *channel = call->channel;
    if (!channel->has_desks) {
        cs_relay_load(call);
        return;
    }
    const cs_flow *send = &call->send;
    const int size = channel->team->size, self = channel->team->member;
    const int64_t stride = stride_for(call->own.largest);
    char *seats = call->line.payload;
    if (!is_small(size, stride)) {
        seats = cs_channel_tray(channel, self, channel->tray_number + 1)->payload;
        call->line.ridden = (int)((size - 1) * stride);
        /* A root is the last to post, and would have to fetch its lines back. */
        call->line.stride = (int)(call->shape->family == CS_SCATTER ? 0 : stride);
    }
    for (int index = 0; index < send->count; index++) {
        const int member = send->peers.first + index;
        if (member != self && send->blocks[index].bytes)
            cs_fill(call->workspace, &send->blocks[index], 0, send->blocks[index].bytes,
                    seats + seat_of(self, member) * stride);
    }
}

static inline const char *arrival(const cs_channel *channel, int sender)
{
    const cs_tray *tray = cs_channel_tray(channel, sender, channel->tray_number);
    const int64_t stride = stride_for(tray->envelope.largest);
    const char *seats = is_small(channel->team->size, stride) ? tray->small_payload : tray->payload;
    return seats + seat_of(sender, channel->team->member) * stride;
}

void cs_ride_unload(const cs_call *call)
{
    const cs_channel *channel = call->channel;
    const cs_flow *receive = &call->receive;
    const int self = channel->team->member;
    if (!receive->bytes)
        return;
    if (call->shape->family == CS_REDUCE_SCATTER) {
        cs_fold fold = cs_fold_begin(call, 0, receive->bytes, true);
        for (int member = channel->team->size - 1; member >= 0; member--)
            cs_fold_add(&fold, member == self ? NULL : arrival(channel, member));
        cs_fold_end(&fold);
        return;
    }
    for (int index = 0; index < receive->count; index++) {
        const int member = receive->peers.first + index;
        if (member != self && receive->blocks[index].bytes)
            cs_unpack(&receive->blocks[index], 0, receive->blocks[index].bytes, arrival(channel, member));
    }
    cs_copy_own_block(call, 0, INT64_MAX);
}
