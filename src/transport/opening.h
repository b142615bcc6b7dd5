/* The opening exchange. It has one shape whatever a rank's arguments, so a wrong program cannot send ranks
 * into different protocols: over the desks within a cell, and by letter in log n rounds between n cells.
 */
#ifndef CS_TRANSPORT_OPENING_H
#define CS_TRANSPORT_OPENING_H

#include <string.h>

#include "transport/channel.h"
#include "transport/pause.h"

/* Asked again and again during a long wait. False gives the exchange up, which breaks the channel. */
typedef struct cs_watch {
    bool (*keep_waiting)(struct cs_watch *watch);
    uint64_t waited_until; /* cs_ticks(), set by an exchange that had to wait */
} cs_watch;

/* An exchange has two halves, and work that is done between them hides behind the envelope's way to the
 * others. A payload may already lie on this rank's next tray. Peers spin on its first line, so that is
 * written in one go. */
static inline void cs_opening_post(cs_channel *channel, const cs_envelope *own, const cs_tray_line *line)
{
    if (!channel->has_desks)
        return;
    const cs_envelope envelope = {own->bytes, own->representation, own->exact,  own->call,
                                  own->sites, own->flags,          own->largest};
    const cs_tray_line beside = *line;
    cs_tray *tray = cs_channel_tray(channel, channel->team->member, ++channel->tray_number);
    atomic_signal_fence(memory_order_seq_cst);
    memcpy(tray->small_payload, beside.payload, sizeof beside.payload);
    tray->envelope = envelope;
    tray->ring = beside.ring;
    atomic_store_explicit(&tray->number, channel->tray_number, memory_order_release);
}

/* Collective. Merges every member's envelope into *agreed. False where the watch gave up. */
bool cs_opening_collect(cs_channel *channel, const cs_envelope *own, const cs_tray_line *line,
                        cs_envelope *agreed, cs_watch *watch);

/* The next tray is free now: fetches the lines that the next call will write. Programs repeat one call, or
 * two in turn, so it is likely to resemble the one that last used that tray. */
static inline void cs_opening_claim_tray(cs_channel *channel, const cs_tray_line *line)
{
    enum { CLAIMED_BYTES = 1024 };
    if (!channel->has_desks)
        return;
    const uint32_t next = channel->tray_number + 1;
    const char *payload = cs_channel_tray(channel, channel->team->member, next)->payload;
    channel->claims[channel->tray_number & 1] = (int)cs_min(line->ridden, CLAIMED_BYTES);
    for (int at = -CS_CACHE_LINE, end = channel->claims[next & 1]; at < end; at += CS_CACHE_LINE)
        cs_prefetch_to_write(payload + at);
}

/* Whether the next call should try to attach the channel first: it lacks contacts, or desks that may be free
 * by now. */
static inline bool cs_opening_should_attach(const cs_channel *channel)
{
    if (channel->has_desks || channel->team->size == 1)
        return false;
    uint64_t count = channel->openings;
    return !channel->contacts ||
           (cs_segment && channel->team->nodes == 1 && count >= 64 && (count & (count - 1)) == 0);
}

#endif
