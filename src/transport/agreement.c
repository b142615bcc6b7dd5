#include "transport/agreement.h"

#include "base/clock.h"
#include "transport/internode.h"

enum { FORESEEN_BYTES = 512 };

/* Asking for a short block with each look at its envelope lets the two travel side by side. */
static inline bool has_come(const cs_mailbox_slot *slot, uint32_t number, const char *block, int bytes)
{
    for (int at = 0; at < bytes; at += CS_CACHE_LINE)
        __builtin_prefetch(block + at);
    return atomic_load_explicit(&slot->number, memory_order_acquire) == number;
}

static bool collect_from_desks(const cs_channel *channel, const cs_header *own, const cs_slot_line *line,
                               cs_header *agreed, cs_watchdog *watchdog)
{
    const int size = channel->team->size, self = channel->team->member;
    const uint32_t number = channel->slot_number;
    *agreed = *own;
    unsigned pauses = 0;
    for (int member = 0; member < size; member++) {
        if (member == self)
            continue;
        const cs_mailbox_slot *slot = cs_channel_slot(channel, member, number);
        const char *block = slot->payload + cs_peer_index(member, self) * line->stride;
        const int foreseen =
            line->root < 0 || line->root == member ? (int)cs_min(line->stride, FORESEEN_BYTES) : 0;
        while (!has_come(slot, number, block, foreseen)) {
            if (cs_pause(&pauses) && !watchdog->keep_waiting(watchdog))
                return false;
            watchdog->waited_until = cs_ticks(); /* costs nothing here, unlike after the wait */
        }
        cs_header_merge(agreed, &slot->header);
    }
    return true;
}

static bool collect_by_relay(cs_channel *channel, const cs_header *own, const cs_slot_line *line,
                             cs_header *agreed, cs_watchdog *watchdog)
{
    const bool met = cs_relay_exchange(channel, own, line, agreed, watchdog);
    watchdog->waited_until = cs_ticks();
    return met;
}

bool cs_agreement_collect(cs_channel *channel, const cs_header *own, const cs_slot_line *line,
                          cs_header *agreed, cs_watchdog *watchdog)
{
    if (channel->team->size == 1) {
        *agreed = *own;
        return true;
    }
    const bool met = channel->is_intranode ? collect_from_desks(channel, own, line, agreed, watchdog)
                                           : collect_by_relay(channel, own, line, agreed, watchdog);
    if (!met)
        channel->broken = true;
    return met;
}
