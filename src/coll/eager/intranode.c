#include "coll/eager/intranode.h"

#include "coll/common/copy_out.h"
#include "coll/common/local_reduce.h"
#include "transport/shm/copy_in.h"

/* Blocks lie at an even stride, which readers work out from the call header's `largest`. It keeps them
 * aligned for any operation, and gives those above half a line lines of their own. */
static int64_t stride_for(int64_t largest)
{
    const int64_t unit = largest <= CS_CACHE_LINE / 2 ? (int64_t)alignof(max_align_t) : CS_CACHE_LINE;
    return (largest + unit - 1) & -unit;
}

static bool is_small(int members, int64_t stride)
{
    return cs_payload_is_inline((members - 1) * stride);
}

/* A shorter block lies in the sender's mailbox slot, and is fetched along with its call header. */
enum { LONG_BLOCK = 1024 };

/* Long blocks go through fastboxes, which two ranks swap after each use: each writes where it has just read,
 * to lines that are in its cache. */
static char *fastbox(const cs_channel *channel, int sender, int receiver)
{
    const int owner = channel->fastboxes_swapped ? receiver : sender, other = sender + receiver - owner;
    const unsigned lines = CS_EAGER_BYTES / CS_CACHE_LINE / (unsigned)(channel->team->size - 1);
    return cs_channel_mailbox(channel, owner)->fastboxes +
           (size_t)cs_peer_index(owner, other) * lines * CS_CACHE_LINE;
}

bool cs_eager_fits(const cs_call *call)
{
    const cs_channel *channel = call->channel;
    /* Such a vector's blocks are not known before the agreement. */
    if (call->shape->family == CS_REDUCE_SCATTER && cs_team_is_inter(channel->team))
        return false;
    const int64_t stride = stride_for(call->own.largest);
    return stride <= CS_EAGER_BYTES && (channel->team->size - 1) * stride <= CS_EAGER_BYTES;
}

void cs_eager_copy_in(cs_call *call)
{
    const cs_channel *channel = call->channel;
    const cs_flow *send = &call->send;
    const int size = channel->team->size, self = channel->team->member;
    const int64_t stride = stride_for(call->own.largest);
    /* A scatter's root is likely to send what it sent last time. */
    const int64_t expected =
        send->bytes ? stride : stride_for(cs_max(0, cs_min(call->agreed.largest, CS_EAGER_BYTES / size)));
    call->agreement.stride = is_small(size, expected) || expected >= LONG_BLOCK ? 0 : (int)expected;
    call->agreement.expected_bytes = (size - 1) * call->agreement.stride;
    call->agreement.root = call->root;
    if (!send->bytes)
        return;
    const bool is_long = stride >= LONG_BLOCK;
    char *blocks = call->agreement.payload.data;
    if (!is_long && !is_small(size, stride)) {
        blocks = cs_mailbox_payload(cs_channel_mailbox(channel, self), channel->agreements + 1,
                                    (size - 1) * stride);
        call->agreement.eager_bytes = (int)((size - 1) * stride);
    }
    const cs_block *block = send->blocks;
    for (int member = send->peers.first, end = member + send->count; member < end; member++, block++)
        if (member != self && block->bytes)
            cs_copy_in(call->workspace, block, 0, block->bytes,
                       is_long ? fastbox(channel, self, member)
                               : blocks + cs_peer_index(self, member) * stride);
}

static inline const char *arrival(const cs_channel *channel, int sender)
{
    cs_mailbox *mailbox = cs_channel_mailbox(channel, sender);
    const cs_mailbox_line *line = &cs_mailbox_slot_of(mailbox, channel->agreements)->own;
    const int64_t stride = stride_for(cs_line_header(line)->largest);
    const int size = channel->team->size;
    if (stride >= LONG_BLOCK)
        return fastbox(channel, sender, channel->team->member);
    const char *blocks = is_small(size, stride)
                             ? line->payload.data
                             : cs_mailbox_payload(mailbox, channel->agreements, (size - 1) * stride);
    return blocks + cs_peer_index(sender, channel->team->member) * stride;
}

/* The usual reduction: what cs_local_reduce would do, without its branches. */
static void reduce_dense(const cs_call *call)
{
    const cs_channel *channel = call->channel;
    const int self = channel->team->member, last = channel->team->size - 1;
    const cs_block *result = call->receive.blocks;
    const char *own = cs_block_at(&call->send.blocks[self], 0),
               *partial = last == self ? own : arrival(channel, last);
    char *out = cs_block_at(result, 0);
    for (int member = last - 1; member >= 0; member--, partial = out)
        call->kernel(out, member == self ? own : arrival(channel, member), partial, result->count);
}

__attribute__((noinline)) static void reduce_arrivals(const cs_call *call)
{
    const cs_channel *channel = call->channel;
    cs_local_reduce reduce = cs_local_reduce_begin(call, 0, call->receive.bytes, true);
    for (int member = channel->team->size - 1; member >= 0; member--)
        cs_local_reduce_add(&reduce, member == channel->team->member ? NULL : arrival(channel, member));
    cs_local_reduce_end(&reduce);
}

static void unpack_arrivals(const cs_call *call)
{
    const cs_channel *channel = call->channel;
    const cs_flow *receive = &call->receive;
    const int self = channel->team->member;
    const cs_block *block = receive->blocks;
    for (int member = receive->peers.first, end = member + receive->count; member < end; member++, block++) {
        if (!block->bytes)
            continue;
        if (member != self) {
            cs_unpack(block, 0, block->bytes, arrival(channel, member));
            continue;
        }
        /* In a small call, the branches of cs_copy_own_block would take longer than the copy. */
        const cs_block *own = &call->send.blocks[self];
        if (!receive->ordered || !call->send.ordered)
            cs_copy_own_block(call, 0, INT64_MAX);
        else if (cs_block_at(block, 0) != cs_block_at(own, 0))
            cs_copy(cs_block_at(block, 0), cs_block_at(own, 0), block->bytes);
    }
}

static void copy_out(const cs_call *call)
{
    if (call->shape->family != CS_REDUCE_SCATTER)
        unpack_arrivals(call);
    else if (call->kernel && !call->in_place && call->receive.bytes < CS_BULK_BYTES)
        reduce_dense(call);
    else
        reduce_arrivals(call);
}

void cs_eager_copy_out(const cs_call *call)
{
    if (call->receive.bytes)
        copy_out(call);
    if (stride_for(call->agreed.largest) >= LONG_BLOCK)
        call->channel->fastboxes_swapped = !call->channel->fastboxes_swapped;
}
