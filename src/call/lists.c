#include "call/lists.h"

/* Returns the whole block, or NULL where the flow is not whole. */
static CS_INLINE cs_block *list(const cs_call *call, cs_flow *flow, cs_block *blocks)
{
    cs_block *whole = flow->blocks;
    if (!flow->is_whole)
        return NULL;
    cs_block part = cs_whole_flow_part(flow, flow->peers.first);
    const int64_t stride = part.bytes ? part.count * part.type->extent : 0;
    for (int index = 0; index < flow->peers.size; index++, part.base = cs_address(part.base, stride))
        blocks[index] = part;
    if (cs_keeps_own_block(call))
        blocks[call->root] = (cs_block){0};
    flow->blocks = blocks;
    flow->count = flow->peers.size;
    flow->is_whole = false;
    return whole;
}

static void unlist(cs_flow *flow, cs_block *whole)
{
    if (!whole)
        return;
    flow->blocks = whole;
    flow->count = 1;
    flow->is_whole = true;
}

cs_listing cs_listing_begin(cs_call *call)
{
    cs_block *blocks = call->workspace->listed_blocks.start;
    const bool are_one = call->send.blocks == call->receive.blocks;
    cs_block *send = list(call, &call->send, blocks);
    return (cs_listing){call, send,
                        list(call, &call->receive, blocks + (are_one ? 0 : call->channel->team->size))};
}

void cs_listing_undo(const cs_listing *listing)
{
    unlist(&listing->call->send, listing->send);
    unlist(&listing->call->receive, listing->receive);
}
