/* Node-aware broadcast: through shared memory on the root's node, by the library's MPI_Bcast among the node
 * leaders, and through shared memory on the other nodes.
 *
 * Serves:  any layout, within one group whose leaders are the job's.
 * Cost:    the block crosses to each node once, and is copied twice on two nodes in a row.
 * Best at: large blocks, with many ranks on each node.
 */
#include "coll/common/leaders.h"
#include "coll/shm/bcast.h"

static void run(const cs_call *call, const int64_t *parameters)
{
    (void)parameters;
    const cs_channel *channel = call->channel;
    const int *group_of = channel->node_map.group_of;
    const bool has_root = group_of[call->root] == group_of[channel->team->member];
    const bool is_led_by_root = channel->node_group.members[0] == call->root;
    if (has_root && !is_led_by_root)
        cs_shm_bcast(call, call->receive.blocks, call->root);
    if (channel->local_rank == 0) {
        cs_arguments among_leaders = *call->arguments;
        among_leaders.comm = cs_world.leaders;
        among_leaders.root = cs_leader_rank(call, call->root);
        cs_arguments_to_library(&among_leaders);
    }
    if (!has_root || is_led_by_root)
        cs_shm_bcast(call, call->receive.blocks, channel->node_group.members[0]);
}

static double cost(const cs_case *given)
{
    return cs_leaders_cost(given, 2);
}

const cs_algorithm cs_algorithm_bcast_node_aware = {
    .offer = {.name = "node_aware",
              .serves = 1 << CS_TUNE_BCAST,
              .help = "the library broadcasts among node leaders, and they in shared memory"},
    .barred_by = CS_LEADERS_OBSTACLES,
    .prepare = cs_leaders_prepare,
    .refusal = cs_refuse_two_groups,
    .run = run,
    .cost = cost,
};
