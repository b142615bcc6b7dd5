/* A call's opening exchanges, under a vigil. They are collective, and false where the vigil gave up. */
#ifndef CS_CORE_AGREE_H
#define CS_CORE_AGREE_H

#include "check/watchdog/watchdog.h"

/* Meets the other members by letter, and attaches the channel if all can. */
bool cs_attach(const cs_call *call, cs_call_watchdog *watchdog);

/* A memo cannot keep this vote: a freed operation's handle may come back as another's. */
void cs_agree_on_order(cs_call *call);

/* Posts call->own. */
static inline void cs_agree_begin(cs_call *call)
{
    cs_channel *channel = call->channel;
    if (!channel->is_intranode && !channel->endpoints && channel->team->size > 1)
        call->own.flags |= CS_NO_MEMORY;
    if (call->shape->family == CS_REDUCE_SCATTER && !call->op)
        cs_agree_on_order(call);
    channel->last_agreed = channel->sequence;
    cs_agreement_post(channel, &call->own, &call->line);
}

/* Where members have made different numbers of calls, one may finish the exchange while another gives it up
 * on a note. A second exchange, in which notes no longer count, makes sure that all go the same way. */
bool cs_agree_again(cs_channel *channel, const cs_header *own, const cs_slot_line *line,
                    cs_call_watchdog *watchdog);

/* Turns every member's envelope into *agreed. */
static CS_INLINE bool cs_agree_collect(cs_channel *channel, const cs_header *own, const cs_slot_line *line,
                                       cs_header *agreed, cs_call_watchdog *watchdog)
{
    watchdog->all_came = false;
    return cs_agreement_collect(channel, own, line, agreed, &watchdog->base) &&
           (!agreed->call || cs_agree_again(channel, own, line, watchdog));
}

#endif
