#include "coll/eager/leader.h"

#include "coll/common/staging.h"
#include "transport/shm/fifo_message.h"

_Static_assert(sizeof(cs_aggregation) <= CS_STAGING_BYTES && CS_AGGREGATION_BYTES < CS_FIFO_BYTES / 2,
               "the aggregation buffer fits");

cs_aggregation *cs_leader_begin(cs_call *call)
{
    const cs_channel *channel = call->channel;
    if (channel->local_rank > 0)
        return NULL;
    cs_aggregation *buffer = (cs_aggregation *)cs_staging(call);
    cs_aggregation_empty(buffer, channel->node_map.node_groups,
                         channel->node_map.group_of[channel->team->member]);
    call->agreement.hook = &cs_aggregation_hook;
    call->agreement.state = buffer;
    return buffer;
}

static void publish(const cs_call *call, const cs_aggregation *buffer)
{
    cs_fifo *fifo = cs_fifo_begin_messages(call->channel, call->workspace, call->channel->node_group.size);
    cs_fifo_message *arrivals = cs_fifo_message_at(fifo, 0);
    arrivals->bytes = buffer->bytes;
    memcpy(arrivals->data, buffer->bundles, (size_t)buffer->bytes);
    for (int local_rank = 1; local_rank < call->channel->node_group.size; local_rank++)
        cs_fifo_publish(call->channel, fifo, local_rank, local_rank);
}

void cs_leader_deliver(const cs_call *call,
                       void (*copy_out)(const cs_call *call, const char *bundles, int64_t bytes))
{
    const cs_channel *channel = call->channel;
    if (channel->local_rank == 0) {
        const cs_aggregation *buffer = call->agreement.state;
        if (channel->node_group.size > 1)
            publish(call, buffer);
        if (call->receive.bytes)
            copy_out(call, buffer->bundles, buffer->bytes);
        return;
    }
    cs_fifo *fifo = cs_fifo_acquire(channel, call->workspace, 0, channel->local_rank);
    if (call->receive.bytes)
        copy_out(call, cs_fifo_message_at(fifo, 0)->data, cs_fifo_message_at(fifo, 0)->bytes);
    cs_fifo_release(fifo, channel->local_rank);
}
