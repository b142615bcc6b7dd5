#include "transport/opening.h"

#include "transport/pause.h"
#include "transport/relay.h"

enum { CLAIMED_BYTES = 1024, FORESEEN_BYTES = 512 };

/* The next call is likely to resemble this one, and its tray is free now: fetch the lines that it will write.
 */
static void claim_next_tray(const cs_channel *channel, int64_t bytes)
{
    const char *payload = cs_channel_tray(channel, channel->team->member, channel->tray_number + 1)->payload;
    for (int64_t at = -CS_CACHE_LINE; at < cs_min(bytes, CLAIMED_BYTES); at += CS_CACHE_LINE)
        cs_prefetch_to_write(payload + at);
}

static bool collect_from_desks(const cs_channel *channel, const cs_envelope *own, const cs_tray_line *line,
                               cs_envelope *agreed, cs_watch *watch)
{
    const int size = channel->team->size, self = channel->team->member;
    const uint32_t number = channel->tray_number;
    cs_envelope total = *own;
    unsigned pauses = 0;
    for (int member = 0; member < size; member++) {
        if (member == self)
            continue;
        cs_tray *tray = cs_channel_tray(channel, member, number);
        /* Ranks mostly post together, and a short block can then travel beside its envelope, not after it. */
        const char *block = tray->payload + (self - (self > member)) * line->stride;
        for (int at = 0; at < line->stride && at < FORESEEN_BYTES; at += CS_CACHE_LINE)
            __builtin_prefetch(block + at);
        while (atomic_load_explicit(&tray->number, memory_order_acquire) != number)
            if (cs_pause(&pauses) && !watch->keep_waiting(watch))
                return false;
        cs_envelope_merge(&total, &tray->envelope);
    }
    *agreed = total;
    claim_next_tray(channel, line->ridden);
    return true;
}

bool cs_opening_collect(cs_channel *channel, const cs_envelope *own, const cs_tray_line *line,
                        cs_envelope *agreed, cs_watch *watch)
{
    if (channel->team->size == 1) {
        *agreed = *own;
        return true;
    }
    if (channel->has_desks ? collect_from_desks(channel, own, line, agreed, watch)
                           : cs_relay_exchange(channel, own, line, agreed, watch))
        return true;
    channel->broken = true;
    return false;
}
