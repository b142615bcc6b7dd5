/* The opening exchange. It has one shape whatever a rank's arguments, so a wrong program cannot send ranks
 * into different protocols: over the desks where the channel has them, else by letter in log p rounds.
 */
#ifndef CS_TRANSPORT_OPENING_H
#define CS_TRANSPORT_OPENING_H

#include "transport/channel.h"

/* Asked again and again during a long wait. False gives the exchange up, which breaks the channel. */
typedef struct cs_watch {
    bool (*keep_waiting)(struct cs_watch *watch);
} cs_watch;

/* Collective. Merges every member's envelope into *agreed. `ring` is shown on this rank's tray, behind which
 * a payload may already lie. False where the watch gave up. */
bool cs_opening_exchange(cs_channel *channel, const cs_envelope *own, cs_spot ring, cs_envelope *agreed,
                         cs_watch *watch);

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
