#include "coll/common/leaders.h"

#include <math.h>

#include "coll/common/operands.h"
#include "coll/common/staging.h"
#include "coll/shm/allreduce.h"

void cs_leaders_prepare(cs_call *call)
{
    if (call->channel->is_intranode || call->channel->team->size == 1)
        return;
    /* Leaders that are not the root of a Reduce have no buffer of the program's in the type's layout. */
    const bool needs_layout =
        call->shape->family == CS_REDUCE && call->vector.bytes && !cs_block_is_dense(&call->vector);
    if (!call->channel->has_world_leaders || needs_layout ||
        (cs_threaded && call->arguments->comm != MPI_COMM_WORLD))
        call->own.flags |= CS_NO_LEADERS;
    cs_staging_prepare(call);
    cs_operands_prepare(call);
    if (!cs_shm_can_allreduce(call))
        call->own.flags |= CS_SLOTS_TOO_SMALL;
}

const char *cs_leaders_refusal(const cs_case *given)
{
    return given->node_groups == 1 ? "the ranks are on one node" : cs_refuse_two_groups(given);
}

cs_block cs_staged(const cs_call *call, int64_t offset, int64_t bytes)
{
    static const cs_type byte = {.size = 1, .extent = 1, .true_extent = 1, .flags = CS_TYPE_DENSE};
    return (cs_block){cs_staging(call) + offset, &byte, bytes, bytes};
}

double cs_leaders_cost(const cs_case *given, double copies)
{
    if (given->max_ppn == 1)
        return INFINITY;
    return cs_model_one_block(given, given->node_groups, 1) +
           copies * (double)given->largest * cs_machine.copy + given->max_ppn * cs_machine.handshake;
}
