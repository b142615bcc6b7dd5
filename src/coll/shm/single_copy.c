/* Single copy. Each sender shows where its blocks lie, and each receiver has the kernel copy them straight
 * out of the sender's memory. A second agreement tells the senders that all are done. Where the kernel has
 * refused, the call is made again through the FIFOs, and later ones on the communicator take another
 * algorithm.
 *
 * Serves:  blocks without holes, on one node, but no Alltoall in place and no reduction.
 * Cost:    each byte is copied once; two system calls for each block, and the pinning of its pages.
 * Best at: large blocks, on processors whose cores pass cache lines slowly. `auto` never takes it.
 */
#include "agree/agreement.h"
#include "coll/algorithm.h"
#include "coll/common/copy_out.h"
#include "coll/shm/bcast.h"
#include "coll/shm/pair_fifo.h"
#include "coll/shm/pipeline.h"
#include "transport/shm/cma.h"

typedef struct {
    cs_cma_endpoint owner;
    const char *blocks[]; /* by member */
} addresses;

enum { MOST_MEMBERS = (CS_FIFO_BYTES - sizeof(addresses)) / sizeof(char *) };

static bool is_dense(const cs_flow *flow)
{
    for (int index = 0; index < flow->count; index++)
        if (flow->blocks[index].bytes && !cs_block_is_dense(&flow->blocks[index]))
            return false;
    return true;
}

static void prepare(cs_call *call)
{
    const cs_channel *channel = call->channel;
    uint32_t *flags = &call->own.flags;
    if (channel->team->size == 1)
        return;
    if (!channel->is_intranode)
        *flags |= channel->team->nodes > 1 ? CS_SEVERAL_NODES : CS_NO_SHARED_MEMORY;
    if (!call->workspace->fifo)
        *flags |= CS_NO_FIFO;
    if (!is_dense(&call->send) || !is_dense(&call->receive) || channel->team->size > MOST_MEMBERS)
        *flags |= CS_NO_SINGLE_COPY;
}

static const char *refusal(const cs_case *given)
{
    const bool swaps = (CS_SERVES_EXCHANGES >> given->tunable & 1) && (given->flags & CS_IN_PLACE);
    return swaps ? "the call is in place" : NULL;
}

static void show_blocks(const cs_call *call, const cs_multicast *multicast)
{
    const cs_team *team = call->channel->team;
    addresses *shown = NULL;
    int readers = 0;
    for (int member = 0; member < team->size; member++) {
        const cs_block *block = cs_flow_block(&call->send, member);
        if (member == team->member || !block->bytes)
            continue;
        if (!readers++)
            shown = (addresses *)cs_multicast_claim(multicast, 0);
        shown->blocks[member] = cs_block_at(block, 0);
    }
    if (!readers)
        return;
    shown->owner = cs_cma_own_endpoint();
    cs_multicast_publish(multicast, 0, readers);
}

static bool read_blocks(const cs_call *call, const cs_multicast *multicast)
{
    const cs_team *team = call->channel->team;
    bool has_all = true;
    for (int step = 1; step < team->size && call->receive.bytes; step++) {
        const int sender = cs_team_ahead(team, step);
        const cs_block *block = cs_flow_block(&call->receive, sender);
        if (!block->bytes)
            continue;
        const addresses *shown = (const addresses *)cs_multicast_acquire(multicast, sender, 0);
        has_all &=
            cs_cma_read(&shown->owner, cs_block_at(block, 0), shown->blocks[team->member], block->bytes);
        cs_multicast_release(multicast, sender, 0);
    }
    return has_all;
}

static void run(const cs_call *call, const int64_t *parameters)
{
    (void)parameters;
    cs_channel *channel = call->channel;
    if (channel->team->size == 1) {
        cs_copy_own_block(call, 0, INT64_MAX);
        return;
    }
    const cs_multicast multicast =
        cs_multicast_open(channel, call->workspace, (cs_geometry){CS_FIFO_BYTES, 1});
    show_blocks(call, &multicast);
    const bool has_all = read_blocks(call, &multicast);
    cs_copy_own_block(call, 0, INT64_MAX);
    if (!cs_agree_flags(channel, call->workspace->fifo, has_all ? 0 : CS_NO_SINGLE_COPY))
        return;
    channel->lasting_flags |= CS_NO_SINGLE_COPY;
    if (call->shape->family == CS_BROADCAST || call->shape->family == CS_ALLGATHER)
        cs_shm_bcast_all(call, cs_slot_bytes(0));
    else
        cs_pipeline_blocks(call, cs_slot_bytes(0));
}

const cs_algorithm cs_algorithm_single_copy = {
    .offer = {.name = "single_copy",
              .serves = CS_SERVES_EXCHANGES | CS_SERVES_SCATTERS | 1 << CS_TUNE_BCAST | CS_SERVES_GATHERS |
                        CS_SERVES_ALLGATHERS,
              .help = "the kernel copies each block straight from the sender's memory, on one node"},
    .barred_by = CS_SEVERAL_NODES | CS_NO_SHARED_MEMORY | CS_NO_FIFO | CS_NO_SINGLE_COPY,
    .prepare = prepare,
    .refusal = refusal,
    .run = run,
};
