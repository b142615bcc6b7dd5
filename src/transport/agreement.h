/* The opening exchange. It has one shape whatever a rank's arguments, so a wrong program cannot send ranks
 * into different protocols: over the desks within a cell, and by letter in log n rounds between n cells.
 */
#ifndef CS_TRANSPORT_AGREEMENT_H
#define CS_TRANSPORT_AGREEMENT_H

#include <string.h>

#include "transport/channel.h"
#include "transport/wait.h"

/* Asked again and again during a long wait. False gives the exchange up, which breaks the channel. */
typedef struct cs_watchdog {
    bool (*keep_waiting)(struct cs_watchdog *watchdog);
    uint64_t waited_until; /* cs_ticks(), set by an exchange that had to wait */
} cs_watchdog;

/* An exchange has two halves, and work that is done between them hides behind the envelope's way to the
 * others. A payload may already lie on this rank's next tray. Peers spin on its first line, so that is
 * written in one go. */
static inline void cs_agreement_post(cs_channel *channel, const cs_header *own, const cs_slot_line *line)
{
    if (!channel->is_intranode)
        return;
    const cs_header header = {own->bytes, own->representation, own->exact,  own->call,
                              own->sites, own->flags,          own->largest};
    const cs_slot_line beside = *line;
    cs_mailbox_slot *slot = cs_channel_slot(channel, channel->team->member, ++channel->slot_number);
    atomic_signal_fence(memory_order_seq_cst);
    memcpy(slot->small_payload, beside.payload, sizeof beside.payload);
    slot->header = header;
    slot->fifo = beside.fifo;
    atomic_store_explicit(&slot->number, channel->slot_number, memory_order_release);
}

/* Collective. Merges every member's envelope into *agreed. False where the watch gave up. */
bool cs_agreement_collect(cs_channel *channel, const cs_header *own, const cs_slot_line *line,
                          cs_header *agreed, cs_watchdog *watchdog);

/* The next tray is free now: fetches the lines that the next call will write. Programs repeat one call, or
 * two in turn, so it is likely to resemble the one that last used that tray. */
static inline void cs_agreement_prefetch(cs_channel *channel, const cs_slot_line *line)
{
    enum { CLAIMED_BYTES = 1024 };
    if (!channel->is_intranode)
        return;
    const uint32_t next = channel->slot_number + 1;
    const char *payload = cs_channel_slot(channel, channel->team->member, next)->payload;
    channel->claims[channel->slot_number & 1] = (int)cs_min(line->payload_bytes, CLAIMED_BYTES);
    for (int at = -CS_CACHE_LINE, end = channel->claims[next & 1]; at < end; at += CS_CACHE_LINE)
        cs_prefetch_to_write(payload + at);
}

/* Whether the next call should try to attach the channel first: it lacks contacts, or desks that may be free
 * by now. */
static inline bool cs_agreement_should_attach(const cs_channel *channel)
{
    if (channel->is_intranode || channel->team->size == 1)
        return false;
    uint64_t count = channel->agreements;
    return !channel->endpoints ||
           (cs_segment && channel->team->nodes == 1 && count >= 64 && (count & (count - 1)) == 0);
}

#endif
