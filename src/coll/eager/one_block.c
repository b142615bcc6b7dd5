#include "coll/eager/one_block.h"

#include "agree/intranode.h"
#include "coll/common/copy_out.h"
#include "coll/common/operands.h"
#include "coll/eager/combine.h"
#include "transport/shm/copy_in.h"

static void copy_in(cs_call *call)
{
    const cs_channel *channel = call->channel;
    cs_agreement *agreement = &call->agreement;
    const int64_t bytes = call->send.bytes, expected = call->receive.bytes ? call->receive.largest : 0;
    agreement->expected_bytes = cs_payload_is_inline(expected) ? 0 : (int)cs_min(expected, CS_EAGER_BYTES);
    agreement->root = call->shape->family == CS_BROADCAST ? call->root : -1;
    /* Nobody else reads what the root of a Gather or a Reduce sends. */
    if (!bytes || (call->root == channel->team->member && agreement->root < 0))
        return;
    char *to = agreement->payload.data;
    if (!cs_payload_is_inline(bytes)) {
        to = cs_mailbox_payload(cs_channel_mailbox(channel, channel->team->member), channel->agreements + 1,
                                bytes);
        agreement->eager_bytes = (int)bytes;
    }
    cs_copy_in(call->workspace, call->send.blocks, 0, bytes, to);
}

void cs_one_block_prepare(cs_call *call)
{
    const cs_team *team = call->channel->team;
    const bool reduces = call->shape->traits & CS_REDUCES;
    if ((reduces && cs_team_is_inter(team)) ||
        !cs_operands_are_eager(reduces ? team->size : 1, call->send.bytes))
        call->own.flags |= CS_NOT_EAGER;
    /* Where the headers go up a tree, so do the operands, or every rank would read every other's. */
    else if (team->size > CS_TREE_RADIX && call->shape->family == CS_ALLREDUCE && cs_can_combine(call))
        call->copy_in = cs_combine_copy_in;
    else
        call->copy_in = copy_in;
}

static inline const char *arrival(const cs_channel *channel, int sender, int64_t bytes)
{
    cs_mailbox *mailbox = cs_channel_mailbox(channel, sender);
    return cs_payload_is_inline(bytes) ? cs_mailbox_slot_of(mailbox, channel->agreements)->own.payload.data
                                       : cs_mailbox_payload(mailbox, channel->agreements, bytes);
}

static void reduce_arrivals(const cs_call *call)
{
    const cs_channel *channel = call->channel;
    const int self = channel->team->member, count = cs_operands_for(call, self);
    const int64_t bytes = call->vector.bytes;
    const char **operands = cs_operands(call);
    for (int member = 0; member < count; member++)
        operands[member] =
            member == self ? cs_own_operand(call, &call->vector, 0, bytes) : arrival(channel, member, bytes);
    cs_operands_reduce_into(call, count, call->receive.blocks, 0, bytes);
}

static void unpack_arrivals(const cs_call *call)
{
    const cs_flow *receive = &call->receive;
    const cs_block *block = receive->blocks;
    for (int member = receive->peers.first, end = member + receive->count; member < end; member++, block++)
        if (member == call->channel->team->member)
            cs_copy_own_block(call, 0, INT64_MAX);
        else if (block->bytes)
            cs_unpack(block, 0, block->bytes, arrival(call->channel, member, block->bytes));
}

void cs_one_block_copy_out(const cs_call *call)
{
    if (!call->receive.bytes)
        return;
    if (call->agreement.hook)
        cs_combine_copy_out(call);
    else if (call->shape->traits & CS_REDUCES)
        reduce_arrivals(call);
    else
        unpack_arrivals(call);
}
