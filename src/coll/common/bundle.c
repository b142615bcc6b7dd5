#include "coll/common/bundle.h"

int64_t cs_bundle_pack(const cs_call *call, int node_group, int64_t limit, char *to)
{
    const int self = call->channel->team->member;
    const cs_node_group receivers = cs_node_map_group(&call->channel->node_map, node_group);
    const int64_t start = cs_bundle_size(receivers.size, 0);
    int64_t end = start;
    for (int local_rank = 0; local_rank < receivers.size; local_rank++) {
        const cs_block *block = cs_flow_block(&call->send, receivers.members[local_rank]);
        if (block->bytes && block->bytes <= limit && receivers.members[local_rank] != self) {
            cs_pack(block, 0, block->bytes, to + end);
            end += block->bytes;
        }
        cs_length_write(to + cs_bundle_size(local_rank, 0), end);
    }
    memcpy(to, &(cs_bundle_head){self, node_group, (int32_t)end}, sizeof(cs_bundle_head));
    return end > start ? end : 0;
}

const char *cs_bundle_block(const cs_channel *channel, const char *bundle)
{
    const char *end = bundle + cs_bundle_size(channel->local_rank, 0);
    const int64_t start = channel->local_rank ? cs_length_read(end - CS_LENGTH_BYTES)
                                              : cs_bundle_size(channel->node_group.size, 0);
    return cs_length_read(end) > start ? bundle + start : NULL;
}

void cs_bundles_unpack(const cs_call *call, const char *bundles, int64_t bytes)
{
    for (const char *bundle = bundles; bundle < bundles + bytes; bundle += cs_bundle_head_of(bundle).bytes) {
        const char *packed = cs_bundle_block(call->channel, bundle);
        const cs_block *block = cs_flow_block(&call->receive, cs_bundle_head_of(bundle).source);
        if (packed && block->bytes)
            cs_unpack(block, 0, block->bytes, packed);
    }
}
