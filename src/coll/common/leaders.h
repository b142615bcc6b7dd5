/* What `node_aware` shares among the one-block calls: between nodes, their leaders make the MPI library's own
 * collective, which keeps its tuning and any offload to the switch.
 *
 * They make it on cs_world.leaders, since a communicator made now could wait behind one of the program's. So
 * the call's leaders must be those of the job. Under MPI_THREAD_MULTIPLE only MPI_COMM_WORLD may use it,
 * whose calls have an order.
 */
#ifndef CS_COLL_COMMON_LEADERS_H
#define CS_COLL_COMMON_LEADERS_H

#include "coll/algorithm.h"

#define CS_LEADERS_OBSTACLES \
    (CS_NO_LEADERS | CS_NO_STAGING | CS_NO_FIFO | CS_SLOTS_TOO_SMALL | CS_NOT_COMMUTATIVE)

void cs_leaders_prepare(cs_call *call);

/* The rank in cs_world.leaders of that member's leader. */
static inline int cs_leader_rank(const cs_call *call, int member)
{
    return cs_world.node_of[call->channel->team->world_ranks[member]];
}

/* The leaders' call, and that many copies of the data within a node. */
double cs_leaders_cost(const cs_case *given, double copies);

#endif
