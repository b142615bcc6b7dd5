#include "coll/common/batch.h"

#include "coll/common/routes.h"
#include "coll/common/staging.h"
#include "transport/shm/fifo_message.h"

/* A member's FIFO holds its part for each turn, with one head each, and then the incoming message of each
 * turn for which it is the proxy, with a head for every local rank. */
typedef struct {
    cs_batch_ops *ops;
    const cs_channel *channel;
    int local_size, most_turns;
    int first_round, turns;
    cs_fifo *fifo;
} batch;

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
    return at->most_turns + cs_batch_proxy_index(turn, at->local_size) * at->local_size;
}

static int partner_in(const batch *at, int turn)
{
    const cs_node_map *node_map = &at->channel->node_map;
    return cs_batch_partner(node_map->node_groups, at->first_round + turn,
                            node_map->group_of[at->channel->team->member]);
}

static int partners_proxy(const batch *at, int turn)
{
    const cs_node_group partner = cs_node_map_group(&at->channel->node_map, partner_in(at, turn));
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
            message_in(at, at->fifo, turn)->bytes = cs_p2p_wait_bytes(&receives[index], NULL);
        cs_fifo_publish_to_all(at->channel, at->fifo, first_head_of_message(at, turn));
    }
    cs_p2p_waitall(sends, proxied);
}

static void run_batch(batch *at)
{
    cs_batch_ops *ops = at->ops;
    at->fifo = cs_fifo_begin_messages(at->channel, ops->call->workspace,
                                      first_head_of_message(at, at->most_turns - 1) + at->local_size);
    for (int turn = 0; turn < at->turns; turn++) {
        cs_fifo_message *part = part_in(at, at->fifo, turn);
        part->bytes = ops->pack(ops, partner_in(at, turn), part->data);
        cs_fifo_publish(at->channel, at->fifo, turn, cs_batch_proxy(turn, at->local_size));
    }
    act_as_proxy(at);
    for (int turn = 0; turn < at->turns; turn++) {
        const int head = first_head_of_message(at, turn) + at->channel->local_rank;
        cs_fifo *fifo =
            cs_fifo_acquire(at->channel, ops->call->workspace, cs_batch_proxy(turn, at->local_size), head);
        const cs_fifo_message *message = message_in(at, fifo, turn);
        ops->take(ops, message->data, message->bytes);
        cs_fifo_release(fifo, head);
    }
}

void cs_batches_run(cs_batch_ops *ops)
{
    const cs_channel *channel = ops->call->channel;
    const int node_groups = channel->node_map.node_groups;
    batch at = {.ops = ops,
                .channel = channel,
                .local_size = channel->node_group.size,
                .most_turns = cs_batch_turns(node_groups, channel->node_map.max_ppn)};
    for (; at.first_round < node_groups; at.first_round += at.turns) {
        at.turns = (int)cs_min(at.most_turns, node_groups - at.first_round);
        run_batch(&at);
    }
}

int64_t cs_batch_rank_limit(const cs_case *given, int64_t overhead, int parts)
{
    const int64_t turns = cs_batch_turns(given->node_groups, given->max_ppn), max_ppn = given->max_ppn;
    const bool even = given->node_groups * max_ppn == given->ranks;
    /* The most turns that one proxy has, and the most ranks that their messages are for. */
    const int64_t proxied = even ? cs_divide_up(turns, max_ppn) : turns;
    const int64_t readers = even ? proxied * max_ppn : turns + max_ppn - 1;
    if (turns + readers > CS_FIFO_SLOTS)
        return 0;
    const int64_t fixed = (turns + proxied) * CS_FIFO_MESSAGE_OVERHEAD + (turns + proxied * parts) * overhead;
    return (CS_FIFO_BYTES - fixed) / (turns * max_ppn + readers * parts);
}

double cs_batch_overhead(const cs_case *given)
{
    const int turns = cs_batch_turns(given->node_groups, given->max_ppn);
    return (double)cs_divide_up(given->node_groups, turns) * cs_machine.latency +
           (double)cs_divide_up(given->node_groups, given->max_ppn) *
               (cs_machine.message + 3 * given->max_ppn * cs_machine.handshake);
}
