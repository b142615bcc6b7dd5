#include "agree/allgather.h"

#include "agree/agreement.h"
#include "agree/service.h"

void cs_allgather_post(cs_channel *channel, const void *own, size_t bytes)
{
    cs_agreement agreement = {0};
    cs_mailbox_slot *slot = cs_channel_slot(channel, channel->team->member, channel->agreements + 1);
    memcpy(cs_payload_is_inline((int64_t)bytes) ? agreement.payload.data : slot->payload, own, bytes);
    cs_agreement_post(channel, &agreement, &(cs_header){0});
}

const void *cs_allgather_wait(const cs_channel *channel, int member, size_t bytes)
{
    const cs_mailbox_slot *slot = cs_channel_slot(channel, member, channel->agreements);
    CS_WAIT(CS_WAIT_SHM, NULL, cs_line_is_posted(&slot->own, channel->agreements));
    return cs_payload_is_inline((int64_t)bytes) ? slot->own.payload.data : slot->payload;
}

void cs_agree_allgather(cs_channel *channel, const void *own, size_t bytes, void *all)
{
    if (!channel->is_intranode) {
        cs_service_allgather(channel, own, bytes, all);
        return;
    }
    cs_allgather_post(channel, own, bytes);
    for (int member = 0; member < channel->team->size; member++)
        memcpy((char *)all + (size_t)member * bytes, cs_allgather_wait(channel, member, bytes), bytes);
}
