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

/* Turns every member's into call->agreed. */
bool cs_agree_end(cs_call *call, cs_vigil *vigil);

#endif
