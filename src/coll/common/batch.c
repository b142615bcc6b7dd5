#include "coll/common/batch.h"

#include "coll/common/routes.h"
#include "coll/common/staging.h"
#include "transport/shm/fifo_message.h"

/* A member's FIFO holds its part for each turn, with one head each, and then the incoming message of each
 * turn for which it is the proxy, with a head for every member of a slice. */
typedef struct {
    cs_batch_ops *ops;
    const cs_channel *channel;
    int local_size, slice_size, most_turns;
    int first_round, turns;
    cs_fifo *fifo;
} batch;

static cs_node_group slice_of(cs_node_group group, int slices, int slice)
{
    const int start = cs_slice_start(group.size, slices, slice);
    return (cs_node_group){group.members + start, cs_slice_start(group.size, slices, slice + 1) - start};
}

cs_node_group cs_batch_own_slice(const cs_channel *channel, int slices)
{
    return slice_of(channel->node_group, slices,
                    cs_slice_of(channel->node_group.size, slices, channel->local_rank));
}

static cs_fifo_message *part_in(const batch *at, cs_fifo *fifo, int turn)
{
    return cs_fifo_message_at(fifo, turn * cs_fifo_message_size(at->ops->part_bytes));
}

static cs_fifo_message *message_in(const batch *at, cs_fifo *fifo, int turn)
{
    return cs_fifo_message_at(fifo, at->most_turns * cs_fifo_message_size(at->ops->part_bytes) +
                                        cs_batch_proxy_index(turn, at->local_size) *
                                            cs_fifo_message_size(at->ops->incoming_bytes));
}

static int first_head_of_message(const batch *at, int turn)
{
    return at->most_turns + cs_batch_proxy_index(turn, at->local_size) * at->slice_size;
}

static cs_node_group partner_in(const batch *at, int turn)
{
    const cs_node_map *node_map = &at->channel->node_map;
    return cs_node_map_group(node_map,
                             cs_batch_partner(node_map->node_groups, at->first_round + turn / at->ops->slices,
                                              node_map->group_of[at->channel->team->member]));
}

static int partners_proxy(const batch *at, int turn)
{
    const cs_node_group partner = partner_in(at, turn);
    return partner.members[cs_batch_proxy(turn, partner.size)];
}

static int64_t merge_parts(const batch *at, int turn, char *to)
{
    int64_t held = 0;
    for (int local_rank = 0; local_rank < at->local_size; local_rank++) {
        cs_fifo *fifo = cs_fifo_acquire(at->channel, at->ops->call->workspace, local_rank, turn);
        const cs_fifo_message *part = part_in(at, fifo, turn);
        if (part->bytes)
            held = at->ops->merge(at->ops, to, held, part->data, part->bytes);
        cs_fifo_release(fifo, turn);
    }
    return held;
}

static void publish_to_slice(const batch *at, int turn)
{
    const int slices = at->ops->slices, start = cs_slice_start(at->local_size, slices, turn % slices);
    for (int reader = start; reader < cs_slice_start(at->local_size, slices, turn % slices + 1); reader++)
        cs_fifo_publish(at->channel, at->fifo, first_head_of_message(at, turn) + reader - start, reader);
}

static void act_as_proxy(const batch *at)
{
    const cs_channel *channel = at->channel;
    const cs_batch_ops *ops = at->ops;
    MPI_Request sends[CS_BATCH_MOST], receives[CS_BATCH_MOST];
    char *outgoing = cs_staging(ops->call);
    int proxied = 0;
    for (int turn = channel->local_rank; turn < at->turns; turn += at->local_size, proxied++) {
        cs_fifo_message *incoming = message_in(at, at->fifo, turn);
        const int peer = partners_proxy(at, turn);
        if (peer == channel->team->member) {
            sends[proxied] = receives[proxied] = MPI_REQUEST_NULL;
            incoming->bytes = merge_parts(at, turn, incoming->data);
            continue;
        }
        cs_p2p_irecv(channel, CS_TAG_DATA, peer, incoming->data, ops->incoming_bytes, &receives[proxied]);
        cs_p2p_isend(channel, CS_TAG_DATA, peer, outgoing, merge_parts(at, turn, outgoing), &sends[proxied]);
        outgoing += cs_round_up(ops->outgoing_bytes, CS_CACHE_LINE);
    }
    for (int index = 0; index < proxied; index++) {
        const int turn = channel->local_rank + index * at->local_size;
        if (receives[index] != MPI_REQUEST_NULL)
            message_in(at, at->fifo, turn)->bytes = cs_p2p_wait_bytes(&receives[index]);
        publish_to_slice(at, turn);
    }
    cs_p2p_waitall(sends, proxied);
}

static void run_batch(batch *at)
{
    cs_batch_ops *ops = at->ops;
    at->fifo = cs_fifo_begin_messages(at->channel, ops->call->workspace,
                                      first_head_of_message(at, at->most_turns - 1) + at->slice_size);
    for (int turn = 0; turn < at->turns; turn++) {
        cs_fifo_message *part = part_in(at, at->fifo, turn);
        part->bytes =
            ops->pack(ops, slice_of(partner_in(at, turn), ops->slices, turn % ops->slices), part->data);
        cs_fifo_publish(at->channel, at->fifo, turn, cs_batch_proxy(turn, at->local_size));
    }
    act_as_proxy(at);
    const int self = at->channel->local_rank;
    for (int turn = cs_slice_of(at->local_size, ops->slices, self); turn < at->turns; turn += ops->slices) {
        const int head = first_head_of_message(at, turn) + self % at->slice_size;
        cs_fifo *fifo =
            cs_fifo_acquire(at->channel, ops->call->workspace, cs_batch_proxy(turn, at->local_size), head);
        const cs_fifo_message *message = message_in(at, fifo, turn);
        ops->take(ops, partner_in(at, turn), message->data, message->bytes);
        cs_fifo_release(fifo, head);
    }
}

void cs_batches_run(cs_batch_ops *ops)
{
    const cs_channel *channel = ops->call->channel;
    const int node_groups = channel->node_map.node_groups;
    const int rounds = cs_batch_rounds(node_groups, channel->node_map.max_ppn, ops->slices);
    batch at = {.ops = ops,
                .channel = channel,
                .local_size = channel->node_group.size,
                .slice_size = (int)cs_divide_up(channel->node_group.size, ops->slices),
                .most_turns = rounds * ops->slices};
    for (; at.first_round < node_groups; at.first_round += rounds) {
        at.turns = (int)cs_min(rounds, node_groups - at.first_round) * ops->slices;
        run_batch(&at);
    }
}

int cs_batch_slices(const cs_case *given, int64_t bytes)
{
    enum { WORTH_A_MESSAGE = 32 * CS_KIB };
    const int64_t idle = cs_min(given->max_ppn, CS_BATCH_MOST) / given->node_groups;
    return (int)cs_max(1, cs_min(idle, cs_min(bytes, CS_FIFO_BYTES) * given->max_ppn / WORTH_A_MESSAGE));
}

int64_t cs_batch_rank_limit(const cs_case *given, int slices, int64_t overhead, int parts)
{
    const int64_t max_ppn = given->max_ppn, slice = cs_batch_slice_size(given, slices);
    const int64_t turns = (int64_t)cs_batch_rounds(given->node_groups, given->max_ppn, slices) * slices;
    const bool even = given->node_groups * max_ppn == given->ranks;
    /* The most turns that one proxy has, and the most ranks that their messages are for. */
    const int64_t proxied = even ? cs_divide_up(turns, max_ppn) : turns;
    const int64_t readers = even          ? proxied * slice
                            : slices == 1 ? turns + max_ppn - 1
                                          : turns + turns / slices + slice;
    if (turns + readers > CS_FIFO_SLOTS)
        return 0;
    const int64_t fixed = (turns + proxied) * CS_FIFO_MESSAGE_OVERHEAD + (turns + proxied * parts) * overhead;
    return (CS_FIFO_BYTES - fixed) / (turns * slice + readers * parts);
}

static double turns_of_a_proxy(const cs_case *given, int slices)
{
    return (double)cs_divide_up((int64_t)given->node_groups * slices, given->max_ppn);
}

/* A proxy waits for each part of its group, and a reader for the message. */
double cs_batch_overhead(const cs_case *given, int slices)
{
    const int rounds = cs_batch_rounds(given->node_groups, given->max_ppn, slices);
    return (double)cs_divide_up(given->node_groups, rounds) * cs_machine.latency +
           turns_of_a_proxy(given, slices) * (cs_machine.message + given->max_ppn * cs_machine.handshake) +
           given->node_groups * cs_machine.handshake;
}

double cs_batch_merged(const cs_case *given, int slices)
{
    return turns_of_a_proxy(given, slices) * cs_batch_slice_size(given, slices);
}
