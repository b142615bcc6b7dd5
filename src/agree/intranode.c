#include "agree/intranode.h"

enum { MOST_PREFETCHED_BYTES = 512 };

static cs_mailbox *mailbox_of(const cs_channel *channel, int local_rank)
{
    return cs_channel_mailbox(channel, channel->node_group.members[local_rank]);
}

static cs_mailbox_slot *slot_of(const cs_channel *channel, const cs_agreement *agreement, int local_rank)
{
    return cs_mailbox_slot_of(mailbox_of(channel, local_rank), agreement->number);
}

static void combine(const cs_agreement *agreement, const cs_mailbox *mailbox, cs_inline_payload payload,
                    int from)
{
    agreement->hook->combine(agreement->state, (const char *)mailbox + payload.apart.offset,
                             payload.apart.bytes, from);
}

/* Once all have posted. In another call than this, a member of a single group may have posted data inline. */
static void combine_group(const cs_channel *channel, const cs_agreement *agreement, cs_header *sum)
{
    if (!cs_agreement_combines(agreement, sum) || (channel->is_intranode && sum->call))
        return;
    for (int rank = 0; rank < channel->node_group.size; rank++) {
        const cs_inline_payload payload = slot_of(channel, agreement, rank)->own.payload;
        if (payload.apart.format != agreement->payload.apart.format) {
            sum->flags |= CS_NOT_EAGER;
            return;
        }
        combine(agreement, mailbox_of(channel, rank), payload, rank);
    }
}

/* Asking for a short block with each look at its header lets the two travel side by side. */
static inline bool is_posted(const cs_mailbox_line *line, uint64_t number, const char *block, int64_t bytes)
{
    for (int at = 0; at < bytes; at += CS_CACHE_LINE)
        __builtin_prefetch(block + at);
    return cs_line_is_posted(line, number);
}

bool cs_intranode_read_all(const cs_channel *channel, const cs_agreement *agreement, cs_header *sum,
                           cs_watchdog *watchdog)
{
    const int size = channel->team->size, self = channel->team->member;
    const int64_t expected = agreement->expected_bytes, stride = agreement->stride;
    const uint64_t number = agreement->number;
    for (int member = 0; member < size; member++) {
        if (member == self)
            continue;
        cs_mailbox *mailbox = cs_channel_mailbox(channel, member);
        const cs_mailbox_line *line = &cs_mailbox_slot_of(mailbox, number)->own;
        const char *block =
            cs_mailbox_payload(mailbox, number, expected) + cs_peer_index(member, self) * stride;
        const bool sends = agreement->root < 0 || agreement->root == member;
        const int64_t bytes = sends ? cs_min(stride ? stride : expected, MOST_PREFETCHED_BYTES) : 0;
        if (!CS_WAIT(CS_WAIT_SHM, watchdog, is_posted(line, number, block, bytes)))
            return false;
        cs_header_merge(sum, cs_line_header(line));
    }
    combine_group(channel, agreement, sum);
    return true;
}

static int first_child(int local_rank)
{
    return CS_TREE_RADIX * local_rank + 1;
}

static bool has_children(const cs_channel *channel, int local_rank)
{
    return first_child(local_rank) < channel->node_group.size;
}

bool cs_intranode_gather(const cs_channel *channel, const cs_agreement *agreement, cs_header *sum,
                         cs_watchdog *watchdog)
{
    const int self = channel->local_rank;
    if (!has_children(channel, self))
        return true;
    for (int child = first_child(self); child < cs_min(first_child(self + 1), channel->node_group.size);
         child++) {
        const cs_mailbox_slot *slot = slot_of(channel, agreement, child);
        const cs_mailbox_line *line = has_children(channel, child) ? &slot->subtree : &slot->own;
        if (!CS_WAIT(CS_WAIT_SHM, watchdog, cs_line_is_posted(line, agreement->number)))
            return false;
        cs_header_merge(sum, cs_line_header(line));
    }
    if (self == 0)
        combine_group(channel, agreement, sum);
    else
        cs_line_post(&slot_of(channel, agreement, self)->subtree, agreement->number, sum, agreement->payload,
                     0);
    return true;
}

bool cs_intranode_release(const cs_channel *channel, const cs_agreement *agreement, cs_header *sum,
                          cs_watchdog *watchdog)
{
    const int self = channel->local_rank;
    cs_inline_payload result = {0};
    if (self > 0) {
        const cs_mailbox_line *line = &slot_of(channel, agreement, (self - 1) / CS_TREE_RADIX)->total;
        if (!CS_WAIT(CS_WAIT_SHM, watchdog, cs_line_is_posted(line, agreement->number)))
            return false;
        *sum = *cs_line_header(line);
        result = line->payload;
    } else if (has_children(channel, self) && cs_agreement_combines(agreement, sum) && !sum->call) {
        char *to = agreement->payload.apart.bytes > CS_CACHE_LINE
                       ? (char *)mailbox_of(channel, self) + agreement->payload.apart.offset
                       : slot_of(channel, agreement, self)->result;
        result = cs_payload_apart(mailbox_of(channel, self), to,
                                  agreement->hook->pack(agreement->state, CS_ROUND_OF_RESULT, to));
    }
    if (has_children(channel, self))
        cs_line_post(&slot_of(channel, agreement, self)->total, agreement->number, sum, result, 0);
    if (self > 0 && result.apart.bytes)
        combine(agreement, mailbox_of(channel, 0), result, CS_FROM_RESULT);
    return true;
}
