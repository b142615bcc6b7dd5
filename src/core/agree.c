#include "core/agree.h"

#include "check/checksum.h"
#include "transport/p2p/service.h"

bool cs_agree_again(cs_channel *channel, const cs_header *own, const cs_slot_line *line,
                    cs_call_watchdog *watchdog)
{
    cs_header again;
    watchdog->all_came = true;
    const cs_slot_line without_payload = {.fifo = line->fifo};
    cs_agreement_post(channel, own, &without_payload);
    return cs_agreement_collect(channel, own, &without_payload, &again, &watchdog->base);
}

bool cs_attach(const cs_call *call, cs_call_watchdog *watchdog)
{
    cs_channel *channel = call->channel;
    cs_header own = {.call = cs_checksum_of_sequence(call)}, agreed;
    cs_endpoint_setup setup;
    if (!cs_channel_prepare(channel, &setup))
        own.flags |= CS_NO_MEMORY;
    channel->last_agreed = channel->sequence;
    const bool met = cs_agree_collect(channel, &own, &(cs_slot_line){0}, &agreed, watchdog);
    if (!met || (agreed.flags & CS_NO_MEMORY)) {
        cs_channel_abandon(&setup);
        return met;
    }
    cs_service_allgather(cs_service_of(channel), &setup.own, sizeof setup.own, setup.endpoints);
    cs_channel_attach(channel, &setup);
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
