/* Node-aware exchange. The small blocks from all ranks of one node to all of another meet in shared memory
 * and cross as one message. A node's ranks take turns as proxies for other nodes. Large blocks then go
 * directly, as in `windowed`.
 *
 * Serves:  any layout, uneven nodes and any placement, in place or not.
 * Cost:    one message for each ordered pair of n nodes. Of m ranks on a node, each sends at most ceil(w / m)
 *          in each batch of w rounds. A small block crosses once, with 4 bytes of length. A batch must fit
 *          the FIFO, so no block above about 512 KiB / m^2 counts as small.
 * Best at: small and medium blocks, with many ranks on each node.
 */
#include <math.h>

#include "coll/common/batch.h"
#include "coll/common/bundle.h"
#include "coll/common/windowed.h"

enum { FORWARD_BYTES = 16 * CS_KIB };

typedef struct {
    cs_batch_ops ops;
    int64_t limit;
} exchange;

static int64_t limit_for(const cs_case *given, int64_t wanted)
{
    return cs_min(wanted,
                  cs_batch_rank_limit(given, sizeof(cs_bundle_head), given->max_ppn) - CS_LENGTH_BYTES);
}

static const char *refusal(const cs_case *given)
{
    return limit_for(given, 1) < 1 ? "a node has too many ranks" : NULL;
}

static int64_t pack(const cs_batch_ops *ops, int node_group, char *to)
{
    return cs_bundle_pack(ops->call, node_group, ((const exchange *)ops)->limit, to);
}

static int64_t merge(const cs_batch_ops *ops, char *to, int64_t held, const char *part, int64_t bytes)
{
    (void)ops;
    cs_copy(to + held, part, bytes);
    return held + bytes;
}

static void take(cs_batch_ops *ops, const char *message, int64_t bytes)
{
    cs_bundles_unpack(ops->call, message, bytes);
}

static void run(const cs_call *call, const int64_t *parameters)
{
    const cs_case given = cs_case_of(call, &call->agreed);
    const int64_t limit = limit_for(&given, cs_min(given.largest, parameters[0]));
    const int local_size = call->channel->node_group.size;
    exchange at = {{.call = call,
                    .part_bytes = cs_bundle_size(given.max_ppn, limit),
                    .outgoing_bytes = local_size * cs_bundle_size(given.max_ppn, limit),
                    .incoming_bytes = given.max_ppn * cs_bundle_size(local_size, limit),
                    .pack = pack,
                    .merge = merge,
                    .take = take},
                   limit};
    if (given.ranks > 1)
        cs_batches_run(&at.ops);
    cs_windowed_rest(call, limit);
}

static double cost(const cs_case *given)
{
    if (limit_for(given, FORWARD_BYTES) < given->largest)
        return INFINITY;
    const double bundle = (double)cs_bundle_size(given->max_ppn, given->largest);
    return cs_batch_overhead(given) + (given->node_groups - 1) * bundle * given->max_ppn * cs_machine.link +
           3 * given->node_groups * bundle * cs_machine.copy + 2 * cs_machine.block * given->ranks;
}

const cs_algorithm cs_algorithm_alltoall_node_aware = {
    .offer = {.name = "node_aware",
              .serves = CS_SERVES_EXCHANGES,
              .help = "small blocks meet in shared memory and cross as one message for each pair of nodes",
              .parameters = {CS_FORWARD_PARAMETER(FORWARD_BYTES)}},
    .barred_by = CS_NO_STAGING | CS_NO_FIFO,
    .prepare = cs_staging_prepare,
    .refusal = refusal,
    .run = run,
    .cost = cost,
};
