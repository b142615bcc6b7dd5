#include "core/agree.h"

#include "check/fingerprint.h"

/* Where members have made different numbers of calls, one may finish the exchange while another gives it up
 * on a note. A second exchange, in which notes no longer count, makes sure that all go the same way. */
static bool exchange(cs_channel *channel, const cs_envelope *own, cs_spot ring, cs_envelope *agreed,
                     cs_vigil *vigil)
{
    channel->last_opened = channel->sequence;
    vigil->all_came = false;
    if (!cs_opening_exchange(channel, own, ring, agreed, &vigil->watch))
        return false;
    if (!agreed->call)
        return true;
    cs_envelope again;
    vigil->all_came = true;
    return cs_opening_exchange(channel, own, ring, &again, &vigil->watch);
}

bool cs_attach(const cs_call *call, cs_vigil *vigil)
{
    cs_channel *channel = call->channel;
    cs_envelope own = cs_fingerprint_of_sequence(channel), agreed;
    cs_fittings fittings;
    if (!cs_channel_prepare(channel, &fittings))
        own.flags |= CS_NO_MEMORY;
    const bool met = exchange(channel, &own, 0, &agreed, vigil);
    if (met && !(agreed.flags & CS_NO_MEMORY))
        cs_channel_attach(channel, &fittings, call->arguments->comm);
    else
        cs_channel_abandon(&fittings);
    return met;
}

bool cs_agree(cs_call *call, cs_vigil *vigil)
{
    if (!call->channel->contacts && call->channel->team->size > 1)
        call->own.flags |= CS_NO_MEMORY;
    return exchange(call->channel, &call->own, call->workspace ? call->workspace->ring : 0, &call->agreed,
                    vigil);
}
