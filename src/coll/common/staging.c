#include "coll/common/staging.h"

#include <limits.h>

#include "coll/common/local_reduce.h"
#include "coll/model.h"

static bool has_many_peers(const cs_flow *send)
{
    if (send->peers.size <= CS_FEW_PEERS)
        return false;
    int blocks = 0;
    for (int index = 0; index < send->count && blocks <= CS_FEW_PEERS; index++)
        if (send->blocks[index].bytes)
            blocks += send->count > 1 ? 1 : send->peers.size;
    return blocks > CS_FEW_PEERS;
}

void cs_staging_prepare(cs_call *call)
{
    cs_workspace *workspace = call->workspace;
    const int local_size = call->channel->node_group.size;
    const int64_t element = call->vector.bytes ? call->vector.type->size : 0;
    /* A queue needs two bounce buffers at least: for a message in flight, and the one that completed last. */
    const int64_t half = cs_max(CS_STAGING_BYTES, 2 * cs_round_up(element, CS_CACHE_LINE));
    if (element > INT_MAX || !cs_workspace_reserve_messages(workspace, 2 * half) ||
        (local_size == 1 && !cs_buffer_reserve(&workspace->private_fifo, sizeof(cs_fifo))))
        call->own.flags |= CS_NO_STAGING;
    if (element && !cs_local_reduce_prepare(call))
        call->own.flags |= CS_NO_MEMORY;
    if (local_size > 1 && !workspace->fifo)
        call->own.flags |= CS_NO_FIFO;
    if (has_many_peers(&call->send))
        call->own.flags |= CS_MANY_PEERS;
}

void cs_staging_queue(cs_in_flight *queue, const cs_call *call, cs_direction direction, int64_t width,
                      int64_t piece_bytes)
{
    const int64_t stride = cs_round_up(piece_bytes, CS_CACHE_LINE),
                  half = cs_max(CS_STAGING_BYTES, 2 * stride);
    cs_in_flight_open(queue, call->channel, cs_staging(call) + (direction == CS_SENDING ? 0 : half), stride,
                      (int)(stride ? cs_min(width, half / stride - 1) : width));
}
