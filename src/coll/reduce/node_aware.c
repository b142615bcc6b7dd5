/* Node-aware reduce. For each segment of the vector a node combines in shared memory, into its leader's
 * staging buffer, and the leaders call the library's MPI_Reduce.
 *
 * Serves:  commutative operations on types without holes, in place or not, within one group whose leaders
 *          are the job's.
 * Cost:    one vector of each node crosses; a rank moves about four.
 * Best at: large vectors, with many ranks on each node.
 */
#include "base/real.h"
#include "coll/common/leaders.h"
#include "coll/common/local_reduce.h"
#include "coll/common/staging.h"
#include "coll/shm/allreduce.h"
#include "coll/shm/bcast.h"

/* `bytes` of elements like those of `like`, whose first byte lies at `start`. */
static cs_block segment_at(const cs_block *like, char *start, int64_t bytes)
{
    return (cs_block){cs_address(start, -like->type->true_lower), like->type, bytes / like->type->size,
                      bytes};
}

/* On the root's node: from the leader to the root. */
static void deliver(const cs_call *call, const cs_block *total, int64_t offset)
{
    const int self = call->channel->team->member, leader = call->channel->node_group.members[0];
    const cs_multicast multicast = cs_shm_bcast_open(call, total->bytes);
    int64_t piece = 0;
    if (self == leader && self == call->root)
        cs_unpack(call->receive.blocks, offset, total->bytes, cs_block_at(total, 0));
    else if (self == leader)
        cs_shm_bcast_send(&multicast, &piece, total, 0, total->bytes, 1);
    else if (self == call->root)
        cs_shm_bcast_receive(call, &multicast, &piece, leader, call->receive.blocks, offset, total->bytes);
}

static void run(const cs_call *call, const int64_t *parameters)
{
    (void)parameters;
    const cs_channel *channel = call->channel;
    const cs_block *vector = &call->vector;
    const int root = cs_leader_rank(call, call->root);
    const int64_t most = cs_chunk_size(call, CS_STAGING_BYTES);
    for (int64_t offset = 0; offset < vector->bytes; offset += most) {
        const int64_t bytes = cs_chunk_bytes(vector, offset, most);
        const cs_block own = segment_at(vector, cs_block_at(vector, offset), bytes),
                       of_node = segment_at(vector, cs_staging(call), bytes),
                       total = segment_at(vector, cs_staging(call) + CS_STAGING_BYTES, bytes);
        cs_shm_allreduce(call, &own, channel->local_rank == 0 ? &of_node : NULL, 0, cs_slot_bytes(0));
        if (channel->local_rank == 0)
            cs_real.Reduce(of_node.base, total.base, (int)total.count, call->arguments->receive.type,
                           call->arguments->op, root, cs_world.leaders);
        if (root == cs_world.node)
            deliver(call, &total, offset);
    }
}

static double cost(const cs_case *given)
{
    return cs_leaders_cost(given, 4);
}

const cs_algorithm cs_algorithm_reduce_node_aware = {
    .offer = {.name = "node_aware",
              .serves = 1 << CS_TUNE_REDUCE,
              .help = "nodes combine in shared memory, and their leaders in the library"},
    .barred_by = CS_LEADERS_OBSTACLES,
    .prepare = cs_leaders_prepare,
    .refusal = cs_refuse_two_groups,
    .run = run,
    .cost = cost,
};
