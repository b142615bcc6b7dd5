#include "core/agree.h"

#include "check/fingerprint.h"
#include "transport/service.h"

bool cs_agree_again(cs_channel *channel, const cs_envelope *own, const cs_tray_line *line, cs_vigil *vigil)
{
    cs_envelope again;
    vigil->all_came = true;
    const cs_tray_line without_payload = {.ring = line->ring};
    cs_opening_post(channel, own, &without_payload);
    return cs_opening_collect(channel, own, &without_payload, &again, &vigil->watch);
}

bool cs_attach(const cs_call *call, cs_vigil *vigil)
{
    cs_channel *channel = call->channel;
    cs_envelope own = {.call = cs_fingerprint_of_sequence(call)}, agreed;
    cs_fittings fittings;
    if (!cs_channel_prepare(channel, &fittings))
        own.flags |= CS_NO_MEMORY;
    channel->last_opened = channel->sequence;
    const bool met = cs_agree_collect(channel, &own, &(cs_tray_line){0}, &agreed, vigil);
    if (!met || (agreed.flags & CS_NO_MEMORY)) {
        cs_channel_abandon(&fittings);
        return met;
    }
    cs_service_allgather(cs_service_of(channel), &fittings.own, sizeof fittings.own, fittings.contacts);
    cs_channel_attach(channel, &fittings);
    return true;
}

void cs_agree_on_order(cs_call *call)
{
    int commutes = 1;
    if (call->vector.bytes)
        PMPI_Op_commutative(call->arguments->op, &commutes);
    call->own.flags =
        (call->own.flags & ~(uint32_t)CS_NOT_COMMUTATIVE) | (commutes ? 0U : CS_NOT_COMMUTATIVE);
}
