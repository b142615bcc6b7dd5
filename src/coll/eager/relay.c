/* Relay. The blocks go eagerly with the call headers: through the mailboxes to a node group's leader, in the
 * leaders' messages, and through the last leader's FIFO. They are unpacked, or reduced in rank order, after
 * the verdict.
 *
 * Serves:  all seven calls, any layout and operation, in place or not, but no reduction between two groups. A
 *          rank may send 32 KiB in all, or 60 KiB if it is alone in its node group, and a leader hold 256
 *          KiB.
 * Cost:    no message but the agreement's. A block makes at most log2 n + 2 hops between n node groups.
 * Best at: the smallest calls between nodes.
 */
#include <math.h>

#include "call/lists.h"
#include "coll/algorithm.h"
#include "coll/common/bundle.h"
#include "coll/common/copy_out.h"
#include "coll/common/local_reduce.h"
#include "coll/common/routes.h"
#include "coll/common/staging.h"
#include "coll/eager/aggregation.h"
#include "coll/eager/intranode.h"
#include "coll/eager/leader.h"
#include "transport/topo/schedule.h"

/* With its headers, such a message still goes at once over TCP. */
enum { LONE_EAGER_BYTES = 60 * CS_KIB };

static bool fits(const cs_case *given, int64_t bytes, int64_t capacity)
{
    const int64_t overhead =
        given->node_groups * cs_bundle_size(0, 0) + given->ranks * (int64_t)CS_LENGTH_BYTES;
    return given->max_ppn <= CS_FIFO_SLOTS && (!bytes || bytes + overhead <= capacity) &&
           ((CS_SERVES_SCATTERS >> given->tunable & 1) || !given->largest ||
            given->largest <= cs_aggregation_block_limit(given->ranks, given->node_groups, given->max_ppn,
                                                         CS_LENGTH_BYTES));
}

static bool can_be_eager(const cs_call *call)
{
    const cs_channel *channel = call->channel;
    if (channel->is_intranode)
        return cs_eager_fits(call);
    if (!channel->endpoints || (call->own.flags & (CS_NO_STAGING | CS_NO_MEMORY | CS_NO_FIFO)) ||
        (call->shape->family == CS_REDUCE_SCATTER && cs_team_is_inter(channel->team)))
        return false;
    const cs_case own = cs_case_of(call, &call->own);
    return fits(&own, call->send.bytes - cs_own_block_bytes(call),
                channel->node_group.size > 1 ? CS_EAGER_BYTES : LONE_EAGER_BYTES);
}

static CS_INLINE int64_t pack_bundles(cs_call *call, char *to)
{
    const cs_node_map *node_map = &call->channel->node_map;
    const int group = node_map->group_of[call->channel->team->member];
    if (call->send.bytes == cs_own_block_bytes(call))
        return 0;
    CS_LIST_BLOCKS(call);
    int64_t bytes = 0;
    const int first_step = call->channel->node_group.size > 1 ? 0 : 1; /* a rank alone has no local bundle */
    for (int step = first_step; step < node_map->node_groups; step++)
        bytes += cs_bundle_pack(call, cs_shifted(node_map->node_groups, group, step), INT64_MAX, to + bytes);
    return bytes;
}

/* A rank's bundle for its own node group comes first, and stays in its mailbox. The others are its payload.
 */
static void copy_in(cs_call *call)
{
    const cs_channel *channel = call->channel;
    const int group = channel->node_map.group_of[channel->team->member];
    cs_aggregation *buffer = cs_leader_begin(call);
    if (channel->node_group.size == 1) {
        buffer->bytes = pack_bundles(call, buffer->bundles);
        return;
    }
    cs_mailbox *mailbox = cs_channel_mailbox(channel, channel->team->member);
    char *bundles = cs_mailbox_payload(mailbox, channel->agreements + 1, CS_EAGER_BYTES);
    const int64_t bytes = pack_bundles(call, bundles);
    const int64_t local =
        bytes && cs_bundle_head_of(bundles).node_group == group ? cs_bundle_head_of(bundles).bytes : 0;
    call->agreement.payload = cs_payload_apart(mailbox, bundles + local, bytes - local);
}

static void prepare(cs_call *call)
{
    /* Within one node group, shared_memory may have decided. */
    if (call->copy_in || call->channel->team->size == 1)
        return;
    cs_staging_prepare(call);
    if (can_be_eager(call))
        call->copy_in = call->channel->is_intranode ? cs_eager_copy_in : copy_in;
    else
        call->own.flags |= CS_NOT_EAGER;
}

/* The one that a local peer has for this node group, or NULL. */
static const char *local_bundle(const cs_channel *channel, int member)
{
    cs_mailbox *mailbox = cs_channel_mailbox(channel, member);
    const char *first = cs_mailbox_payload(mailbox, channel->agreements, CS_EAGER_BYTES);
    const int32_t end = cs_mailbox_slot_of(mailbox, channel->agreements)->own.payload.apart.offset;
    return (char *)mailbox + end > first ? first : NULL;
}

static void reduce_bundles(const cs_call *call, const char *bundles, int64_t bytes)
{
    const cs_channel *channel = call->channel;
    const char **operands = (const char **)(cs_staging(call) + CS_STAGING_BYTES);
    for (const char *bundle = bundles; bundle < bundles + bytes; bundle += cs_bundle_head_of(bundle).bytes)
        operands[cs_bundle_head_of(bundle).source] = cs_bundle_block(channel, bundle);
    for (int local_rank = 0; local_rank < channel->node_group.size; local_rank++) {
        const int member = channel->node_group.members[local_rank];
        operands[member] = local_rank == channel->local_rank
                               ? NULL
                               : cs_bundle_block(channel, local_bundle(channel, member));
    }
    cs_local_reduce reduce = cs_local_reduce_begin(call, 0, call->receive.bytes, true);
    for (int member = channel->team->size - 1; member >= 0; member--)
        cs_local_reduce_add(&reduce, operands[member]);
    cs_local_reduce_end(&reduce);
}

static void unpack_bundles(const cs_call *call, const char *bundles, int64_t bytes)
{
    const cs_channel *channel = call->channel;
    cs_bundles_unpack(call, bundles, bytes);
    for (int local_rank = 0; local_rank < channel->node_group.size; local_rank++) {
        const char *bundle = local_rank == channel->local_rank
                                 ? NULL
                                 : local_bundle(channel, channel->node_group.members[local_rank]);
        if (bundle)
            cs_bundles_unpack(call, bundle, cs_bundle_head_of(bundle).bytes);
    }
    cs_copy_own_block(call, 0, INT64_MAX);
}

static void copy_out(const cs_call *call, const char *bundles, int64_t bytes)
{
    if (call->shape->family == CS_REDUCE_SCATTER)
        reduce_bundles(call, bundles, bytes);
    else
        unpack_bundles(call, bundles, bytes);
}

static void run(const cs_call *call, const int64_t *parameters)
{
    (void)parameters;
    if (call->channel->team->size == 1)
        cs_copy_own_block(call, 0, INT64_MAX);
    else if (call->channel->is_intranode)
        cs_eager_copy_out(call);
    else
        cs_leader_deliver(call, copy_out);
}

/* One leader does the work of its whole node group, and each hop copies a bundle four times. */
static double cost(const cs_case *given)
{
    if (!fits(given, (int64_t)cs_model_peers(given) * cs_min(given->largest, CS_AGGREGATION_BYTES),
              given->max_ppn > 1 ? CS_EAGER_BYTES : LONE_EAGER_BYTES))
        return INFINITY;
    const bool scatters = CS_SERVES_SCATTERS >> given->tunable & 1;
    const double sent = (double)(given->node_groups * cs_bundle_size(given->max_ppn, given->largest));
    const double held = scatters ? sent : sent * given->max_ppn;
    const double carried = scatters ? held : held * cs_doubling_levels(given->node_groups) / 2;
    return carried * (cs_machine.link + 4 * cs_machine.copy) + (2 * held + sent) * cs_machine.copy +
           given->ranks * cs_machine.block + cs_machine.handshake;
}

const cs_algorithm cs_algorithm_relay = {
    .offer = {.name = "relay",
              .serves = CS_SERVES_EXCHANGES | CS_SERVES_SCATTERS | CS_SERVES_REDUCE_SCATTERS,
              .help = "small blocks go eagerly with the call headers, also between nodes"},
    .barred_by = CS_NOT_EAGER,
    .has_nonblocking_form = true,
    .prepare = prepare,
    .run = run,
    .cost = cost,
};
