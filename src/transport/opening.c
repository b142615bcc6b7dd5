#include "transport/opening.h"

#include "base/clock.h"
#include "transport/relay.h"

enum { FORESEEN_BYTES = 512 };

/* Asking for a short block with each look at its envelope lets the two travel side by side. */
static inline bool has_come(const cs_tray *tray, uint32_t number, const char *block, int bytes)
{
    for (int at = 0; at < bytes; at += CS_CACHE_LINE)
        __builtin_prefetch(block + at);
    return atomic_load_explicit(&tray->number, memory_order_acquire) == number;
}

static bool collect_from_desks(const cs_channel *channel, const cs_envelope *own, const cs_tray_line *line,
                               cs_envelope *agreed, cs_watch *watch)
{
    const int size = channel->team->size, self = channel->team->member;
    const uint32_t number = channel->tray_number;
    *agreed = *own;
    unsigned pauses = 0;
    for (int member = 0; member < size; member++) {
        if (member == self)
            continue;
        const cs_tray *tray = cs_channel_tray(channel, member, number);
        const char *block = tray->payload + cs_peer_index(member, self) * line->stride;
        const int foreseen =
            line->root < 0 || line->root == member ? (int)cs_min(line->stride, FORESEEN_BYTES) : 0;
        while (!has_come(tray, number, block, foreseen)) {
            if (cs_pause(&pauses) && !watch->keep_waiting(watch))
                return false;
            watch->waited_until = cs_ticks(); /* costs nothing here, unlike after the wait */
        }
        cs_envelope_merge(agreed, &tray->envelope);
    }
    return true;
}

static bool collect_by_relay(cs_channel *channel, const cs_envelope *own, const cs_tray_line *line,
                             cs_envelope *agreed, cs_watch *watch)
{
    const bool met = cs_relay_exchange(channel, own, line, agreed, watch);
    watch->waited_until = cs_ticks();
    return met;
}

bool cs_opening_collect(cs_channel *channel, const cs_envelope *own, const cs_tray_line *line,
                        cs_envelope *agreed, cs_watch *watch)
{
    if (channel->team->size == 1) {
        *agreed = *own;
        return true;
    }
    const bool met = channel->has_desks ? collect_from_desks(channel, own, line, agreed, watch)
                                        : collect_by_relay(channel, own, line, agreed, watch);
    if (!met)
        channel->broken = true;
    return met;
}
