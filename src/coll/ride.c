#include "coll/ride.h"

#include "coll/algorithm.h"
#include "coll/fold.h"

/* Blocks lie at an even stride, which readers work out from the envelope's `largest`. Those of a line or more
 * start on a line of their own; smaller ones share lines, the envelope's first. */
typedef struct {
    int64_t first, stride;
} seating;

static seating seat_blocks(int64_t largest)
{
    if (largest <= CS_CACHE_LINE / 2)
        return (seating){0, cs_round_up(largest, alignof(max_align_t))};
    return (seating){CS_CACHE_LINE - CS_TRAY_HEAD, cs_round_up(largest, CS_CACHE_LINE)};
}

static char *seat(cs_tray *tray, seating seats, int sender, int receiver)
{
    return tray->payload + seats.first + (receiver - (receiver > sender)) * seats.stride;
}

bool cs_ride_load(const cs_call *call)
{
    const cs_channel *channel = call->channel;
    const int size = channel->team->size, self = channel->team->member;
    /* Such a vector's blocks are not known before the opening. */
    if (call->shape->family == CS_REDUCE_SCATTER && cs_team_is_inter(channel->team))
        return false;
    if (!call->send.bytes)
        return true;
    cs_tray *tray = cs_channel_tray(channel, self, channel->tray_number + 1);
    const seating seats = seat_blocks(call->own.largest);
    if (seats.first + (size - 1) * seats.stride > (int64_t)sizeof tray->payload)
        return false;
    for (int member = 0; member < size; member++) {
        const cs_block *block = &call->send.blocks[member];
        if (member != self && block->bytes)
            cs_pack(block, 0, block->bytes, seat(tray, seats, self, member));
    }
    return true;
}

static const char *arrival(const cs_channel *channel, int sender)
{
    cs_tray *tray = cs_channel_tray(channel, sender, channel->tray_number);
    return seat(tray, seat_blocks(tray->envelope.largest), sender, channel->team->member);
}

void cs_ride_unload(const cs_call *call)
{
    const cs_channel *channel = call->channel;
    const int size = channel->team->size, self = channel->team->member;
    if (!call->receive.bytes)
        return;
    if (call->shape->family == CS_REDUCE_SCATTER) {
        cs_fold fold = cs_fold_begin(call, 0, call->receive.bytes, true);
        for (int member = size - 1; member >= 0; member--)
            cs_fold_add(&fold, member == self ? NULL : arrival(channel, member));
        cs_fold_end(&fold);
        return;
    }
    for (int member = 0; member < size; member++) {
        const cs_block *block = &call->receive.blocks[member];
        if (member != self && block->bytes)
            cs_unpack(block, 0, block->bytes, arrival(channel, member));
    }
    cs_copy_own_block(call, 0, INT64_MAX);
}
