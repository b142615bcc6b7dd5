/* Node-aware scatter. The root sends each node the small blocks of all its ranks in one message, which one of
 * them receives into shared memory for all to read. Which one that is depends on the root. Large blocks then
 * go straight from the root, as in `linear`.
 *
 * Serves:  one group; any layout, uneven nodes and any placement, in place or not.
 * Cost:    n - 1 messages to n nodes, and a small block crosses once, with 4 bytes of length. A message must
 *          fit the FIFO, so with m ranks on a node no block above about 1 MiB / m counts as small.
 * Best at: small and medium blocks, with many ranks on each node.
 */
#include <math.h>

#include "coll/common/bundle.h"
#include "coll/common/routes.h"
#include "coll/common/windowed.h"
#include "transport/shm/fifo_message.h"

enum { FORWARD_BYTES = 16 * CS_KIB, IN_FLIGHT = 8 };

static int64_t limit_for(const cs_case *given, int64_t wanted)
{
    const int64_t capacity = CS_FIFO_BYTES - CS_FIFO_MESSAGE_OVERHEAD - cs_bundle_size(given->max_ppn, 0);
    return cs_min(wanted, capacity / given->max_ppn);
}

static const char *refusal(const cs_case *given)
{
    return given->max_ppn > CS_FIFO_SLOTS ? "a node has too many ranks" : cs_refuse_two_groups(given);
}

static int proxy_of(const cs_call *call, int node_group)
{
    const cs_node_map *node_map = &call->channel->node_map;
    const cs_node_group receivers = cs_node_map_group(node_map, node_group);
    if (node_map->group_of[call->root] != node_group)
        return cs_batch_proxy(call->root, receivers.size);
    int local_rank = 0;
    while (receivers.members[local_rank] != call->root)
        local_rank++;
    return local_rank;
}

static void send_to_other_groups(const cs_call *call, int64_t limit)
{
    const cs_node_map *node_map = &call->channel->node_map;
    const int64_t stride = cs_round_up(cs_bundle_size(node_map->max_ppn, limit), CS_CACHE_LINE);
    MPI_Request sends[IN_FLIGHT];
    for (int step = 0; step < node_map->node_groups - 1; step++) {
        const int node_group = cs_shifted(node_map->node_groups, node_map->group_of[call->root], step + 1);
        char *bundle = cs_staging(call) + step % IN_FLIGHT * stride;
        if (step >= IN_FLIGHT)
            cs_p2p_waitall(&sends[step % IN_FLIGHT], 1);
        cs_p2p_isend(call->channel, CS_TAG_DATA,
                     cs_node_map_group(node_map, node_group).members[proxy_of(call, node_group)], bundle,
                     cs_bundle_pack(call, node_group, limit, bundle), &sends[step % IN_FLIGHT]);
    }
    cs_p2p_waitall(sends, (int)cs_min(IN_FLIGHT, node_map->node_groups - 1));
}

static void act_as_proxy(const cs_call *call, int node_group, int64_t limit)
{
    const cs_channel *channel = call->channel;
    cs_fifo *fifo = cs_fifo_begin_messages(call->channel, call->workspace, channel->node_group.size);
    cs_fifo_message *bundle = cs_fifo_message_at(fifo, 0);
    if (call->root == channel->team->member) {
        bundle->bytes = cs_bundle_pack(call, node_group, limit, bundle->data);
    } else {
        MPI_Request request;
        cs_p2p_irecv(channel, CS_TAG_DATA, call->root, bundle->data,
                     cs_bundle_size(channel->node_group.size, limit), &request);
        bundle->bytes = cs_p2p_wait_bytes(&request);
    }
    cs_fifo_publish_to_all(call->channel, fifo, 0);
}

static void forward(const cs_call *call, int64_t limit)
{
    const cs_channel *channel = call->channel;
    const int node_group = channel->node_map.group_of[channel->team->member],
              proxy = proxy_of(call, node_group);
    if (channel->local_rank == proxy)
        act_as_proxy(call, node_group, limit);
    if (call->root == channel->team->member)
        send_to_other_groups(call, limit);
    cs_fifo *fifo = cs_fifo_acquire(call->channel, call->workspace, proxy, channel->local_rank);
    cs_bundles_unpack(call, cs_fifo_message_at(fifo, 0)->data, cs_fifo_message_at(fifo, 0)->bytes);
    cs_fifo_release(fifo, channel->local_rank);
}

static void run(const cs_call *call, const int64_t *parameters)
{
    const cs_case given = cs_case_of(call, &call->agreed);
    const int64_t limit = limit_for(&given, cs_min(given.largest, parameters[0]));
    if (given.ranks > 1)
        forward(call, limit);
    cs_windowed_rest(call, limit);
}

static double cost(const cs_case *given)
{
    if (limit_for(given, FORWARD_BYTES) < given->largest)
        return INFINITY;
    const double bundle = (double)cs_bundle_size(given->max_ppn, given->largest);
    return (double)cs_divide_up(given->node_groups - 1, IN_FLIGHT) * cs_machine.latency +
           cs_machine.handshake +
           given->node_groups * (cs_machine.message + bundle * (cs_machine.link + cs_machine.copy)) +
           given->ranks * cs_machine.block;
}

const cs_algorithm cs_algorithm_scatter_node_aware = {
    .offer = {.name = "node_aware",
              .serves = CS_SERVES_SCATTERS,
              .help = "the root sends each node its small blocks in one message, read through shared memory",
              .parameters = {CS_FORWARD_PARAMETER(FORWARD_BYTES)}},
    .barred_by = CS_NO_STAGING | CS_NO_FIFO,
    .prepare = cs_staging_prepare,
    .refusal = refusal,
    .run = run,
    .cost = cost,
};
