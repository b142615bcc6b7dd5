/* A call's opening exchanges, under a vigil. They are collective, and false where the vigil gave up. */
#ifndef CS_CORE_AGREE_H
#define CS_CORE_AGREE_H

#include "check/vigil.h"

/* Meets the other members by letter, and attaches the channel if all can. */
bool cs_attach(const cs_call *call, cs_vigil *vigil);

/* A memo cannot keep this vote: a freed operation's handle may come back as another's. */
void cs_agree_on_order(cs_call *call);

/* Posts call->own. */
static inline void cs_agree_begin(cs_call *call)
{
    cs_channel *channel = call->channel;
    if (!channel->has_desks && !channel->contacts && channel->team->size > 1)
        call->own.flags |= CS_NO_MEMORY;
    if (call->shape->family == CS_REDUCE_SCATTER && !call->op)
        cs_agree_on_order(call);
    channel->last_opened = channel->sequence;
    cs_opening_post(channel, &call->own, &call->line);
}

/* Where members have made different numbers of calls, one may finish the exchange while another gives it up
 * on a note. A second exchange, in which notes no longer count, makes sure that all go the same way. */
bool cs_agree_again(cs_channel *channel, const cs_envelope *own, const cs_tray_line *line, cs_vigil *vigil);

/* Turns every member's envelope into *agreed. */
static CS_INLINE bool cs_agree_collect(cs_channel *channel, const cs_envelope *own, const cs_tray_line *line,
                                       cs_envelope *agreed, cs_vigil *vigil)
{
    vigil->all_came = false;
    return cs_opening_collect(channel, own, line, agreed, &vigil->watch) &&
           (!agreed->call || cs_agree_again(channel, own, line, vigil));
}

#endif
