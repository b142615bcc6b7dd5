/* Attaching a channel, in its first blocking call. */
#ifndef CS_AGREE_BOOTSTRAP_H
#define CS_AGREE_BOOTSTRAP_H

#include "transport/channel.h"
#include "transport/wait.h"

/* Whether the next call should try: the channel lacks endpoints, or mailboxes that may be free by now. */
static inline bool cs_bootstrap_is_due(const cs_channel *channel)
{
    return !channel->is_intranode && channel->team->size > 1 &&
           (!channel->endpoints ||
            (cs_segment && channel->team->nodes == 1 && channel->agreements >= channel->next_attach));
}

/* Collective. An agreement, with `call_sum` as its header's `call`, after which all attach if all can. False
 * where the watchdog gave up. */
bool cs_bootstrap(cs_channel *channel, uint32_t call_sum, cs_watchdog *watchdog);

#endif
