#include "coll/common/leaders.h"

#include "coll/common/operands.h"
#include "coll/common/staging.h"
#include "coll/shm/allreduce.h"

void cs_leaders_prepare(cs_call *call)
{
    /* Leaders that are not the root of a Reduce have no buffer of the program's in the type's layout. */
    const bool needs_layout =
        call->shape->family == CS_REDUCE && call->vector.bytes && !cs_block_is_dense(&call->vector);
    if (!call->channel->has_world_leaders || needs_layout ||
        (cs_world.threaded && call->arguments->comm != MPI_COMM_WORLD)) {
        call->own.flags |= CS_NO_LEADERS;
        return;
    }
    cs_staging_prepare(call);
    cs_operands_prepare(call);
    if (!cs_shm_can_allreduce(call))
        call->own.flags |= CS_SLOTS_TOO_SMALL;
}

double cs_leaders_cost(const cs_case *given, double copies)
{
    return cs_model_one_block(given, given->node_groups, 1) +
           copies * (double)given->largest * cs_machine.copy + given->max_ppn * cs_machine.handshake;
}
